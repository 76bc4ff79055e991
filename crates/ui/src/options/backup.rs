//! Rules and settings as a file, to keep or to carry to another browser.

use sycamore::prelude::*;
use tabreins_protocol::backup::{self, Backup, Flaw};
use tabreins_webext::i18n::{message, text};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{File, HtmlInputElement};

use super::{download_link, hint, import, sites};
use crate::worker::Worker;

const MAX_BYTES: f64 = 5e6;

pub fn controls(worker: Worker) -> View {
    let kept = worker.watch(|overview| (overview.rules.clone(), overview.settings.clone()));
    let as_text = move || kept.with(|(rules, settings)| backup::write(rules, settings));
    let (export, explanation) = (download_link("export", "tabreins-settings.json", as_text), hint("importDetail"));
    let (offered, problem) = (create_signal(None::<Backup>), create_signal(String::new()));

    let chosen = move |event: web_sys::Event| {
        let Some(input) = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok()) else { return };
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Or choosing the same file again, once mended, would do nothing.
        input.set_value("");
        spawn_local(async move {
            let read = read(&file).await;
            problem.set(read.as_ref().err().map(|cause| message("importFailed", &[cause])).unwrap_or_default());
            offered.set(read.ok());
        });
    };
    view! {
        div(class="controls") {
            (export)
            label(class="button") { (text("import")) input(r#type="file", accept=".json", on:change=chosen) }
        }
        (explanation)
        p(class="error", role="alert") { (problem.get_clone()) }
        (offered.get_clone().map(|backup| untrack(|| import::preview(worker, backup, move || offered.set(None)))))
    }
}

/// Checks the whole file before any of it is offered.
async fn read(file: &File) -> Result<Backup, String> {
    if file.size() > MAX_BYTES {
        return Err(text("importTooLarge"));
    }
    let content = JsFuture::from(file.text()).await.map_err(|_| text("importUnreadable"))?;
    let backup = Backup::read(&content.as_string().unwrap_or_default()).map_err(|flaw| match flaw {
        Flaw::NotJson { line } => message("importNotJson", &[&line.to_string()]),
        Flaw::NotABackup => text("importNotOurs"),
        Flaw::Newer => text("importNewer"),
        Flaw::Site { rule, written } => message("importBadSite", &[&rule.to_string(), &written]),
        Flaw::Permission { rule, written } => message("importBadPermission", &[&rule.to_string(), &written]),
        Flaw::Setting { name, written } => message("importBadSetting", &[&name, &written]),
    })?;
    let rules = backup.rules.into_iter().map(sites::checked).collect::<Result<_, _>>()?;
    Ok(Backup { rules, ..backup })
}
