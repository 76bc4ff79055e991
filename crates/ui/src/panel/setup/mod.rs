//! The panel's settings, one section to a file.

mod attempt;
mod prompts;
pub mod provider;
mod servers;

use sycamore::prelude::*;
use tabreins_protocol::{chat::WELCOME_PAGE, screens::OPTIONS_PAGE};
use tabreins_webext::i18n::text;

use super::library::Library;
use crate::{
    options::{alerts, section},
    worker::Worker,
};

pub fn view(worker: Worker, library: Library) -> View {
    let sections = vec![
        section("model", View::from(vec![provider::form(library), step_limit(library)])),
        section("prompts", prompts::editor(library)),
        section("servers", servers::editor(library)),
        section("alerts", alerts::switches(worker)),
    ];
    view! {
        (sections)
        p(class="controls") {
            a(href=OPTIONS_PAGE, target="_blank") { (text("chatMoreOptions")) }
            a(href=WELCOME_PAGE, target="_blank") { (text("welcomeTitle")) }
        }
    }
}

pub fn model_choice(library: Library) -> View {
    let models =
        library.watch(|settings| settings.provider.iter().flat_map(|it| it.models.clone()).collect::<Vec<_>>());
    let current = library.watch(|settings| settings.provider.as_ref().map(|provider| provider.model.clone()));
    let choice = move |model: String| {
        let (value, label) = (model.clone(), model.clone());
        view! { option(value=value, prop:selected=current.with(|current| current.as_ref() == Some(&model))) { (label) } }
    };
    let choose = move |event: web_sys::Event| {
        let model = value_of(&event);
        library.change_settings(move |settings| settings.provider.iter_mut().for_each(|it| it.model = model.clone()));
    };
    view! {
        select(aria-label=text("section_model"), hidden=models.with(Vec::is_empty), on:change=choose) {
            Indexed(list=models, view=choice)
        }
    }
}

fn step_limit(library: Library) -> View {
    let (saved, entered) = (library.watch(|settings| settings.most_steps), create_signal(String::new()));
    create_effect(move || entered.set(saved.get().to_string()));
    let change = move |_| {
        let steps = entered.get_clone().parse::<f64>().map_or(saved.get(), |steps| steps.clamp(1.0, 1000.0) as u32);
        entered.set(steps.to_string());
        library.change_settings(move |settings| settings.most_steps = steps);
    };
    view! {
        label(class="field") {
            span { (text("settingSteps")) }
            input(r#type="number", min="1", max="1000", bind:value=entered, on:change=change)
        }
    }
}

pub(super) fn value_of(event: &web_sys::Event) -> String {
    let value = event.target().and_then(|control| js_sys::Reflect::get(&control, &"value".into()).ok());
    value.and_then(|value| value.as_string()).unwrap_or_default()
}
