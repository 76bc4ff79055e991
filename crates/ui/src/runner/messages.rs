//! What the panels and the runner say to each other, as JSON text. Every panel hears all the news.

use serde::{Deserialize, Serialize};
use tabreins_chat::{
    conversation::{ChatEntry, ChatSummary, Usage},
    failure::Failure,
    files::AttachedFile,
    settings::ChatSettings,
};
use tabreins_protocol::{SitePattern, TabId, chat::PagePart, outcome::Base64};

use crate::store::StoreError;

/// A panel sends it again until it hears that it was received, and the runner obeys it once.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub panel: String,
    pub number: u32,
    pub in_private_window: bool,
    pub chat: String,
    pub command: ChatCommand,
}

#[derive(Serialize, Deserialize)]
pub enum ChatCommand {
    /// Asks for [`News::List`].
    List,
    /// Asks for all of the chat.
    Show,
    Type(String),
    Attach(AttachedFile, Base64),
    Detach(AttachedFile),
    Pick(Share),
    Unpick(Share),
    /// Sends `text` with the draft's files and picks. The settings come along, since Firefox gives a private window a
    /// store of its own.
    Send {
        text: String,
        tab: Option<Share>,
        settings: Box<ChatSettings>,
    },
    Retry(Box<ChatSettings>),
    Stop,
    AnswerServerCall {
        number: u32,
        allows: bool,
    },
    /// The chat leaves the store at once, and can be restored until the last panel closes.
    Delete,
    Restore,
    DeleteForGood,
}

#[derive(Serialize, Deserialize)]
pub enum News {
    Received {
        panel: String,
        number: u32,
    },
    List(Vec<ListedChat>),
    /// A [`News::State`] follows, and only then is it shown.
    Entry {
        chat: String,
        place: usize,
        entry: Box<ChatEntry>,
    },
    State(Box<ChatState>),
    Draft {
        chat: String,
        draft: Draft,
    },
    Writing {
        chat: String,
        text: String,
    },
    Deleted {
        chat: String,
    },
    StoreFailed(StoreError),
    ServerFailed {
        chat: String,
        server: String,
        failure: Failure,
    },
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ListedChat {
    pub head: ChatSummary,
    /// It is listed only there, and ends with the last private window.
    pub in_private_window: bool,
    pub is_working: bool,
    pub server_call: Option<ServerCall>,
}

#[derive(Serialize, Deserialize)]
pub struct ChatState {
    pub listed: ListedChat,
    /// It has neither a message nor a draft, and so is not listed.
    pub is_empty: bool,
    pub is_private: bool,
    pub entries: usize,
    pub usage: Usage,
    pub ended_ms: u64,
    /// The text of the reply that is under way.
    pub writing: String,
    pub wait: Option<Wait>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// What is waited out. Without it, the agent chose to wait.
    pub failure: Option<Failure>,
    pub until_ms: u64,
}

/// A call to a tool of an MCP server. The gate judges only the browser, so each of these is a question.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ServerCall {
    pub number: u32,
    pub server: String,
    pub tool: String,
    pub arguments: String,
}

/// The message that the person has not sent yet.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub text: String,
    pub files: Vec<AttachedFile>,
    pub picks: Vec<Share>,
}

/// A page of the person's, or a part of it. It is read when its message is sent.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub tab: TabId,
    pub site: SitePattern,
    pub part: PagePart,
    /// What the person knows it by.
    pub title: String,
}
