//! What a router knows: its tabs, the targets inside them, and the client's sessions on those.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

use serde::Deserialize;
use tabreins_protocol::{SitePattern, TabId, ToolError};

use super::{Link, interception::Interest, message::CdpError, message::RawObject, painting::Painting};
use crate::{gate::PageSite, sessions::CallQueue};

/// The session of commands that name none.
pub const ROOT: &str = "";

#[derive(Default)]
pub struct RouterState {
    pub tabs: BTreeMap<TabId, RelayedTab>,
    /// Parents come before their children, here and in `sessions`.
    pub targets: Vec<CdpTarget>,
    pub sessions: Vec<CdpSession>,
    pub last_number: u32,
    pub last_run: u32,
    /// No tab is attached to until the client asks for one.
    pub wants_tabs: bool,
    /// Some site is closed to the client, so that cookies and responses must be sorted.
    pub withholds: bool,
    /// The client has been let into a site, from where its scripts could send requests anywhere.
    pub has_had_site: bool,
    /// The person is asked about a tab's site once a connection.
    pub asked: Vec<SitePattern>,
    /// The latest requests that went to permitted sites.
    pub readable_requests: VecDeque<String>,
    pub logged_at: BTreeMap<String, Duration>,
    /// The session holds or has held a tab in a private window.
    pub has_been_private: bool,
}

#[derive(Default)]
pub struct RelayedTab {
    pub shared: bool,
    pub attached: bool,
    /// A task is trying to attach, and whether it has to look again before it gives up.
    pub arriving: bool,
    pub has_changed: bool,
    pub closing: bool,
    pub was_shown: bool,
    /// The address and the gate's revision at which attaching came to nothing.
    pub failed_at: Option<(String, u64)>,
    /// Why the top frame's last load was stopped.
    pub refusal: Option<ToolError>,
    /// Busy while the person is asked about a navigation. Commands that act wait here for the answer.
    pub asking: CallQueue,
    pub foreign_dialog: bool,
    pub painting: Painting,
}

/// A page, a cross-process frame or a worker.
pub struct CdpTarget {
    pub link: Link,
    pub parent: Option<Link>,
    pub id: String,
    pub kind: String,
    pub info: RawObject,
    /// The frames in the target's process.
    pub frames: BTreeMap<String, PageSite>,
    /// Those that the client may use.
    pub contexts: Vec<Context>,
    /// Every frame in it has been heard of.
    pub surveyed: bool,
    pub shown: bool,
    /// The browser holds it until a debugger lets it run.
    pub waiting: bool,
    pub script_loaded: bool,
    /// Paused requests, each with the session that was given it, or none while the person is asked.
    pub paused: BTreeMap<String, Option<String>>,
}

pub struct Context {
    pub id: i64,
    pub unique_id: String,
    /// A blank document has its maker's origin, which only its context tells.
    pub page_site: PageSite,
    pub announcement: String,
}

impl CdpTarget {
    pub fn new(link: Link, parent: Option<Link>, info: RawObject) -> Result<Self, CdpError> {
        let (id, kind) = (info.need("targetId")?, info.need("type")?);
        let (frames, contexts, paused, surveyed, shown, waiting, script_loaded) = Default::default();
        Ok(Self { link, parent, id, kind, info, frames, contexts, surveyed, shown, waiting, script_loaded, paused })
    }

    /// Everything that a command to this target could reach.
    pub fn page_sites(&self) -> impl Iterator<Item = &PageSite> {
        let frames = self.frames.get(&self.id).into_iter().chain(self.frames.values());
        frames.chain(self.contexts.iter().map(|context| &context.page_site))
    }

    pub fn site(&self) -> Option<&SitePattern> {
        self.page_sites().flatten().flatten().next()
    }

    pub fn is_worker(&self) -> bool {
        self.kind == "worker"
    }

    pub fn context(&self, id: i64) -> Option<&Context> {
        self.contexts.iter().find(|context| context.id == id)
    }
}

/// What a session is attached to. The browser has one real session for each `CdpTarget`, and none for the others.
#[derive(Clone, PartialEq, Eq, Default)]
pub enum Subject {
    #[default]
    Browser,
    /// Puppeteer expects one above each page.
    Tab(TabId),
    Target(Link),
}

#[derive(Default)]
pub struct CdpSession {
    pub id: String,
    pub parent: String,
    pub subject: Subject,
    /// The domains whose events it gets.
    pub hears: BTreeSet<String>,
    pub auto_attach: Option<TargetWatch>,
    pub discovery: Option<TargetWatch>,
    pub interest: Option<Interest>,
    /// It was told that its target waits for it.
    pub holds_target: bool,
}

/// A standing request to be told of targets.
#[derive(Default)]
pub struct TargetWatch {
    pub filter: TargetFilter,
    pub pauses_new: bool,
    pub told: Vec<Subject>,
}

#[derive(Default, Deserialize)]
pub struct TargetFilter(Option<Vec<FilterEntry>>);

#[derive(Deserialize)]
struct FilterEntry {
    #[serde(default)]
    exclude: bool,
    r#type: Option<String>,
}

impl TargetFilter {
    pub fn passes(&self, kind: &str) -> bool {
        let Some(entries) = &self.0 else { return !matches!(kind, "browser" | "tab") };
        entries.iter().find(|entry| entry.r#type.as_ref().is_none_or(|it| it == kind)).is_some_and(|it| !it.exclude)
    }
}

impl RouterState {
    pub fn target(&self, link: &Link) -> Option<&CdpTarget> {
        self.targets.iter().find(|target| target.link == *link)
    }

    pub fn target_mut(&mut self, link: &Link) -> Option<&mut CdpTarget> {
        self.targets.iter_mut().find(|target| target.link == *link)
    }

    pub fn in_tab(&self, tab: TabId) -> impl Iterator<Item = &CdpTarget> {
        self.targets.iter().filter(move |target| target.link.tab_id == tab)
    }

    pub fn pages(&self) -> impl Iterator<Item = &CdpTarget> {
        self.targets.iter().filter(|target| target.shown && target.link.is_top())
    }

    pub fn page(&self, tab: TabId) -> Option<&CdpTarget> {
        self.pages().find(|page| page.link.tab_id == tab)
    }

    pub fn session(&self, id: &str) -> Result<&CdpSession, CdpError> {
        self.sessions.iter().find(|session| session.id == id).ok_or_else(CdpError::no_session)
    }

    pub fn session_mut(&mut self, id: &str) -> Result<&mut CdpSession, CdpError> {
        self.sessions.iter_mut().find(|session| session.id == id).ok_or_else(CdpError::no_session)
    }

    pub fn sessions_on(&self, link: &Link) -> impl Iterator<Item = &CdpSession> {
        self.sessions.iter().filter(move |session| session.link() == Some(link))
    }
}

impl CdpSession {
    pub fn link(&self) -> Option<&Link> {
        match &self.subject {
            Subject::Target(link) => Some(link),
            _ => None,
        }
    }
}

impl Subject {
    pub fn tab(&self) -> Option<TabId> {
        match self {
            Self::Browser => None,
            Self::Tab(tab) => Some(*tab),
            Self::Target(link) => Some(link.tab_id),
        }
    }
}
