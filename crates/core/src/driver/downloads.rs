//! The browser's downloads, as core needs them.

use std::time::Duration;

use async_trait::async_trait;
use futures::future::{LocalBoxFuture, Shared};
use serde::{Deserialize, Serialize};
use tabreins_protocol::{TabId, outcome::Download};
use url::Url;

use super::{DocumentId, Frame, FrameId};
use crate::{
    Result,
    gate::{Act, Permitted, Read},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DownloadId(pub i32);

/// A download, as one tab's doing.
#[derive(Clone, Debug, PartialEq)]
pub struct StartedDownload {
    /// `None` if it cannot be told from somebody else's, so that nothing can be done to either.
    pub id: Option<DownloadId>,
    /// What the gate judges: each address that the request passed, or the frame that made the file.
    pub sources: Vec<Frame>,
    /// When the tab asked for it, since 1970.
    pub asked_at: Duration,
}

/// What a tab shows. It is known without entering the tab, which a PDF viewer does not allow.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shown {
    /// Each address that the request passed. The last is the tab's.
    pub addresses: Vec<String>,
    pub is_pdf: bool,
    /// It is the answer to a form, which asking for its address does not give again.
    pub was_posted: bool,
}

pub struct DownloadRecord {
    pub download: Download,
    /// Empty while the browser does not know it.
    pub mime: String,
}

pub type Starting = Shared<LocalBoxFuture<'static, Result<DownloadId>>>;

#[async_trait(?Send)]
pub trait Downloads {
    async fn shown_in(&self, tab: TabId) -> Option<Shown>;
    /// Downloads the address of the frame.
    fn start(&self, pass: &Permitted<Act>) -> Starting;
    async fn find(&self, pass: &Permitted<Read>, id: DownloadId) -> Option<DownloadRecord>;
    /// Stops a download and removes its file, also if the future is dropped.
    fn discard(&self, id: DownloadId) -> LocalBoxFuture<'static, ()>;
}

impl Frame {
    /// Stands for a file's address before the gate. It is no top frame, since the tab is not at that site.
    pub fn of_file(tab: TabId, url: &str) -> Self {
        let origin = Url::parse(url).map_or_else(|_| "null".into(), |url| url.origin().ascii_serialization());
        let (id, document) = (FrameId(String::new()), DocumentId(String::new()));
        Self { tab, parent: Some(id.clone()), id, document, url: url.into(), origin, failed: false }
    }
}
