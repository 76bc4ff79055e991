//! `chrome.debugger` as the CDP router uses it. Payloads cross into WASM as JSON text, and only for relayed tabs.

use std::{cell::RefCell, collections::HashMap};

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use tabreins_core::relay::{Debugger, DebuggerEvent, EventHandler, Link, ListedTab};
use tabreins_protocol::TabId;
use tabreins_webext::{
    Listener, call, call_with_json,
    convert::{from_js, to_json},
    exists, tabs,
};
use wasm_bindgen::JsValue;

thread_local! {
    /// The browser gives an extension one attachment to a tab, so the page driver has to know which are not its own.
    static RELAYED: RefCell<HashMap<TabId, EventHandler>> = RefCell::default();
}

pub(super) fn is_relayed(tab: TabId) -> bool {
    RELAYED.with_borrow(|relayed| relayed.contains_key(&tab))
}

fn handler_of(source: &JsValue) -> Option<(Link, EventHandler)> {
    RELAYED.with_borrow(|relayed| {
        let link: Link = (!relayed.is_empty()).then(|| from_js(source.clone()))?.ok()?;
        relayed.get(&link.tab_id).map(|hear| (link, hear.clone()))
    })
}

pub struct RawDebugger {
    _listeners: [Listener; 2],
}

impl RawDebugger {
    pub fn listen() -> Self {
        let on_event = Listener::new("debugger.onEvent", |event| {
            let Some((link, hear)) = handler_of(event.raw(0)) else { return };
            if let (Some(method), Ok(params)) = (event.raw(1).as_string(), to_json(event.raw(2))) {
                hear(DebuggerEvent::Event { link, method: &method, params: as_object(&params) });
            }
        });
        let on_detach = Listener::new("debugger.onDetach", |event| {
            handler_of(event.raw(0)).into_iter().for_each(|(link, hear)| hear(DebuggerEvent::Detached(link.tab_id)));
        });
        Self { _listeners: [on_event, on_detach] }
    }
}

#[async_trait(?Send)]
impl Debugger for RawDebugger {
    fn user_agent(&self) -> Option<String> {
        let member = |owner: JsValue, name: &str| js_sys::Reflect::get(&owner, &name.into());
        let agent = ["navigator", "userAgent"].into_iter().try_fold(js_sys::global().into(), member);
        agent.ok().and_then(|agent: JsValue| agent.as_string()).filter(|_| exists("debugger"))
    }

    async fn list(&self) -> Vec<ListedTab> {
        call("debugger.getTargets", ()).await.unwrap_or_default()
    }

    async fn is_navigating(&self, tab: TabId) -> bool {
        tabs::get(tab.0).await.is_ok_and(|tab| tab.pending_url.is_some())
    }

    fn is_taken(&self, tab: TabId) -> bool {
        is_relayed(tab)
    }

    async fn attach(&self, tab: TabId, hear: EventHandler) -> Result<(), String> {
        RELAYED.with_borrow_mut(|relayed| relayed.insert(tab, hear));
        super::Link::to_tab(tab).attach().await.map_err(|error| error.message)
    }

    fn detach(&self, tab: TabId) {
        RELAYED.with_borrow_mut(|relayed| relayed.remove(&tab));
        drop(super::Link::to_tab(tab).detach());
    }

    fn send(&self, link: &Link, method: &str, params: &str) -> LocalBoxFuture<'static, Result<String, String>> {
        let answer = call_with_json("debugger.sendCommand", (link, method), params);
        Box::pin(async { answer.await.map(|result| as_object(&result).to_owned()).map_err(|error| error.message) })
    }
}

/// The browser leaves out an object that has no members.
fn as_object(json: &str) -> &str {
    if json == "null" { "{}" } else { json }
}
