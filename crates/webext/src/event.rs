//! Listening to an event of `chrome.*` by its path, such as `"tabs.onRemoved"`.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::{Result, api, convert::from_js, shim};

#[wasm_bindgen]
extern "C" {
    pub(crate) type Source;

    #[wasm_bindgen(method, js_name = addListener)]
    fn add_listener(this: &Source, callback: &JsValue);

    #[wasm_bindgen(method, js_name = removeListener)]
    fn remove_listener(this: &Source, callback: &JsValue);
}

/// An event's arguments. Nothing is converted until it is asked for, so ignoring an event costs little.
pub struct Event([JsValue; 3]);

impl Event {
    pub fn arg<T: DeserializeOwned>(&self, index: usize) -> Result<T> {
        from_js(self.raw(index).clone())
    }

    /// One text member of an argument, without converting the rest.
    pub fn text_in(&self, index: usize, member: &str) -> Option<String> {
        api::property(self.raw(index), member).as_string()
    }

    pub fn raw(&self, index: usize) -> &JsValue {
        &self.0[index]
    }
}

type Callback = Closure<dyn Fn(JsValue, JsValue, JsValue) -> bool>;

/// Listens until it is dropped.
#[must_use = "dropping a listener removes it"]
pub struct Listener {
    /// Absent when this browser lacks the event, which then never fires.
    source: Option<Source>,
    callback: Callback,
}

impl Listener {
    pub fn new(path: &str, handle: impl Fn(Event) + 'static) -> Self {
        Self::on(source(path), false, handle)
    }

    /// Hears the event's first argument.
    pub fn of<A: DeserializeOwned>(path: &str, handle: impl Fn(A) + 'static) -> Self {
        Self::new(path, move |event| event.arg(0).map(&handle).unwrap_or_default())
    }

    /// Hears the event's first two arguments.
    pub fn of_two<A: DeserializeOwned, B: DeserializeOwned>(path: &str, handle: impl Fn(A, B) + 'static) -> Self {
        Self::new(path, move |event| {
            if let (Ok(first), Ok(second)) = (event.arg(0), event.arg(1)) {
                handle(first, second);
            }
        })
    }

    /// For `runtime.onMessage`, whose listener must announce that it will answer later.
    pub(crate) fn answering(path: &str, handle: impl Fn(Event) + 'static) -> Self {
        Self::on(source(path), true, handle)
    }

    /// Listens to any object with `addListener` and `removeListener`.
    pub fn on_object(source: JsValue, handle: impl Fn(Event) + 'static) -> Self {
        Self::on(source, false, handle)
    }

    fn on(source: JsValue, answers_later: bool, handle: impl Fn(Event) + 'static) -> Self {
        let callback = Callback::new(move |first, second, third| {
            handle(Event([first, second, third]));
            answers_later
        });
        let source = source.is_object().then(|| source.unchecked_into::<Source>());
        if let Some(source) = &source {
            source.add_listener(callback.as_ref());
        }
        Self { source, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some(source) = &self.source {
            source.remove_listener(self.callback.as_ref());
        }
    }
}

fn source(path: &str) -> JsValue {
    shim::event(path).unwrap_or_else(|| api::lookup(path))
}
