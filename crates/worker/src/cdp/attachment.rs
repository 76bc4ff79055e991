//! Taking up a tab and its cross-process frames, keeping it awake, and letting it go.

use std::time::Duration;

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared, join_all, try_join_all},
};
use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{LoadJudge, PageEvent},
};
use tabreins_protocol::{ErrorCode, ToolError};
use tabreins_webext::{Event, call};
use wasm_bindgen_futures::spawn_local;

use super::{CdpTab, Link, frames::FrameTree, link, network::Paused, new_tabs};

/// An animated page costs half a core while awake, but calls tend to come in runs.
const STAY_AWAKE: Duration = Duration::from_millis(1500);
/// A stuck frame must not hold up the rest of the page.
const CHILD_START: Duration = Duration::from_secs(1);
/// The browser throws a debugger off as another extension's frame starts to load. One that attaches before the frame
/// has arrived can then neither command nor detach, and would hold the tab's next load for good.
const FRAME_ARRIVAL: Duration = Duration::from_secs(2);
pub(super) const SCREENCAST_SIDE: u32 = 16;
const KEPT_BODY_BYTES: u32 = 20_000_000;

/// Which requests wait for a judge.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Interception {
    #[default]
    Nothing,
    Documents,
    Everything,
}

pub type Ready = Shared<LocalBoxFuture<'static, Result<()>>>;

impl CdpTab {
    /// Not every detachment is announced. The browser itself answers this, so a stuck page does not hold it up.
    pub(super) async fn check_attachment(&self) {
        let attached = self.live.borrow().ready.as_ref().is_some_and(|ready| ready.peek().is_some());
        let is_shut_out = |error: ToolError| error == link::detached() || error.code == ErrorCode::RestrictedPage;
        if attached && self.root.send("Target.getTargetInfo", json!({})).await.is_err_and(is_shut_out) {
            self.was_thrown_off.set(true);
            self.close_open_writes();
            self.live.take();
        }
    }

    pub(super) async fn take_up(&self, judge: Option<LoadJudge>) -> Result<()> {
        self.wakings.set(self.wakings.get().wrapping_add(1));
        let wanted = match (&self.writes.borrow().judge, &judge) {
            (Some(_), _) => Interception::Everything,
            _ if self.mocker.borrow().is_some() => Interception::Everything,
            (None, Some(_)) => Interception::Documents,
            (None, None) => Interception::Nothing,
        };
        self.judge.replace(judge);
        let ready = self.live.borrow_mut().ready.get_or_insert_with(|| self.attach()).clone();
        if let Err(error) = ready.await {
            self.was_thrown_off.set(error == link::detached());
            self.let_go().await;
            return Err(error);
        }
        let begun = self.begin_work(wanted)?;
        // A page's next request would still take the old way.
        if wanted == Interception::Everything && !begun.is_empty() {
            self.clock.within(CHILD_START, join_all(begun)).await;
        }
        Ok(())
    }

    fn begin_work(&self, wanted: Interception) -> Result<Vec<impl Future<Output = Result<()>> + use<>>> {
        let mut live = self.live.borrow_mut();
        if live.crashed {
            return Err(crate::tab::crashed());
        }
        // Commands are handled in order, so none of these needs waiting for.
        if !std::mem::replace(&mut live.awake, true) {
            self.keep_painting(Some(SCREENCAST_SIDE));
            live.children.iter().chain([&self.root]).for_each(|link| catch_file_choosers(link, true));
        }
        let changes = std::mem::replace(&mut live.intercepting, wanted) != wanted;
        Ok(live.children.iter().chain([&self.root]).filter(|_| changes).map(|link| intercept(link, wanted)).collect())
    }

    /// A hidden tab paints no frames, so captures hang and the wheel does nothing. A screencast makes it paint.
    pub(super) fn keep_painting(&self, longest_side: Option<u32>) {
        let mut screencast = json!({"format": "jpeg", "quality": 1, "everyNthFrame": 1000});
        if let Some(side) = longest_side {
            (screencast["maxWidth"], screencast["maxHeight"]) = (side.into(), side.into());
        }
        self.root.post("Page.startScreencast", screencast);
    }

