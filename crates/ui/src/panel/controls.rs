//! The buttons and fields that the panel's screens share.

use gloo_timers::callback::Timeout;
use sycamore::prelude::*;
use tabreins_webext::i18n::text;
use wasm_bindgen::JsCast;
use web_sys::{Blob, HtmlElement, Url};

use crate::places::{self, RowPlace};

/// The browser has begun a download by then, and needs its address no more.
const DOWNLOAD_START_MS: u32 = 60_000;

/// `subject` tells a screen reader which of several like buttons this is.
pub fn icon_button(label_key: &str, subject: &str, class: &'static str, act: impl Fn() + 'static) -> View {
    let label = text(label_key);
    let name = format!("{label} {subject}").trim_end().to_owned();
    view! { button(r#type="button", class=class, title=label, aria-label=name, on:click=move |_| act()) }
}

/// A row's Delete, and once it is deleted, Undo beside the room that Delete leaves.
pub fn deletion(place: &RowPlace, subject: &str, delete: impl Fn() + 'static, undo: impl Fn() + 'static) -> View {
    if !place.is_removed {
        return icon_button("delete", subject, "icon delete", place.keeping(delete));
    }
    let undo = places::button(true, "undo", subject, undo);
    view! { (undo) span(class="vacant icon-room") }
}

pub fn field(label_key: &'static str, kind: &'static str, example: &'static str, value: Signal<String>) -> View {
    view! {
        label(class="field") {
            span { (text(label_key)) }
            input(r#type=kind, placeholder=example, autocomplete="off", "spellcheck"="false", bind:value=value)
        }
    }
}

/// A form with one button. `submit` gets the line in which to say what is wrong.
pub fn form(fields: Vec<View>, label_key: &'static str, submit: impl Fn(Signal<String>) + 'static) -> View {
    let problem = create_signal(String::new());
    let submitted = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        problem.set(String::new());
        submit(problem);
    };
    view! {
        form(class="stack", on:submit=submitted) {
            (fields)
            p(class="error", role="alert") { (problem.get_clone()) }
            div(class="controls") { button { (text(label_key)) } }
        }
    }
}

pub fn focus(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        // This fails only for an element that cannot take the focus.
        let _ = element.unchecked_ref::<HtmlElement>().focus();
    }
}

pub fn save_blob(name: &str, content: &Blob) -> tabreins_webext::Result<()> {
    // With no type, a browser would guess one from the content, and might add its ending to the name.
    let typed = content.slice_with_f64_and_f64_and_content_type(0.0, content.size(), "application/octet-stream")?;
    let address = Url::create_object_url_with_blob(&typed)?;
    save_file(name, &address)?;
    Timeout::new(DOWNLOAD_START_MS, move || drop(Url::revoke_object_url(&address))).forget();
    Ok(())
}

/// Hands an address to the browser's downloads.
pub fn save_file(name: &str, address: &str) -> tabreins_webext::Result<()> {
    let link = document().create_element("a")?;
    link.set_attribute("download", name)?;
    link.set_attribute("href", address)?;
    link.unchecked_ref::<HtmlElement>().click();
    Ok(())
}
