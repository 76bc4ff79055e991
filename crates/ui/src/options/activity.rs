//! The latest calls. The whole log is the host's.

use js_sys::Date;
use sycamore::prelude::*;
use tabreins_protocol::wire::AuditEntry;
use tabreins_webext::i18n::text;

use super::hint;
use crate::worker::Worker;

const COLUMNS: [&str; 5] = ["columnTime", "columnAgent", "columnTool", "columnSite", "columnResult"];

pub fn recent(worker: Worker) -> View {
    let entries = worker.watch(|overview| overview.activity.clone());
    let is_empty = worker.watch(|overview| overview.activity.is_empty());
    let headings = Vec::from(COLUMNS.map(|key| view! { th(scope="col") { (text(key)) } }));
    let whole_log = hint("activityLog");
    view! {
        div(class="scrolling", tabindex="0", hidden=is_empty.get()) {
            table(aria-labelledby="activity") {
                thead { tr { (headings) } }
                tbody { Indexed(list=entries, view=line) }
            }
        }
        (is_empty.get().then(|| hint("activityNone")))
        (whole_log)
    }
}

fn line(entry: AuditEntry) -> View {
    let locale = text("@@ui_locale").replace('_', "-");
    let time = Date::new(&(entry.time_ms as f64).into()).to_locale_time_string(&locale).into();
    let result = entry.error.map_or_else(|| text("resultDone"), |code| code.to_string());
    let cells = [time, entry.session, entry.tool, entry.site.unwrap_or_default(), result];
    let cells = Vec::from(cells.map(|cell| view! { td { (cell) } }));
    view! { tr { (cells) } }
}
