//! The one gate. [`Gate`] holds what the person, their administrator and the launching command decided;
//! a [`SessionGate`] applies that to one agent's calls.

mod address;
mod browser_run;
mod commands;
mod fence;
#[cfg(test)]
pub mod fixture;
mod guards;
mod hand_over;
mod judge;
mod pass;
mod private_values;
mod questions;
mod raw;
mod recall;
mod risky;
mod rulebook;
mod secrets;
mod sensitive;
mod sharing;
mod supervise;
mod teaching;
#[cfg(test)]
mod tests;
mod web_apps;
mod writes;

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use async_trait::async_trait;
pub use fence::Fence;
use futures::lock::Mutex;
pub use pass::{Access, Act, Credentials, Destination, Full, Permitted, Read};
pub(crate) use private_values::sites_of;
pub use raw::{PageSite, site_of_address, site_of_document};
pub use recall::Lookup;
pub use rulebook::Limits;
pub use secrets::{Piece, split_off_secrets};
use tabreins_hiding::Hider;
use tabreins_protocol::{
    ErrorCode, SitePattern, TabId,
    guards::Guards,
    rules::{Grant, ManagedPolicy},
    screens::Question,
    wire::{AuditEntry, SessionSpec},
};

use self::{
    browser_run::BrowserRun, recall::Recall, risky::AllowedControls, rulebook::Rulebook, supervise::Running,
    web_apps::WebApps,
};
use crate::{Clock, browser::TabInfo, call::CallId, signal::Signal, store::Store};

/// The person at the browser.
#[async_trait(?Send)]
pub trait Person {
    /// Shows the prompt. `again` means that an earlier call went unanswered, so they may have missed it.
    fn announce(&self, question: &Question, again: bool);
    async fn front_tab(&self) -> Option<TabInfo>;
    async fn show(&self, tab: TabId);
}

/// The native host, which keeps the secrets and the audit log.
#[async_trait(?Send)]
pub trait Host {
    async fn secret(&self, name: &str) -> Lookup;
    fn audit(&self, entry: AuditEntry);
}

pub struct GateDeps {
    pub store: Rc<dyn Store>,
    pub clock: Rc<dyn Clock>,
    pub person: Rc<dyn Person>,
    pub host: Rc<dyn Host>,
}

pub struct Gate {
    deps: GateDeps,
    /// The flags of the command that launched this browser, which then never prompts.
    launch: Option<Limits>,
    rulebook: RefCell<Rulebook>,
    guard_settings: RefCell<Guards>,
    allowed_controls: RefCell<AllowedControls>,
    rule_changes: Mutex<()>,
    run: RefCell<BrowserRun>,
    hider: RefCell<Hider>,
    recall: RefCell<Recall>,
    web_apps: RefCell<WebApps>,
    running: RefCell<HashMap<CallId, Running>>,
    activity: RefCell<VecDeque<AuditEntry>>,
    /// Counts the changes to rules, questions, sessions and Stop.
    revision: Cell<u64>,
    saved_revision: Cell<u64>,
    /// The revision of the latest mark, until it is known to be stored.
    unstored_marks: Cell<Option<u64>>,
    changed: Signal,
    /// Rung for a finished call as well as for a change.
    updates: Signal,
}

/// The gate as one client of one session meets it.
#[derive(Clone)]
pub struct SessionGate {
    gate: Rc<Gate>,
    id: String,
    spec: SessionSpec,
    limits: Limits,
    /// The origin of the web app whose session this is. No wire message can set it.
    web_app: Option<SitePattern>,
    /// What the session had been granted when it ended. Only the gate for clearing up has any.
    former_grants: Vec<Grant>,
    /// It follows a person who agreed to be recorded, to any site that is not refused. No wire message can set it.
    follows_person: bool,
}

