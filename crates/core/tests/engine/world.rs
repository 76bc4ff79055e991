//! An engine on the fakes, with its agents and its person at a test's command.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::{
    executor::{LocalPool, block_on},
    task::LocalSpawnExt,
};
use serde_json::{Value, json};
use tabreins_core::{
    Call, Clock,
    engine::{Engine, EngineDeps},
    gate::{Gate, GateDeps},
    store::MemoryStore,
};
use tabreins_protocol::{
    ErrorCode, Level, Outcome, Part, TabId,
    rules::{Permission, Rule},
    screens::{Question, Reply},
    settings::Settings,
    wire::{ClientId, Door, SessionSpec, ToolCall},
};

use crate::fake::{Absent, FakeBrowser, FakeClock, FakeDrivers, FakePage};

pub const SITE: &str = "https://counter.example";
pub const BUTTON: &str = "button \"Add\"";
pub const FIELD: &str = "textbox \"Name\"";
/// Two agents, each with a session of its own.
pub const ANN: &str = "Ann";
pub const BOB: &str = "Bob";
/// Longer than any call may take.
const HANG: Duration = Duration::from_secs(600);

pub struct World {
    pub browser: Rc<FakeBrowser>,
    pub drivers: Rc<FakeDrivers>,
    pub store: Rc<MemoryStore>,
    pub clock: FakeClock,
    pub gate: Rc<Gate>,
    pub engine: Rc<Engine>,
    tasks: RefCell<LocalPool>,
}

/// A call that has been sent.
pub struct Sent {
    call: Call,
    outcome: Rc<RefCell<Option<Outcome>>>,
}

impl Sent {
    pub fn is_running(&self) -> bool {
        self.outcome.borrow().is_none()
    }

    pub fn cancel(&self) {
        self.call.cancel(ErrorCode::Interrupted.with("the client cancelled this call."));
    }
}

impl World {
    /// The person has allowed agents to act on the site.
    pub fn new() -> Self {
        Self::allowing(Some(Level::Act))
    }

    pub fn allowing(level: Option<Level>) -> Self {
        let browser = Rc::new(FakeBrowser::with_persons_tab());
        let drivers = Rc::new(FakeDrivers::new(browser.clone()));
        let world = Self::start_worker(browser, drivers, Rc::default(), FakeClock::default());
        let rule = level.map(|level| Rule::new(SITE.parse().unwrap(), Permission::Granted(level)));
        block_on(world.gate.set_rules(Vec::from_iter(rule))).unwrap();
        world
    }

    /// Ends the worker with whatever it is doing, runs `meanwhile`, and starts another, which the agents join.
    pub fn restart_worker(self, meanwhile: impl FnOnce(&FakeBrowser, &MemoryStore)) -> Self {
        let Self { browser, drivers, store, clock, tasks, .. } = self;
        drop(tasks);
        meanwhile(&browser, &store);
        browser.events.take();
        Self::start_worker(browser, drivers, store, clock)
    }

    fn start_worker(
        browser: Rc<FakeBrowser>,
        drivers: Rc<FakeDrivers>,
        store: Rc<MemoryStore>,
        clock: FakeClock,
    ) -> Self {
        let (tasks, time) = (LocalPool::new(), Rc::new(clock.clone()));
        let (person, host) = (Rc::new(Absent), Rc::new(Absent));
        let gate = block_on(Gate::start(GateDeps { store: store.clone(), clock: time.clone(), person, host }, None));
        let (spawner, saved) = (tasks.spawner(), gate.clone());
        spawner.spawn_local(async move { saved.keep_saved().await }).unwrap();
        let engine = block_on(Engine::start(EngineDeps {
            browser: browser.clone(),
            drivers: drivers.clone(),
            canvas: Rc::new(Absent),
            converter: Rc::new(Absent),
            store: store.clone(),
            clock: time,
            gate: gate.clone(),
            // A worker that has ended runs nothing more.
            spawn: Box::new(move |work| spawner.spawn_local(work).unwrap_or_default()),
            warn: Box::new(|warning| panic!("the engine warned: {warning}")),
            launched: false,
            default_settings: Settings::default(),
        }));
        for agent in [ANN, BOB] {
            engine.join(client(agent), spec(agent));
        }
        Self { browser, drivers, store, clock, gate, engine, tasks: tasks.into() }
    }

