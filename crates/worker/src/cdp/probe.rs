//! Calling the probe, and passing between its nodes and the debugger's.

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::document_gone,
    frame::{Frame, FrameId, NodeId},
    probe::Operation,
};
use tabreins_protocol::ErrorCode;

use super::{
    CdpTab,
    console::{Exception, RemoteObject},
    frames::{Context, World},
    probe_batch::{self, NO_PROBE},
};
use crate::operation;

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

/// In the probe's world, only a node that has gone makes a script throw.
pub fn value_of(evaluated: Evaluated) -> Result<RemoteObject> {
    match evaluated.exception_details {
        Some(_) => Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot.")),
        None => Ok(evaluated.result),
    }
}

impl CdpTab {
    pub(super) async fn ask<O: Operation>(&self, judged: &Frame, operation: O) -> Result<O::Answer> {
        operation::ask(operation, async |name, args| self.ask_probe(judged, name, args).await).await
    }

    pub(super) async fn ask_probe(&self, judged: &Frame, method: &str, args: &str) -> Result<String> {
        loop {
            let context = self.probe_context(judged).await?;
            let answer = probe_batch::ask(&context, method, args).await?;
            match answer.as_str() {
                CUT_OFF => self.live.borrow_mut().frames.forget_contexts(|it| it.unique_id == context.unique_id),
                NO_PROBE => self.live.borrow_mut().frames.set_world(&context, World::Ours),
                _ => return Ok(answer),
            }
        }
    }

    async fn handle(&self, judged: &Frame, expression: &str) -> Result<Handle> {
        let context = self.probe_context(judged).await?;
        let params = json!({"expression": expression, "uniqueContextId": context.unique_id});
        Handle::to(value_of(context.link.ask("Runtime.evaluate", params).await?)?, &context)
    }

    pub(super) async fn dom_node(&self, judged: &Frame, node: NodeId) -> Result<DomNode> {
        #[derive(Deserialize)]
        struct DescribedNode {
            node: DomNode,
        }
        let element = self.handle(judged, &format!("tabreins.elementOf({})", node.0)).await?;
        let described = element.context.link.ask::<DescribedNode>("DOM.describeNode", json!({"objectId": element.id}));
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
        input.call("function () { tabreins.holdChooser(this) }", Vec::new()).await.map(drop)
    }
}
