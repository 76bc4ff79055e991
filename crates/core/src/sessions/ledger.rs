//! The sessions and their tabs, in the form that outlives the worker and a reload of the extension.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tabreins_protocol::{TabId, wire::SessionSpec};

use crate::{
    browser::{GroupId, TabInfo, WindowId},
    store::{Lifetime, Record},
};

/// Grey is left out: it looks like a group that nobody named.
const COLOURS: [&str; 8] = ["blue", "green", "purple", "orange", "cyan", "pink", "yellow", "red"];

/// The door and the key together, so that only the same door resumes a session.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SessionId(pub String);

impl SessionId {
    pub fn of(spec: &SessionSpec) -> Self {
        Self(format!("{:?}:{}", spec.door, spec.key))
    }

    /// Whether the session of this id came through a hub. What was opened to agents in general is not open to it.
    pub fn is_remote(id: &str) -> bool {
        id.starts_with("Hub:")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Holder {
    /// The person shared the tab, and the first session to use it gets it.
    Offered,
    Session(SessionId),
}

/// How a tab came to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// By `tabs open`.
    Opened,
    /// By a `navigate` that had no tab to use.
    Navigated,
    Popup,
    Shared,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holding {
    pub holder: Holder,
    pub origin: Origin,
    /// Absent while the tab is being placed, and for one that cannot join a group.
    pub group: Option<GroupId>,
    /// The tab goes to the person in the end, instead of being closed.
    pub keep: bool,
    /// An agent entered something, which may not have been sent.
    pub typed_in: bool,
    /// The tab is in a private window, so nothing of its pages may be stored.
    #[serde(default)]
    pub private: bool,
    #[serde(default)]
    pub set_up: SetUp,
}

/// The most that an agent has set up in a tab, which ends with the worker.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SetUp {
    #[default]
    Nothing,
    Emulation,
    Mocks,
}

impl Holding {
    pub fn new(holder: Holder, origin: Origin) -> Self {
        Self {
            holder,
            origin,
            group: None,
            keep: origin == Origin::Shared,
            typed_in: false,
            private: false,
            set_up: SetUp::Nothing,
        }
    }

    pub fn session(&self) -> Option<&SessionId> {
        match &self.holder {
            Holder::Session(session) => Some(session),
            Holder::Offered => None,
        }
    }
}

/// A window that was opened for one session.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnWindow {
    pub id: WindowId,
    pub private: bool,
    /// Stays in front, because a click in a window's front tab would focus that window.
    pub blank_tab: TabId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionRecord {
    pub spec: SessionSpec,
    pub colour: String,
    /// The tab that it used last.
    pub current: Option<TabId>,
    pub windows: Vec<OwnWindow>,
    /// No ref that the agent has seen is above this, so numbering goes on from here after a restart.
    pub ref_ceiling: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    pub sessions: BTreeMap<SessionId, SessionRecord>,
    pub tabs: BTreeMap<TabId, Holding>,
}

impl Record for Ledger {
    const KEY: &'static str = "sessions";
    const VERSION: u32 = 2;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

impl Ledger {
    /// Starts the session, unless it exists. It gets the colour that is least in use.
    pub fn add_session(&mut self, spec: &SessionSpec, ref_ceiling: u32) -> &SessionRecord {
        let uses = |colour: &&str| self.sessions.values().filter(|session| session.colour == *colour).count();
        let colour = COLOURS.into_iter().min_by_key(uses).unwrap_or_default().to_owned();
        let new = || SessionRecord { spec: spec.clone(), colour, current: None, windows: Vec::new(), ref_ceiling };
        self.sessions.entry(SessionId::of(spec)).or_insert_with(new)
    }

    pub fn held_by(&self, session: &SessionId) -> impl Iterator<Item = (TabId, &Holding)> {
        self.tabs.iter().filter(move |(_, holding)| holding.session() == Some(session)).map(|(tab, held)| (*tab, held))
    }

    pub fn offered(&self) -> impl Iterator<Item = TabId> {
        self.tabs.iter().filter(|(_, holding)| holding.holder == Holder::Offered).map(|(tab, _)| *tab)
    }

    pub fn offered_to(&self, session: &SessionId) -> Vec<TabId> {
        self.offered().filter(|_| !SessionId::is_remote(&session.0)).collect()
    }

    /// How much of the pool the session uses. Shared tabs are the person's own, and do not count.
    pub fn pooled(&self, session: &SessionId) -> usize {
        self.held_by(session).filter(|(_, holding)| holding.origin != Origin::Shared).count()
    }

    pub fn replace(&mut self, old: TabId, new: TabId) {
        let Some(holding) = self.tabs.remove(&old) else { return };
        self.tabs.insert(new, holding);
        for session in self.sessions.values_mut().filter(|session| session.current == Some(old)) {
            session.current = Some(new);
        }
    }

    /// Drops the tabs that closed or left their group while the worker was away.
    pub fn reconcile(&mut self, open: &[TabInfo]) {
        self.tabs.retain(|tab, holding| {
            open.iter().any(|info| info.id == *tab && holding.group.is_none_or(|group| info.group == Some(group)))
        });
        for session in self.sessions.values_mut() {
            session.windows.retain(|own| open.iter().any(|info| info.id == own.blank_tab && info.window == own.id));
        }
    }

    /// For a start at which the extension was reloaded or the browser restarted. Tab ids can recur after a restart,
    /// but group ids are random, so a tab that is still in its group shows that this is the same browser run.
    pub fn reconcile_new_run(&mut self, open: &[TabInfo]) {
        self.reconcile(open);
        if self.tabs.values().all(|holding| holding.group.is_none()) {
            self.tabs.clear();
            for session in self.sessions.values_mut() {
                session.windows.clear();
            }
        }
        // The probe that knew whether the input was sent is gone.
        for holding in self.tabs.values_mut() {
            holding.keep |= holding.typed_in;
        }
    }
}
