//! The driver trait, mapped onto this folder's parts. Each pass is bound to its document in `probe_port`.

use async_trait::async_trait;
use futures::future::{LocalBoxFuture, join_all};
use tabreins_core::{
    Result,
    driver::{
        Bodies, Capture, Downloads, DragStep, Emulation, FenceSource, HeldButton, History, HistoryEntry, InputDriver,
        Keystroke, LoadJudge, LoadKind, PageDriver, Pointer, RequestId, ScriptRun,
    },
    frame::{Frame, FrameId, NodeId, Point, Spot},
    gate::{Act, Destination, Full, Permitted, Read},
    probe::{
        ProbeCall,
        drivers::{ListListeners, ReadOrigin, RunScript, StopLoading},
    },
};
use tabreins_protocol::{ErrorCode, keys::Modifiers, outcome::Base64};

use super::{DomTab, capture::draws_hidden_tabs};
use crate::{downloads::BrowserDownloads, script, sign_in, tab};

#[async_trait(?Send)]
impl PageDriver for DomTab {
    fn set_fence(&self, source: FenceSource) {
        self.fence_source.replace(Some(source));
    }

    async fn wake(&self, judge: Option<LoadJudge>) -> Result<()> {
        self.take_up(judge).await
    }

    fn rest(&self) {
        self.sleep_soon();
    }

    fn held_button(&self) -> Option<HeldButton> {
        self.live.borrow().held_button.clone().filter(|held| self.check(&held.frame).is_ok())
    }

    fn let_go_of_button(&self) -> LocalBoxFuture<'static, ()> {
        self.cancel_drag()
    }

    async fn release(&self) {
        self.let_go().await;
    }

    async fn ping(&self) {
        if let Some(top) = self.frames().first().filter(|top| !top.failed) {
            self.ask(top, ReadOrigin {}).await.unwrap_or_default();
        }
    }

    async fn collect_logs(&self) {
        join_all(self.open_ports().iter().map(|probe_port| probe_port.flush_log())).await;
    }

    async fn abandon_page(&self) -> Result<String> {
        self.let_go().await;
        let left = tab::go_blank(self.id, self.clock()).await?;
        self.left_behind.replace(Some(left.clone()));
        Ok(left)
    }

    fn on_mac(&self) -> bool {
        self.on_mac.get() == Some(true)
    }

    fn is_synthetic(&self) -> bool {
        true
    }

    fn take_remarks(&self) -> Vec<String> {
        self.remarks.take()
    }

    fn frames(&self) -> Vec<Frame> {
        DomTab::frames(self)
    }

    async fn title(&self, top: &Permitted<Read>) -> String {
        // Firefox labels a tab some time after its page has loaded, so the label is only the second choice.
        let title = match self.title_in_page(top.frame()).await {
            Some(title) => Ok(title),
            None => tab::facts(self.id).await.map(|facts| facts.title),
        };
        self.check(top.frame()).and(title).unwrap_or_default()
    }

    async fn history(&self) -> Result<History> {
        let url = self.left_behind.borrow().clone();
        let url = url.ok_or_else(|| ErrorCode::Unsupported.with("only a debugger can list a tab's history."))?;
        Ok(History { current_index: 1, entries: vec![HistoryEntry { id: 0, url }] })
    }

    async fn navigate(&self, to: &Destination, route: LoadKind) -> Result<()> {
        self.later(async |tab| tab.collect_logs().await);
        let _answering = sign_in::answer(self.id, to, self.events.clone());
        self.go(to.url(), route, sign_in::origin_to_answer(to)).await
    }

    fn stop_loading(&self) {
        let Some(top) = self.frames().into_iter().next() else { return };
        self.later(async move |tab| drop(tab.ask(&top, StopLoading {}).await));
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
        self.ask(pass.frame(), ListListeners { only_if_large: false }).await.map(drop)
    }

    async fn load_script(&self, pass: &Permitted<Read>, file: &str) -> Result<()> {
        self.run_beside_probe(pass.frame(), file).await
    }

    async fn capture(&self, top: &Permitted<Read>, capture: Capture) -> Result<Base64> {
        self.take_picture(top.frame(), capture).await
    }

    fn captures_beyond_viewport(&self) -> bool {
        draws_hidden_tabs()
    }

    async fn keep_in_view(&self, _top: &Permitted<Read>) -> Result<()> {
        self.stay_in_front().await
    }

    async fn emulate(&self, _top: &Permitted<Read>, emulation: Emulation) -> Result<()> {
        if emulation == Emulation::default() {
            return Ok(());
        }
        Err(ErrorCode::Unsupported.with(
            "only a debugger can emulate a screen or any other condition. `window` resizes a window of the session's own.",
        ))
    }

    async fn bodies(&self, _pass: &Permitted<Full>, request: &RequestId) -> Result<Bodies> {
        Ok(self.kept_bodies(request))
    }

    fn downloads(&self) -> &dyn Downloads {
        &BrowserDownloads
    }
}

#[async_trait(?Send)]
impl InputDriver for DomTab {
    async fn change(&self, call: ProbeCall<'_, Act>) -> Result<String> {
        let (frame, name, args) = call.parts();
        self.ask_probe(frame, &name, args).await
    }

    async fn point(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, steps: &[Pointer]) -> Result<()> {
        self.move_pointer(pass.frame(), at.inner(), held, steps).await
    }

    async fn hover(&self, pass: &Permitted<Read>, at: &Spot, held: Modifiers, wheel: Option<Point>) -> Result<()> {
        self.move_pointer(pass.frame(), at.inner(), held, &Pointer::hovering(wheel)).await
    }

    async fn drag(&self, pass: &Permitted<Act>, at: &Spot, held: Modifiers, step: DragStep) -> Result<()> {
        self.take_drag_step(pass.frame(), at, held, step).await
    }

    async fn send_keys(&self, focused: &Permitted<Act>, keys: &[Keystroke]) -> Result<()> {
        self.dispatch_keys(focused.frame(), keys).await
    }

    /// The probe kept the input when it told of the chooser.
    async fn hold_file_chooser(&self, pass: &Permitted<Act>) -> Result<()> {
        self.check(pass.frame())
    }

    async fn answer_dialog(&self, accept: Option<&Permitted<Act>>, text: &str) -> Result<()> {
        self.settle_dialog(accept.map(Permitted::frame), text).await
    }

    async fn evaluate(&self, pass: &Permitted<Full>, body: &str, element: Option<NodeId>) -> Result<ScriptRun> {
        let ending = self.ask(pass.frame(), RunScript { source: script::runner_of(body), node: element }).await?;
        match ending.split_once(' ').unwrap_or_default() {
            ("ran", text) => script::result_in(text),
            ("unparsed", cause) => Ok(ScriptRun::unparsed(cause.to_owned())),
            ("declined", _) => Err(ErrorCode::Unsupported.with(
                "the extension from Chrome's store runs scripts only through the debugger, which is kept out of this \
                 tab. Nothing ran. `snapshot`, `read` and `inspect` work all the same.",
            )),
            _ => Err(ErrorCode::Unsupported.with(
                "this page's security policy forbids running text as a script, and only a debugger is exempt from it. \
                 Nothing ran. `snapshot`, `read` and `inspect` work all the same.",
            )),
        }
    }
}
