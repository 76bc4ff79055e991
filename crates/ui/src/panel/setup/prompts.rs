//! Saving, changing and deleting prompts.

use sycamore::prelude::*;
use tabreins_protocol::prompts::{self, Prompt};
use tabreins_webext::i18n::text;

use crate::{
    panel::{
        controls::{self, field},
        library::Library,
    },
    places::{self, RowPlace},
};

pub fn editor(library: Library) -> View {
    let [name, words]: [Signal<String>; 2] = Default::default();
    let saved = create_selector(move || library.prompts.get_clone().0);
    let row = move |prompt: Prompt, place: RowPlace| {
        let (label, start) = (format!("/{}", prompt.name), place.state(prompt.text.clone()));
        let (to_delete, restored) = (prompt.name.clone(), prompt.clone());
        let delete = move || {
            let to_delete = to_delete.clone();
            library.change_prompts(move |prompts| prompts.0.retain(|prompt| prompt.name != to_delete));
        };
        let undo = move || {
            let restored = restored.clone();
            library.change_prompts(move |prompts| prompts.set(restored));
        };
        let delete = controls::deletion(&place, &label, delete, undo);
        let edit = move |_| {
            name.set(prompt.name.clone());
            words.set(prompt.text.clone());
        };
        view! { li { button(class="entry", on:click=edit) { bdi { (label) } small { (start) } } (delete) } }
    };
    let area = view! { label(class="field") { span { (text("promptText")) } textarea(rows="3", bind:value=words) } };
    let form = controls::form(vec![field("fieldName", "text", "", name), area], "promptSave", move |problem| {
        let Some(kept_name) = prompts::name(&name.get_clone()) else { return problem.set(text("nameInvalid")) };
        let prompt = Prompt { name: kept_name, text: words.get_clone().trim().into() };
        if prompt.text.is_empty() {
            return problem.set(text("promptEmpty"));
        }
        library.change_prompts(move |prompts| prompts.set(prompt));
        name.set(String::new());
        words.set(String::new());
    });
    let rows = places::rows(saved, |prompt| prompt.name.clone(), row);
    view! { p(class="hint") { (text("promptsDetail")) } ul(class="rows") { (rows) } (form) }
}
