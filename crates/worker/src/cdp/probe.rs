//! Reaching the probe. It is a content script, which alone can open closed shadow roots, called through the debugger.

use std::time::Duration;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    clock::unless,
    driver::{Frame, FrameId, NodeId, document_gone},
};
use tabreins_protocol::{ErrorCode, quote::one_line};
use tabreins_webext::run;

use super::{
    CdpTab,
    console::{Exception, RemoteObject},
    frames::{Context, World},
};

const PROBE_FILE: &str = "probe.js";
pub const FALLBACK_WORLD: &str = "tabreins";
/// A reloaded extension leaves its old probe behind, cut off from `chrome.runtime`.
const PROBE_IS_LIVE: &str = "globalThis.tabreins?.answer && (!globalThis.chrome?.runtime || chrome.runtime.id)";
const INJECTION_TIME: Duration = Duration::from_secs(5);
const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// Each costs a round trip, and a page with more than this has them on everything.
const LISTENERS_AT_ONCE: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub result: RemoteObject,
    pub exception_details: Option<Exception>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DomNode {
    pub backend_node_id: i32,
    frame_id: Option<FrameId>,
}

/// A debugger's reference to a page's object, which keeps it alive until dropped.
pub struct Handle {
    pub context: Context,
    pub id: String,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.context.link.post("Runtime.releaseObject", json!({"objectId": self.id}));
    }
}

impl Handle {
    fn to(object: RemoteObject, context: &Context) -> Result<Self> {
        Ok(Self { id: object.object_id.ok_or_else(document_gone)?, context: context.clone() })
    }

    pub async fn to_node(context: &Context, backend_node_id: i32) -> Result<Self> {
        #[derive(Deserialize)]
        struct Resolved {
            object: RemoteObject,
        }
        let node = json!({"backendNodeId": backend_node_id, "executionContextId": context.id});
        Self::to(
            context.link.ask::<Resolved>("DOM.resolveNode", node).await.map_err(|_| document_gone())?.object,
            context,
        )
    }

    async fn call(&self, function: &str, arguments: Vec<Value>) -> Result<Value> {
        let call = json!({"objectId": self.id, "functionDeclaration": function, "arguments": arguments});
        Ok(self.context.link.ask::<Evaluated>("Runtime.callFunctionOn", call).await?.result.value)
    }
}

impl CdpTab {
    pub(super) fn known_context(&self, judged: &Frame, world: World) -> Result<Option<Context>> {
        let live = self.live.borrow();
        live.frames.link_to_judged(judged)?;
        Ok(live.frames.context(&judged.id, world).cloned())
    }

    pub(super) async fn context_arrives(&self, judged: &Frame, world: World) -> Result<Context> {
        self.changed.until(|| self.known_context(judged, world).transpose()).await
    }

    async fn probe_context(&self, judged: &Frame) -> Result<Context> {
        if let Some(context) = self.known_context(judged, World::Probe)? {
            return Ok(context);
        }
        // The extension and the debugger number frames differently, so the probe goes into all. It is idle until asked.
        let target = json!({"tabId": self.root.tab_id, "allFrames": true});
        let injection = json!({"target": target, "files": [PROBE_FILE], "injectImmediately": true});
        let injected = async {
            self.clock.within(INJECTION_TIME, run("scripting.executeScript", (injection,))).await;
            // The context is announced on another channel than the injection's answer.
            let link = self.live.borrow().frames.link_to_judged(judged)?;
            link.send("Runtime.getIsolateId", json!({})).await
        };
        match unless(injected, self.context_arrives(judged, World::Probe)).await {
            Ok(context) => context,
            Err(_) => self.make_world(judged).await,
        }
    }

    /// For documents that content scripts cannot enter, such as a blank tab.
    async fn make_world(&self, judged: &Frame) -> Result<Context> {
        let missing = || ErrorCode::Internal.with("the extension's probe.js is missing. Run `tabreins doctor`.");
        let source = crate::identity::packaged_file(PROBE_FILE).await.ok_or_else(missing)?;
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        link.send("Page.createIsolatedWorld", json!({"frameId": judged.id, "worldName": FALLBACK_WORLD})).await?;
        let context = self.context_arrives(judged, World::Probe).await?;
        link.send("Runtime.evaluate", json!({"expression": source, "uniqueContextId": context.unique_id})).await?;
        Ok(context)
    }

