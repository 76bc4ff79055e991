//! The page driver on `chrome.scripting`, for tabs and browsers without a debugger. Its input is synthetic.

mod capture;
mod driver;
mod fence;
mod frames;
mod input;
mod keys;
mod lifecycle;
mod loads;
mod messages;
mod navigation;
mod owners;
mod page_world;
mod popups;
mod probe_port;
mod requests;
mod screen;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    rc::{Rc, Weak},
};

pub use self::screen::is_only_a_capture;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared},
};
use tabreins_core::{
    Clock,
    browser::BrowserEvent,
    driver::{Drivers, EventSink, FenceSource, HeldButton, InputDriver, LoadJudge},
    frame::DocumentId,
    signal::Signal,
};
use tabreins_protocol::TabId;
use tabreins_webext::Listener;
use wasm_bindgen_futures::spawn_local;

type Popups = Box<dyn Fn(BrowserEvent)>;

pub struct DomDrivers(Rc<SharedByTabs>);

/// What all tabs of one [`DomDrivers`] have in common.
struct SharedByTabs {
    clock: Rc<dyn Clock>,
    /// Nothing enters a page's own world, and no request is watched.
    only_reads: bool,
    popups: OnceCell<Popups>,
    /// Ends once the rules and scripts that a stopped worker left have been removed.
    swept: Shared<LocalBoxFuture<'static, ()>>,
}

struct DomTab {
    me: Weak<DomTab>,
    id: TabId,
    setting: Rc<SharedByTabs>,
    events: EventSink,
    judge: RefCell<Option<LoadJudge>>,
    fence_source: RefCell<Option<FenceSource>>,
    on_mac: Cell<Option<bool>>,
    /// Counts wakings, so that a pending rest knows whether it is still wanted.
    wakings: Cell<u32>,
    remarks: RefCell<Vec<String>>,
    /// The page before a blank or error page. No script there can go back to it, and the browser's button skips it.
    left_behind: RefCell<Option<String>>,
    /// One pairing of frames with their elements serves all who are waiting for it.
    pairing: futures::lock::Mutex<()>,
    live: RefCell<Live>,
    changed: Signal,
    /// Every tab of an agent's has this driver, in use or not, so this keeps downloads tracked for both.
    _downloads: Option<crate::downloads::Watch>,
}

/// What ends when the tab is let go.
#[derive(Default)]
struct Live {
    listeners: Vec<Listener>,
    working: bool,
    frames: frames::FrameTable,
    probe_ports: HashMap<DocumentId, probe_port::OpeningPort>,
    loads: loads::Loads,
    requests: requests::Requests,
    early_scripts: Vec<page_world::EarlyScript>,
    fence: fence::Rules,
    held_button: Option<HeldButton>,
    left_open: messages::LeftOpen,
    borrowed_screen: Option<screen::Borrowed>,
    screen_returned: Option<Shared<LocalBoxFuture<'static, ()>>>,
}

impl DomDrivers {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        let swept = async { futures::join!(fence::sweep(), page_world::sweep()).0 }.boxed_local().shared();
        spawn_local(swept.clone());
        Self(Rc::new(SharedByTabs { clock, only_reads: false, popups: OnceCell::new(), swept }))
    }

    pub fn on_popup(&self, report: Popups) {
        self.0.popups.get_or_init(|| report);
    }

    /// For tabs that no session owns: frames, the probe and pictures, with nothing put into the page's own world.
    pub fn for_reading(clock: Rc<dyn Clock>) -> Self {
        Self(Rc::new(SharedByTabs {
            clock,
            only_reads: true,
            popups: OnceCell::new(),
            swept: async {}.boxed_local().shared(),
        }))
    }
}

impl Drivers for DomDrivers {
    fn for_tab(&self, id: TabId, events: EventSink) -> Rc<dyn InputDriver> {
        Rc::new_cyclic(|me| DomTab {
            me: me.clone(),
            id,
            setting: self.0.clone(),
            events,
            judge: RefCell::default(),
            fence_source: RefCell::default(),
            on_mac: Cell::default(),
            wakings: Cell::default(),
            remarks: RefCell::default(),
            left_behind: RefCell::default(),
            pairing: Default::default(),
            live: RefCell::default(),
            changed: Signal::default(),
            _downloads: (!self.0.only_reads).then(|| {
                let me: Weak<DomTab> = me.clone();
                crate::downloads::Watch::new(id, move |download| {
                    me.upgrade().into_iter().for_each(|tab| tab.note_download(download))
                })
            }),
        })
    }
}

impl DomTab {
    fn clock(&self) -> &(dyn Clock + 'static) {
        &*self.setting.clock
    }

    fn only_reads(&self) -> bool {
        self.setting.only_reads
    }

    /// Says something once in the call's result.
    fn remark(&self, remark: &str) {
        let mut remarks = self.remarks.borrow_mut();
        if !remarks.iter().any(|made| made == remark) {
            remarks.push(remark.to_owned());
        }
    }

    /// Goes on with something that an event began.
    fn later<F: Future<Output = ()> + 'static>(&self, work: impl FnOnce(Rc<Self>) -> F) {
        self.me.upgrade().map(work).into_iter().for_each(spawn_local);
    }
}
