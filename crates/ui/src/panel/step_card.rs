//! One call as a card: what was done, in plain words, with the call itself and its result folded away.

use sycamore::prelude::*;
use tabreins_chat::{
    conversation::{ChatFile, ChatToolCall, Conversation, ToolOutput},
    steps::Step,
};
use tabreins_webext::i18n::{message, text};

use super::{controls::save_blob, library::Library};
use crate::bytes::blob_of;

/// Of a batch's steps.
const STEPS_NAMED: usize = 4;

pub fn view(library: Library, conversation: &Conversation, call: &ChatToolCall) -> View {
    let (class, state_key) = match &call.output {
        None => ("mark", "callUnfinished"),
        Some(ToolOutput { skipped: true, .. }) => ("mark skipped", "callSkipped"),
        Some(ToolOutput { interrupted: true, .. }) => ("mark skipped", "callInterrupted"),
        Some(ToolOutput { failed: true, .. }) => ("mark bad", "callFailed"),
        Some(_) => ("mark good", "resultDone"),
    };
    let is_done = state_key == "resultDone";
    let steps = conversation.steps_of(call);
    let named = steps.iter().take(STEPS_NAMED).map(|step| wording(step, is_done));
    let words = named.chain((steps.len() > STEPS_NAMED).then(|| "…".into())).collect::<Vec<_>>().join(" · ");
    let state = (call.output.is_some() && !is_done).then(|| view! { small(aria-hidden="true") { (text(state_key)) } });
    let arguments = call.parsed_arguments().map_or_else(|_| call.arguments.clone(), |all| format!("{all:#}"));
    let written = format!("{} {arguments}", call.name);

    let outputs = || call.output.iter();
    let picture = |address: String| view! { img(src=address, alt=text("callPicture")) };
    let pictures = outputs().flat_map(|output| output.pictures.iter().chain(&output.thumbnail));
    let pictures: Vec<View> = pictures.map(|it| picture(it.data_url())).collect();
    let result = outputs().map(|output| output.text.clone()).map(|it| view! { pre(tabindex="0") { (it) } }).next();
    let files: Vec<View> = outputs().flat_map(|output| &output.files).map(|it| download(library, it.clone())).collect();
    let skipped =
        outputs().any(|output| output.skipped).then(|| view! { p(class="hint") { (text("callSkippedDetail")) } });
    view! {
        div(class="call") {
            details {
                summary { span(class=class, role="img", aria-label=text(state_key)) bdi { (words) } (state) }
                (pictures)
                pre(tabindex="0") { (written) }
                (result)
            }
            (skipped)
            (files)
        }
    }
}

/// Only what is known to have happened is told in the past.
fn wording(Step { action, subject }: &Step, is_done: bool) -> String {
    let subject = if subject.is_empty() { text("stepElement") } else { subject.clone() };
    message(&format!("step{}_{action}", if is_done { "Did" } else { "Do" }), &[&subject])
}

fn download(library: Library, ChatFile { name, data }: ChatFile) -> View {
    let label = message("callSave", &[&name]);
    let save = move |_| _ = library.told(blob_of(&data).and_then(|content| save_blob(&name, &content)));
    view! { button(class="download", on:click=save) { (label) } }
}
