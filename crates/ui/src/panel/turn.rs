//! One turn of the agent, from the person's message to its end.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use futures::{
    channel::oneshot,
    future::{AbortRegistration, Abortable},
};
use gloo_timers::future::TimeoutFuture;
use serde_json::Value;
use sycamore::prelude::*;
use tabreins_chat::{
    agent::{Agent, Panel},
    conversation::{ChatEntry, Notice, Picture, SharedPage, ToolOutput},
    failure::Failure,
    mcp::McpServers,
    settings::{ChatSettings, Provider},
    toolbox::Toolbox,
};
use tabreins_protocol::{
    ErrorCode, Outcome, Part,
    chat::{Occasion, Task, ToPanel},
};
use tabreins_webext::{
    call,
    i18n::{message, text},
    windows::Window,
};
use wasm_bindgen_futures::spawn_local;

use super::{
    approvals,
    chat::{Chat, TurnStart},
    fetch::Fetch,
    notices,
    tab_chip::ShownTab,
    to_worker,
};

/// Words can stream in far faster than Markdown is worth drawing.
const REDRAW_MS: u32 = 60;

struct ChatTurn {
    chat: Chat,
    toolbox: Rc<Toolbox>,
    written: Rc<RefCell<String>>,
    redraw_is_due: Rc<Cell<bool>>,
    used_tools: Rc<Cell<bool>>,
}

pub async fn take(chat: Chat, opening: TurnStart, stopped: AbortRegistration) {
    let Some(turn_port) = to_worker::send(chat.id(), Task::HoldTurn).await else {
        return chat.library.problem.set(text("workerAsleep"));
    };
    if matches!(turn_port.answer, ToPanel::Busy) {
        return chat.library.problem.set(text("chatBusy"));
    }
    let settings = chat.library.settings.get_clone_untracked();
    let Some(provider) = &settings.provider else { return chat.library.problem.set(text("chatNoModel")) };
    let tab = open(chat, opening).await;

    let (written, used_tools) = (Rc::<RefCell<String>>::default(), Rc::<Cell<bool>>::default());
    let work = async {
        if let Some(tab) = tab
            && let Err(refusal) = share(chat, tab).await
        {
            return Some(refusal);
        }
        let (written, used_tools) = (written.clone(), used_tools.clone());
        let toolbox = toolbox(chat, &settings).await;
        ChatTurn { chat, toolbox, written, redraw_is_due: Rc::default(), used_tools }
            .work(provider, settings.most_steps)
            .await
    };
    let notice = Abortable::new(Box::pin(work), stopped).await.unwrap_or(Some(Notice::Stopped));

    if notice == Some(Notice::Stopped) {
        to_worker::send_off(chat.id(), Task::EndScripts);
    }
    let is_unwatched = used_tools.get() || !document().has_focus().unwrap_or(false);
    if is_unwatched && notice != Some(Notice::Stopped) {
        let occasion = if notice.is_some() { Occasion::NeedsPerson } else { Occasion::Finished };
        let message = chat.shown().borrow().head.title.clone();
        to_worker::send_off(chat.id(), Task::Alert { occasion, message });
    }
    chat.shown().borrow_mut().conclude(written.take(), notice);
    chat.server_call.set(None);
    chat.status.set(String::new());
    chat.changed().await;
    chat.writing.set(String::new());
}

/// Enters the opening, and gives the tab that goes with it.
async fn open(chat: Chat, opening: TurnStart) -> Option<ShownTab> {
    let shown = chat.shown();
    // Another window's panel may have gone on with this conversation.
    let stored = chat.library.conversation(&chat.id()).await;
    if let Some(newer) = stored.filter(|stored| stored.head.updated_ms > shown.borrow().head.updated_ms) {
        shown.take();
        chat.redraw();
        shown.replace(newer);
    }
    let is_private = is_in_private_window().await;
    shown.borrow_mut().is_private |= is_private;
    // A panel that was closed at work left calls without an output.
    shown.borrow_mut().conclude(String::new(), None);
    let tab = match opening {
        TurnStart::Message { text, tab } => {
            shown.borrow_mut().say(text);
            chat.typed.set(String::new());
            tab
        }
        TurnStart::Retry => {
            shown.borrow_mut().rewind();
            None
        }
    };
    chat.changed().await;
    tab
}

