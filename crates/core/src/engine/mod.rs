//! The executor. It keeps the sessions, gives each call its tab and its turn, and cleans up after agents.

mod batch;
mod clients;
mod downloads;
mod events;
mod execute;
mod files;
mod gif;
mod ownership;
mod placement;
mod pool;
mod popups;
mod prompts;
mod record;
mod relay_session;
mod routing;
mod sharing;
mod spare;
mod tabs;
mod teach;
mod visit;
mod writes;

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, VecDeque},
    rc::Rc,
    time::Duration,
};

use clients::{Client, Session};
pub use execute::ReadyCall;
use futures::{channel::oneshot, future::LocalBoxFuture};
use ownership::LiveTab;
use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    ErrorCode, TabId,
    settings::Settings,
    wire::{ClientId, SessionSpec},
};

pub use crate::sessions::{Holder, SessionId};
use crate::{
    Clock, Result,
    browser::Browser,
    canvas::Canvas,
    converter::Converter,
    driver::Drivers,
    gate::Gate,
    sessions::{CallQueue, FrontHistory, Ledger, Pool},
    signal::Signal,
    store::{Lifetime, Record, Store},
};

/// What the engine works with.
pub struct EngineDeps {
    pub browser: Rc<dyn Browser>,
    pub drivers: Rc<dyn Drivers>,
    pub canvas: Rc<dyn Canvas>,
    pub converter: Rc<dyn Converter>,
    pub store: Rc<dyn Store>,
    pub clock: Rc<dyn Clock>,
    pub gate: Rc<Gate>,
    /// Runs work that must finish even if the call that began it is cancelled.
    pub spawn: Box<dyn Fn(LocalBoxFuture<'static, ()>)>,
    /// Hears of trouble that no caller is there to be told of.
    pub warn: Box<dyn Fn(&str)>,
    /// The browser was started by `--launch`, so no window in it is a person's.
    pub launched: bool,
    pub default_settings: Settings,
}

type WorkWatcher = Box<dyn Fn(TabId, bool)>;

pub struct Engine {
    deps: EngineDeps,
    settings: RefCell<Settings>,
    ledger: RefCell<Ledger>,
    /// The ledger as the store has it.
    saved: RefCell<Ledger>,
    saving: CallQueue,
    pool: RefCell<Pool>,
    front_history: RefCell<FrontHistory>,
    sessions: RefCell<HashMap<SessionId, Rc<Session>>>,
    clients: RefCell<HashMap<ClientId, Client>>,
    live_tabs: RefCell<HashMap<TabId, Rc<LiveTab>>>,
    /// The tabs that held tabs have opened, the latest first.
    openings: RefCell<VecDeque<downloads::Opening>>,
    /// The size of each recording in the store, by its key.
    spare_sizes: RefCell<HashMap<String, usize>>,
    swept_at: Cell<Duration>,
    /// Rung when a tab changes hands or goes to another address.
    changed: Signal,
    change_watchers: RefCell<Vec<Box<dyn Fn()>>>,
    work_watchers: RefCell<Vec<WorkWatcher>>,
}

impl Record for Settings {
    const KEY: &'static str = "settings";
    const VERSION: u32 = 2;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

/// Present when only the worker has restarted, and not the extension or the browser.
#[derive(Serialize, Deserialize)]
struct SameRun;

impl Record for SameRun {
    const KEY: &'static str = "same-run";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Run;
}

impl Engine {
    /// Takes up whatever sessions the last worker left. If their record is unreadable, no tab is owned.
    pub async fn start(deps: EngineDeps) -> Rc<Self> {
        let (settings, ledger, same_run, tabs, windows) = futures::join!(
            load_settings(&deps),
            load::<Ledger>(&deps),
            load::<SameRun>(&deps),
            deps.browser.tabs(),
            deps.browser.windows()
        );
        let (saved, tabs) = (ledger.unwrap_or_default(), tabs.unwrap_or_default());
        let mut ledger = saved.clone();
        match same_run {
            Some(SameRun) => ledger.reconcile(&tabs),
            None => ledger.reconcile_new_run(&tabs),
        }
        // Only a tab that is still held shows that the extension restarted, and not the browser.
        let same_browser = same_run.is_some() || !ledger.tabs.is_empty();
        let goes_on = |id: &str| same_browser && ledger.sessions.contains_key(&SessionId(id.into()));
        deps.gate.take_up(goes_on, |tab| ledger.tabs.contains_key(&tab));
        if same_run.is_none() {
            deps.gate.forget_marks_of_private_chats();
        }
        let mut front_history = FrontHistory::default();
        tabs.iter().filter(|tab| tab.active).for_each(|tab| front_history.activated(tab.window, tab.id));
        windows
            .iter()
            .flatten()
            .filter(|window| window.in_front)
            .for_each(|window| front_history.focused(window.id, Duration::ZERO));

        deps.gate.set_guard_settings(settings.guards.clone());
        let engine = Rc::new(Self {
            settings: RefCell::new(settings),
            ledger: RefCell::new(ledger),
            saved: RefCell::new(saved),
            saving: CallQueue::default(),
            pool: RefCell::default(),
            front_history: RefCell::new(front_history),
            sessions: RefCell::default(),
            clients: RefCell::default(),
            openings: RefCell::default(),
            live_tabs: RefCell::default(),
            spare_sizes: RefCell::default(),
            swept_at: Cell::new(deps.clock.now()),
            changed: Signal::default(),
            change_watchers: RefCell::default(),
            work_watchers: RefCell::default(),
            deps,
        });
        engine.resume_sessions();
        engine.note_restart_in_tabs();
        engine.recall_flows().await;
        engine.let_go_of_buttons_on_stop();
        engine.resume_write_holds().await;
        engine.save().await;
        engine.keep(&SameRun).await;
        engine
    }

