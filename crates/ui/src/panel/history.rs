//! Earlier conversations: open, export, delete.

use js_sys::{Date, encode_uri_component};
use sycamore::prelude::*;
use tabreins_chat::{
    conversation::{ChatSummary, Conversation},
    export::{self, Wording},
};
use tabreins_webext::i18n::text;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::{
    chat::Chat,
    controls::{deletion, icon_button, save_file},
    library::Library,
    notices,
};
use crate::places::{self, RowPlace};

pub fn view(chat: Chat) -> View {
    let (heads, deleted) = (chat.library.heads, create_signal(Vec::new()));
    let rows = places::rows(*heads, |head| head.id.clone(), move |head, place| row(chat, &place, head, deleted));
    view! {
        h2 { (text("chatHistory")) }
        ul(class="rows") { (rows) }
        p(class="hint", hidden=!heads.with(Vec::is_empty)) { (text("activityNone")) }
    }
}

/// A deleted conversation leaves the store at once. `deleted` holds it for Undo until the panel closes.
fn row(
    chat: Chat,
    place: &RowPlace,
    ChatSummary { id, title, updated_ms }: ChatSummary,
    deleted: Signal<Vec<Conversation>>,
) -> View {
    let time =
        Date::new(&JsValue::from_f64(updated_ms as f64)).to_locale_string(&text("language"), &JsValue::UNDEFINED);
    let (time, library) = (place.state(time.into()), chat.library);
    let [exported, to_delete, restored, dropped, watched] = std::array::from_fn(|_| id.clone());
    let take = move |id: &str| deleted.update(|all| all.extract_if(.., |it| it.head.id == id).last());
    let delete = move || {
        let id = to_delete.clone();
        spawn_local(async move {
            let conversation = library.conversation(&id).await;
            deleted.update(|all| all.extend(conversation));
            chat.delete(id);
        });
    };
    let undo = move || {
        let Some(conversation) = take(&restored) else { return };
        spawn_local(async move {
            library.keep(&conversation).await;
            library.refresh().await;
        });
    };
    let controls = deletion(place, &title, delete, undo);
    if place.is_removed {
        let is_held = create_selector(move || deleted.with(|all| all.iter().any(|it| it.head.id == watched)));
        let for_good = places::button(true, "deleteForGood", "", move || drop(take(&dropped)));
        return view! {
            li(class=if is_held.get() { "" } else { "spent" }) {
                span(class="entry") { bdi { (title) } small { (time) } } (for_good) (controls)
            }
        };
    }
    let export = icon_button("export", &title, "icon export", move || spawn_local(export(library, exported.clone())));
    view! {
        li { button(class="entry", on:click=move |_| chat.open(id.clone())) { bdi { (title) } small { (time) } } (export) (controls) }
    }
}

async fn export(library: Library, id: String) {
    let Some(conversation) = library.conversation(&id).await else { return };
    let wording = Wording { person: &text("chatYou"), model: &text("name"), notice: notices::wording };
    let content = encode_uri_component(&export::markdown(&conversation, &wording));
    library.told(save_file(&format!("tabreins-{id}.md"), &format!("data:text/markdown;charset=utf-8,{content}")));
}
