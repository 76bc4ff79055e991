//! Getting the probe into a document. It goes in as a content script, since only those can open closed shadow roots.

use std::time::Duration;

use futures::{FutureExt, future::join_all};
use serde_json::json;
use tabreins_core::{Result, driver::document_gone, frame::Frame};
use tabreins_protocol::ErrorCode;
use tabreins_webext::run;

use super::{
    CdpTab,
    frames::{Context, World},
    probe::Evaluated,
};
use crate::identity::packaged_file;

const PROBE_FILE: &str = "probe.js";
pub const FALLBACK_WORLD: &str = "tabreins";
const HAS_PROBE: &str = "typeof globalThis.tabreins?.answer === 'function'";
/// A reloaded extension leaves its old probe behind, without the extension APIs. The fallback world never has them.
const HAS_EXTENSION_APIS: &str = "!!globalThis.chrome?.runtime?.id";
/// An injection answers only when every frame has, and one of them may be stuck.
const LOOK_AGAIN: Duration = Duration::from_millis(100);
const MOST_LOOKS: usize = 50;

impl CdpTab {
    pub(super) fn known_context(&self, judged: &Frame, world: World) -> Result<Option<Context>> {
        let live = self.live.borrow();
        live.frames.link_to_judged(judged)?;
        Ok(live.frames.context(&judged.id, world).cloned())
    }

    pub(super) async fn probe_context(&self, judged: &Frame) -> Result<Context> {
        // A frame mostly has the probe from its top document's turn, but a new top document has none.
        let is_new = judged.parent.is_none()
            && self.known_context(judged, World::Probe)?.is_none()
            && self.live.borrow_mut().injected.replace(judged.document.clone()).as_ref() != Some(&judged.document);
        if !is_new && let Some(context) = self.look_for_probe(judged).await? {
            return Ok(context);
        }
        // The extension and the debugger number frames differently, so the probe goes into all. It idles until asked.
        let target = json!({"tabId": self.root.tab_id, "allFrames": true});
        let injection = json!({"target": target, "files": [PROBE_FILE], "injectImmediately": true});
        let injected = run("scripting.executeScript", (injection,)).boxed_local().shared();
        for _ in 0..MOST_LOOKS {
            let ended = self.clock.within(LOOK_AGAIN, injected.clone()).await;
            if is_new && ended == Some(Ok(())) {
                self.assume_probe(judged);
            }
            if let Some(context) = self.look_for_probe(judged).await? {
                if is_new {
                    self.prepare_listing(judged);
                }
                return Ok(context);
            } else if ended.is_some() {
                break;
            }
        }
        // A new context is announced on another channel than the injection's answer.
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        link.send("Runtime.evaluate", json!({"expression": "0"})).await?;
        match self.look_for_probe(judged).await? {
            Some(context) => Ok(context),
            None => self.make_world(judged).await,
        }
    }

    /// The debugger does this, because it cannot name one of its frames to the extension's own way of injecting.
    pub(super) async fn run_beside_probe(&self, judged: &Frame, file: &str) -> Result<()> {
        let broken =
            || ErrorCode::Internal.with(format!("the extension's {file} does not start. Run `tabreins doctor`."));
        let (source, context) = (packaged_file(file).await.ok_or_else(broken)?, self.probe_context(judged).await?);
        let script = json!({"expression": source, "uniqueContextId": context.unique_id});
        let evaluated: Evaluated = context.link.ask("Runtime.evaluate", script).await?;
        evaluated.exception_details.map_or(Ok(()), |_| Err(broken()))
    }

    /// With one world of the extension's, the probe went there. A call that finds otherwise has it looked for.
    fn assume_probe(&self, judged: &Frame) {
        let candidates: Vec<_> = self.live.borrow().frames.contexts(&judged.id, World::Ours).cloned().collect();
        if let [only @ Context { is_fallback: false, .. }] = &candidates[..] {
            self.live.borrow_mut().frames.set_world(only, World::Probe);
        }
    }

    async fn look_for_probe(&self, judged: &Frame) -> Result<Option<Context>> {
        if let Some(context) = self.known_context(judged, World::Probe)? {
            return Ok(Some(context));
        }
        let candidates: Vec<_> = self.live.borrow().frames.contexts(&judged.id, World::Ours).cloned().collect();
        let ask = |it: &Context| {
            let is_live =
                if it.is_fallback { HAS_PROBE.to_owned() } else { format!("{HAS_PROBE} && {HAS_EXTENSION_APIS}") };
            let params = json!({"expression": is_live, "uniqueContextId": it.unique_id});
            it.link.ask::<Evaluated>("Runtime.evaluate", params)
        };
        let answers = join_all(candidates.iter().map(ask)).await;
        let live =
            candidates.iter().zip(answers).find(|(_, answer)| answer.as_ref().is_ok_and(|it| it.result.value == true));
        live.into_iter().for_each(|(context, _)| self.live.borrow_mut().frames.set_world(context, World::Probe));
        self.known_context(judged, World::Probe)
    }

    /// For documents that content scripts cannot enter, such as a blank tab.
    async fn make_world(&self, judged: &Frame) -> Result<Context> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Made {
            execution_context_id: i32,
        }
        let broken =
            || ErrorCode::Internal.with("Tabreins's script does not start in this page. Run `tabreins doctor`.");
        let source = packaged_file(PROBE_FILE).await.ok_or_else(broken)?;
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        let world = json!({"frameId": judged.id, "worldName": FALLBACK_WORLD});
        let made: Made = link.ask("Page.createIsolatedWorld", world).await?;
        let is_made = |context: &&Context| context.id == made.execution_context_id;
        let context = self.live.borrow().frames.contexts(&judged.id, World::Ours).find(is_made).cloned();
        if let Some(context) = context {
            link.send("Runtime.evaluate", json!({"expression": source, "uniqueContextId": context.unique_id})).await?;
        }
        self.look_for_probe(judged).await?.ok_or_else(document_gone)
    }
}
