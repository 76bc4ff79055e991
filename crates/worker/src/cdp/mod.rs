//! The page driver on `chrome.debugger`.

mod attachment;
mod backlog;
mod capture;
mod console;
mod cookies;
mod drag;
mod driver;
mod emulation;
mod events;
mod frames;
mod injection;
mod input;
mod link;
mod listeners;
mod navigation;
mod network;
mod new_tabs;
mod page_world;
mod probe;
mod probe_batch;
mod raw;
mod request_rules;
mod script;
mod sockets;
mod trace;
mod writes;

pub use self::{link::refused_by_policy, request_rules::FIRST_ID as FIRST_GUARD_RULE};
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::{Rc, Weak},
};

use async_trait::async_trait;
use frames::FrameTable;
use link::Link;
pub use raw::RawDebugger;
use tabreins_core::{
    Clock,
    driver::{Drivers, Emulation, EventSink, InputDriver, LoadJudge, Mocker},
    frame::DocumentId,
    signal::Signal,
};
use tabreins_protocol::TabId;
use tabreins_webext::Listener;
use wasm_bindgen_futures::spawn_local;

type Tabs = RefCell<HashMap<TabId, Weak<CdpTab>>>;

/// Makes a driver for each tab, and routes the debugger's events to them.
pub struct CdpDrivers {
    clock: Rc<dyn Clock>,
    tabs: Rc<Tabs>,
    _listeners: [Listener; 3],
}

struct CdpTab {
    me: Weak<CdpTab>,
    root: Link,
    clock: Rc<dyn Clock>,
    events: EventSink,
    judge: RefCell<Option<LoadJudge>>,
    writes: RefCell<writes::Writes>,
    mocker: RefCell<Option<Mocker>>,
    emulation: RefCell<Emulation>,
    on_mac: Cell<bool>,
    /// Counts wakings, so that a pending rest knows whether it is still wanted.
    wakings: Cell<u32>,
    was_thrown_off: Cell<bool>,
    live: RefCell<Live>,
    changed: Signal,
}

/// What ends with the attachment.
#[derive(Default)]
struct Live {
    ready: Option<attachment::Ready>,
    frames: FrameTable,
    children: Vec<Link>,
    children_starting: usize,
    backlog: backlog::Backlog,
    page_world: page_world::PageWorld,
    awake: bool,
    /// The latest top document that has been left to rest, and since when.
    unpainted: Option<(DocumentId, std::time::Duration)>,
    intercepting: attachment::Interception,
    crashed: bool,
    drag: Option<drag::Drag>,
    file_chooser: Option<i32>,
    /// The address of each WebSocket that has yet to say whose it is.
    opening_sockets: HashMap<String, String>,
    listeners: HashMap<DocumentId, listeners::Listed>,
    /// The latest top document that the probe was sent into.
    injected: Option<DocumentId>,
}

impl CdpDrivers {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        let tabs = Rc::new(Tabs::default());
        let find = |tabs: &Tabs, link: &Link| tabs.borrow().get(&link.tab_id).and_then(Weak::upgrade);
        let (for_events, for_detach) = (tabs.clone(), tabs.clone());
        let on_event = Listener::new("debugger.onEvent", move |event| {
            let Some(method) = event.raw(1).as_string() else { return };
            let Some(handle) = events::handler(&method) else { return };
            let Ok(link) = event.arg::<Link>(0) else { return };
            match find(&for_events, &link).filter(|tab| tab.live.borrow().ready.is_some()) {
                Some(tab) => tab.hear(&method, link, event, handle),
                None if raw::is_relayed(link.tab_id) => {}
                None => attachment::abandon(&link, &method, &event),
            }
        });
        let on_detach = Listener::of("debugger.onDetach", move |link: Link| {
            find(&for_detach, &link).iter().for_each(|tab| tab.lose(link::detached()));
        });
        let for_activation = tabs.clone();
        let on_activated = Listener::new("tabs.onActivated", move |_| {
            for tab in for_activation.borrow().values().filter_map(Weak::upgrade) {
                spawn_local(async move { tab.learn_place().await });
            }
        });
        spawn_local(new_tabs::take_over(clock.clone()));
        Self { clock, tabs, _listeners: [on_event, on_detach, on_activated] }
    }
}

#[async_trait(?Send)]
impl Drivers for CdpDrivers {
    async fn tabs_holding_writes(&self) -> Vec<TabId> {
        request_rules::tabs_with_rules().await
    }

    fn free_writes_later(&self, tab: TabId) {
        let tabs = self.tabs.clone();
        spawn_local(async move {
            writes::page_gone(tab).await;
            let holder = tabs.borrow().get(&tab).and_then(Weak::upgrade);
            if !holder.is_some_and(|it| it.writes.borrow().has_begun()) {
                writes::free(tab).await;
            }
        });
    }

    fn for_tab(&self, tab: TabId, events: EventSink) -> Rc<dyn InputDriver> {
        let driver = Rc::new_cyclic(|me| CdpTab {
            me: me.clone(),
            root: Link::to_tab(tab),
            clock: self.clock.clone(),
            events,
            judge: RefCell::default(),
            writes: RefCell::default(),
            mocker: RefCell::default(),
            emulation: RefCell::default(),
            on_mac: Cell::default(),
            wakings: Cell::default(),
            was_thrown_off: Cell::default(),
            live: RefCell::default(),
            changed: Signal::default(),
        });
        let mut tabs = self.tabs.borrow_mut();
        tabs.retain(|_, tab| tab.strong_count() > 0);
        tabs.insert(tab, Rc::downgrade(&driver));
        driver
    }
}
