//! The driver trait, mapped onto this folder's parts. Each pass is bound to its document there.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{
        Bodies, Capture, Cookie, Downloads, DragStep, Emulation, HeldButton, History, InputDriver, Keystroke,
        LoadJudge, LoadKind, Mocker, NewTabLimits, OpenWrite, PageDriver, Pointer, RequestId, ScriptRun, Trace,
        WriteJudge,
    },
    frame::{Frame, FrameId, NodeId, Point, Spot},
    gate::{Act, Destination, Full, Permitted, Read},
    probe::ProbeCall,
};
use tabreins_protocol::{keys::Modifiers, outcome::Base64};

use super::{CdpTab, trace::CdpTrace};
use crate::{downloads::BrowserDownloads, sign_in, tab};

#[async_trait(?Send)]
impl PageDriver for CdpTab {
    fn set_write_judge(&self, judge: Option<Rc<dyn WriteJudge>>) {
        self.writes.borrow_mut().judge = judge;
    }

    fn set_mocker(&self, mocker: Option<Mocker>) {
        self.mocker.replace(mocker);
    }

    fn keep_emulating(&self, emulation: Emulation) {
        self.emulation.replace(emulation);
    }

    async fn hold_writes(&self, open: &[OpenWrite]) -> Result<()> {
        self.hold(open).await
    }

    async fn limit_new_tabs(&self, limits: NewTabLimits) -> Result<()> {
        self.set_new_tab_limits(limits).await
    }

    async fn check_hold(&self) {
        self.check_attachment().await;
    }

    async fn wake(&self, judge: Option<LoadJudge>) -> Result<()> {
        self.take_up(judge).await
    }

    fn rest(&self) {
        self.end_acting();
        self.sleep_soon();
        self.end_new_tab_limits_soon();
    }

    fn held_button(&self) -> Option<HeldButton> {
        self.button_down()
    }

    fn let_go_of_button(&self) -> LocalBoxFuture<'static, ()> {
        self.cancel_drag()
    }

    async fn release(&self) {
        self.disown_new_tab_limits();
        self.let_go().await;
        self.end_hold().await;
    }

    async fn ping(&self) {
        self.root.send("Runtime.evaluate", json!({"expression": "0"})).await.unwrap_or_default();
    }

    async fn catch_up(&self) {
        self.root.send("Target.getTargetInfo", json!({})).await.unwrap_or_default();
    }

    async fn collect_logs(&self) {
        self.clear_backlog();
        self.flush_page_logs().await;
        self.clear_backlog();
    }

    async fn abandon_page(&self) -> Result<String> {
        self.let_go().await;
        tab::go_blank(self.root.tab_id, &*self.clock).await
    }

    fn on_mac(&self) -> bool {
        self.on_mac.get()
    }

    fn frames(&self) -> Vec<Frame> {
        self.live.borrow().frames.all()
    }

    async fn title(&self, top: &Permitted<Read>) -> String {
        let title = tab::facts(self.root.tab_id).await.map(|facts| facts.title);
        self.live.borrow().frames.link_to_judged(top.frame()).and(title).unwrap_or_default()
    }

    async fn history(&self) -> Result<History> {
        self.root.ask("Page.getNavigationHistory", json!({})).await
    }

    async fn navigate(&self, to: &Destination, route: LoadKind) -> Result<()> {
        drop(self.begin_acting());
        let _answering = sign_in::answer(self.root.tab_id, to, self.events.clone());
        self.go(to.url(), route).await
    }

    fn stop_loading(&self) {
        self.root.post("Page.stopLoading", json!({}));
    }

    async fn ask(&self, call: ProbeCall<'_, Read>) -> Result<String> {
        let (frame, name, args) = call.parts();
        self.ask_probe(frame, &name, args).await
    }

    async fn child_frame(&self, pass: &Permitted<Read>, owner: NodeId) -> Result<Option<FrameId>> {
        self.frame_inside(pass.frame(), owner).await
    }

    async fn frame_owner(&self, parent: &Permitted<Read>, child: &FrameId) -> Result<NodeId> {
        self.element_around(parent.frame(), child).await
    }

    async fn mark_listeners(&self, pass: &Permitted<Read>) -> Result<()> {
        self.pass_listeners(pass.frame()).await
    }

    async fn load_script(&self, pass: &Permitted<Read>, file: &str) -> Result<()> {
        self.run_beside_probe(pass.frame(), file).await
    }

    async fn start_trace(&self, top: &Permitted<Read>) -> Result<Box<dyn Trace>> {
        let link = self.live.borrow().frames.link_to_judged(top.frame())?;
        Ok(Box::new(CdpTrace::start(link).await?))
    }

    fn unpainted_since(&self) -> Option<Duration> {
        let live = self.live.borrow();
        let (document, since) = live.unpainted.as_ref()?;
        (live.frames.top()?.document == *document).then_some(*since)
    }

    async fn capture(&self, top: &Permitted<Read>, capture: Capture) -> Result<Base64> {
        self.take_picture(top.frame(), capture).await
    }

    async fn emulate(&self, _top: &Permitted<Read>, emulation: Emulation) -> Result<()> {
        self.apply_emulation(emulation).await
    }

    async fn bodies(&self, pass: &Permitted<Full>, request: &RequestId) -> Result<Bodies> {
        self.fetch_bodies(pass.frame(), request).await
    }

    async fn cookies(&self, pass: &Permitted<Full>) -> Result<Vec<Cookie>> {
        self.cookies_of(pass.frame()).await
    }

    fn downloads(&self) -> &dyn Downloads {
        &BrowserDownloads
    }
}

#[async_trait(?Send)]
impl InputDriver for CdpTab {
    async fn change(&self, call: ProbeCall<'_, Act>) -> Result<String> {
        // The page takes the two in order.
        drop(self.begin_acting());
        let (frame, name, args) = call.parts();
        self.ask_probe(frame, &name, args).await
    }

    async fn point(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, steps: &[Pointer]) -> Result<()> {
        self.begin_acting().await;
        self.move_pointer(pass.frame(), at, held, steps).await
    }

    async fn hover(&self, pass: &Permitted<Read>, at: &Spot, held: Modifiers, wheel: Option<Point>) -> Result<()> {
        self.move_pointer(pass.frame(), at, held, &Pointer::hovering(wheel)).await
    }

    async fn drag(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, step: DragStep) -> Result<()> {
        self.begin_acting().await;
        self.take_drag_step(pass.frame(), at, held, step).await
    }

    async fn send_keys(&self, focused: &Permitted<Act>, keys: &[Keystroke]) -> Result<()> {
        self.begin_acting().await;
        self.dispatch_keys(focused.frame(), keys).await
    }

    async fn hold_file_chooser(&self, pass: &Permitted<Act>) -> Result<()> {
        self.pass_file_chooser(pass.frame()).await
    }

    async fn answer_dialog(&self, accept: Option<&Permitted<Act>>, text: &str) -> Result<()> {
        self.root.send("Page.handleJavaScriptDialog", json!({"accept": accept.is_some(), "promptText": text})).await
    }

    async fn set_cookies(&self, pass: &Permitted<Full>, cookies: &[Cookie]) -> Result<()> {
        self.store_cookies(pass.frame(), cookies).await
    }

    async fn evaluate(&self, pass: &Permitted<Full>, body: &str, element: Option<NodeId>) -> Result<ScriptRun> {
        self.begin_acting().await;
        self.run_script(pass.frame(), body, element).await
    }
}
