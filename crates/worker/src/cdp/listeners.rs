//! Telling the probe which elements have pointer listeners, which only the debugger can see.

use std::collections::HashSet;

use futures::{
    FutureExt,
    future::{LocalBoxFuture, OptionFuture, Shared, join, join_all},
};
use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::document_gone,
    frame::Frame,
    probe::drivers::{IsLarge, ListListeners},
};
use wasm_bindgen_futures::spawn_local;

use super::{
    CdpTab,
    frames::World,
    probe::{Evaluated, Handle},
};

const POINTER_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// Each costs a round trip, and a page with more than this has them on everything.
const LISTENERS_AT_ONCE: usize = 500;

/// What is known of one document's listeners.
#[derive(Default)]
pub struct Listed {
    marked: HashSet<i32>,
    /// The debugger's name for the page's own `document`, while that is what lists them.
    document: Option<String>,
    preparing: Option<Shared<LocalBoxFuture<'static, ()>>>,
}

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

impl CdpTab {
    /// Runs beside a document's first call, so that its first listing takes one wait.
    pub(super) fn prepare_listing(&self, judged: &Frame) {
        let (me, frame) = (self.me.clone(), judged.clone());
        let preparing = async move {
            let Some(tab) = me.upgrade() else { return };
            let (document, size) = join(tab.document_object(&frame), tab.ask(&frame, IsLarge {})).await;
            if size == Ok(false) {
                tab.with_listed(&frame, |listed| listed.document = document.ok());
            }
        };
        let preparing = preparing.boxed_local().shared();
        spawn_local(preparing.clone());
        self.with_listed(judged, |listed| listed.preparing = Some(preparing));
    }

    pub(super) async fn pass_listeners(&self, judged: &Frame) -> Result<()> {
        let Some(page) = self.known_context(judged, World::Page)? else { return Ok(()) };
        let list = |document: &str| {
            let everywhere = json!({"objectId": document, "depth": -1, "pierce": true});
            page.link.ask::<Listeners>("DOMDebugger.getEventListeners", everywhere)
        };
        OptionFuture::from(self.with_listed(judged, |listed| listed.preparing.take())).await;
        let known = self.with_listed(judged, |listed| listed.document.take());
        let asking = async {
            let document = if let Some(known) = known.clone() { known } else { self.document_object(judged).await? };
            Ok::<_, tabreins_protocol::ToolError>((OptionFuture::from(known.as_deref().map(list)).await, document))
        };
        let (asked, heard) = join(asking, self.ask(judged, ListListeners { only_if_large: true })).await;
        if heard? {
            return Ok(());
        }
        let (early, document) = asked?;
        let found = if let Some(found) = early { found? } else { list(&document).await? };
        let fresh: Vec<i32> = self.with_listed(judged, |listed| {
            listed.document = Some(document);
            let pointing = found.listeners.iter().filter(|it| POINTER_EVENTS.contains(&it.event.as_str()));
            let nodes = pointing.filter_map(|it| it.backend_node_id);
            nodes.filter(|node| listed.marked.insert(*node)).take(LISTENERS_AT_ONCE).collect()
        });
        let probe = self.probe_context(judged).await?;
        let nodes = join_all(fresh.into_iter().map(|node| Handle::to_node(&probe, node))).await;
        let arguments: Vec<_> = nodes.iter().flatten().map(|node| json!({"objectId": node.id})).collect();
        if !arguments.is_empty() {
            // The probe takes this before the look that follows.
            let function = "function (...nodes) { for (const it of nodes) tabreins.listening.add(it) }";
            let call =
                json!({"uniqueContextId": probe.unique_id, "functionDeclaration": function, "arguments": arguments});
            probe.link.post("Runtime.callFunctionOn", call);
        }
        Ok(())
    }

    /// Asked of the probe's own `document`, the browser mixes up the two worlds' objects and the page crashes.
    async fn document_object(&self, judged: &Frame) -> Result<String> {
        let page = self.known_context(judged, World::Page)?.ok_or_else(document_gone)?;
        let params = json!({"expression": "document", "uniqueContextId": page.unique_id});
        page.link.ask::<Evaluated>("Runtime.evaluate", params).await?.result.object_id.ok_or_else(document_gone)
    }

    fn with_listed<T>(&self, judged: &Frame, edit: impl FnOnce(&mut Listed) -> T) -> T {
        let live = &mut *self.live.borrow_mut();
        let frames = live.frames.all();
        live.listeners.retain(|document, _| frames.iter().any(|frame| frame.document == *document));
        edit(live.listeners.entry(judged.document.clone()).or_default())
    }
}
