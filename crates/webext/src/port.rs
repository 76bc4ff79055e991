//! A two-way channel to a native host, the worker or a page.

use futures::{StreamExt, channel::mpsc};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

use crate::{
    Error, Listener, Result,
    api::{lookup, property},
    convert::{from_js, to_js},
    runtime::Sender,
    shim,
};

#[wasm_bindgen]
extern "C" {
    type RawPort;

    #[wasm_bindgen(method, catch, js_name = postMessage)]
    fn post_message(this: &RawPort, message: &JsValue) -> std::result::Result<(), JsValue>;

    #[wasm_bindgen(method)]
    fn disconnect(this: &RawPort);
}

/// The sending half. Dropping it disconnects.
pub struct Port {
    raw: RawPort,
    _listeners: [Listener; 2],
}

/// The receiving half.
pub struct Inbox(mpsc::UnboundedReceiver<Result<JsValue>>);

impl Port {
    pub(crate) fn wrap(raw: JsValue) -> (Port, Inbox) {
        let (messages, inbox) = mpsc::unbounded();
        let ending = messages.clone();
        let listeners = [
            Listener::on_object(property(&raw, "onMessage"), move |event| {
                let _ = messages.unbounded_send(Ok(event.raw(0).clone()));
            }),
            Listener::on_object(property(&raw, "onDisconnect"), move |event| {
                // Firefox puts the cause on the port.
                let cause =
                    [lookup("runtime.lastError"), property(event.raw(0), "error")].into_iter().find(JsValue::is_object);
                let _ = ending.unbounded_send(Err(cause.map_or_else(closed, Error::from)));
                ending.close_channel();
            }),
        ];
        if let Some(ports) = shim::open_ports() {
            ports.add(&raw);
        }
        (Port { raw: raw.unchecked_into(), _listeners: listeners }, Inbox(inbox))
    }

    pub fn name(&self) -> String {
        property(&self.raw, "name").as_string().unwrap_or_default()
    }

    /// Who connected. Only the side that was connected to knows.
    pub fn sender(&self) -> Option<Sender> {
        from_js(property(&self.raw, "sender")).ok()
    }

    pub fn post(&self, message: &impl Serialize) -> Result<()> {
        self.post_raw(&to_js(message)?)
    }

    pub fn post_raw(&self, message: &JsValue) -> Result<()> {
        Ok(self.raw.post_message(message)?)
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.raw.disconnect();
        if let Some(ports) = shim::open_ports() {
            ports.delete(&self.raw);
        }
    }
}

impl Inbox {
    /// The next message, or why the port closed.
    pub async fn next_raw(&mut self) -> Result<JsValue> {
        self.0.next().await.unwrap_or_else(|| Err(closed()))
    }

    /// The next message, which may be of the wrong shape, or `None` once the port has closed.
    pub async fn next<T: DeserializeOwned>(&mut self) -> Option<Result<T>> {
        self.next_raw().await.ok().map(from_js)
    }
}

fn closed() -> Error {
    Error::new("The other end closed the connection.")
}
