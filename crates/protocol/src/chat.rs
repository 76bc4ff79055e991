//! Messages between the side panel and the worker. Each request has a port of its own, and closing that cancels it.
//! The worker speaks first. Both sides send JSON text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Outcome, SitePattern, TabId, outcome::Base64};

pub const PORT_NAME: &str = "chat";
pub const PANEL_PAGE: &str = "panel.html";
pub const WELCOME_PAGE: &str = "welcome.html";
/// Apart from the worker's database, so that writing a long conversation never holds the worker up.
pub const DATABASE: &str = "tabreins-chat";
pub const SETTINGS_KEY: &str = "settings";
/// How the ids of this door's sessions start.
const SESSION_PREFIX: &str = "Chat:";

/// Each conversation is one session.
pub fn session_of(conversation: &str) -> String {
    format!("{SESSION_PREFIX}{conversation}")
}

pub fn is_chat(session: &str) -> bool {
    session.starts_with(SESSION_PREFIX)
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PanelRequest {
    pub conversation: String,
    pub task: Task,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Lasts for as long as the agent works, and keeps other panels from working in the same conversation.
    #[serde(rename = "attend")]
    HoldTurn,
    Call {
        tool: String,
        args: Value,
    },
    /// Gives the session this tab of the person's if it still shows `site`, and answers with its snapshot.
    Share {
        tab: TabId,
        site: SitePattern,
    },
    Alert {
        occasion: Occasion,
        message: String,
    },
    /// The person stopped the turn, so what its scripts scheduled ends too.
    EndScripts,
    End,
    /// The settings under [`SETTINGS_KEY`] have changed. It concerns no conversation.
    NoteSettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Finished,
    NeedsPerson,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToPanel {
    Ready,
    Done,
    /// Another panel holds the turn of the conversation.
    Busy,
    /// `still` is a small JPEG of the page after the call.
    Answer {
        outcome: Box<Outcome>,
        #[serde(rename = "still")]
        thumbnail: Option<Base64>,
        /// It may tell of a private window, so it must not be stored.
        #[serde(default)]
        private: bool,
    },
}
