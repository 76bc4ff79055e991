//! The debugger's events that this driver listens to. All others are dropped unconverted.

use serde::Deserialize;
use serde_json::Value;
use tabreins_core::{
    driver::{LoadPhase, PageEvent},
    frame::{Frame, FrameId},
};
use tabreins_protocol::outcome::OpenDialog;
use tabreins_webext::{Event, Result, runtime};
use wasm_bindgen_futures::spawn_local;

use super::{
    CdpTab, Link, console,
    frames::{Context, FrameFacts, World},
    injection::FALLBACK_WORLD,
    network, sockets,
};
use crate::tab::{self, origin_of};

pub(super) type Handler = fn(&CdpTab, &Link, &Event) -> Result<()>;

macro_rules! handlers {
    ($($method:literal => $handle:expr,)*) => {
        pub(super) fn handler(method: &str) -> Option<Handler> {
            match method {
                $($method => Some(|tab, link, event| {
                    $handle(tab, link, event.arg(2)?);
                    tab.changed.ring();
                    Ok(())
                }),)*
                _ => None,
            }
        }
    };
}

handlers! {
    "Page.frameNavigated" => navigated,
    "Page.navigatedWithinDocument" => moved_within_document,
    "Page.frameDetached" => frame_detached,
    "Page.frameStartedNavigating" => navigation_started,
    "Page.frameRequestedNavigation" => navigation_requested,
    "Page.frameStartedLoading" => |tab, _, it: InFrame| load(tab, it.frame_id, LoadPhase::Started),
    "Page.frameStoppedLoading" => |tab, _, it: InFrame| load(tab, it.frame_id, LoadPhase::Stopped),
    "Page.domContentEventFired" => parsed,
    "Page.javascriptDialogOpening" => dialog_opened,
    "Page.javascriptDialogClosed" => dialog_closed,
    "Page.windowOpen" => |tab: &CdpTab, _, _: Nothing| (tab.events)(PageEvent::PopupRequested),
    "Page.downloadWillBegin" => download_began,
    "Page.fileChooserOpened" => file_chooser_opened,
    "Runtime.executionContextCreated" => context_created,
    "Runtime.executionContextDestroyed" => context_destroyed,
    "Runtime.executionContextsCleared" => contexts_cleared,
    "Runtime.consoleAPICalled" => console::logged,
    "Runtime.exceptionThrown" => console::thrown,
    "Target.attachedToTarget" => child_attached,
    "Target.detachedFromTarget" => child_ended,
    "Inspector.targetCrashed" => crashed,
    "Inspector.targetReloadedAfterCrash" => |tab: &CdpTab, _, _: Nothing| tab.live.borrow_mut().crashed = false,
    "Input.dragIntercepted" => drag_began,
    "Network.requestWillBeSent" => network::sent,
    "Network.responseReceived" => network::responded,
    "Network.loadingFinished" => network::ended,
    "Network.loadingFailed" => network::ended,
    "Network.webSocketCreated" => sockets::created,
    "Network.webSocketWillSendHandshakeRequest" => sockets::opening,
    "Network.webSocketHandshakeResponseReceived" => network::responded,
    "Network.webSocketClosed" => sockets::closed,
    "Network.webSocketFrameSent" => |tab, _, it| sockets::framed(tab, true, it),
    "Network.webSocketFrameReceived" => |tab, _, it| sockets::framed(tab, false, it),
    "Network.eventSourceMessageReceived" => sockets::streamed,
    "Fetch.requestPaused" => network::judge,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct Dragged {
    data: Value,
}

fn drag_began(tab: &CdpTab, _: &Link, Dragged { data }: Dragged) {
    if let Some(drag) = &mut tab.live.borrow_mut().drag {
        drag.data = Some(data);
    }
}

/// The members that the events about one frame have between them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InFrame {
    frame_id: FrameId,
    #[serde(default)]
    url: String,
    #[serde(default)]
    disposition: String,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    navigation_type: String,
    backend_node_id: Option<i32>,
}

#[derive(Deserialize)]
struct Navigated {
    frame: FrameFacts,
    #[serde(rename = "type")]
    kind: String,
}

fn load(tab: &CdpTab, frame: FrameId, phase: LoadPhase) {
    let top = tab.live.borrow().frames.is_top(&frame);
    (tab.events)(PageEvent::Load { frame, top, phase });
}

fn announce_if_top(tab: &CdpTab, id: &FrameId) {
    let top = tab.live.borrow().frames.top().filter(|top| top.id == *id);
    top.into_iter().for_each(|top| (tab.events)(PageEvent::Moved(top)));
}

fn navigated(tab: &CdpTab, link: &Link, Navigated { frame, kind }: Navigated) {
    let id = frame.id.clone();
    tab.live.borrow_mut().frames.navigated(link, frame);
    announce_if_top(tab, &id);
    if kind == "BackForwardCacheRestore" {
        // A page comes back from the cache whole, with no word of its frames.
        let discovered = tab.discover_frames(link);
        drop(tab.announce_stance());
        spawn_local(async { discovered.await.unwrap_or_default() });
        load(tab, id.clone(), LoadPhase::Committed);
        load(tab, id, LoadPhase::Stopped);
    } else {
        load(tab, id, LoadPhase::Committed);
    }
}

fn moved_within_document(tab: &CdpTab, _: &Link, it: InFrame) {
    tab.live.borrow_mut().frames.moved(&it.frame_id, it.url);
    announce_if_top(tab, &it.frame_id);
}