impl Gate {
    pub async fn start(deps: GateDeps, launch: Option<Limits>) -> Rc<Self> {
        let store = &*deps.store;
        let (rulebook, run, hider, recall, web_apps, allowed_controls) = futures::join!(
            Rulebook::load(store),
            BrowserRun::load(store),
            private_values::load(store),
            Recall::load(store),
            WebApps::load(store),
            store.load::<AllowedControls>()
        );
        Rc::new(Self {
            deps,
            launch,
            rulebook: rulebook.into(),
            guard_settings: RefCell::default(),
            allowed_controls: allowed_controls.ok().flatten().unwrap_or_default().into(),
            rule_changes: Mutex::default(),
            run: run.into(),
            recall: recall.but_for(&hider).into(),
            hider: hider.into(),
            web_apps: web_apps.into(),
            running: RefCell::default(),
            activity: RefCell::default(),
            revision: Cell::default(),
            saved_revision: Cell::default(),
            unstored_marks: Cell::default(),
            changed: Signal::default(),
            updates: Signal::default(),
        })
    }

    /// Clients with the same `id` share grants and Stop, also over a restart of the worker. Each has its own flags.
    pub fn session(self: &Rc<Self>, id: &str, spec: &SessionSpec) -> SessionGate {
        let title = self.change_run(|run| run.join(id, spec));
        let limits = Limits { allow: spec.allow.clone(), block: spec.block.clone(), guards: spec.guards.clone() };
        SessionGate {
            gate: self.clone(),
            id: id.into(),
            spec: SessionSpec { title, ..spec.clone() },
            limits,
            web_app: None,
            former_grants: Vec::new(),
            follows_person: false,
        }
    }

    /// Forgets the session's grants, withdraws its questions and ends its calls.
    pub fn end_session(&self, id: &str) {
        self.change_run(|run| run.end(id));
        self.cancel_calls_of(id, &ErrorCode::Interrupted.with("the session ended."));
    }

    /// At the worker's start: a stored session that is over loses all but its Stop, and a share ends with its tab.
    pub fn take_up(&self, goes_on: impl Fn(&str) -> bool, is_held: impl Fn(TabId) -> bool) {
        self.change_run(|run| {
            let over: Vec<_> = run.sessions.keys().filter(|id| !goes_on(id)).cloned().collect();
            over.iter().for_each(|id| run.end(id));
            run.end_shares(|tab| !is_held(tab));
        });
    }

    /// A policy that cannot be read closes every site.
    pub fn set_policy(&self, policy: Result<ManagedPolicy, String>) {
        self.rulebook.borrow_mut().set_policy(policy);
        self.note_change();
    }

    /// Waits until rules, questions, sessions or Stop differ from revision `seen`, and gives the new revision.
    pub async fn changed_since(&self, seen: u64) -> u64 {
        self.changed.until(|| Some(self.revision.get()).filter(|now| *now != seen)).await
    }

    /// Never ends. It writes down what a restarted worker must still know.
    pub async fn keep_saved(&self) {
        loop {
            let revision = self.changed_since(self.saved_revision.get()).await;
            let saving = self.deps.store.save(&*self.run.borrow());
            // The state in memory still holds, and the next change tries again.
            let _ = saving.await;
            self.saved_revision.set(revision);
            self.updates.ring();
        }
    }

    /// Whether a restart would bring back the gate as it is now.
    pub fn is_saved(&self) -> bool {
        self.saved_revision.get() == self.revision.get()
    }

    fn change_run<T>(&self, change: impl FnOnce(&mut BrowserRun) -> T) -> T {
        let result = change(&mut self.run.borrow_mut());
        self.note_change();
        result
    }

    fn note_change(&self) {
        self.revision.set(self.revision.get() + 1);
        self.changed.ring();
        self.updates.ring();
    }
}

impl SessionGate {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn end(&self) {
        self.gate.end_session(&self.id);
    }

    pub fn forget_marks(&self) {
        self.gate.forget_marks(&self.id);
    }

    /// Ends the session, and gives a gate that can still look into its tabs. No later session of that id shares in it.
    pub fn end_for_clearing_up(&self) -> Self {
        let former_grants = self.gate.run.borrow().sessions.get(&self.id).map(|state| state.grants.clone());
        self.end();
        Self { former_grants: former_grants.unwrap_or_default(), ..self.clone() }
    }
}
