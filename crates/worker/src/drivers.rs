//! The choice between the drivers: the debugger wherever the browser lets it in, and the DOM driver elsewhere.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use futures::future::{LocalBoxFuture, OptionFuture};
use tabreins_core::{
    Clock, Result,
    browser::BrowserEvent,
    driver::{
        Bodies, Capture, Cookie, Downloads, DragStep, Drivers, Emulation, EventSink, FenceSource, HeldButton, History,
        InputDriver, Keystroke, LoadJudge, LoadKind, Mocker, NewTabLimits, OpenWrite, PageDriver, PageEvent, Pointer,
        RequestId, ScriptRun, Trace, WriteJudge,
    },
    frame::{Frame, FrameId, NodeId, Point, Spot},
    gate::{Act, Destination, Full, Permitted, Read},
    probe::ProbeCall,
};
use tabreins_protocol::{ErrorCode, TabId, keys::Modifiers, outcome::Base64};
use tabreins_webext::exists;

use crate::{
    cdp::{CdpDrivers, refused_by_policy},
    dom::DomDrivers,
};

const FELL_BACK: &str = "The browser keeps the debugger out of this tab, as it does while another extension has a \
                         frame in the page. Work goes on without it, with synthetic input.";
const KEPT_OUT: &str = "An administrator's policy keeps the debugger out of this tab. Work goes on without it, with \
                        synthetic input.";
const CAME_BACK: &str = "The debugger is attached to this tab again, so input is trusted.";

pub struct TabDrivers {
    debugger: Option<CdpDrivers>,
    dom: DomDrivers,
}

impl TabDrivers {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        let debugger = exists("debugger.attach").then(|| CdpDrivers::new(clock.clone()));
        Self { debugger, dom: DomDrivers::new(clock) }
    }

    /// Hears of the tabs that a driver opens in a page's name, of which the browser says nothing.
    pub fn on_popup(&self, report: impl Fn(BrowserEvent) + 'static) {
        self.dom.on_popup(Box::new(report));
    }
}

#[async_trait(?Send)]
impl Drivers for TabDrivers {
    async fn tabs_holding_writes(&self) -> Vec<TabId> {
        OptionFuture::from(self.debugger.as_ref().map(Drivers::tabs_holding_writes)).await.unwrap_or_default()
    }

    fn free_writes_later(&self, tab: TabId) {
        self.debugger.iter().for_each(|drivers| drivers.free_writes_later(tab));
    }

    fn for_tab(&self, tab: TabId, events: EventSink) -> Rc<dyn InputDriver> {
        let dom = self.dom.for_tab(tab, events.clone());
        let Some(debugger) = self.debugger.as_ref().map(|drivers| drivers.for_tab(tab, events.clone())) else {
            return dom;
        };
        Rc::new(Either { debugger, dom, events, on_dom: Cell::default(), switch: RefCell::default() })
    }
}

struct Either {
    debugger: Rc<dyn InputDriver>,
    dom: Rc<dyn InputDriver>,
    events: EventSink,
    on_dom: Cell<bool>,
    /// The change of driver that the agent has not heard of yet.
    switch: RefCell<Option<&'static str>>,
}

impl Either {
    fn chosen(&self) -> &dyn InputDriver {
        if self.on_dom.get() { &*self.dom } else { &*self.debugger }
    }

    /// Answers whether that is a change.
    fn choose(&self, on_dom: bool, remark: &'static str) -> bool {
        let changes = self.on_dom.replace(on_dom) != on_dom;
        // Two changes that the agent did not hear of are none.
        if changes && self.switch.take().is_none() {
            self.switch.replace(Some(remark));
        }
        changes
    }
}

#[async_trait(?Send)]
impl PageDriver for Either {
    fn set_fence(&self, source: FenceSource) {
        self.dom.set_fence(source);
    }

    fn set_write_judge(&self, judge: Option<Rc<dyn WriteJudge>>) {
        self.debugger.set_write_judge(judge);
    }

    fn set_mocker(&self, mocker: Option<Mocker>) {
        self.debugger.set_mocker(mocker);
    }

    fn keep_emulating(&self, emulation: Emulation) {
        self.debugger.keep_emulating(emulation);
    }

    /// A hold that has begun goes on while the debugger is kept out.
    async fn hold_writes(&self, open: &[OpenWrite]) -> Result<()> {
        self.debugger.hold_writes(open).await
    }

    async fn limit_new_tabs(&self, limits: NewTabLimits) -> Result<()> {
        self.chosen().limit_new_tabs(limits).await
    }

    async fn check_hold(&self) {
        self.debugger.check_hold().await;
    }

    async fn wake(&self, judge: Option<LoadJudge>) -> Result<()> {
        match self.debugger.wake(judge.clone()).await {
            // This holds for a blank tab too, which the agent has yet to send somewhere.
            Err(refusal) if refusal == refused_by_policy() => {
                self.choose(true, KEPT_OUT);
                self.dom.wake(judge).await
            }
            Err(refusal) if refusal.code == ErrorCode::RestrictedPage => {
                let is_web = |top: &Frame| top.url.starts_with("http");
                if self.dom.wake(judge).await.is_err() || !self.dom.frames().first().is_some_and(is_web) {
                    self.dom.release().await;
                    self.choose(false, CAME_BACK);
                    return Err(refusal);
                }
                self.choose(true, FELL_BACK);
                Ok(())
            }
            woken => {
                if self.choose(false, CAME_BACK) {
                    self.dom.release().await;
                    (self.events)(PageEvent::DialogClosed);
                }
                woken
            }
        }
    }

