//! What an agent waits for the person to decide. It stands below every screen, whichever chat asks.

use sycamore::prelude::*;
use tabreins_protocol::{
    chat::{conversation_of, session_of},
    screens::Command,
};
use tabreins_webext::i18n::{message, text};

use super::{PanelScreen, chat::Chat, composer, controls::focus};
use crate::{
    prompt,
    runner::messages::{ChatCommand, ListedChat, ServerCall},
};

pub fn view(chat: Chat) -> View {
    let asked = chat.worker.watch(|overview| overview.questions.clone());
    // One question at a time leaves room for all of its answers. Those of the chat that is shown come first.
    let asker = create_selector(move || {
        let (shown, mut all) = (chat.id.get_clone(), chat.listed.get_clone());
        let is_asked = |id: &str| asked.with(|all| all.iter().any(|it| conversation_of(&it.session) == Some(id)));
        all.retain(|it| it.server_call.is_some() || is_asked(&it.head.id));
        let ListedChat { head, server_call, .. } =
            all.into_iter().min_by_key(|it| (it.head.id != shown, it.head.id.clone()))?;
        Some((head.id, server_call))
    });
    let questions = create_selector(move || {
        let session = asker.with(|asker| asker.as_ref().map(|(id, _)| session_of(id)));
        Vec::from_iter(asked.get_clone().into_iter().find(|question| Some(&question.session) == session.as_ref()))
    });
    let server_question = move || {
        let (id, call) = asker.get_clone()?;
        call.map(|call| untrack(|| server_call(chat, id, call)))
    };
    let is_asking = create_selector(move || asker.with(Option::is_some));
    // The button that was pressed goes with its question, and the focus must not go with it.
    create_effect(move || {
        if !is_asking.get() && document().has_focus().unwrap_or(false) {
            focus(composer::FIELD);
        }
    });
    let resumption = move || chat.resumption.get_clone().filter(|_| !is_asking.get());
    let (elsewhere, questions) = (elsewhere(chat, asker), prompt::cards(chat.worker, questions));
    view! {
        div(class="approvals", aria-live="assertive") {
            (elsewhere)
            (questions)
            (server_question())
            (resumption().map(|command| untrack(|| stopped(chat, command))))
        }
    }
}

/// Leads to the chat that asks, or else to one that works, unless that is the one in view.
fn elsewhere(chat: Chat, asker: ReadSignal<Option<(String, Option<ServerCall>)>>) -> View {
    let other = create_selector(move || {
        let (asker, shown, screen) = (asker.get_clone(), chat.id.get_clone(), chat.screen.get());
        let is_meant = |it: &&ListedChat| asker.as_ref().map_or(it.is_working, |(id, _)| *id == it.head.id);
        let is_in_view = |it: &&ListedChat| it.head.id == shown && (screen == PanelScreen::Chat || asker.is_none());
        chat.listed.with(|all| {
            let other = all.iter().filter(is_meant).filter(|it| !is_in_view(it)).min_by_key(|it| &it.head.id)?;
            Some((other.head.id.clone(), other.head.title.clone()))
        })
    });
    let link = move |(id, title): (String, String)| {
        let label = message("chatAtWork", &[&title]);
        view! { button(class="quiet elsewhere", on:click=move |_| chat.open(id.clone())) { (label) } }
    };
    view! { (other.get_clone().map(link)) }
}

fn stopped(chat: Chat, command: Command) -> View {
    let label = text(if command == Command::ResumeAll { "resumeAll" } else { "resume" });
    let (armed, resume) = (prompt::armed(|| ()), chat.worker.sender(command));
    let resume = view! { button(disabled=!armed.get(), on:click=move |_| resume()) { (label) } };
    view! { section(class="prompt") { p { (text("chatStopped")) } footer { (resume) } } }
}

fn server_call(chat: Chat, id: String, ServerCall { number, server, tool, arguments }: ServerCall) -> View {
    let armed = prompt::armed(|| ());
    let button = |label_key: &'static str, class: &'static str, allows: bool| {
        let id = id.clone();
        let send = move |_| chat.link.send(&id, ChatCommand::AnswerServerCall { number, allows });
        view! { button(class=class, disabled=!armed.get(), on:click=send) { (text(label_key)) } }
    };
    let buttons = vec![button("answerDeny", "", false), button("answerOnce", "primary", true)];
    let (details, answers) = (view! { pre(tabindex="0") { (arguments) } }, view! { footer { (buttons) } });
    prompt::card(message("askServerTool", &[&tool, &server]), details, answers)
}
