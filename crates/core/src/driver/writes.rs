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
    /// The session that works in the page. There is none once it has let go of the tab.
    pub session: Option<String>,
    /// The hosts of the pages that may open one.
    pub openers: Vec<String>,
    /// If present, no other site is loaded.
    pub only: Option<Vec<SitePattern>>,
    /// If present, no other write leaves.
    pub writes: Option<Vec<OpenWrite>>,
}

impl NewTabLimits {
    /// A new tab does not say which page opened it. So it may do only what each session on that site could.
    pub fn narrowed_by<'a>(&self, all: impl Iterator<Item = &'a Self>) -> Self {
        let mut narrowed = self.clone();
        let is_rival = |other: &&Self| other.session.is_some() && other.session != self.session;
        for other in all.filter(is_rival).filter(|other| self.shares_an_opener_with(other)) {
            keep_common(&mut narrowed.only, &other.only);
            keep_common(&mut narrowed.writes, &other.writes);
        }
        narrowed
    }

    /// The browser applies a host's limits to its subdomains too.
    fn shares_an_opener_with(&self, other: &Self) -> bool {
        let is_within = |inner: &str, outer: &str| format!(".{inner}").ends_with(&format!(".{outer}"));
        self.openers.iter().any(|own| other.openers.iter().any(|its| is_within(own, its) || is_within(its, own)))
    }
}

fn keep_common<T: PartialEq>(own: &mut Option<Vec<T>>, other: &Option<Vec<T>>) {
    if let (Some(own), Some(other)) = (own, other) {
        own.retain(|allowed| other.contains(allowed));
    }
}

pub fn cannot_hold_writes() -> ToolError {
    ErrorCode::Unsupported.with(
        "the person must approve each request that changes data, and that needs the browser's debugger, which this tab lacks. No input was \
         sent. Reading still works.",
    )
}
