//! A router on one tab of a browser that answers every command at once.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use futures::{
    executor::{LocalPool, LocalSpawner},
    future::{LocalBoxFuture, pending},
    task::LocalSpawnExt,
};
use serde_json::{Value, json};
use tabreins_protocol::{
    TabId,
    wire::{Door, SessionSpec},
};

use crate::{
    Clock, Result,
    browser::{TabInfo, WindowId},
    gate::{Gate, Limits, fixture::FakeDeps},
    relay::{
        Debugger, DebuggerEvent, EventHandler, HeldTab, Link, ListedTab, Router, RouterDeps, SessionTabs, TabPurpose,
    },
    signal::Signal,
};

pub const SHOP: &str = "https://shop.test/";
pub const SESSION: &str = "cb-tab-1";
const TAB: TabId = TabId(7);

pub struct Fake {
    pub sent: RefCell<Vec<(String, Value)>>,
    pub url: RefCell<String>,
    pub private: Cell<bool>,
    handler: RefCell<Option<EventHandler>>,
    changes: Signal,
    spawner: LocalSpawner,
}

pub struct Scene {
    pub world: Rc<FakeDeps>,
    pub gate: Rc<Gate>,
    pub browser: Rc<Fake>,
    pub said: Rc<RefCell<Vec<Value>>>,
    router: Rc<Router>,
    pool: RefCell<LocalPool>,
    last_id: Cell<i64>,
}

impl Scene {
    /// A launched browser in which `bank.test` is blocked, with a client attached to the shop.
    pub fn launched() -> Self {
        Self::new(Some(Limits { block: vec!["bank.test".parse().unwrap()], ..Limits::default() }))
    }

    pub fn new(launch: Option<Limits>) -> Self {
        let (world, pool, said) = (Rc::<FakeDeps>::default(), LocalPool::new(), Rc::<RefCell<Vec<Value>>>::default());
        let (gate, hearing) = (world.gate(launch), said.clone());
        let (sent, private, handler, changes) = Default::default();
        let browser =
            Rc::new(Fake { sent, url: RefCell::new(SHOP.into()), private, handler, changes, spawner: pool.spawner() });
        let door = Door::Relay;
        let spec = SessionSpec::new(door, "one", "One");
        let router = Router::start(RouterDeps {
            door,
            debugger: browser.clone(),
            tabs: browser.clone(),
            gate: Rc::new(gate.session("one", &spec)),
            clock: browser.clone(),
            say: Box::new(move |text| hearing.borrow_mut().extend(text.map(|it| it.parse::<Value>().unwrap()))),
        });
        let scene = Self { world, gate, browser, said, router, pool: pool.into(), last_id: Cell::default() };
        scene.receive(r#"{"id":0,"method":"Target.setAutoAttach","params":{"autoAttach":true}}"#);
        scene
    }

    pub fn settle(&self) {
        self.pool.borrow_mut().run_until_stalled();
    }

    pub fn receive(&self, json: &str) {
        self.router.receive(json);
        self.settle();
    }

    /// The message of the command's error, if it gets one.
    pub fn refusal(&self, method: &str, params: Value) -> Option<String> {
        self.last_id.update(|id| id + 1);
        let id = self.last_id.get();
        self.receive(&json!({"id": id, "sessionId": SESSION, "method": method, "params": params}).to_string());
        let said = self.said.borrow();
        said.iter().find(|it| it["id"] == id).unwrap()["error"]["message"].as_str().map(Into::into)
    }

    pub fn happen(&self, method: &str, params: Value) {
        let hear = self.browser.handler.borrow().clone().unwrap();
        hear(DebuggerEvent::Event { link: Link::to_tab(TAB), method, params: &params.to_string() });
        self.settle();
    }

    pub fn last_sent(&self, method: &str) -> Option<Value> {
        self.browser.sent.borrow().iter().rfind(|(sent, _)| sent == method).map(|(_, params)| params.clone())
    }

    pub fn has_said(&self, text: &str) -> bool {
        self.said.borrow().iter().any(|message| message.to_string().contains(text))
    }

    pub fn is_attached(&self) -> bool {
        self.browser.is_taken(TAB)
    }
}

/// No time passes.
impl Clock for Fake {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn sleep(&self, _: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(pending())
    }
}

#[async_trait(?Send)]
impl Debugger for Fake {
    fn user_agent(&self) -> Option<String> {
        None
    }

    async fn list(&self) -> Vec<ListedTab> {
        Vec::new()
    }

    async fn is_navigating(&self, _: TabId) -> bool {
        false
    }

    fn is_taken(&self, _: TabId) -> bool {
        self.handler.borrow().is_some()
    }

    async fn attach(&self, _: TabId, hear: EventHandler) -> Result<(), String> {
        self.handler.replace(Some(hear));
        Ok(())
    }

    fn detach(&self, _: TabId) {
        self.handler.take();
    }

    fn send(&self, _: &Link, method: &str, params: &str) -> LocalBoxFuture<'static, Result<String, String>> {
        self.sent.borrow_mut().push((method.into(), params.parse().unwrap()));
        let url = self.url.borrow().clone();
        let result = match method {
            "Target.getTargetInfo" => json!({"targetInfo": {"targetId": "TOP", "type": "page", "url": url}}),
            "Page.getFrameTree" => json!({"frameTree": {"frame": {"id": "TOP", "url": url}}}),
            _ => json!({}),
        };
        Box::pin(async move { Ok(result.to_string()) })
    }
}

#[async_trait(?Send)]
impl SessionTabs for Fake {
    fn changes(&self) -> &Signal {
        &self.changes
    }

    fn is_over(&self) -> bool {
        false
    }

    fn held(&self) -> Vec<HeldTab> {
        vec![HeldTab { id: TAB, shared: false, private: self.private.get() }]
    }

    fn offered(&self) -> Vec<TabId> {
        Vec::new()
    }

    async fn claim(&self, _: TabId) {}

    async fn open(&self, _: TabPurpose) -> Result<TabId> {
        Ok(TAB)
    }

    async fn give_up(&self, _: TabId) -> Result<()> {
        Ok(())
    }

    async fn show(&self, _: TabId) -> Result<()> {
        Ok(())
    }

    async fn tab(&self, id: TabId) -> Option<TabInfo> {
        let (url, (group, title, icon, last_active, active, pinned, private, discarded)) =
            (self.url.borrow().clone(), Default::default());
        Some(TabInfo {
            id,
            window: WindowId(1),
            group,
            url,
            title,
            icon,
            last_active,
            active,
            pinned,
            private,
            discarded,
            loading: false,
        })
    }

    fn report_work(&self, _: TabId, _: bool) {}

    fn note_command(&self, _: TabId) {}

    fn end(&self) {}

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        self.spawner.spawn_local(work).unwrap();
    }
}
