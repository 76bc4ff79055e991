//! Messages between the worker and the extension's own pages. The worker sends an [`Overview`] first and after each
//! change, and the pages send [`Command`]s.

use serde::{Deserialize, Serialize};

use crate::{
    Level, SitePattern, TabId,
    guards::{AllowedControl, GuardQuestion},
    hub::{HubAddress, Invitation, ListedPairing},
    outcome::Base64,
    rules::{Grant, ManagedPolicy, Rule},
    settings::Settings,
    wire::{AuditEntry, Door},
};

pub const PORT_NAME: &str = "screen";
pub const PROMPT_PAGE: &str = "prompt.html";
pub const PAIRING_PAGE: &str = "pairing.html";
pub const OPTIONS_PAGE: &str = "options.html";
/// The two records, in this order, of the audit log that the browser keeps while it has no native host.
pub const LOG_KEY: &str = "log";
pub const LOG_TAIL_KEY: &str = "log-tail";
/// How many calls that log holds before it drops the oldest.
pub const KEPT_CALLS: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// Oldest first.
    pub questions: Vec<Question>,
    pub rules: Vec<Rule>,
    pub managed: ManagedPolicy,
    pub allowed_controls: Vec<AllowedControl>,
    /// The origins that may use the page bridge.
    pub web_apps: Vec<SitePattern>,
    pub faults: Vec<RulesFault>,
    pub sessions: Vec<LiveSession>,
    pub all_stopped: bool,
    /// Newest first.
    pub activity: Vec<AuditEntry>,
    /// Why the native host cannot be reached, if it cannot.
    pub host_error: Option<String>,
    pub launched: bool,
    pub chat_has_model: bool,
    pub pairings: Vec<ListedPairing>,
    /// The hubs that have yet to hear that their pairing was revoked.
    pub untold_hubs: Vec<HubAddress>,
    pub settings: Settings,
}

/// Something that keeps every site closed until it is mended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulesFault {
    /// The person's rules cannot be read. `text` is what the store holds, for recovery.
    Rules {
        cause: String,
        text: Option<String>,
    },
    /// Rules were saved once, and the store no longer has them.
    RulesLost,
    Policy {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveSession {
    pub id: String,
    /// No two sessions have the same.
    pub name: String,
    pub door: Door,
    pub stopped: bool,
    pub grants: Vec<Grant>,
    pub denials: Vec<Grant>,
    /// Each is for one call, which has not ended yet.
    pub once: Vec<Grant>,
    pub shares: Vec<SharedTab>,
}

/// One of the person's tabs, and the site that sharing it lets the session read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedTab {
    pub tab: TabId,
    pub site: SitePattern,
}

/// One answer of the person's that holds for a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Granted(Grant),
    GrantedOnce(Grant),
    Denied(Grant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QuestionId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: QuestionId,
    pub session: String,
    pub agent: String,
    pub topic: Topic,
    /// The question ends with the last of these. With none, it is about no tab.
    #[serde(default)]
    pub tabs: Vec<TabId>,
    /// A JPEG that goes with a guard's question.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<Base64>,
    /// The whole address that a first visit would load. It is never stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// What the agent says that it will do. It is never stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plan: Vec<String>,
    /// It came up in a private window, so its site stays out of the log.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_private: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// The call `needs` a level. The prompt starts at `suggests`, so that one answer serves the whole task.
    Sites {
        sites: Vec<SitePattern>,
        needs: Level,
        suggests: Level,
    },
    Upload {
        site: SitePattern,
        names: Vec<String>,
    },
    Tab {
        tab: TabId,
        site: SitePattern,
        title: String,
    },
    /// The agent needs the person to do something in a tab, such as signing in.
    Help {
        tab: TabId,
        message: String,
    },
    /// `tabreins teach` wants to record what the person does, in their tab or else in a new one.
    Teach {
        tab: Option<TabId>,
        site: SitePattern,
        /// The tab's title, or the address to open.
        title: String,
    },
    Guard(GuardQuestion),
}

impl Topic {
    /// The message that says what the agent wants, in the prompt and in its notification. It takes the agent's name.
    pub fn heading_key(&self) -> &'static str {
        match self {
            Self::Sites { sites, .. } if sites.len() == 1 => "askSite",
            Self::Sites { .. } => "askSites",
            Self::Upload { .. } => "askUpload",
            Self::Tab { .. } => "askTab",
            Self::Help { .. } => "askHelp",
            Self::Teach { .. } => "askTeach",
            Self::Guard(question) => question.heading_key(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Yes to a question that is not about sites.
    Yes,
    /// Yes, and the same from now on without a question.
    Remember,
    Allow(Span, Level),
    /// The same, but `act` does not ask before risky actions.
    AllowUnguarded(Span, Level),
    Deny,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Span {
    Once,
    Session,
    Always,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    Answer(QuestionId, Reply),
    /// Each replaces any rule for the same pattern.
    SetRules(Vec<Rule>),
    RemoveRules(Vec<SitePattern>),
    /// Starts again with no rules, after a [`RulesFault::Rules`] or a [`RulesFault::RulesLost`].
    ResetRules,
    SetControl {
        control: AllowedControl,
        allowed: bool,
    },
    SetWebApp {
        origin: SitePattern,
        allowed: bool,
    },
    Forget {
        session: String,
        decision: Decision,
    },
    /// A grant replaces the session's grant for the same pattern.
    Restore {
        session: String,
        decision: Decision,
    },
    TakeBack(TabId),
    Stop {
        session: String,
    },
    Resume {
        session: String,
    },
    StopAll,
    /// Lifts [`Self::StopAll`], and no Stop that was meant for one agent.
    ResumeAll,
    Pair(Invitation),
    /// By the id in [`ListedPairing`].
    Unpair(String),
    SaveSettings(Settings),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToScreen {
    Overview(Box<Overview>),
    /// A command could not be carried out.
    Failed(String),
}

/// All that a content script can say. None widens access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndicatorSignal {
    Stop,
    Dismiss,
    /// The shim hears this one, and opens the side panel.
    Chat,
    /// Answers a request for help.
    Done(QuestionId),
    /// The person pressed on the page of a tab that is handed over.
    PressedPage,
    Reload,
    /// Ends the recording of what the person does.
    DoneTeaching,
}