    /// Runs all that can run while no time passes.
    pub fn run(&self) {
        loop {
            self.tasks.borrow_mut().run_until_stalled();
            let events = self.browser.events.take();
            if events.is_empty() {
                return;
            }
            events.into_iter().for_each(|event| self.engine.notice(event));
        }
    }

    pub fn pass(&self, time: Duration) {
        self.run_until(time, || false);
    }

    fn run_until(&self, longest: Duration, is_done: impl Fn() -> bool) {
        let end = self.clock.now() + longest;
        self.run();
        while !is_done() && self.clock.now() < end {
            self.clock.advance(end);
            self.run();
        }
    }

    /// The call gets as far as it can while no time passes.
    pub fn send(&self, agent: &str, tool: &str, args: Value) -> Sent {
        let asked = ToolCall { tool: tool.into(), args, client_id: client(agent), attachments: Vec::new() };
        let ready = self.engine.accept(asked, drop).unwrap();
        let sent = Sent { call: ready.call(), outcome: Rc::default() };
        let outcome = sent.outcome.clone();
        self.tasks
            .borrow()
            .spawner()
            .spawn_local(async move { drop(outcome.replace(Some(ready.execute().await))) })
            .unwrap();
        self.run();
        sent
    }

    /// Lets time pass until the call ends.
    pub fn finish(&self, sent: Sent) -> Outcome {
        self.run_until(HANG, || !sent.is_running());
        sent.outcome.take().expect("the call never ended")
    }

    pub fn call(&self, agent: &str, tool: &str, args: Value) -> Outcome {
        self.finish(self.send(agent, tool, args))
    }

    /// A new tab of the agent's at the site, with an empty log.
    pub fn open(&self, agent: &str) -> Rc<FakePage> {
        let opened = self.call(agent, "tabs", json!({"action": "open", "url": SITE})).ok();
        let page = self.drivers.page(opened.tab.unwrap().id);
        page.clear_log();
        page
    }

    pub fn click(&self, agent: &str, tab: TabId) -> Sent {
        self.send(agent, "click", json!({"tab": tab, "target": BUTTON}))
    }

    /// Into the field, which has the focus. The keys go out six at a time.
    pub fn type_in(&self, agent: &str, tab: TabId, text: &str) -> Sent {
        self.send(agent, "keyboard", json!({"tab": tab, "text": text}))
    }

    pub fn quit(&self, agent: &str) {
        self.engine.leave(&client(agent), true);
        self.run();
    }

    pub fn questions(&self) -> Vec<Question> {
        self.gate.overview().questions
    }

    /// Answers the one question that is waiting.
    #[track_caller]
    pub fn answer(&self, reply: Reply) {
        let [question] = self.questions().try_into().expect("one question should be waiting");
        block_on(self.gate.answer(question.id, reply)).unwrap();
        self.run();
    }
}

pub fn client(agent: &str) -> ClientId {
    ClientId(agent.into())
}

pub fn spec(agent: &str) -> SessionSpec {
    SessionSpec::new(Door::Mcp, agent, agent)
}

pub trait Checks {
    fn ok(self) -> Self;
    fn fails(self, code: ErrorCode, saying: &str) -> Self;
    /// What the call claims to have done.
    fn did(&self) -> Vec<&str>;
}

impl Checks for Outcome {
    #[track_caller]
    fn ok(self) -> Self {
        assert_eq!(self.error, None);
        self
    }

    #[track_caller]
    fn fails(self, code: ErrorCode, saying: &str) -> Self {
        let is_expected = self.error.as_ref().is_some_and(|error| error.code == code && error.message.contains(saying));
        assert!(is_expected, "expected {code} saying {saying:?}, and got {self:#?}");
        self
    }

    fn did(&self) -> Vec<&str> {
        self.parts.iter().filter_map(|part| if let Part::Did(did) = part { Some(did.as_str()) } else { None }).collect()
    }
}
