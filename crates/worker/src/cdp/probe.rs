//! Calling the probe, and passing between its nodes and the debugger's.

use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{Frame, FrameId, NodeId, document_gone},
    page::read_answer,
};
use tabreins_protocol::ErrorCode;

use super::{
    CdpTab,
    console::{Exception, RemoteObject},
    frames::{Context, World},
};

const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// Each costs a round trip, and a page with more than this has them on everything.
const LISTENERS_AT_ONCE: usize = 500;
/// A busy page may hear of the extension's reload only after its old probe was found. That probe has then done nothing.
const CUT_OFF: &str = r#""cut off""#;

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
    async fn in_probe(&self, judged: &Frame, expression: &str) -> Result<(RemoteObject, Context)> {
        let context = self.probe_context(judged).await?;
        let params = json!({"expression": expression, "uniqueContextId": context.unique_id, "awaitPromise": true});
        let evaluated: Evaluated = context.link.ask("Runtime.evaluate", params).await?;
        match evaluated.exception_details {
            Some(_) => Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot.")),
            None => Ok((evaluated.result, context)),
        }
    }

    pub(super) async fn ask_probe(&self, judged: &Frame, method: &str, args: &str) -> Result<String> {
        // Both are JSON, which is data in a script too.
        let call = format!("tabreins.answer({}, {args})", json!(method));
        loop {
            let (answer, context) = self.in_probe(judged, &call).await?;
            match answer.value {
                Value::String(answer) if answer == CUT_OFF => {
                    self.live.borrow_mut().frames.forget_contexts(|it| it.unique_id == context.unique_id);
                }
                Value::String(answer) => return Ok(answer),
                _ => return Err(document_gone()),
            }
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
        // Asked of the probe's own `document`, the browser mixes up the two worlds' objects and the page crashes.
        let Some(page) = self.known_context(judged, World::Page)? else { return Ok(()) };
        let params = json!({"expression": "document", "uniqueContextId": page.unique_id});
        let document = page.link.ask::<Evaluated>("Runtime.evaluate", params);
        let heard = self.ask_probe(judged, "listListeners", r#"{"onlyIfLarge": true}"#).await;
        let document = Handle::to(document.await?.result, &page)?;
        if read_answer("listListeners", &heard?)? {
            return Ok(());
        }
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
        let document = self.handle(judged, "document").await?;
        let nodes = join_all(fresh.into_iter().map(|node| Handle::to_node(&document.context, node))).await;
        let arguments = nodes.iter().flatten().map(|node| json!({"objectId": node.id})).collect();
        document
            .call("function (...nodes) { for (const it of nodes) tabreins.listening.add(it) }", arguments)
            .await
            .map(drop)
    }
}