async fn is_in_private_window() -> bool {
    call::<Window, _>("windows.getCurrent", ()).await.is_ok_and(|window| window.incognito)
}

async fn share(chat: Chat, tab: ShownTab) -> Result<(), Notice> {
    let snapshot = in_browser(chat, Task::Share { tab: tab.id, site: tab.site }).await;
    if snapshot.failed {
        return Err(Notice::NotShared(snapshot.text));
    }
    if let Some(ChatEntry::Message { page, .. }) = chat.shown().borrow_mut().entries.last_mut() {
        *page = Some(SharedPage { title: tab.title, snapshot });
    }
    chat.changed().await;
    Ok(())
}

async fn toolbox(chat: Chat, ChatSettings { servers, .. }: &ChatSettings) -> Rc<Toolbox> {
    thread_local!(static KNOWN: Rc<McpServers> = Rc::new(McpServers::new(Rc::new(Fetch))));
    let toolbox = Rc::new(Toolbox::gather(&KNOWN.with(Rc::clone), servers).await);
    if let Some((name, failure)) = toolbox.failures.first() {
        chat.library.problem.set(message(failure.server_message_key(), &[name, &failure.detail]));
    }
    toolbox
}

async fn in_browser(chat: Chat, task: Task) -> ToolOutput {
    let answer = to_worker::send(chat.id(), task).await.map(|answered| answered.answer);
    let Some(ToPanel::Answer { outcome, thumbnail, private }) = answer else {
        let lost = "the extension restarted during this call. Input may have been sent: look before you repeat it.";
        return ErrorCode::Interrupted.with(lost).into();
    };
    chat.shown().borrow_mut().is_private |= private;
    let mut outcome: Outcome = *outcome;
    // Word of a Stop comes a moment after the call that it ended, and the model must not be asked in between.
    if outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Stopped) {
        chat.stop();
    }
    // The gate gives up early for the sake of clients that time out. The panel can wait for the person.
    let is_unanswered = outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::NeedsApproval);
    if is_unanswered && !chat.questions.with_untracked(Vec::is_empty) {
        let (waiting, answered) = oneshot::channel();
        chat.awaiting_answers.set_silent(Some(waiting));
        let _ = answered.await;
        outcome.parts.push(Part::Note("They have answered since, so go on.".into()));
    }
    ToolOutput { thumbnail: thumbnail.map(|data| Picture { mime: "image/jpeg".into(), data }), ..outcome.into() }
}

impl ChatTurn {
    async fn work(&self, provider: &Provider, most_steps: u32) -> Option<Notice> {
        let conversation = &*self.chat.shown();
        Agent { web: &Fetch, host: self, provider, tools: &self.toolbox.specs, most_steps, conversation }.work().await
    }
}

#[async_trait(?Send)]
impl Panel for ChatTurn {
    async fn call(&self, tool: &str, args: Value) -> ToolOutput {
        self.used_tools.set(true);
        let Some((connection, own_name)) = self.toolbox.route(tool) else {
            return in_browser(self.chat, Task::Call { tool: tool.into(), args }).await;
        };
        if approvals::ask(self.chat, &connection.server.name, own_name, &args).await {
            connection.call(own_name, args).await
        } else {
            ErrorCode::Denied
                .with("the user refused this call. That is their decision: do not look for another way.")
                .into()
        }
    }

    async fn changed(&self) {
        self.chat.changed().await;
        self.chat.writing.set(self.written.borrow().clone());
    }

    fn writing(&self, text: String) {
        let (chat, written, is_due) = (self.chat, self.written.clone(), self.redraw_is_due.clone());
        written.replace(text);
        if !is_due.replace(true) {
            chat.status.set(String::new());
            spawn_local(async move {
                TimeoutFuture::new(REDRAW_MS).await;
                is_due.set(false);
                chat.writing.set(written.borrow().clone());
            });
        }
    }

    fn waiting(&self, failure: &Failure, pause: Duration) {
        let seconds = pause.as_secs_f64().ceil().to_string();
        self.chat.status.set(format!("{} {}", notices::cause(failure.kind), message("chatRetrying", &[&seconds])));
    }
}
