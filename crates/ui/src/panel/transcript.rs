//! The conversation so far: messages, replies, and a card for each call.

use std::time::Duration;

use sycamore::prelude::*;
use tabreins_chat::{
    conversation::{Block, ChatEntry, Conversation, Notice},
    files::AttachedFile,
};
use tabreins_webext::i18n::{message, text};

use super::{chat::Chat, countdown::seconds_until, markdown, notices, setup, step_card};

/// Names what one line of the transcript shows. A line is drawn again only when this changes.
#[derive(Clone, PartialEq)]
struct TranscriptRow {
    conversation: String,
    entry: usize,
    content: RowContent,
}

#[derive(Clone, PartialEq)]
enum RowContent {
    /// `shared` holds the titles of its page and its picks.
    Message {
        text: String,
        files: Vec<AttachedFile>,
        shared: Vec<String>,
        is_sent: bool,
    },
    Text(String),
    /// An answer, or half of one, that a later answer has replaced.
    EarlierText(String),
    Call {
        block: usize,
        id: String,
        is_settled: bool,
        files: usize,
    },
    /// The wait that a failure asks for runs from `since_ms`.
    Notice {
        notice: Notice,
        since_ms: u64,
    },
}

pub fn view(chat: Chat) -> View {
    let rows = chat.watch(rows_of);
    let is_empty = chat.watch(|conversation| conversation.entries.is_empty());
    let can_retry = create_selector(move || !is_empty.get() && !chat.is_working());
    let (greeting, status) = (greeting(chat), status(chat));
    view! {
        div(class="scroller", tabindex="0", role="group", aria-label=text("chatTranscript")) {
            div(class="transcript") {
                div(class="greeting", hidden=!is_empty.get()) { (greeting) }
                div(role="log") { Indexed(list=rows, view=move |row| line(chat, row)) }
                div(class="writing") { (markdown::view(&chat.writing.get_clone())) }
                (status)
                button(class="quiet", hidden=!can_retry.get(), on:click=move |_| chat.retry()) { (text("chatRetry")) }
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

/// A screen reader hears why the agent waits, and not every second of it.
fn status(chat: Chat) -> View {
    let left = seconds_until(move || chat.wait.with(|wait| wait.as_ref().map_or(0, |wait| wait.until_ms)));
    let cause = create_selector(move || {
        let failure =
            chat.wait.with(|wait| wait.as_ref()?.failure.as_ref().map(|failure| notices::cause(failure.kind)));
        failure.filter(|_| left.get() > 0)
    });
    let words = create_selector(move || match cause.get_clone() {
        Some(cause) => cause + " ",
        None if chat.is_working() && left.get() == 0 => text("chatWorking"),
        None => String::new(),
    });
    let countdown = move || match left.get() {
        0 => String::new(),
        left => message(if cause.with(Option::is_some) { "chatRetrying" } else { "chatWaiting" }, &[&left.to_string()]),
    };
    view! { p(class="working") { span(role="status") { (words.get_clone()) } span(role="timer") { (countdown()) } } }
}

fn rows_of(Conversation { head, entries, ended_ms, .. }: &Conversation) -> Vec<TranscriptRow> {
    let mut rows = Vec::new();
    for (entry, content) in entries.iter().enumerate() {
        let mut add = |content| rows.push(TranscriptRow { conversation: head.id.clone(), entry, content });
        let set_aside = |text: String| {
            let is_message = |it: &&ChatEntry| matches!(it, ChatEntry::Message { .. } | ChatEntry::Unsent { .. });
            let mut same_turn = entries[entry..].iter().take_while(|it| !is_message(it));
            let has_text = |it: &ChatEntry| matches!(it, ChatEntry::Reply(blocks) if !text_of(blocks).is_empty());
            if same_turn.any(has_text) { RowContent::EarlierText(text) } else { RowContent::Text(text) }
        };
        match content {
            ChatEntry::Message { text, page, files, picks } => {
                let shared = page.iter().chain(picks).map(|shared| shared.title.clone()).collect();
                add(RowContent::Message { text: text.clone(), files: files.clone(), shared, is_sent: true });
            }
            ChatEntry::Unsent { text, files } => {
                add(RowContent::Message {
                    text: text.clone(),
                    files: files.clone(),
                    shared: Vec::new(),
                    is_sent: false,
                });
            }
            ChatEntry::Reply(blocks) => blocks.iter().enumerate().filter_map(block_row).for_each(add),
            ChatEntry::EarlierAnswer(blocks) => add(set_aside(text_of(blocks))),
            ChatEntry::Fragment(text) => add(set_aside(text.clone())),
            ChatEntry::Notice(notice) => {
                let since_ms = if entry + 1 == entries.len() { *ended_ms } else { 0 };
                add(RowContent::Notice { notice: notice.clone(), since_ms });
            }
        }
    }
    rows
}

fn block_row((block, content): (usize, &Block)) -> Option<RowContent> {
    match content {
        Block::Text(text) => Some(RowContent::Text(text.clone())),
        Block::Call(call) => {
            let files = call.output.as_ref().map_or(0, |output| output.files.len());
            Some(RowContent::Call { block, id: call.id.clone(), is_settled: call.output.is_some(), files })
        }
        _ => None,
    }
}

fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| if let Block::Text(text) = block { Some(&**text) } else { None });
    texts.collect::<Vec<_>>().join("\n\n")
}

fn line(chat: Chat, TranscriptRow { entry, content, .. }: TranscriptRow) -> View {
    match content {
        RowContent::Message { text: words, files, shared, is_sent } => {
            let label = |class: &'static str, name: String| view! { small(class=class) { bdi { (name) } } };
            let named = |title: String| if title.is_empty() { text("stepElement") } else { title };
            let files = files.into_iter().map(|file| label("file", file.name));
            let labels: Vec<View> =
                shared.into_iter().map(named).map(|title| label("picked", title)).chain(files).collect();
            let unsent = (!is_sent).then(|| view! { em { (text("chatNotSent")) } });
            view! { div(class=if is_sent { "message" } else { "message unsent" }) { (labels) p(dir="auto") { (words) } (unsent) } }
        }
        RowContent::Text(words) => markdown::view(&words),
        RowContent::EarlierText(words) => {
            let answer = markdown::view(&words);
            view! { details(class="earlier") { summary { (text("chatEarlierAnswer")) } (answer) } }
        }
        RowContent::Call { block, .. } => {
            let shown = chat.shown();
            let conversation = shown.borrow();
            let blocks = conversation
                .entries
                .get(entry)
                .and_then(|it| if let ChatEntry::Reply(all) = it { Some(all) } else { None });
            match blocks.and_then(|blocks| blocks.get(block)) {
                Some(Block::Call(call)) => step_card::view(chat.library, &conversation, call),
                _ => View::new(),
            }
        }
        RowContent::Notice { notice, since_ms } => notice_line(notice, since_ms),
    }
}

fn notice_line(notice: Notice, since_ms: u64) -> View {
    let class = if matches!(notice, Notice::Failed(_) | Notice::NotShared(_)) { "notice bad" } else { "notice" };
    let asked = if let Notice::Failed(failure) = &notice { failure.retry_after } else { None };
    let left = seconds_until(move || asked.map_or(0, |wait| since_ms.saturating_add(wait.as_millis() as u64)));
    let wording = move || {
        let mut notice = notice.clone();
        if let Notice::Failed(failure) = &mut notice {
            failure.retry_after = Some(Duration::from_secs(left.get()));
        }
        notices::wording(&notice)
    };
    view! { p(class=class) { (wording()) } }
}
