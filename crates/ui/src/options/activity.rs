//! The latest calls. The whole log is the native host's, or else the browser's.

use js_sys::{Date, encode_uri_component};
use sycamore::prelude::*;
use tabreins_protocol::{
    screens::{KEPT_CALLS, LOG_KEY, LOG_TAIL_KEY},
    wire::AuditEntry,
};
use tabreins_webext::{
    Result,
    i18n::{message, text},
};
use wasm_bindgen_futures::spawn_local;

use super::hint;
use crate::{
    panel::controls::save_file,
    places,
    store::{Format, SHARED},
    worker::Worker,
};

const COLUMNS: [&str; 5] = ["columnTime", "columnAgent", "columnTool", "columnSite", "columnResult"];

pub fn recent(worker: Worker) -> View {
    let entries = worker.watch(|overview| overview.activity.clone());
    let is_empty = worker.watch(|overview| overview.activity.is_empty());
    let headings = Vec::from(COLUMNS.map(|key| view! { th(scope="col") { (text(key)) } }));
    let has_host = worker.watch(|overview| overview.host_error.is_none());
    view! {
        div(class="scrolling", tabindex="0", hidden=is_empty.get()) {
            table(aria-labelledby="activity") {
                thead { tr { (headings) } }
                tbody { Indexed(list=entries, view=line) }
            }
        }
        (is_empty.get().then(|| hint("activityNone")))
        (if has_host.get() { hint("activityLog") } else { kept_log(worker, is_empty) })
    }
}

fn kept_log(worker: Worker, is_empty: ReadSignal<bool>) -> View {
    let save = move || {
        spawn_local(async move { worker.failure.set(save_log().await.err().map(|it| it.message).unwrap_or_default()) });
    };
    view! {
        p(class="hint") { (message("activityKept", &[&KEPT_CALLS.to_string()])) }
        div(class="controls") { (places::button(!is_empty.get(), "activitySave", "", save)) }
    }
}

/// As JSON Lines, oldest first.
async fn save_log() -> Result<()> {
    let mut lines = String::new();
    for key in [LOG_KEY, LOG_TAIL_KEY] {
        for entry in
            (Format { database: SHARED, key, version: 1 }).load::<Vec<AuditEntry>>("").await?.unwrap_or_default()
        {
            lines += &format!("{}\n", serde_json::json!(entry));
        }
    }
    save_file("tabreins-log.jsonl", &format!("data:application/jsonl,{}", encode_uri_component(&lines)))
}

fn line(entry: AuditEntry) -> View {
    let locale = text("@@ui_locale").replace('_', "-");
    let time = Date::new(&(entry.time_ms as f64).into()).to_locale_time_string(&locale).into();
    let result = match entry.error {
        Some(code) => code.to_string(),
        None if entry.decision == "allowed" => text("resultDone"),
        None => entry.decision,
    };
    let cells = [time, entry.session, entry.tool, entry.site.unwrap_or_default(), result];
    let cells = Vec::from(cells.map(|cell| view! { td { (cell) } }));
    view! { tr { (cells) } }
}
