//! What a call found, as types. Each door renders it; nothing parses prose.

mod appending;
mod logs;
mod render;
mod surveys;

pub use appending::text_to_append;
use base64::{Engine, prelude::BASE64_STANDARD};
pub use logs::{ConsoleEntry, Download, DownloadState, Exchange, NetworkEntry, StreamMessage};
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use surveys::{OutlineRow, PageOutline, PoolState, PooledTab};

use crate::{TabId, ToolError};

pub const CANVAS_NOT_READ: &str = "(The page draws on a canvas, whose text was not read; `screenshot` shows it.)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub tab: Option<TabHeading>,
    pub parts: Vec<Part>,
    /// A failed call can still have parts: the output of a batch's earlier steps, say.
    pub error: Option<ToolError>,
}

impl From<ToolError> for Outcome {
    fn from(error: ToolError) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl From<Part> for Outcome {
    fn from(part: Part) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TabHeading {
    pub id: TabId,
    /// Left out by an action when it has not changed, and when the site may not be read.
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub title: String,
    pub url: String,
}

/// In `Did`, `Note`, `Lines` and `Changes`, page text has already been through [`crate::quote`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// A newer extension's field may change what is to be written, so it must not be passed over.
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Part {
    /// What the call did, as a sentence.
    Did(String),
    /// Something else that the agent should know.
    Note(String),
    /// A snapshot or a list of matches. With a cursor, more follows.
    Lines {
        text: String,
        cursor: Option<String>,
    },
    /// `omitted` counts the changes past the budget.
    Changes {
        lines: Vec<Change>,
        omitted: usize,
    },
    Event(Event),
    Tabs(Vec<TabRow>),
    Pool(PoolState),
    Outline(PageOutline),
    Image {
        mime: String,
        width: u32,
        height: u32,
        data: Base64,
    },
    Value(Value),
    /// All the rows that `read` found, as JSON text. Only programs get them; the `Lines` beside them may be cut.
    Records(String),
    Console {
        entries: Vec<ConsoleEntry>,
        earlier: usize,
    },
    Network {
        entries: Vec<NetworkEntry>,
        earlier: usize,
    },
    Exchange(Box<Exchange>),
    Downloads(Vec<Download>),
    /// Heads the parts of one step of a batch.
    Step {
        number: usize,
        round: Option<u32>,
        tool: String,
    },
    /// Content for the agent's process to write at `path`, which then turns this part into `Saved`.
    FileToSave {
        path: String,
        data: Base64,
    },
    /// Like `FileToSave`, for a file with real credentials, which only its owner may read.
    PrivateFileToSave {
        path: String,
        data: Base64,
    },
    /// Like `FileToSave`, for the end of a file that may exist. A table's `first_rows` are written only once.
    TextToAppend {
        path: String,
        text: String,
        first_rows: Option<String>,
        has_header: bool,
    },
    /// A finished download for the agent's process to move to `path`, which then turns this part into `Saved`.
    DownloadToMove {
        path: String,
        from: String,
        name: String,
    },
    /// A finished download with its content, for an agent on another machine.
    DownloadToSave {
        path: String,
        name: String,
        data: Base64,
    },
    /// A PNG for the agent's process to turn into `Lines`, or with `save` into a file of text.
    PictureToRead {
        data: Base64,
        save: Option<String>,
    },
    /// A PNG of a canvas, whose text the agent's process adds to the `Lines` or the file just before, if it can.
    CanvasToRead(Base64),
    Saved {
        path: String,
        bytes: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added(String),
    Removed(String),
    Altered(String),
}

/// Something that happened in the tab, besides changes to its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Navigated {
        url: String,
        status: Option<u32>,
    },
    Dialog(OpenDialog),
    /// The address is left out when its site may not be read.
    NewTab {
        tab: TabId,
        url: Option<String>,
    },
    Download(Download),
    RequestFailed(NetworkEntry),
    ConsoleError(String),
    LoadRefused(ToolError),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenDialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TabRow {
    pub id: TabId,
    #[serde(flatten)]
    pub place: Option<Place>,
    /// Short words such as `current` or `shared`.
    pub marks: Vec<String>,
}

/// Bytes in the form in which they travel. The browser hands pictures over like this, so they are not converted twice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base64(pub String);

impl Base64 {
    pub fn encode(bytes: impl AsRef<[u8]>) -> Self {
        Self(BASE64_STANDARD.encode(bytes))
    }

    pub fn decode(&self) -> Result<Vec<u8>, base64::DecodeError> {
        BASE64_STANDARD.decode(&self.0)
    }
}
