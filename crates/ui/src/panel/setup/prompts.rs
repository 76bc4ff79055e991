//! Saving, changing and deleting prompts.

use sycamore::prelude::*;
use tabreins_protocol::prompts::{self, Prompt, Prompts};
use tabreins_webext::i18n::{message, text};
use wasm_bindgen_futures::spawn_local;

use crate::{
    panel::{
        controls::{self, field},
        library::Library,
    },
    places::{self, RowPlace},
};

pub fn editor(library: Library) -> View {
    let [name, words]: [Signal<String>; 2] = Default::default();
    // The prompt that the form was filled from, which alone it may replace.
    let edited = create_signal(None::<Prompt>);
    let saved = create_selector(move || library.prompts.get_clone().0);
    let row = move |prompt: Prompt, place: RowPlace| {
        let (label, start) = (format!("/{}", prompt.name), place.state(prompt.text.clone()));
        let (to_delete, restored) = (prompt.name.clone(), prompt.clone());
        let delete = move || {
            let to_delete = to_delete.clone();
            let delete = move |prompts: &mut Prompts| prompts.0.retain(|prompt| prompt.name != to_delete);
            spawn_local(async move { _ = library.change_prompts(delete).await });
        };
        let undo = move || {
            let restored = restored.clone();
            spawn_local(async move { _ = library.change_prompts(|prompts| prompts.set(restored)).await });
        };
        let delete = controls::deletion(&place, &label, delete, undo);
        let edit = move |_| {
            name.set(prompt.name.clone());
            words.set(prompt.text.clone());
            edited.set(Some(prompt.clone()));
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
        spawn_local(async move {
            let mut is_taken = false;
            let save = |prompts: &mut Prompts| {
                is_taken = prompts.find(&prompt.name).is_some_and(|other| Some(other) != edited.get_clone().as_ref());
                if !is_taken {
                    prompts.set(prompt.clone());
                }
            };
            let is_stored = library.change_prompts(save).await;
            if is_taken {
                problem.set(message("promptTaken", &[&prompt.name]));
            } else if is_stored {
                name.set(String::new());
                words.set(String::new());
                edited.set(None);
            }
        });
    });
    let rows = places::rows(saved, |prompt| prompt.name.clone(), row);
    view! { p(class="hint") { (text("promptsDetail")) } ul(class="rows") { (rows) } (form) }
}
