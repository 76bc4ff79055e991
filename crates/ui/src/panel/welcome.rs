//! The first page that a person sees: what is connected, and what to do next.

use serde_json::json;
use sycamore::prelude::*;
use tabreins_protocol::{chat::PANEL_PAGE, screens::OPTIONS_PAGE};
use tabreins_webext::{call, exists, i18n::text, run, windows::Window};
use wasm_bindgen_futures::spawn_local;

use super::{library::Library, setup::provider};
use crate::{
    options::{health, questions_link, section},
    worker::Worker,
};

pub fn page(worker: Worker) -> View {
    let library = Library::open();
    let (form, open) = (provider::form(library), opener());
    let chat = view! {
        (form)
        div(class="controls") { (open) a(href=PANEL_PAGE) { (text("welcomeStartPage")) } }
        p(class="hint") { (text("welcomeWays")) }
    };
    let (has_host, connection) = (worker.watch(|overview| overview.host_error.is_none()), health::host(worker));
    let agents = view! {
        p(class="hint") { (text("welcomeAgentsDetail")) }
        (connection)
        pre(hidden=!has_host.get()) { "tabreins install --agent all" }
    };
    let control =
        view! { p { (text("welcomeControlDetail")) } p { a(href=OPTIONS_PAGE) { (text("chatMoreOptions")) } } };
    let pin = view! { p { (text(if exists("sidePanel") { "welcomePin" } else { "welcomePinFirefox" })) } p(class="hint") { (text("welcomePinDetail")) } };
    let questions = questions_link(worker);
    let sections =
        vec![section("pin", pin), section("chat", chat), section("agents", agents), section("control", control)];
    view! {
        main(class="options") {
            header { img(src="icons/48.png", alt="") h1 { (text("welcomeTitle")) } (questions) }
            p(class="error", role="alert") { (library.problem.get_clone()) }
            (sections)
        }
    }
}

/// Browsers open the panel only within the click itself, so the window is looked up before.
fn opener() -> View {
    let own_window = create_signal(None);
    spawn_local(async move { own_window.set(call::<Window, _>("windows.getCurrent", ()).await.ok().map(|it| it.id)) });
    let open = move |_| match exists("sidePanel") {
        true => drop(run("sidePanel.open", (json!({"windowId": own_window.get()}),))),
        false => drop(run("sidebarAction.open", ())),
    };
    view! { button(class="primary", disabled=own_window.get().is_none(), on:click=open) { (text("commandChat")) } }
}
