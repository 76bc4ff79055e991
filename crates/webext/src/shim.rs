//! What `extension-shell/worker.js` offers the module. In a page there is no shim, and these do nothing.

use js_sys::{Function, Set};
use wasm_bindgen::{JsCast, JsValue};

use crate::api::property;

fn part(name: &str) -> JsValue {
    property(&property(&js_sys::global(), "shim"), name)
}

/// The shim's stand-in for an event, which holds firings back until the module is ready.
pub(crate) fn event(path: &str) -> Option<JsValue> {
    Some(property(&part("events"), path)).filter(JsValue::is_object)
}

/// The ports that the shim closes after a panic, so that the other ends stop waiting.
pub(crate) fn open_ports() -> Option<Set> {
    part("ports").dyn_into().ok()
}

/// Asks for a fresh instance of the module, once the current call into it has ended.
pub fn restart() {
    if let Ok(restart) = part("restart").dyn_into::<Function>() {
        let _ = restart.call0(&JsValue::UNDEFINED);
    }
}