    pub fn settings(&self) -> Settings {
        self.settings.borrow().clone()
    }

    /// A lower tab limit closes nothing: it only stops further tabs from opening.
    pub async fn set_settings(&self, settings: Settings) -> Result<()> {
        let settings = Settings {
            browser_name: settings.browser_name.trim().into(),
            tab_limit: settings.tab_limit.max(1),
            ..settings
        };
        self.deps.store.save(&settings).await.map_err(|error| ErrorCode::Internal.with(error.to_string()))?;
        self.deps.gate.set_guard_settings(settings.guards.clone());
        self.settings.replace(settings);
        self.announce();
        Ok(())
    }

    pub fn sessions(&self) -> Vec<(SessionId, SessionSpec)> {
        self.ledger.borrow().sessions.iter().map(|(id, record)| (id.clone(), record.spec.clone())).collect()
    }

    /// Calls `watcher` after sessions, ownership or settings change.
    pub fn on_change(&self, watcher: impl Fn() + 'static) {
        self.change_watchers.borrow_mut().push(Box::new(watcher));
    }

    /// Calls `watcher` with `true` when a call starts to work in a tab, and with `false` when it ends.
    pub fn on_work(&self, watcher: impl Fn(TabId, bool) + 'static) {
        self.work_watchers.borrow_mut().push(Box::new(watcher));
    }

    fn now(&self) -> Duration {
        self.deps.clock.now()
    }

    fn announce(&self) {
        self.changed.ring();
        self.change_watchers.borrow().iter().for_each(|watcher| watcher());
    }

    /// Runs `work` to its end, whether or not anyone waits for the answer.
    fn detach<T: 'static>(&self, work: impl Future<Output = T> + 'static) -> oneshot::Receiver<T> {
        let (answer, answered) = oneshot::channel();
        self.spawn(async move { drop(answer.send(work.await)) });
        answered
    }

    fn spawn(&self, work: impl Future<Output = ()> + 'static) {
        (self.deps.spawn)(Box::pin(work));
    }

    /// Writes the ledger if it has changed. Changes made while one write runs share the next.
    async fn save(&self) {
        if *self.ledger.borrow() == *self.saved.borrow() {
            return;
        }
        let _turn = self.saving.join().reached().await;
        let ledger = self.ledger.borrow().clone();
        if ledger != *self.saved.borrow() {
            self.keep(&ledger).await;
            self.saved.replace(ledger);
        }
    }

    fn save_soon(self: &Rc<Self>) {
        let engine = self.clone();
        self.spawn(async move { engine.save().await });
    }

    /// Work goes on without a store; it only would not survive a restart.
    async fn keep(&self, record: &impl Record) {
        if let Err(error) = self.deps.store.save(record).await {
            (self.deps.warn)(&error.to_string());
        }
    }
}

/// Settings that cannot be read may have turned a guard on.
async fn load_settings(deps: &EngineDeps) -> Settings {
    let defaults = deps.default_settings.clone();
    match deps.store.load().await.inspect_err(|error| (deps.warn)(&error.to_string())) {
        Ok(settings) => settings.unwrap_or(defaults),
        Err(_) => Settings { guards: tabreins_protocol::guards::Guards::strictest(), ..defaults },
    }
}

async fn load<R: Record>(deps: &EngineDeps) -> Option<R> {
    deps.store.load().await.inspect_err(|error| (deps.warn)(&error.to_string())).ok().flatten()
}
