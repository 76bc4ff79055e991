//! The conversation so far: messages, replies, and a card for each call.

use sycamore::prelude::*;
use tabreins_chat::conversation::{Block, ChatEntry, ChatFile, ChatToolCall, Conversation, Notice, ToolOutput};
use tabreins_protocol::quote::shortened;
use tabreins_webext::i18n::{message, text};

use super::{
    chat::{Chat, TurnStart},
    markdown, notices, setup,
};

const GIST_CHARS: usize = 120;
/// The arguments that best say what a call is about.
const TELLING: [&str; 8] = ["url", "target", "query", "keys", "action", "what", "text", "script"];

/// Names what one line of the transcript shows. A line is drawn again only when this changes.
#[derive(Clone, PartialEq)]
struct TranscriptRow {
    conversation: String,
    entry: usize,
    block: usize,
    is_settled: bool,
}

pub fn view(chat: Chat) -> View {
    let rows = chat.watch(rows_of);
    let is_empty = chat.watch(|conversation| conversation.entries.is_empty());
    // Trying again would send the message without the page that it is about.
    let lacks_page = chat.watch(|it| matches!(it.entries.last(), Some(ChatEntry::Notice(Notice::NotShared(..)))));
    let can_retry = create_selector(move || !is_empty.get() && !lacks_page.get() && !chat.is_working());
    let greeting = greeting(chat);
    let status = move || match chat.status.get_clone() {
        status if status.is_empty() && chat.is_working() => text("chatWorking"),
        status => status,
    };
    view! {
        div(class="scroller", tabindex="0", role="group", aria-label=text("chatTranscript")) {
            div(class="transcript") {
                div(class="greeting", hidden=!is_empty.get()) { (greeting) }
                div(role="log") { Indexed(list=rows, view=move |row| line(chat, row)) }
                div(class="writing") { (markdown::view(&chat.writing.get_clone())) }
                p(class="working", role="status") { (status) }
                button(class="quiet", hidden=!can_retry.get(), on:click=move |_| chat.start(TurnStart::Retry)) {
                    (text("chatRetry"))
                }
            }
        }
    }
}

fn greeting(Chat { library, .. }: Chat) -> View {
    let has_model = library.watch(|settings| settings.provider.is_some());
    let needs_model = create_selector(move || library.is_loaded.get() && !has_model.get());
    let provider = setup::provider::form(library);
    view! {
        div(hidden=!has_model.get()) { h2 { (text("chatGreeting")) } p(class="hint") { (text("chatGreetingDetail")) } }
        section(hidden=!needs_model.get()) { h2 { (text("chatNoModel")) } (provider) }
    }
}

fn rows_of(conversation: &Conversation) -> Vec<TranscriptRow> {
    let mut rows = Vec::new();
    for (entry, content) in conversation.entries.iter().enumerate() {
        let row =
            |block, is_settled| TranscriptRow { conversation: conversation.head.id.clone(), entry, block, is_settled };
        match content {
            ChatEntry::Message { page, .. } => rows.push(row(0, page.is_some())),
            ChatEntry::Reply(blocks) => {
                rows.extend(blocks.iter().enumerate().filter_map(|(place, block)| match block {
                    Block::Text(_) => Some(row(place, true)),
                    Block::Call(call) => Some(row(place, call.output.is_some())),
                    Block::Thought(_) | Block::Reasoning { .. } => None,
                }))
            }
            ChatEntry::Fragment(_) | ChatEntry::Notice(_) => rows.push(row(0, true)),
        }
    }
    rows
}

fn line(chat: Chat, row: TranscriptRow) -> View {
    let shown = chat.shown();
    let conversation = shown.borrow();
    match conversation.entries.get(row.entry) {
        Some(ChatEntry::Message { text, page }) => {
            let words = text.clone();
            let title = page.as_ref().map(|page| page.title.clone()).map(|title| view! { small { bdi { (title) } } });
            view! { div(class="message") { (title) p(dir="auto") { (words) } } }
        }
        Some(ChatEntry::Reply(blocks)) => match blocks.get(row.block) {
            Some(Block::Text(words)) => markdown::view(words),
            Some(Block::Call(call)) => card(call),
            _ => View::new(),
        },
        Some(ChatEntry::Fragment(words)) => markdown::view(words),
        Some(ChatEntry::Notice(notice)) => {
            let class =
                if matches!(notice, Notice::Failed(_) | Notice::NotShared(_)) { "notice bad" } else { "notice" };
            let wording = notices::wording(notice);
            view! { p(class=class) { (wording) } }
        }
        None => View::new(),
    }
}

fn card(call: &ChatToolCall) -> View {
    let (class, state_key) = match &call.output {
        None => ("mark", "callUnfinished"),
        Some(ToolOutput { skipped: true, .. }) => ("mark skipped", "callSkipped"),
        Some(ToolOutput { failed: true, .. }) => ("mark bad", "callFailed"),
        Some(_) => ("mark good", "resultDone"),
    };
    let arguments = call.parsed_arguments().ok();
    let gist = arguments.iter().flat_map(|all| TELLING.iter().filter_map(|name| all[*name].as_str())).next();
    let first_field = arguments.as_ref().and_then(|all| all["fields"][0]["target"].as_str());
    let (name, gist) = (call.name.clone(), shortened(gist.or(first_field).unwrap_or_default(), GIST_CHARS));
    let written = arguments.as_ref().map_or_else(|| call.arguments.clone(), |all| format!("{all:#}"));

    let outputs = || call.output.iter();
    let picture = |address: String| view! { img(src=address, alt=text("callPicture")) };
    let pictures = outputs().flat_map(|output| output.pictures.iter().chain(&output.thumbnail));
    let pictures: Vec<View> = pictures.map(|it| picture(it.data_url())).collect();
    let result = outputs().map(|output| output.text.clone()).map(|it| view! { pre(tabindex="0") { (it) } }).next();
    let files: Vec<View> = outputs().flat_map(|output| &output.files).map(file_link).collect();
    let skipped =
        outputs().any(|output| output.skipped).then(|| view! { p(class="hint") { (text("callSkippedDetail")) } });
    view! {
        div(class="call") {
            details {
                summary { span(class=class, role="img", aria-label=text(state_key)) strong { (name) } bdi { (gist) } }
                (pictures)
                pre(tabindex="0") { (written) }
                (result)
            }
            (skipped)
            (files)
        }
    }
}

fn file_link(ChatFile { name, data }: &ChatFile) -> View {
    let (label, name) = (message("callSave", &[name]), name.clone());
    let address = format!("data:application/octet-stream;base64,{}", data.0);
    view! { a(class="button", download=name, href=address) { (label) } }
}