    fn take_remarks(&self) -> Vec<String> {
        self.switch.take().map(String::from).into_iter().chain(self.dom.take_remarks()).collect()
    }

    fn held_button(&self) -> Option<HeldButton> {
        self.chosen().held_button()
    }

    fn let_go_of_button(&self) -> LocalBoxFuture<'static, ()> {
        self.chosen().let_go_of_button()
    }

    async fn release(&self) {
        if self.on_dom.get() {
            self.dom.release().await;
        }
        self.debugger.release().await;
    }

    fn rest(&self) {
        self.chosen().rest();
    }

    async fn ping(&self) {
        self.chosen().ping().await;
    }

    async fn catch_up(&self) {
        self.chosen().catch_up().await;
    }

    async fn collect_logs(&self) {
        self.chosen().collect_logs().await;
    }

    async fn abandon_page(&self) -> Result<String> {
        self.chosen().abandon_page().await
    }

    fn on_mac(&self) -> bool {
        self.chosen().on_mac()
    }

    fn frames(&self) -> Vec<Frame> {
        self.chosen().frames()
    }

    async fn title(&self, top: &Permitted<Read>) -> String {
        self.chosen().title(top).await
    }

    async fn history(&self) -> Result<History> {
        self.chosen().history().await
    }

    async fn navigate(&self, to: &Destination, route: LoadKind) -> Result<()> {
        self.chosen().navigate(to, route).await
    }

    fn stop_loading(&self) {
        self.chosen().stop_loading();
    }

    async fn ask(&self, call: ProbeCall<'_, Read>) -> Result<String> {
        self.chosen().ask(call).await
    }

    async fn child_frame(&self, pass: &Permitted<Read>, owner: NodeId) -> Result<Option<FrameId>> {
        self.chosen().child_frame(pass, owner).await
    }

    async fn frame_owner(&self, parent: &Permitted<Read>, child: &FrameId) -> Result<NodeId> {
        self.chosen().frame_owner(parent, child).await
    }

    async fn mark_listeners(&self, pass: &Permitted<Read>) -> Result<()> {
        self.chosen().mark_listeners(pass).await
    }

    async fn load_script(&self, pass: &Permitted<Read>, file: &str) -> Result<()> {
        self.chosen().load_script(pass, file).await
    }

    async fn start_trace(&self, top: &Permitted<Read>) -> Result<Box<dyn Trace>> {
        self.chosen().start_trace(top).await
    }

    fn unpainted_since(&self) -> Option<Duration> {
        self.chosen().unpainted_since()
    }

    async fn capture(&self, top: &Permitted<Read>, capture: Capture) -> Result<Base64> {
        self.chosen().capture(top, capture).await
    }

    async fn emulate(&self, top: &Permitted<Read>, emulation: Emulation) -> Result<()> {
        self.chosen().emulate(top, emulation).await
    }

    async fn bodies(&self, pass: &Permitted<Full>, request: &RequestId) -> Result<Bodies> {
        self.chosen().bodies(pass, request).await
    }

    async fn cookies(&self, pass: &Permitted<Full>) -> Result<Vec<Cookie>> {
        self.chosen().cookies(pass).await
    }

    fn downloads(&self) -> &dyn Downloads {
        self.chosen().downloads()
    }

    fn is_synthetic(&self) -> bool {
        self.chosen().is_synthetic()
    }

    fn captures_beyond_viewport(&self) -> bool {
        self.chosen().captures_beyond_viewport()
    }

    async fn keep_in_view(&self, top: &Permitted<Read>) -> Result<()> {
        self.chosen().keep_in_view(top).await
    }
}

#[async_trait(?Send)]
impl InputDriver for Either {
    async fn change(&self, call: ProbeCall<'_, Act>) -> Result<String> {
        self.chosen().change(call).await
    }

    async fn point(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, steps: &[Pointer]) -> Result<()> {
        self.chosen().point(pass, at, held, steps).await
    }

    async fn hover(&self, pass: &Permitted<Read>, at: &Spot, held: Modifiers, wheel: Option<Point>) -> Result<()> {
        self.chosen().hover(pass, at, held, wheel).await
    }

    async fn drag(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, step: DragStep) -> Result<()> {
        self.chosen().drag(pass, at, held, step).await
    }

    async fn send_keys(&self, focused: &Permitted<Act>, keys: &[Keystroke]) -> Result<()> {
        self.chosen().send_keys(focused, keys).await
    }

    async fn hold_file_chooser(&self, pass: &Permitted<Act>) -> Result<()> {
        self.chosen().hold_file_chooser(pass).await
    }

    async fn answer_dialog(&self, accept: Option<&Permitted<Act>>, text: &str) -> Result<()> {
        self.chosen().answer_dialog(accept, text).await
    }

    async fn set_cookies(&self, pass: &Permitted<Full>, cookies: &[Cookie]) -> Result<()> {
        self.chosen().set_cookies(pass, cookies).await
    }

    async fn evaluate(&self, pass: &Permitted<Full>, body: &str, element: Option<NodeId>) -> Result<ScriptRun> {
        self.chosen().evaluate(pass, body, element).await
    }
}
