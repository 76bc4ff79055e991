//! Earlier chats: open, export, delete.

use js_sys::{Array, Date};
use sycamore::prelude::*;
use tabreins_chat::{
    conversation::Conversation,
    export::{self, Wording},
};
use tabreins_webext::{Result, i18n::text};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::{
    chat::Chat,
    controls::{deletion, icon_button, save_blob},
    notices,
};
use crate::{
    places::{self, RowPlace},
    runner::messages::{ChatCommand, ListedChat},
};

#[derive(Clone, PartialEq)]
struct HistoryRow {
    id: String,
    title: String,
    /// A working chat shows no time, so that its row stays the same under the pointer.
    state: String,
}

pub fn view(chat: Chat) -> View {
    // A long list is not worth following through every key press in the chat.
    let shown = create_selector(move || match chat.screen.get() {
        super::PanelScreen::History => chat.listed.with(|all| all.iter().map(row_of).collect()),
        _ => Vec::new(),
    });
    let gone_for_good = create_signal(Vec::new());
    let rows = places::rows(shown, |row| row.id.clone(), move |it, place| row(chat, &place, it, gone_for_good));
    view! {
        h2 { (text("chatHistory")) }
        ul(class="rows") { (rows) }
        p(class="hint", hidden=!shown.with(Vec::is_empty)) { (text("activityNone")) }
    }
}

fn row_of(ListedChat { head, is_working, .. }: &ListedChat) -> HistoryRow {
    let time = Date::new(&JsValue::from_f64(head.updated_ms as f64));
    let time = time.to_locale_string(&text("language"), &JsValue::UNDEFINED).into();
    HistoryRow {
        id: head.id.clone(),
        title: head.title.clone(),
        state: if *is_working { text("chatWorking") } else { time },
    }
}

fn row(chat: Chat, place: &RowPlace, HistoryRow { id, title, state }: HistoryRow, gone: Signal<Vec<String>>) -> View {
    let (state, id) = (place.state(state), create_signal(id));
    let order = move |command| chat.link.send(&id.get_clone(), command);
    let controls = deletion(place, &title, move || chat.delete(&id.get_clone()), move || order(ChatCommand::Restore));
    if place.is_removed {
        let is_gone = create_selector(move || gone.with(|all| all.contains(&id.get_clone())));
        let for_good = places::button(true, "deleteForGood", "", move || {
            order(ChatCommand::DeleteForGood);
            gone.update(|all| all.push(id.get_clone()));
        });
        return view! {
            li(class=if is_gone.get() { "spent" } else { "" }) {
                span(class="entry") { bdi { (title) } small { (state) } } (for_good) (controls)
            }
        };
    }
    let export = icon_button("export", &title, "icon export", move || chat.export(&id.get_clone()));
    view! {
        li {
            button(class="entry", on:click=move |_| chat.open(id.get_clone())) { bdi { (title) } small { (state) } }
            (export)
            (controls)
        }
    }
}

pub fn export(conversation: &Conversation) -> Result<()> {
    let wording = Wording { person: &text("chatYou"), model: &text("name"), notice: notices::wording };
    let content = Blob::new_with_str_sequence(&Array::of1(&export::markdown(conversation, &wording).into()))?;
    save_blob(&export::file_name(&conversation.head.title), &content)
}
