//! Rules and settings as a file, to keep or to carry to another browser.

use serde::{Deserialize, Serialize};
use sycamore::prelude::*;
use tabreins_protocol::{rules::Rule, screens::Command, settings::Settings};
use tabreins_webext::i18n::{message, text};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, HtmlInputElement};

use super::{download_link, hint, sites};
use crate::worker::Worker;

const VERSION: u32 = 1;
const MAX_BYTES: f64 = 5e6;

#[derive(PartialEq, Serialize, Deserialize)]
struct Backup {
    version: u32,
    rules: Vec<Rule>,
    settings: Option<Settings>,
}

pub fn controls(worker: Worker) -> View {
    let backup = worker.watch(|overview| Backup {
        version: VERSION,
        rules: overview.rules.clone(),
        settings: Some(overview.settings.clone()),
    });
    let as_text = move || backup.with(serde_json::to_string_pretty).unwrap_or_default();
    let (export, explanation) = (download_link("export", "tabreins-settings.json", as_text), hint("importDetail"));
    let (done, problem) = (create_signal(String::new()), create_signal(String::new()));

    let chosen = move |event: web_sys::Event| {
        let Some(input) = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok()) else { return };
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Or choosing the same file again, once mended, would do nothing.
        input.set_value("");
        spawn_local(async move {
            let imported = read(&file).await.map(|backup| apply(worker, backup));
            done.set(imported.clone().unwrap_or_default());
            problem.set(imported.err().map(|cause| message("importFailed", &[&cause])).unwrap_or_default());
        });
    };
    view! {
        div(class="controls") {
            (export)
            label(class="button") { (text("import")) input(r#type="file", accept=".json", on:change=chosen) }
        }
        p(role="status") { (done.get_clone()) }
        p(class="error", role="alert") { (problem.get_clone()) }
        (explanation)
    }
}

/// Checks the whole file before any of it is used.
async fn read(file: &File) -> Result<Backup, String> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    if file.size() > MAX_BYTES {
        return Err(text("importTooLarge"));
    }
    let content = JsFuture::from(file.text()).await.map_err(|error| tabreins_webext::Error::from(error).message)?;
    let content = content.as_string().unwrap_or_default();
    let header: Header = serde_json::from_str(&content).map_err(|error| error.to_string())?;
    if header.version > VERSION {
        return Err(text("importNewer"));
    }
    let backup: Backup = serde_json::from_str(&content).map_err(|error| error.to_string())?;
    let rules = backup.rules.into_iter().map(sites::checked).collect::<Result<_, _>>()?;
    Ok(Backup { rules, ..backup })
}

fn apply(worker: Worker, Backup { rules, settings, .. }: Backup) -> String {
    let summary = message("imported", &[&rules.len().to_string()]);
    worker.send(&Command::SetRules(rules));
    if let Some(settings) = settings {
        worker.send(&Command::SaveSettings(settings));
    }
    summary
}
