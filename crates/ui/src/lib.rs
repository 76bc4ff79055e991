//! The extension's own pages. They show what the worker sends and send back what the person clicks. One page,
//! the runner of chats, is hidden.

mod bytes;
mod options;
mod pairing;
mod panel;
mod places;
mod prompt;
mod runner;
mod store;
mod stray_clicks;
mod wording;
mod worker;

use sycamore::prelude::*;
use tabreins_protocol::{
    chat::{PANEL_PAGE, WELCOME_PAGE},
    screens::{PAIRING_PAGE, PROMPT_PAGE},
};
use tabreins_webext::i18n::text;
use wasm_bindgen::prelude::*;

use crate::worker::Worker;

/// Makes this page the runner of chats.
#[wasm_bindgen(js_name = runChats)]
pub async fn run_chats() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        // The chats are stored, and open again as interrupted.
        let _ = window().location().reload();
    }));
    runner::run().await;
}

/// Draws the page that the address names.
#[wasm_bindgen]
pub fn show() -> Result<(), JsValue> {
    console_error_panic_hook::set_once();
    let (title_key, page): (&str, fn(Worker) -> View) = match window().location().pathname()?.trim_start_matches('/') {
        PROMPT_PAGE => ("promptTitle", prompt::page),
        PANEL_PAGE => ("name", panel::page),
        WELCOME_PAGE => ("welcomeTitle", panel::welcome::page),
        PAIRING_PAGE => ("pairingTitle", pairing::page),
        _ => ("optionsTitle", options::page),
    };
    document().set_title(&text(title_key));
    if let Some(root) = document().document_element() {
        root.set_attribute("lang", &text("language"))?;
        root.set_attribute("dir", &text("@@bidi_dir"))?;
    }
    stray_clicks::ignore()?;
    sycamore::render(move || {
        let worker = Worker::connect();
        view! {
            (if worker.has_spoken.get() { untrack(|| page(worker)) } else { View::default() })
        }
    });
    Ok(())
}