fn frame_detached(tab: &CdpTab, link: &Link, it: InFrame) {
    tab.live.borrow_mut().frames.detached(link, &it.frame_id);
    if it.reason == "remove" {
        load(tab, it.frame_id, LoadPhase::Stopped);
    }
}

fn navigation_started(tab: &CdpTab, _: &Link, it: InFrame) {
    if !it.navigation_type.to_lowercase().ends_with("samedocument") {
        load(tab, it.frame_id, LoadPhase::Started);
    }
}

fn navigation_requested(tab: &CdpTab, _: &Link, it: InFrame) {
    match it.disposition.as_str() {
        "newTab" | "newWindow" => (tab.events)(PageEvent::PopupRequested),
        _ => load(tab, it.frame_id, LoadPhase::Requested),
    }
}

fn parsed(tab: &CdpTab, link: &Link, _: Nothing) {
    let top = tab.live.borrow().frames.top().filter(|_| *link == tab.root);
    top.into_iter().for_each(|top| load(tab, top.id, LoadPhase::Parsed));
}

/// The frame that an event came from, or failing that the top one.
pub(super) fn source(tab: &CdpTab, id: Option<&FrameId>) -> Option<Frame> {
    let live = tab.live.borrow();
    id.and_then(|id| live.frames.get(id)).or_else(|| live.frames.top())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DialogOpening {
    frame_id: Option<FrameId>,
    url: String,
    message: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    default_prompt: String,
}

fn dialog_opened(tab: &CdpTab, _: &Link, it: DialogOpening) {
    let Some(known) = source(tab, it.frame_id.as_ref()) else { return };
    let source = Frame { origin: origin_of(&it.url).unwrap_or(known.origin), url: it.url, ..known };
    let dialog = OpenDialog { kind: it.kind, message: it.message };
    (tab.events)(PageEvent::DialogOpened { source, dialog, default_text: it.default_prompt });
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DialogClosed {
    result: bool,
    user_input: String,
}

fn dialog_closed(tab: &CdpTab, _: &Link, it: DialogClosed) {
    (tab.events)(PageEvent::DialogAnswered(it.result.then_some(it.user_input)));
    (tab.events)(PageEvent::DialogClosed);
}

fn download_began(tab: &CdpTab, _: &Link, it: InFrame) {
    let Some(source) = source(tab, Some(&it.frame_id)) else { return };
    (tab.events)(PageEvent::DownloadAnnounced);
    crate::downloads::made_by_page(source, &it.url);
}

fn file_chooser_opened(tab: &CdpTab, _: &Link, it: InFrame) {
    tab.live.borrow_mut().file_chooser = it.backend_node_id;
    (tab.events)(PageEvent::FileChooser(it.frame_id));
}

#[derive(Deserialize)]
struct ContextCreated {
    context: ContextFacts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextFacts {
    id: i32,
    unique_id: String,
    origin: String,
    name: String,
    aux_data: ContextPlace,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextPlace {
    frame_id: FrameId,
    is_default: bool,
}

fn context_created(tab: &CdpTab, link: &Link, ContextCreated { context }: ContextCreated) {
    let ContextFacts { id, unique_id, origin, name, aux_data } = context;
    let is_fallback = name == FALLBACK_WORLD;
    let world = match aux_data.is_default {
        true => World::Page,
        false if is_fallback || runtime::url("").is_ok_and(|own| own == format!("{origin}/")) => World::Ours,
        false => return,
    };
    let context = Context { link: link.clone(), frame: aux_data.frame_id, world, is_fallback, id, unique_id, origin };
    tab.live.borrow_mut().frames.add_context(context);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextDestroyed {
    execution_context_unique_id: String,
}

fn context_destroyed(tab: &CdpTab, _: &Link, it: ContextDestroyed) {
    tab.live.borrow_mut().frames.forget_contexts(|context| context.unique_id == it.execution_context_unique_id);
}

fn contexts_cleared(tab: &CdpTab, link: &Link, _: Nothing) {
    tab.live.borrow_mut().frames.forget_contexts(|context| context.link == *link);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChildSession {
    session_id: String,
}

impl ChildSession {
    fn link(self, parent: &Link) -> Link {
        Link { tab_id: parent.tab_id, session_id: Some(self.session_id) }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
struct TargetInfo {
    #[serde(rename = "type")]
    kind: String,
}

fn child_attached(tab: &CdpTab, parent: &Link, Attached { session_id, target_info }: Attached) {
    let link = ChildSession { session_id }.link(parent);
    if target_info.kind == "iframe" {
        tab.start_child(link);
    } else {
        link.post("Runtime.runIfWaitingForDebugger", Value::Object(Default::default()));
    }
}

fn child_ended(tab: &CdpTab, parent: &Link, child: ChildSession) {
    let (link, mut live) = (child.link(parent), tab.live.borrow_mut());
    live.children.retain(|child| *child != link);
    live.frames.session_ended(&link);
    live.page_world.session_ended(&link);
}

fn crashed(tab: &CdpTab, link: &Link, _: Nothing) {
    if *link == tab.root {
        tab.live.borrow_mut().crashed = true;
        (tab.events)(PageEvent::Lost(tab::crashed()));
    } else {
        tab.live.borrow_mut().frames.session_ended(link);
    }
}
