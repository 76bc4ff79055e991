//! `chrome.runtime`: the extension itself, its ports and its messages.

use js_sys::Function;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};

use crate::{
    Inbox, Listener, Port, Result,
    api::{invoke, lookup, property},
    call_now,
    convert::{to_arguments, to_js},
    tabs::Tab,
};

/// Where a port or message comes from, as the browser vouches for it.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sender {
    pub id: Option<String>,
    pub url: Option<String>,
    pub origin: Option<String>,
    pub tab: Option<Tab>,
    pub frame_id: Option<i32>,
    pub document_id: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Manifest {
    pub version: String,
}

pub fn id() -> String {
    lookup("runtime.id").as_string().unwrap_or_default()
}

/// The full URL of a file in the extension.
pub fn url(path: &str) -> Result<String> {
    call_now("runtime.getURL", (path,))
}

pub fn manifest() -> Result<Manifest> {
    call_now("runtime.getManifest", ())
}

/// Starts the native host. If there is none, the inbox says so.
pub fn connect_native(host: &str) -> Result<(Port, Inbox)> {
    invoke("runtime.connectNative", &to_arguments(&(host,))?).map(Port::wrap)
}

/// Connects a page to the worker. A waking worker misses what is posted before it listens, so let it speak first.
pub fn connect(name: &str) -> Result<(Port, Inbox)> {
    #[derive(Serialize)]
    struct Info<'a> {
        name: &'a str,
    }
    invoke("runtime.connect", &to_arguments(&(Info { name },))?).map(Port::wrap)
}

/// Hears only the ports of that name.
pub fn on_connect(name: &'static str, handle: impl Fn(Port, Inbox) + 'static) -> Listener {
    Listener::new("runtime.onConnect", move |event| {
        if property(event.raw(0), "name") == name {
            let (port, inbox) = Port::wrap(event.raw(0).clone());
            handle(port, inbox);
        }
    })
}

/// Answers one message. Dropped unused, it answers `undefined`.
pub struct Responder(Option<Function>);

impl Responder {
    pub fn answer(mut self, answer: &impl Serialize) {
        self.send(&to_js(answer).unwrap_or_default());
    }

    fn send(&mut self, answer: &JsValue) {
        if let Some(respond) = self.0.take() {
            // This fails only when the asker has gone.
            let _ = respond.call1(&JsValue::UNDEFINED, answer);
        }
    }
}

impl Drop for Responder {
    fn drop(&mut self) {
        self.send(&JsValue::UNDEFINED);
    }
}

/// Messages of another shape are answered `undefined`.
pub fn on_message<T: DeserializeOwned>(handle: impl Fn(T, Sender, Responder) + 'static) -> Listener {
    Listener::answering("runtime.onMessage", move |event| {
        let responder = Responder(event.raw(2).clone().dyn_into().ok());
        if let (Ok(message), Ok(sender)) = (event.arg(0), event.arg(1)) {
            handle(message, sender, responder);
        }
    })
}
