//! What a driver tells core about its tab.

use std::time::Duration;

use tabreins_protocol::{
    TabId, ToolError,
    outcome::{ConsoleEntry, OpenDialog, StreamMessage},
};

use crate::{
    browser::StartedDownload,
    frame::{Frame, FrameId},
};

/// The driver's own name for a request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestId(pub String);

pub type Headers = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadPhase {
    /// The page asked for a navigation, which may still come to nothing.
    Requested,
    Started,
    Committed,
    Parsed,
    Stopped,
}

/// Whatever carries page content names the frame it came from, so that the gate can judge it.
#[derive(Clone, Debug)]
pub enum PageEvent {
    Load {
        frame: FrameId,
        top: bool,
        phase: LoadPhase,
    },
    /// The top frame has another address, with or without another document.
    Moved(Frame),
    LoadRefused {
        top: bool,
        error: ToolError,
    },
    DialogOpened {
        source: Frame,
        dialog: OpenDialog,
        default_text: String,
    },
    /// Comes before `DialogClosed`, from a driver that can tell. It has the text if the dialog was accepted.
    DialogAnswered(Option<String>),
    DialogClosed,
    /// The page asked for a tab or window; `Popup` follows if it gets one.
    PopupRequested,
    Popup {
        tab: TabId,
        url: String,
    },
    /// `DownloadStarted` follows, once it is known which download that is.
    DownloadAnnounced,
    DownloadStarted(StartedDownload),
    /// It passed a site that is refused, and has been removed.
    DownloadRefused {
        error: ToolError,
        asked_at: Duration,
    },
    FileChooser(FrameId),
    Console {
        source: Frame,
        entry: ConsoleEntry,
    },
    /// So many entries of a flood were left out of the logs.
    Dropped {
        console: u32,
        requests: u32,
    },
    /// The page asked for the print dialog, and got none.
    PrintRequested,
    /// It asked for an address that only another program opens, which was not opened.
    OtherProgramRequested {
        source: Frame,
        url: String,
    },
    RequestSent {
        id: RequestId,
        source: Frame,
        method: String,
        url: String,
        kind: String,
        headers: Headers,
        at_ms: f64,
    },
    Responded {
        id: RequestId,
        status: u32,
        headers: Headers,
    },
    /// It may come before `RequestSent`.
    Mocked(RequestId),
    /// Of a WebSocket or an event stream. Without content, it was one of a flood.
    Message {
        id: RequestId,
        message: Option<StreamMessage>,
    },
    RequestEnded {
        id: RequestId,
        at_ms: f64,
        bytes: u64,
        failure: Option<String>,
    },
    /// The driver lost the tab. The next call tries to take it up again.
    Lost(ToolError),
}
