//! The browser's downloads, as core needs them.

use async_trait::async_trait;
use futures::future::{LocalBoxFuture, Shared};
use tabreins_protocol::{TabId, outcome::Download};
use url::Url;

use crate::{
    Result,
    browser::DownloadId,
    frame::{DocumentId, Frame, FrameId},
    gate::{Act, Permitted, Read},
};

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
    pub held: Option<Held>,
}

/// Why a download waits for the person, or was ended by them. No extension can answer in their place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Held {
    AskingWhere,
    AsDangerous,
    Cancelled,
    /// By a policy, a virus scanner or the browser's own check.
    Blocked,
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
