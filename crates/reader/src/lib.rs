//! The reader module: pure functions from a page's visible HTML, or a PDF, to what `read` gives, and other rarely
//! used conversions. It runs in a thread of the offscreen page (`extension-shell/threads.js`), so the service worker
//! never loads it.

// Its dependencies are large, and compiling them natively as well would only lengthen the checks.
#![cfg(target_arch = "wasm32")]

mod cards;
mod code;
mod csv;
mod grid;
mod main_content;
mod markdown;
mod page;
mod pdf;
mod playwright;
mod records;
mod source_map;
mod text;

use tabreins_conversion::ReadJob;
use wasm_bindgen::prelude::*;

/// Takes a `ReadJob` and gives its answer, both as JSON.
#[wasm_bindgen]
pub fn convert(job: &str) -> Result<String, JsError> {
    console_error_panic_hook::set_once();
    let answer = match serde_json::from_str(job)? {
        ReadJob::Page { html, title, format, main } => page::convert(&html, &title, format, main),
        ReadJob::Cards { html, format } => cards::convert(&html, format),
        ReadJob::Pdf { base64 } => pdf::convert(&base64),
        ReadJob::PlaywrightTest { steps } => Ok(playwright::test_of(&steps)),
        ReadJob::SourceMap { map, positions } => {
            return Ok(serde_json::to_string(&source_map::mapped(&map, &positions))?);
        }
    };
    Ok(serde_json::to_string(&answer)?)
}
