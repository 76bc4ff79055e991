//! The options page, one section to a file.

mod activity;
pub mod alerts;
mod backup;
mod gateway;
mod guards;
pub mod health;
mod hubs;
mod import;
mod overruled;
mod sessions;
mod settings;
mod sites;
mod web_apps;

use sycamore::prelude::*;
use tabreins_protocol::screens::PROMPT_PAGE;
use tabreins_webext::i18n::text;

use crate::worker::Worker;

pub fn page(worker: Worker) -> View {
    let sections = vec![
        health::faults(worker),
        guards::offer(worker),
        section("connection", health::connection(worker)),
        section("sessions", sessions::list(worker)),
        section("sites", sites::editor(worker)),
        section("guards", guards::editor(worker)),
        section("webApps", web_apps::editor(worker)),
        section("activity", activity::recent(worker)),
        section("settings", settings::form(worker)),
        section("alerts", alerts::switches(worker)),
        section("hubs", hubs::list(worker)),
        section("gateway", gateway::form(worker)),
        section("backup", backup::controls(worker)),
    ];
    let questions = questions_link(worker);
    view! {
        main(class="options") {
            header { img(src="icons/48.png", alt="") h1 { (text("name")) } (questions) }
            (worker.failure_line())
            (sections)
        }
    }
}

/// It stands in the page's header, where its coming and going moves nothing.
pub fn questions_link(worker: Worker) -> View {
    let is_asking = worker.watch(|overview| !overview.questions.is_empty());
    view! { (is_asking.get().then(|| view! { a(href=PROMPT_PAGE, target="_blank") { (text("questionWaiting")) } })) }
}

pub fn section(name: &'static str, content: View) -> View {
    view! { section(aria-labelledby=name) { h2(id=name) { (text(&format!("section_{name}"))) } (content) } }
}

fn hint(key: &'static str) -> View {
    view! { p(class="hint") { (text(key)) } }
}

/// A line of a list: what it is about, what holds for it, and its control.
fn row(subject: String, state: String, control: View) -> View {
    view! { li { bdi { (subject) } small { (state) } (control) } }
}

/// A link that saves `content` as a file.
fn download_link(label_key: &'static str, file_name: &'static str, content: impl Fn() -> String + 'static) -> View {
    let address = move || format!("data:application/json,{}", js_sys::encode_uri_component(&content()));
    view! { a(class="button", download=file_name, href=address()) { (text(label_key)) } }
}
