//! Running an agent's script in the page's own world.

use serde_json::json;
use tabreins_core::{
    Result,
    driver::ScriptRun,
    frame::{Frame, NodeId},
};
use tabreins_protocol::ErrorCode;

use super::{
    CdpTab,
    frames::World,
    link,
    probe::{Evaluated, Handle},
};
use crate::script::{result_in, runner_of};

const OPAQUE_ORIGIN: &str = "://";

impl CdpTab {
    pub(super) async fn run_script(&self, judged: &Frame, body: &str, element: Option<NodeId>) -> Result<ScriptRun> {
        if self.known_context(judged, World::Page)?.is_none() {
            // A page without scripts has no context until something asks for one.
            self.live.borrow().frames.link_to_judged(judged)?.post("Runtime.evaluate", json!({"expression": "0"}));
        }
        let context = self.changed.until(|| self.known_context(judged, World::Page).transpose()).await?;
        // A blank page shows whose it is only in its context, and one that we loaded has the extension's own origin.
        if context.origin != judged.origin && context.origin != OPAQUE_ORIGIN {
            return Err(ErrorCode::RestrictedPage.with("this tab is empty. Navigate to a site first."));
        }
        let element = match element {
            Some(node) => Some(Handle::to_node(&context, self.dom_node(judged, node).await?.backend_node_id).await?),
            None => None,
        };
        let call = json!({
            "functionDeclaration": runner_of(body),
            "arguments": element.iter().map(|element| json!({"objectId": element.id})).collect::<Vec<_>>(),
            "uniqueContextId": context.unique_id,
            "awaitPromise": true,
        });
        let evaluated: Evaluated = match context.link.ask_plainly("Runtime.callFunctionOn", call).await {
            Err(error) if link::was_not_sent(&error) => return Ok(ScriptRun::NotSent(link::explain(error))),
            answer => answer.map_err(link::explain)?,
        };
        // The runner catches whatever a script throws, so an exception here means that it never started.
        if let Some(exception) = evaluated.exception_details {
            return Ok(ScriptRun::unparsed(exception.text()));
        }
        result_in(evaluated.result.value.as_str().unwrap_or_default())
    }
}
