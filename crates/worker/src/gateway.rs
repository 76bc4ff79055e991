//! The gateway door: a socket to a gateway that someone else runs, dialled only when the person shares a tab with it.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use futures::lock::Mutex;
use serde::{Deserialize, Serialize};
use tabreins_core::{
    Clock,
    clock::unless,
    engine::{Engine, SessionId},
    gate::Gate,
    relay::{Debugger, Router},
    signal::Signal,
    store::{Lifetime, Record, Store},
};
use tabreins_protocol::{
    TabId,
    wire::{ClientId, Door, SessionSpec},
};
use tabreins_webext::{
    exists, i18n, loopback, run,
    socket::{Received, Socket},
};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use crate::clock::WorkerClock;

const PREFLIGHT_MS: u32 = 2000;
const CONNECTING_TIME: Duration = Duration::from_secs(5);

/// How a tab stands with the gateway.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GatewayState {
    Connecting,
    Shared,
    Lost,
    NothingListens,
}

#[derive(Serialize, Deserialize)]
struct HelpShown;

impl Record for HelpShown {
    const KEY: &'static str = "helpOnErrorShown";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

pub struct Gateway {
    engine: Rc<Engine>,
    gate: Rc<Gate>,
    debugger: Rc<dyn Debugger>,
    store: Rc<dyn Store>,
    /// The router, and the port that its socket goes to.
    connected: RefCell<Option<(Rc<Router>, u16)>>,
    /// Held while dialling or clearing up, so that there is never a second socket.
    turn: Mutex<()>,
    /// For tabs that the gateway does not hold.
    troubles: RefCell<HashMap<TabId, GatewayState>>,
    /// Rung when a tab's standing may have changed.
    pub changed: Signal,
}

fn client() -> ClientId {
    ClientId("gateway".into())
}

fn spec() -> SessionSpec {
    spec_titled(i18n::text("doorGateway"))
}

fn spec_titled(title: String) -> SessionSpec {
    SessionSpec::new(Door::Gateway, "gateway", title)
}

impl Gateway {
    pub fn start(engine: Rc<Engine>, gate: Rc<Gate>, debugger: Rc<dyn Debugger>, store: Rc<dyn Store>) -> Rc<Self> {
        let (connected, turn, troubles, changed) = Default::default();
        let gateway = Rc::new(Self { engine, gate, debugger, store, connected, turn, troubles, changed });
        let (following, tidying) = (gateway.clone(), gateway.clone());
        gateway.engine.on_change(move || following.follow_settings());
        // A worker that was stopped took its socket with it.
        if gateway.engine.sessions().iter().any(|(_, spec)| spec.door == Door::Gateway) {
            spawn_local(async move { tidying.give_tabs_back().await });
        }
        gateway
    }

    /// Whether the toolbar button shares tabs with the gateway, and not with other agents.
    pub fn is_enabled(&self) -> bool {
        self.engine.settings().gateway.enabled && exists("debugger")
    }

    pub fn state_of(&self, tab: TabId) -> Option<GatewayState> {
        if self.tabs().contains(&tab) {
            return Some(GatewayState::Shared);
        }
        self.troubles.borrow().get(&tab).copied().filter(|_| self.engine.holder(tab).is_none())
    }

    pub fn forget(&self, tab: TabId) {
        self.troubles.borrow_mut().remove(&tab);
    }

    /// The person's click, which is the only thing that dials.
    pub async fn share(self: &Rc<Self>, tab: TabId, url: &Url) {
        self.note(tab, Some(GatewayState::Connecting));
        let _turn = self.turn.lock().await;
        let is_connected = self.connected.borrow().is_some();
        if !is_connected && self.dial().await.is_none() {
            self.note(tab, Some(GatewayState::NothingListens));
            return self.help_once().await;
        }
        self.gate.offer(tab, url);
        if let Err(error) = self.engine.share_with(&client(), tab).await {
            crate::warn(&format!("The tab was not shared with the gateway: {error}"));
        }
        self.note(tab, None);
    }

    async fn dial(self: &Rc<Self>) -> Option<()> {
        let port = self.engine.settings().gateway.relay_port;
        loopback::answers(port, PREFLIGHT_MS).await.then_some(())?;
        let (socket, mut received) = Socket::dial(&format!("ws://127.0.0.1:{port}/extension")).ok()?;
        (&WorkerClock as &dyn Clock).within(CONNECTING_TIME, received.opened()).await?.then_some(())?;
        self.engine.join(client(), spec());
        let socket = Rc::new(socket);
        let speaking = socket.clone();
        let say = move |text: Option<String>| text.map_or_else(|| speaking.close(), |text| speaking.send(&text));
        let router = self.engine.relay((client(), Door::Gateway), self.debugger.clone(), say).ok()?;
        self.connected.replace(Some((router.clone(), port)));
        spawn_local(self.clone().serve(router, received));
        Some(())
    }

    async fn serve(self: Rc<Self>, router: Rc<Router>, mut received: Received) {
        let hear = async {
            while let Some(text) = received.next().await {
                router.receive(&text);
            }
        };
        unless(router.ended(), hear).await.unwrap_or_default();
        router.close();
        let _turn = self.turn.lock().await;
        self.connected.take();
        self.give_tabs_back().await;
    }

    /// Even those that the gateway opened stay open: the person may be in the middle of something there.
    async fn give_tabs_back(&self) {
        self.engine.join(client(), spec());
        for tab in self.tabs() {
            self.note(tab, Some(GatewayState::Lost).filter(|_| self.is_enabled()));
            self.engine.take_back(tab).await;
        }
        self.engine.leave(&client(), true);
    }

    /// Turning the gateway off, or moving it to another port, hangs up.
    fn follow_settings(&self) {
        let settings = self.engine.settings().gateway;
        if !settings.enabled {
            self.troubles.take();
        }
        let outdated =
            self.connected.borrow().clone().filter(|(_, port)| !settings.enabled || *port != settings.relay_port);
        if let Some((router, _)) = outdated {
            spawn_local(async move { router.close() });
        }
    }

    async fn help_once(&self) {
        if matches!(self.store.load::<HelpShown>().await, Ok(None)) && self.store.save(&HelpShown).await.is_ok() {
            let _ = run("runtime.openOptionsPage", ()).await;
        }
    }

    fn tabs(&self) -> Vec<TabId> {
        // This is asked at every call, and looking the title up is slow.
        self.engine.tabs_of(&SessionId::of(&spec_titled(String::new())))
    }

    fn note(&self, tab: TabId, trouble: Option<GatewayState>) {
        self.forget(tab);
        self.troubles.borrow_mut().extend(trouble.map(|trouble| (tab, trouble)));
        self.changed.ring();
    }
}
