//! This browser's name, and where and how many tabs agents may open.

use sycamore::prelude::*;
use tabreins_protocol::{screens::Command, settings::Settings};
use tabreins_webext::i18n::text;

use crate::worker::Worker;

pub fn form(worker: Worker) -> View {
    let saved = worker.watch(|overview| overview.settings.clone());
    let (name, limit, own_window) = (create_signal(String::new()), create_signal(String::new()), create_signal(false));
    // Each field follows its own setting alone, so that saving another leaves what was typed.
    let saved_name = worker.watch(|overview| overview.settings.browser_name.clone());
    let saved_limit = worker.watch(|overview| overview.settings.tab_limit);
    let saved_own_window = worker.watch(|overview| overview.settings.own_window);
    let (tab_groups, saved_tab_groups) = (create_signal(true), worker.watch(|overview| overview.settings.tab_groups));
    create_effect(move || tab_groups.set(saved_tab_groups.get()));
    create_effect(move || name.set(saved_name.get_clone()));
    create_effect(move || limit.set(saved_limit.get().to_string()));
    create_effect(move || own_window.set(saved_own_window.get()));

    // The browser submits only a whole number in range, but lets it be written as `1e2`.
    let entered = move || Settings {
        browser_name: name.with(|name| name.trim().to_owned()),
        tab_limit: limit.with(|limit| limit.parse::<f64>()).unwrap_or_default() as u32,
        own_window: own_window.get(),
        tab_groups: tab_groups.get(),
        ..saved.get_clone()
    };
    let submitted = create_signal(false);
    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        worker.send(&Command::SaveSettings(entered()));
        submitted.set(true);
    };
    view! {
        form(class="fields", on:submit=save) {
            label(r#for="name") { (text("settingName")) }
            input(id="name", maxlength="60", bind:value=name)
            label(r#for="limit") { (text("settingTabLimit")) }
            input(id="limit", r#type="number", min="1", max="1000", required=true, bind:value=limit)
            label(r#for="window") { (text("settingOwnWindow")) }
            input(id="window", r#type="checkbox", bind:checked=own_window)
            label(r#for="groups") { (text("settingTabGroups")) }
            input(id="groups", r#type="checkbox", bind:checked=tab_groups)
            button { (text("settingsSave")) }
            small(role="status") {
                ((submitted.get() && saved.with(|saved| *saved == entered())).then(|| View::from(text("settingsSaved"))))
            }
        }
    }
}
