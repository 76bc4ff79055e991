//! What the agent waits for the person to decide, shown above where they type.

use futures::{StreamExt, channel::mpsc};
use serde_json::Value;
use sycamore::prelude::*;
use tabreins_protocol::{
    chat::{Occasion, Task},
    screens::Command,
};
use tabreins_webext::i18n::{message, text};

use super::{chat::Chat, composer, controls::focus, to_worker};
use crate::prompt;

/// A call to a tool of an MCP server. The gate judges only the browser, so each of these is a question.
#[derive(Clone)]
pub struct ServerCall {
    heading: String,
    arguments: String,
    answer: mpsc::UnboundedSender<bool>,
}

pub async fn ask(chat: Chat, server: &str, tool: &str, arguments: &Value) -> bool {
    let (answer, mut answered) = mpsc::unbounded();
    let heading = message("askServerTool", &[tool, server]);
    to_worker::send_off(chat.id(), Task::Alert { occasion: Occasion::NeedsPerson, message: heading.clone() });
    chat.server_call.set(Some(ServerCall { heading, arguments: format!("{arguments:#}"), answer }));
    let allowed = answered.next().await;
    chat.server_call.set(None);
    allowed == Some(true)
}

pub fn view(chat: Chat) -> View {
    let questions = prompt::cards(chat.worker, chat.questions);
    let boxed = |content: View| view! { section(class="prompt") { (content) } };
    let stopped = move |command: Command| {
        let label = text(if command == Command::ResumeAll { "resumeAll" } else { "resume" });
        let (armed, resume) = (prompt::armed(|| ()), chat.worker.sender(command));
        let resume = view! { button(disabled=!armed.get(), on:click=move |_| resume()) { (label) } };
        boxed(view! { p { (text("chatStopped")) } footer { (resume) } })
    };
    // The button that was pressed goes with its question, and the focus must not go with it.
    let is_asking =
        create_selector(move || !chat.questions.with(Vec::is_empty) || chat.server_call.with(Option::is_some));
    create_effect(move || {
        if !is_asking.get() && document().has_focus().unwrap_or(false) {
            focus(composer::FIELD);
        }
    });
    view! {
        div(class="approvals", aria-live="assertive") {
            (questions)
            (chat.server_call.get_clone().map(|call| untrack(|| boxed(server_call(call)))))
            (chat.resumption.get_clone().map(|command| untrack(|| stopped(command))))
        }
    }
}

fn server_call(ServerCall { heading, arguments, answer }: ServerCall) -> View {
    let armed = prompt::armed(|| ());
    let button = |label_key: &'static str, class: &'static str, allows: bool| {
        let answer = answer.clone();
        // This fails only if the turn has just been stopped.
        let send = move |_| _ = answer.unbounded_send(allows);
        view! { button(class=class, disabled=!armed.get(), on:click=send) { (text(label_key)) } }
    };
    let buttons = vec![button("answerDeny", "", false), button("answerOnce", "primary", true)];
    view! { h1 { (heading) } pre(tabindex="0") { (arguments) } footer { (buttons) } }
}
