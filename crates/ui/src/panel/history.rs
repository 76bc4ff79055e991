//! Earlier conversations: open, export, delete.

use js_sys::{Date, encode_uri_component};
use sycamore::prelude::*;
use tabreins_chat::{
    conversation::Head,
    export::{self, Wording},
};
use tabreins_webext::i18n::text;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::{
    chat::Chat,
    controls::{icon_button, save_file},
    library::Library,
    notices,
};

pub fn view(chat: Chat) -> View {
    let heads = chat.library.heads;
    view! {
        h2 { (text("chatHistory")) }
        p(class="hint", hidden=!heads.with(Vec::is_empty)) { (text("activityNone")) }
        ul(class="rows") { Indexed(list=heads, view=move |head| row(chat, head)) }
    }
}

fn row(chat: Chat, Head { id, title, updated_ms }: Head) -> View {
    let time =
        Date::new(&JsValue::from_f64(updated_ms as f64)).to_locale_string(&text("language"), &JsValue::UNDEFINED);
    let time = String::from(time);
    let (exported, deleted, is_doomed) = (id.clone(), id.clone(), create_signal(false));
    let controls = vec![
        icon_button("export", &title, "icon export", move || spawn_local(export(chat.library, exported.clone()))),
        icon_button("delete", &title, "icon delete", move || is_doomed.set(!is_doomed.get())),
    ];
    view! {
        li {
            button(class="entry", on:click=move |_| chat.open(id.clone())) { bdi { (title) } small { (time) } }
            (controls)
            button(class="danger", hidden=!is_doomed.get(), on:click=move |_| chat.delete(deleted.clone())) {
                (text("deleteForGood"))
            }
        }
    }
}

async fn export(library: Library, id: String) {
    let Some(conversation) = library.conversation(&id).await else { return };
    let wording = Wording { person: &text("chatYou"), model: &text("name"), notice: notices::wording };
    let content = encode_uri_component(&export::markdown(&conversation, &wording));
    library.told(save_file(&format!("tabreins-{id}.md"), &format!("data:text/markdown;charset=utf-8,{content}")));
}