    fn attach(&self) -> Ready {
        let me = self.me.clone();
        let attaching = async move {
            let tab = me.upgrade().ok_or_else(link::detached)?;
            let platform = call::<Platform, _>("runtime.getPlatformInfo", ());
            if tab.was_thrown_off.take() {
                tab.clock.within(FRAME_ARRIVAL, crate::tab::loaded(tab.root.tab_id, &*tab.clock)).await;
            }
            tab.root.attach().await?;
            tab.root.post("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
            let (facts, started) = futures::join!(crate::tab::facts(tab.root.tab_id), tab.start_session(&tab.root));
            started?;
            // A tab that was discarded has no size until the person next looks at it.
            if facts?.width == Some(0) {
                tab.root.send("Emulation.setVisibleSize", json!({"width": 1280, "height": 720})).await?;
            }
            futures::join!(tab.learn_place(), new_tabs::leave_out_open_tabs());
            tab.on_mac.set(platform.await.is_ok_and(|platform| platform.os == "mac"));
            let children_started = tab.changed.until(|| (tab.live.borrow().children_starting == 0).then_some(()));
            tab.clock.within(CHILD_START, children_started).await;
            Ok(())
        };
        attaching.boxed_local().shared()
    }

    async fn start_session(&self, link: &Link) -> Result<()> {
        // The browser holds a new worker back whatever the filter says, so those are attached to as well, to let them run.
        let kinds = json!([{"type": "iframe"}, {"type": "worker"}, {"type": "worklet"}]);
        let auto_attach = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": kinds});
        let page_enabled = link.send("Page.enable", json!({}));
        let frames_known = self.discover_frames(link);
        let rest = [
            link.send("Runtime.enable", json!({})),
            link.send("Network.enable", json!({"maxTotalBufferSize": KEPT_BODY_BYTES, "maxPostDataSize": 0})),
            link.send("Target.setAutoAttach", auto_attach),
        ];
        let entered = self.enter_page_world(link);
        self.resume_emulation(link);
        link.post("Runtime.runIfWaitingForDebugger", json!({}));
        page_enabled.await?;
        frames_known.await?;
        entered.await?;
        try_join_all(rest).await.map(drop)
    }

    pub(super) fn discover_frames(&self, link: &Link) -> impl Future<Output = Result<()>> + use<> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct CdpAnswer {
            frame_tree: FrameTree,
        }
        let (answer, me, link) = (link.ask::<CdpAnswer>("Page.getFrameTree", json!({})), self.me.clone(), link.clone());
        async move {
            let tree = answer.await?.frame_tree;
            let tab = me.upgrade().ok_or_else(link::detached)?;
            tab.live.borrow_mut().frames.discover(&link, tree);
            tab.changed.ring();
            Ok(())
        }
    }

    /// The frame waits for this before it loads, so nothing of it is missed.
    pub(super) fn start_child(&self, link: Link) {
        let Some(tab) = self.me.upgrade() else { return };
        let mut live = self.live.borrow_mut();
        live.children.push(link.clone());
        live.children_starting += 1;
        if live.intercepting != Interception::Nothing {
            drop(intercept(&link, live.intercepting));
        }
        catch_file_choosers(&link, live.awake);
        spawn_local(async move {
            // A frame that fails here has gone again.
            tab.start_session(&link).await.unwrap_or_default();
            let mut live = tab.live.borrow_mut();
            live.children_starting = live.children_starting.saturating_sub(1);
            tab.changed.ring();
        });
    }

    pub(super) fn sleep_soon(&self) {
        let (me, waking, pause) = (self.me.clone(), self.wakings.get(), self.clock.sleep(STAY_AWAKE));
        spawn_local(async move {
            pause.await;
            let Some(tab) = me.upgrade().filter(|tab| tab.wakings.get() == waking) else { return };
            let mut live = tab.live.borrow_mut();
            if std::mem::take(&mut live.awake) {
                tab.root.post("Page.stopScreencast", json!({}));
                let top = live.frames.top().map(|top| top.document);
                if live.unpainted.as_ref().map(|(document, _)| document) != top.as_ref() {
                    live.unpainted = top.map(|document| (document, tab.clock.now()));
                }
                live.children.iter().chain([&tab.root]).for_each(|link| catch_file_choosers(link, false));
            }
        });
    }

    pub(super) async fn let_go(&self) {
        self.cancel_drag().await;
        self.clear_backlog();
        self.close_open_writes();
        self.leave_page_world().await;
        self.live.take();
        self.changed.ring();
        self.root.detach().await;
    }

    pub(super) fn lose(&self, why: ToolError) {
        self.close_open_writes();
        self.clear_backlog();
        self.was_thrown_off.set(true);
        self.live.take();
        self.changed.ring();
        (self.events)(PageEvent::Lost(why));
    }
}

#[derive(Deserialize)]
struct Platform {
    os: String,
}

/// The system's file dialog would open in the person's face.
fn catch_file_choosers(link: &Link, enabled: bool) {
    link.post("Page.setInterceptFileChooserDialog", json!({"enabled": enabled}));
}

fn intercept(link: &Link, wanted: Interception) -> impl Future<Output = Result<()>> + use<> {
    let begun = match wanted {
        Interception::Nothing => link.send("Fetch.disable", json!({})),
        Interception::Documents => link.send("Fetch.enable", json!({"patterns": [{"resourceType": "Document"}]})),
        Interception::Everything => link.send("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]})),
    };
    // A service worker would answer for its site before the request could be judged.
    link.post("Network.setBypassServiceWorker", json!({"bypass": wanted != Interception::Nothing}));
    begun
}

/// Ends an attachment that a stopped worker left behind, when something in the tab is waiting on it.
pub(super) fn abandon(link: &Link, method: &str, event: &Event) {
    if let ("Fetch.requestPaused", Ok(paused)) = (method, event.arg::<Paused>(2)) {
        // Detaching would let the request go unjudged.
        link.post("Fetch.failRequest", json!({"requestId": paused.request_id, "errorReason": "Aborted"}));
    }
    if matches!(method, "Fetch.requestPaused" | "Target.attachedToTarget") {
        drop(Link::to_tab(link.tab_id).detach());
    }
}
