//! A form whose button asks a server, which can take long.

use futures::future::{AbortHandle, abortable};
use serde_json::json;
use sycamore::{prelude::*, web::queue_microtask};
use tabreins_webext::{convert::to_js, i18n::text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::places;

#[derive(Clone, Copy, Default)]
pub struct Attempt {
    /// What is being waited for, or how it ended.
    pub progress: Signal<String>,
    pub problem: Signal<String>,
    running: Signal<Option<AbortHandle>>,
}

impl Attempt {
    /// `finish` gets what the work gave, unless it fails or is cancelled.
    pub fn start<T>(self, work: impl Future<Output = Result<T, String>> + 'static, finish: impl FnOnce(T) + 'static) {
        let (work, handle) = abortable(work);
        self.running.set(Some(handle));
        spawn_local(async move {
            let Ok(outcome) = work.await else { return };
            self.clear();
            outcome.map_or_else(|problem| self.problem.set(problem), finish);
        });
    }

    pub fn clear(self) {
        self.running.take().iter().for_each(AbortHandle::abort);
        self.progress.set(String::new());
        self.problem.set(String::new());
    }

    /// What it says stands below the buttons, so that they never move under the pointer.
    pub fn form(self, fields: Vec<View>, label_key: &'static str, submit: impl Fn() + 'static) -> View {
        on_cleanup(move || self.running.get_clone_untracked().iter().for_each(AbortHandle::abort));
        let submitted = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            self.clear();
            submit();
        };
        let (is_running, said) = (create_selector(move || self.running.with(Option::is_some)), create_node_ref());
        create_effect(move || {
            if self.progress.with(String::len) + self.problem.with(String::len) > 0 {
                let node = untrack(|| said.try_get());
                queue_microtask(move || node.iter().for_each(bring_into_view));
            }
        });
        view! {
            form(class="stack", on:submit=submitted) {
                (fields)
                div(class="controls") {
                    button { (text(label_key)) }
                    (places::button(is_running.get(), "setupCancel", "", move || self.clear()))
                }
                div(r#ref=said) {
                    p(class="hint", role="status") { (self.progress.get_clone()) }
                    p(class="error", role="alert") { (self.problem.get_clone()) }
                }
            }
        }
    }
}

#[wasm_bindgen]
extern "C" {
    type Scrollable;
    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn scroll_into_view(this: &Scrollable, options: &JsValue);
}

/// In a low panel, the button is often the last thing in view.
fn bring_into_view(node: &web_sys::Node) {
    let nearest = to_js(&json!({"block": "nearest"})).unwrap_or_default();
    node.unchecked_ref::<Scrollable>().scroll_into_view(&nearest);
}
