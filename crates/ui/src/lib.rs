//! The extension's own pages. They show what the worker sends and send back what the person clicks.

mod options;
mod prompt;
mod wording;
mod worker;

use sycamore::prelude::*;
use tabreins_protocol::screens::PROMPT_PAGE;
use tabreins_webext::i18n::text;
use wasm_bindgen::prelude::*;

use crate::worker::Worker;

/// Draws the page that the address names.
#[wasm_bindgen]
pub fn show() -> Result<(), JsValue> {
    console_error_panic_hook::set_once();
    let is_prompt = window().location().pathname()?.ends_with(PROMPT_PAGE);
    document().set_title(&text(if is_prompt { "promptTitle" } else { "optionsTitle" }));
    if let Some(root) = document().document_element() {
        root.set_attribute("lang", &text("language"))?;
        root.set_attribute("dir", &text("@@bidi_dir"))?;
    }
    sycamore::render(move || {
        let worker = Worker::connect();
        let page = if is_prompt { prompt::page } else { options::page };
        view! {
            (if worker.has_spoken.get() { untrack(|| page(worker)) } else { View::default() })
        }
    });
    Ok(())
}
