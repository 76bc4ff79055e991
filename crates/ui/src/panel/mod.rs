//! The side panel: a chat with an agent, its earlier conversations, and its settings. In a tab it is a start page.

mod approvals;
mod attachments;
mod chat;
mod composer;
pub mod controls;
mod countdown;
pub mod fetch;
mod history;
mod library;
mod link;
mod markdown;
mod news;
mod notices;
mod setup;
mod step_card;
mod tab_chip;
mod transcript;
pub mod welcome;

use sycamore::prelude::*;
use tabreins_webext::i18n::text;

use self::{chat::Chat, controls::icon_button, library::Library};
use crate::worker::Worker;

#[derive(Clone, Copy, PartialEq)]
enum PanelScreen {
    Chat,
    History,
    Settings,
}

/// All screens stay in the page, so that none loses what was typed or where it was scrolled to.
pub fn page(worker: Worker) -> View {
    let library = Library::open();
    let chat = Chat::new(worker, library);
    let screen = chat.screen;
    let tab = |label_key: &'static str, icon: &'static str, own: PanelScreen| {
        let toggle = move |_| {
            library.refresh_soon();
            screen.set(if screen.get() == own { PanelScreen::Chat } else { own });
        };
        view! {
            button(class=icon, title=text(label_key), aria-label=text(label_key),
                aria-pressed=(screen.get() == own).to_string(), on:click=toggle)
        }
    };
    let buttons = vec![
        icon_button("chatNew", "", "icon new", move || chat.begin()),
        tab("chatHistory", "icon history", PanelScreen::History),
        tab("section_settings", "icon settings", PanelScreen::Settings),
    ];
    let models = setup::model_choice(library);
    let (transcript, approvals, composer) = (transcript::view(chat), approvals::view(chat), composer::view(chat));
    let (history, settings, failure) = (history::view(chat), setup::view(worker, library), worker.failure_line());
    view! {
        main(class="panel", on:dragover=|event: web_sys::DragEvent| event.prevent_default(),
            on:drop=move |event: web_sys::DragEvent| attachments::take_files(chat, &event, "dataTransfer")) {
            header { h1(class="unseen") { (text("name")) } img(src="icons/48.png", alt="") (models) (buttons) }
            (failure)
            p(class="error", role="alert") { (library.problem.get_clone()) }
            div(class="screen chat", hidden=screen.get() != PanelScreen::Chat) { (transcript) }
            div(class="screen sheet", hidden=screen.get() != PanelScreen::History) { (history) }
            div(class="screen sheet", hidden=screen.get() != PanelScreen::Settings) { (settings) }
            (approvals)
            div(class="compose", hidden=screen.get() != PanelScreen::Chat) { (composer) }
        }
    }
}