    /// Evaluates an expression that never gives `undefined`.
    async fn in_probe(&self, judged: &Frame, expression: &str) -> Result<(RemoteObject, Context)> {
        let expression = format!("{PROBE_IS_LIVE} ? {expression} : false");
        for _ in 0..3 {
            let context = self.probe_context(judged).await?;
            let params = json!({"expression": expression, "uniqueContextId": context.unique_id, "awaitPromise": true});
            let evaluated: Evaluated = context.link.ask("Runtime.evaluate", params).await?;
            if let Some(exception) = evaluated.exception_details {
                let cause = one_line(&exception.text());
                return Err(
                    ErrorCode::StaleRef.with(format!("the element has left the page ({cause}). Take a new snapshot."))
                );
            }
            if evaluated.result.value != false {
                return Ok((evaluated.result, context));
            }
            self.live.borrow_mut().frames.forget_contexts(|known| known.unique_id == context.unique_id);
        }
        Err(ErrorCode::Internal.with("the probe does not start in this page. Reload the page."))
    }

    pub(super) async fn ask_probe(&self, judged: &Frame, method: &str, args: &str) -> Result<String> {
        // Both are JSON, which is data in a script too.
        match self.in_probe(judged, &format!("tabreins.answer({}, {args})", json!(method))).await?.0.value {
            Value::String(answer) => Ok(answer),
            _ => Err(document_gone()),
        }
    }

    async fn handle(&self, judged: &Frame, expression: &str) -> Result<Handle> {
        let (object, context) = self.in_probe(judged, expression).await?;
        Handle::to(object, &context)
    }

    pub(super) async fn dom_node(&self, judged: &Frame, node: NodeId) -> Result<DomNode> {
        #[derive(Deserialize)]
        struct Described {
            node: DomNode,
        }
        let element = self.handle(judged, &format!("tabreins.elementOf({})", node.0)).await?;
        let described = element.context.link.ask::<Described>("DOM.describeNode", json!({"objectId": element.id}));
        Ok(described.await?.node)
    }

    pub(super) async fn frame_inside(&self, judged: &Frame, owner: NodeId) -> Result<Option<FrameId>> {
        Ok(self.dom_node(judged, owner).await?.frame_id)
    }

    pub(super) async fn element_around(&self, parent: &Frame, child: &FrameId) -> Result<NodeId> {
        let context = self.probe_context(parent).await?;
        let owner: DomNode = context.link.ask("DOM.getFrameOwner", json!({"frameId": child})).await?;
        let owner = Handle::to_node(&context, owner.backend_node_id).await?;
        let id = owner.call("function () { return tabreins.idOf(this) }", Vec::new()).await?;
        NodeId::deserialize(id).map_err(|_| document_gone())
    }

    pub(super) async fn pass_file_chooser(&self, judged: &Frame) -> Result<()> {
        let input = self.live.borrow_mut().file_chooser.take().ok_or_else(|| {
            ErrorCode::Unsupported.with("the page picks files with showOpenFilePicker, which only the user can answer.")
        })?;
        let input = Handle::to_node(&self.probe_context(judged).await?, input).await?;
        input.call("function () { tabreins.answer('holdChooser', this) }", Vec::new()).await.map(drop)
    }

    pub(super) async fn pass_listeners(&self, judged: &Frame) -> Result<()> {
        #[derive(Deserialize)]
        struct Listeners {
            listeners: Vec<Listening>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Listening {
            #[serde(rename = "type")]
            event: String,
            backend_node_id: Option<i32>,
        }
        let document = self.handle(judged, "document").await?;
        let everywhere = json!({"objectId": document.id, "depth": -1, "pierce": true});
        let found: Listeners = document.context.link.ask("DOMDebugger.getEventListeners", everywhere).await?;
        let fresh: Vec<i32> = {
            let live = &mut *self.live.borrow_mut();
            let documents: Vec<_> = live.frames.all().into_iter().map(|frame| frame.document).collect();
            live.marked_listeners.retain(|document, _| documents.contains(document));
            let marked = live.marked_listeners.entry(judged.document.clone()).or_default();
            let pointing = found.listeners.iter().filter(|it| POINTER_EVENTS.contains(&it.event.as_str()));
            pointing
                .filter_map(|it| it.backend_node_id)
                .filter(|node| marked.insert(*node))
                .take(LISTENERS_AT_ONCE)
                .collect()
        };
        if fresh.is_empty() {
            return Ok(());
        }
        let nodes = join_all(fresh.into_iter().map(|node| Handle::to_node(&document.context, node))).await;
        let arguments = nodes.iter().flatten().map(|node| json!({"objectId": node.id})).collect();
        document
            .call("function (...nodes) { for (const it of nodes) tabreins.listening.add(it) }", arguments)
            .await
            .map(drop)
    }
}
