//! How the side panel, the runner of its chats and the worker reach each other.
//!
//! The runner is a hidden page in which the chats' agents work, so that a task outlives the panel. It asks the worker for
//! each [`Task`] on a port of its own, and closing that cancels it. The worker speaks first, and both send JSON text.
//!
//! Each panel, and the runner, also holds one lasting port. Text on those is passed from one to the other unread.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Outcome, SitePattern, TabId, outcome::Base64, wire::Attachment};

pub const PORT_NAME: &str = "chat";
/// The worker speaks on it once the runner listens, and closes it if the runner goes.
pub const PANEL_PORT: &str = "chat-panel";
pub const RUNNER_PORT: &str = "chat-runner";
pub const PANEL_PAGE: &str = "panel.html";
pub const RUNNER_PAGE: &str = "runner.html";
pub const WELCOME_PAGE: &str = "welcome.html";
/// Apart from the worker's database, so that writing a long conversation never holds the worker up.
pub const DATABASE: &str = "tabreins-chat";
pub const SETTINGS_KEY: &str = "settings";
/// The chat's own tool, which gives the content of an attached file.
pub const READ_FILE: &str = "read_file";
/// How the ids of this door's sessions start.
const SESSION_PREFIX: &str = "Chat:";

/// Each conversation is one session.
pub fn session_of(conversation: &str) -> String {
    format!("{SESSION_PREFIX}{conversation}")
}

pub fn conversation_of(session: &str) -> Option<&str> {
    session.strip_prefix(SESSION_PREFIX)
}

pub fn is_chat(session: &str) -> bool {
    conversation_of(session).is_some()
}

/// What a panel tells the worker about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PanelView {
    pub conversation: String,
    pub window: i32,
    pub is_visible: bool,
}

/// What the worker tells the runner whenever a panel or a window has closed.
#[derive(Debug, Serialize, Deserialize)]
pub struct StillOpen {
    pub panels: bool,
    pub private_windows: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChatRequest {
    pub conversation: String,
    pub task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Lasts for as long as the agent works. It is answered only if the person stops the session.
    HoldTurn,
    /// It is answered once the gate has no question about the session.
    AwaitAnswers,
    Call {
        tool: String,
        args: Value,
        files: Vec<Attachment>,
    },
    /// Answers with a file's text, from the character `start` on.
    ReadFile {
        file: Attachment,
        start: usize,
    },
    /// Gives the session this tab of the person's if it still shows `site`, and answers with that part of its page.
    Share {
        tab: TabId,
        site: SitePattern,
        part: PagePart,
    },
    /// It is raised unless the person is looking at the conversation.
    Alert {
        occasion: Occasion,
        message: String,
    },
    /// The person stopped the turn, so what its scripts scheduled ends too.
    EndScripts,
    End,
    /// The conversation cannot come back, so nothing is kept of what it has read.
    Forget,
    /// The settings under [`SETTINGS_KEY`] have changed. It concerns no conversation.
    NoteSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PagePart {
    Whole,
    /// By its CSS selector.
    Element(String),
    /// What the person selected.
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Finished,
    NeedsPerson,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChatResponse {
    Ready,
    Done,
    Answer(Box<Answer>),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub outcome: Outcome,
    /// A small JPEG of the page after the call.
    pub thumbnail: Option<Base64>,
    /// It may tell of a private window, so it must not be stored.
    pub is_private: bool,
    /// The call gave up waiting for a question that is still open.
    pub is_unanswered: bool,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, ..Self::default() }
    }
}
