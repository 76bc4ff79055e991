//! Holding a tab's writes, in three layers. The browser's rules refuse them whatever becomes of the debugger. What the
//! rules leave open, the debugger puts to the judge, so that an approval passes one request. `held-writes.js` refuses
//! first, so that a form stays on the screen, and is all that is left while the extension reloads.

use std::{future::ready, rc::Rc};

use futures::{StreamExt, channel::mpsc};
use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{OpenWrite, READING_METHODS, WriteJudge},
};
use tabreins_protocol::TabId;
use tabreins_webext::{
    Listener, run, tabs,
    web_request::{BlockingResponse, Request, RequestListener},
};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{CdpTab, attachment::Interception, request_rules};

const SCRIPT: &str = include_str!("../../../../extension-shell/page-world/held-writes.js");
const REFUSED_BY_RULE: &str = "net::ERR_BLOCKED_BY_CLIENT";

/// It outlasts the attachment.
#[derive(Default)]
pub struct Writes {
    pub judge: Option<Rc<dyn WriteJudge>>,
    /// `None` until the hold begins.
    open: Option<Vec<OpenWrite>>,
    refusals: Option<RequestListener>,
}

impl Writes {
    pub fn has_begun(&self) -> bool {
        self.open.is_some()
    }

    /// What tells a document how things stand.
    pub fn script(&self) -> String {
        let tell = || {
            format!(r#"{SCRIPT};dispatchEvent(new CustomEvent("tabreins-writes", {}))"#, json!({"detail": self.open}))
        };
        if self.judge.is_some() { tell() } else { String::new() }
    }
}

async fn set_rules(tab: TabId, open: &[OpenWrite]) -> Result<()> {
    request_rules::replace(Some(tab), ready(request_rules::against_writes(&json!({"tabIds": [tab]}), open))).await
}

/// Ends when the tab has loaded another document, or has closed.
pub(super) async fn page_gone(tab: TabId) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Committed {
        tab_id: TabId,
        frame_id: i64,
    }
    let (loaded, mut gone) = mpsc::unbounded();
    let closed = loaded.clone();
    let _on_load = Listener::of("webNavigation.onCommitted", move |it: Committed| {
        if it.tab_id == tab && it.frame_id == 0 {
            loaded.unbounded_send(()).unwrap_or_default();
        }
    });
    let _on_close = tabs::on_removed(move |id| {
        if id == tab.0 {
            closed.unbounded_send(()).unwrap_or_default();
        }
    });
    if tabs::get(tab.0).await.is_ok() {
        gone.next().await;
    }
}

pub(super) async fn free(tab: TabId) {
    let target = json!({"tabId": tab, "allFrames": true});
    let injection = json!({"target": target, "files": ["page-world/free-writes.js"], "injectImmediately": true});
    // This fails in a tab that has closed, and waits in one that is stuck.
    drop(run("scripting.executeScript", (injection,)));
    if let Err(error) = request_rules::replace(Some(tab), ready(Vec::new())).await {
        crate::warn(&error.message);
    }
}

impl CdpTab {
    pub(super) async fn hold(&self, open: &[OpenWrite]) -> Result<()> {
        // Without the debugger, nothing would count the requests that get through.
        let open = if self.live.borrow().intercepting == Interception::Everything { open } else { &[] };
        let before = self.writes.borrow_mut().open.replace(open.to_vec());
        if before.is_none() {
            self.writes.borrow_mut().refusals = Some(self.hear_refusals());
        }
        set_rules(self.root.tab_id, open).await?;
        if before.as_deref() != Some(open) {
            self.announce_change().await;
        }
        Ok(())
    }

    /// For when the debugger has gone.
    pub(super) fn close_open_writes(&self) {
        let was_open = self.writes.borrow_mut().open.as_mut().is_some_and(|open| !std::mem::take(open).is_empty());
        if was_open {
            let tab = self.root.tab_id;
            spawn_local(async move { set_rules(tab, &[]).await.unwrap_or_default() });
        }
    }

    pub(super) async fn end_hold(&self) {
        if self.writes.take().has_begun() {
            free(self.root.tab_id).await;
        }
    }

    pub(super) fn lets_pass(&self, method: &str, url: &Url, body: &str) -> bool {
        let judge = self.writes.borrow().judge.clone().filter(|_| !READING_METHODS.contains(&method));
        judge.is_none_or(|judge| judge.lets_pass(method, url, body))
    }

    pub(super) fn note_refused(&self, method: &str, address: &str) {
        let judge = self.writes.borrow().judge.clone().filter(|_| !READING_METHODS.contains(&method));
        if let Some((judge, url)) = judge.zip(Url::parse(address).ok()) {
            judge.note_refused(method, &url);
        }
    }

    pub(super) fn note_gesture(&self, method: &str, address: &str) {
        let judge = self.writes.borrow().judge.clone().filter(|_| !READING_METHODS.contains(&method));
        if let Some((judge, url)) = judge.zip(Url::parse(address).ok()) {
            judge.note_gesture(method, &url);
        }
    }

    fn hear_refusals(&self) -> RequestListener {
        let me = self.me.clone();
        RequestListener::in_tab(self.root.tab_id.0, "onErrorOccurred", &[], move |request: Request| {
            if let Some(tab) = me.upgrade().filter(|_| request.error.as_deref() == Some(REFUSED_BY_RULE)) {
                tab.note_refused(&request.method, &request.url);
            }
            BlockingResponse::Pass
        })
    }
}
