//! A WebSocket that carries text.

use futures::{StreamExt, channel::mpsc};
use js_sys::{Function, Reflect};
use wasm_bindgen::prelude::*;

use crate::{Result, api::property, shim};

#[wasm_bindgen]
extern "C" {
    type WebSocket;

    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str) -> std::result::Result<WebSocket, JsValue>;

    #[wasm_bindgen(method, js_name = addEventListener)]
    fn add_event_listener(this: &WebSocket, kind: &str, listener: &JsValue);

    #[wasm_bindgen(method, js_name = removeEventListener)]
    fn remove_event_listener(this: &WebSocket, kind: &str, listener: &JsValue);

    #[wasm_bindgen(method, catch)]
    fn send(this: &WebSocket, text: &str) -> std::result::Result<(), JsValue>;

    #[wasm_bindgen(method)]
    fn close(this: &WebSocket);
}

const EVENTS: [&str; 3] = ["open", "message", "close"];

/// The sending half. Dropping it closes the socket.
pub struct Socket {
    raw: WebSocket,
    listener: Closure<dyn Fn(JsValue)>,
}

/// The receiving half. Its first item, `None`, is the socket's opening.
pub struct Received(mpsc::UnboundedReceiver<Option<String>>);

impl Socket {
    pub fn dial(url: &str) -> Result<(Self, Received)> {
        let raw = WebSocket::new(url)?;
        let (heard, received) = mpsc::unbounded();
        let listener =
            Closure::<dyn Fn(JsValue)>::new(move |event: JsValue| match property(&event, "type").as_string() {
                Some(kind) if kind == "close" => heard.close_channel(),
                _ => heard.unbounded_send(property(&event, "data").as_string()).unwrap_or_default(),
            });
        EVENTS.iter().for_each(|kind| raw.add_event_listener(kind, listener.as_ref()));
        // After a panic the shim disconnects every port, and this must end with them.
        Reflect::set(&raw, &"disconnect".into(), property(&raw, "close").unchecked_ref::<Function>())?;
        shim::open_ports().inspect(|ports| drop(ports.add(&raw)));
        Ok((Self { raw, listener }, Received(received)))
    }

    /// What is sent after the socket has closed is dropped; its reader hears of the closing.
    pub fn send(&self, text: &str) {
        let _ = self.raw.send(text);
    }

    pub fn close(&self) {
        self.raw.close();
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        EVENTS.iter().for_each(|kind| self.raw.remove_event_listener(kind, self.listener.as_ref()));
        self.raw.close();
        shim::open_ports().map(|ports| ports.delete(&self.raw));
    }
}

impl Received {
    /// False if the socket closed instead.
    pub async fn opened(&mut self) -> bool {
        self.0.next().await.is_some()
    }

    /// The next text message, or `None` once the socket has closed.
    pub async fn next(&mut self) -> Option<String> {
        loop {
            if let Some(text) = self.0.next().await? {
                return Some(text);
            }
        }
    }
}
