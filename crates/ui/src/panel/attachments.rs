//! What goes with the next message besides its words: files, and what the person picks on their page.

use futures::future::{AbortHandle, Abortable};
use js_sys::Reflect;
use serde::Deserialize;
use serde_json::json;
use sycamore::prelude::*;
use tabreins_chat::files::{AttachedFile, FILE_BYTES};
use tabreins_protocol::chat::PagePart;
use tabreins_webext::{
    Result,
    i18n::{message, text},
    run, tabs,
};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Event, File, FileList, HtmlElement, HtmlInputElement};

use super::{
    chat::Chat,
    composer,
    controls::{focus, icon_button},
    tab_chip::ShownTab,
};
use crate::{
    bytes::content_of,
    runner::messages::{ChatCommand, Share},
};

const CHOOSER: &str = "chooser";

pub fn list(chat: Chat) -> View {
    let files = create_selector(move || chat.draft.with(|draft| draft.files.clone()));
    let picks = create_selector(move || chat.draft.with(|draft| draft.picks.clone()));
    let file = move |file: AttachedFile| {
        item("file", file.name.clone(), move || chat.order(ChatCommand::Detach(file.clone())))
    };
    let pick =
        move |pick: Share| item("picked", pick.title.clone(), move || chat.order(ChatCommand::Unpick(pick.clone())));
    view! {
        ul(class="attached", hidden=files.with(Vec::is_empty) && picks.with(Vec::is_empty)) {
            Indexed(list=files, view=file)
            Indexed(list=picks, view=pick)
        }
    }
}

fn item(class: &'static str, label: String, remove: impl Fn() + 'static) -> View {
    let (remove, tooltip) = (icon_button("chatLeaveOut", &label, "icon remove", remove), label.clone());
    view! { li(class=class, title=tooltip) { bdi { (label) } (remove) } }
}

pub fn file_button(chat: Chat) -> View {
    let chosen = move |event: Event| {
        let Some(chooser) = event.target().map(JsCast::unchecked_into::<HtmlInputElement>) else { return };
        attach(chat, chooser.files());
        // So that the same file can be chosen again.
        chooser.set_value("");
    };
    let choose =
        || document().get_element_by_id(CHOOSER).iter().for_each(|it| it.unchecked_ref::<HtmlElement>().click());
    let button = icon_button("chatAttach", "", "icon file", choose);
    view! { (button) input(id=CHOOSER, r#type="file", "multiple"="", hidden=true, on:change=chosen) }
}

/// Takes the files of a paste or a drop. `holder` names the event's data. Text is left to the field.
pub fn take_files(chat: Chat, event: &Event, holder: &str) {
    let member = |owner: &wasm_bindgen::JsValue, name: &str| Reflect::get(owner, &name.into()).unwrap_or_default();
    let data = member(event, holder);
    // An office program copies a picture of its cells along with their text.
    let has_text =
        member(&data, "types").dyn_into::<js_sys::Array>().is_ok_and(|it| it.includes(&"text/plain".into(), 0));
    let files = member(&data, "files").dyn_into::<FileList>().ok().filter(|files| files.length() > 0);
    if files.is_some() && !(has_text && event.type_() == "paste") {
        event.prevent_default();
        attach(chat, files);
    }
}

fn attach(chat: Chat, files: Option<FileList>) {
    let files: Vec<File> = files.iter().flat_map(|all| (0..all.length()).filter_map(|place| all.get(place))).collect();
    let id = chat.id.get_clone_untracked();
    chat.reopens_latest.set(false);
    chat.library.problem.set(String::new());
    spawn_local(async move {
        for file in files {
            let (name, mime, bytes) = (file.name(), file.type_(), file.size() as usize);
            if bytes > FILE_BYTES {
                chat.library.problem.set(message("chatFileTooLarge", &[&name]));
                continue;
            }
            let mime = if mime.is_empty() { "application/octet-stream".into() } else { mime };
            match content_of(&file).await {
                Ok(content) => chat.link.send(&id, ChatCommand::Attach(AttachedFile { name, mime, bytes }, content)),
                Err(_) => chat.library.problem.set(message("chatFileUnreadable", &[&name])),
            }
        }
    });
}

/// As `picker.js` sends it.
#[derive(Deserialize)]
struct Picked {
    part: PagePart,
    label: String,
}

/// `picking` ends the picking, and is present while it lasts.
pub fn pick_button(chat: Chat, front: Signal<Option<ShownTab>>, picking: Signal<Option<AbortHandle>>) -> View {
    let front_id = create_selector(move || front.with(|tab| tab.as_ref().map(|tab| tab.id)));
    let cancel = move || picking.get_clone_untracked().iter().for_each(AbortHandle::abort);
    create_effect(move || {
        front_id.track();
        cancel();
    });
    let toggle = move |_| {
        let Some(tab) = front.get_clone().filter(|_| picking.with(Option::is_none)) else { return cancel() };
        let (stopper, stopped) = AbortHandle::new_pair();
        picking.set(Some(stopper));
        chat.library.problem.set(String::new());
        spawn_local(async move {
            match Abortable::new(pick_in(&tab), stopped).await {
                Ok(Ok(Some(Picked { part, label }))) => {
                    let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
                    let title = if label.is_empty() { text("stepElement") } else { label };
                    chat.order(ChatCommand::Pick(Share { tab: tab.id, site: tab.site, part, title }));
                    focus(composer::FIELD);
                }
                Ok(Err(_)) => chat.library.problem.set(text("chatCannotPick")),
                _ => {}
            }
            picking.set(None);
        });
    };
    view! {
        button(class="icon picked", title=text("chatPick"), aria-label=text("chatPick"), hidden=front.with(Option::is_none),
            aria-pressed=picking.with(Option::is_some).to_string(), on:click=toggle)
    }
}

/// `None` if the person cancels, or the page goes.
async fn pick_in(tab: &ShownTab) -> Result<Option<Picked>> {
    let target = json!({"tabId": tab.id, "allFrames": true});
    run("scripting.executeScript", (json!({"target": target, "files": ["picker.js"], "injectImmediately": true}),))
        .await?;
    let (_port, mut inbox) = tabs::connect_to_all(tab.id.0, "picker")?;
    Ok(inbox.next::<Option<Picked>>().await.transpose()?.flatten())
}
