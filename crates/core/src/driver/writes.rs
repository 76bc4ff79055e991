//! What a driver needs in order to hold requests that can change something.

use serde::Serialize;
use tabreins_protocol::{ErrorCode, SitePattern, ToolError};
use url::{Position, Url};

/// The methods that change nothing on a server.
pub const READING_METHODS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];

pub trait WriteJudge {
    /// Asked as a request with any other method is about to leave. True uses up its approval.
    fn lets_pass(&self, method: &str, url: &Url, body: &str) -> bool;
    /// One was stopped before the judge could be asked.
    fn note_refused(&self, method: &str, url: &Url);
    /// One followed a click or a key. This may come before or after [`Self::lets_pass`].
    fn note_gesture(&self, method: &str, url: &Url);
}

/// Requests that may get as far as the judge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OpenWrite {
    pub method: String,
    /// An address up to its query.
    pub address: String,
}

impl OpenWrite {
    pub fn new(method: &str, url: &Url) -> Self {
        let path = &url[Position::BeforePath..Position::AfterPath];
        Self { method: method.into(), address: url.origin().ascii_serialization() + path }
    }
}

/// What holds in a tab that a page opens, from before the extension has heard of it.
#[derive(Clone, Debug)]
pub struct NewTabLimits {
    /// The hosts of the pages that may open one.
    pub openers: Vec<String>,
    /// If present, no other site is loaded.
    pub only: Option<Vec<SitePattern>>,
    /// If present, no other write leaves.
    pub writes: Option<Vec<OpenWrite>>,
}

pub fn cannot_hold_writes() -> ToolError {
    ErrorCode::Unsupported.with(
        "the person must approve each request that changes data, and that needs the browser's debugger, which this tab lacks. No input was \
         sent. Reading still works.",
    )
}
