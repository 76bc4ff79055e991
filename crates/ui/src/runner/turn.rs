//! One turn of the agent, from the person's message to its end.

use std::{cell::Cell, pin::pin, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{
    channel::oneshot,
    future::{AbortHandle, Abortable, Either, select},
};
use gloo_timers::future::TimeoutFuture;
use js_sys::Math;
use serde_json::Value;
use tabreins_chat::{
    agent::{Agent, Panel},
    conversation::{Notice, Picture, ToolOutput},
    failure::Failure,
    files::{ReadFile, is_picture, picture_output},
    settings::ChatSettings,
    steps::pause_of,
    toolbox::Toolbox,
};
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    chat::{Answer, ChatResponse, Occasion, PagePart, READ_FILE, Task},
    quote::quoted,
};
use wasm_bindgen_futures::spawn_local;

use super::{
    LiveChat, Runner,
    files::picture_for_model,
    messages::{News, ServerCall, Share, Wait},
    now_ms, tell, to_worker,
};
use crate::panel::fetch::Fetch;

/// Words can stream in far faster than they are worth drawing and storing.
const REDRAW_MS: u32 = 80;

struct ChatTurn {
    chat: Rc<LiveChat>,
    toolbox: Toolbox,
    redraw_is_due: Rc<Cell<bool>>,
}

/// `shares` go with the conversation's last message.
pub(super) fn start(runner: &Rc<Runner>, chat: &Rc<LiveChat>, settings: ChatSettings, shares: Vec<Share>) {
    let (stopper, stopped) = AbortHandle::new_pair();
    chat.stopper.replace(Some(stopper));
    chat.show_state();
    let (runner, chat) = (runner.clone(), chat.clone());
    spawn_local(async move {
        let lacks_page = Cell::new(!shares.is_empty());
        let work = async {
            chat.changed().await;
            if let Err(refusal) = share(&chat, shares).await {
                return Some(refusal);
            }
            lacks_page.set(false);
            work(&runner, &chat, &settings).await
        };
        let unless_stopped = async {
            match select(pin!(to_worker::wait_for(&chat.id, || Task::HoldTurn)), Box::pin(work)).await {
                Either::Left(_) => Some(Notice::Stopped),
                Either::Right((notice, _)) => notice,
            }
        };
        let notice = Abortable::new(unless_stopped, stopped).await.unwrap_or(Some(Notice::Stopped));
        end(&chat, notice, lacks_page.get()).await;
    });
}

async fn work(runner: &Runner, chat: &Rc<LiveChat>, settings: &ChatSettings) -> Option<Notice> {
    let toolbox = Toolbox::gather(&runner.servers, &settings.servers).await;
    if let Some((server, failure)) = toolbox.failures.first().cloned() {
        tell(&News::ServerFailed { chat: chat.id.clone(), server, failure });
    }
    let turn = ChatTurn { chat: chat.clone(), toolbox, redraw_is_due: Rc::default() };
    let (provider, most_steps, conversation) = (settings.provider.as_ref()?, settings.most_steps, &chat.conversation);
    Agent { web: &Fetch, host: &turn, provider, tools: &turn.toolbox.specs, most_steps, conversation }.work().await
}

async fn end(chat: &LiveChat, notice: Option<Notice>, lacks_page: bool) {
    let occasion = match notice {
        Some(Notice::Stopped) => None,
        Some(_) => Some(Occasion::NeedsPerson),
        None => Some(Occasion::Finished),
    };
    if occasion.is_none() && !chat.is_deleted.get() {
        to_worker::send_off(&chat.id, Task::EndScripts);
    }
    let notice = if occasion.is_none() && lacks_page { Some(Notice::NotShared(String::new())) } else { notice };
    chat.conversation.borrow_mut().conclude(chat.writing.take(), notice);
    chat.conversation.borrow_mut().ended_ms = now_ms();
    drop((chat.server_call.take(), chat.wait.take(), chat.stopper.take()));
    chat.changed().await;
    occasion.into_iter().for_each(|occasion| chat.alert(occasion));
}

/// The message gets all of its pages and picks, or is not sent. Then the picks of other tabs go back to the draft.
async fn share(chat: &LiveChat, shares: Vec<Share>) -> Result<(), Notice> {
    for Share { tab, site, part, title } in shares.clone() {
        let is_whole = part == PagePart::Whole;
        let snapshot = in_browser(chat, Task::Share { tab, site, part }).await;
        if snapshot.failed {
            let picks = shares.into_iter().filter(|it| it.tab != tab && it.part != PagePart::Whole);
            chat.draft.borrow_mut().picks.extend(picks);
            chat.draft_changed();
            return Err(Notice::NotShared(snapshot.text));
        }
        chat.conversation.borrow_mut().add_shared(title, snapshot, is_whole);
        chat.changed().await;
    }
    Ok(())
}

async fn in_browser(chat: &LiveChat, task: Task) -> ToolOutput {
    let Some(ChatResponse::Answer(answer)) = to_worker::send(&chat.id, task).await else {
        let lost = "the extension restarted during this call. Input may have been sent: look before you repeat it.";
        return ErrorCode::Interrupted.with(lost).into();
    };
    let Answer { mut outcome, thumbnail, is_private, is_unanswered } = *answer;
    chat.conversation.borrow_mut().is_private |= is_private;
    // Word of a Stop may come a moment after the call that it ended, and the model must not be asked in between.
    if outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Stopped) {
        chat.stop();
    }
    // The gate gives up early for the sake of clients that time out. A chat can wait for the person.
    if is_unanswered {
        to_worker::wait_for(&chat.id, || Task::AwaitAnswers).await;
        outcome.parts.push(Part::Note("They have answered since, so go on.".into()));
    }
    let output = chat.conversation.borrow_mut().output_of(outcome);
    ToolOutput { thumbnail: thumbnail.map(|data| Picture { mime: "image/jpeg".into(), data }), ..output }
}

impl ChatTurn {
    async fn call_browser(&self, tool: &str, args: Value) -> Result<ToolOutput, ToolError> {
        let files = self.chat.files_for(tool, &args).await?;
        if let Some(pause) = pause_of(tool, &args) {
            self.show_wait(None, Duration::from_millis(pause.into()));
        }
        let output = in_browser(&self.chat, Task::Call { tool: tool.into(), args, files }).await;
        self.chat.wait.take();
        Ok(output)
    }

    async fn read_file(&self, args: Value) -> Result<ToolOutput, ToolError> {
        let ReadFile { name, start } = ReadFile::parse(args)?;
        let file = self.chat.file(&name).await?;
        if !is_picture(&file.mime) {
            return Ok(in_browser(&self.chat, Task::ReadFile { file, start }).await);
        }
        let damaged = |_| ErrorCode::Unsupported.with(format!("{} is damaged, or is no picture.", quoted(&name)));
        Ok(picture_output(&name, picture_for_model(file).await.map_err(damaged)?))
    }

    async fn is_allowed(&self, server: &str, tool: &str, arguments: &Value) -> bool {
        let (answer, answered) = oneshot::channel();
        let (number, arguments) = ((Math::random() * f64::from(u32::MAX)) as u32, format!("{arguments:#}"));
        let call = ServerCall { number, server: server.into(), tool: tool.into(), arguments };
        self.chat.server_call.replace(Some((call, answer)));
        self.chat.show_state();
        self.chat.alert_of_server_call();
        let allowed = answered.await;
        self.chat.show_state();
        allowed == Ok(true)
    }

    fn show_wait(&self, failure: Option<Failure>, pause: Duration) {
        self.chat.wait.replace(Some(Wait { failure, until_ms: now_ms() + pause.as_millis() as u64 }));
        self.chat.show_state();
    }
}

#[async_trait(?Send)]
impl Panel for ChatTurn {
    async fn call(&self, tool: &str, args: Value) -> ToolOutput {
        let output = match self.toolbox.route(tool) {
            None if tool == READ_FILE => self.read_file(args).await,
            None => self.call_browser(tool, args).await,
            Some((connection, own_name)) if self.is_allowed(&connection.server.name, own_name, &args).await => {
                Ok(connection.call(own_name, args).await)
            }
            Some(_) => Err(ErrorCode::Denied
                .with("the user refused this call. That is their decision: do not look for another way.")),
        };
        output.unwrap_or_else(ToolOutput::from)
    }

    async fn changed(&self) {
        self.chat.changed().await;
    }

    fn writing(&self, text: String) {
        let (chat, is_due) = (self.chat.clone(), self.redraw_is_due.clone());
        chat.writing.replace(text);
        chat.wait.take();
        if !is_due.replace(true) {
            spawn_local(async move {
                TimeoutFuture::new(REDRAW_MS).await;
                is_due.set(false);
                // A finished reply takes its text's place in one step, with the chat's next state.
                let text = chat.writing.borrow().clone();
                if !text.is_empty() {
                    chat.store_turn();
                    tell(&News::Writing { chat: chat.id.clone(), text });
                }
            });
        }
    }

    fn waiting(&self, failure: &Failure, pause: Duration) {
        self.show_wait(Some(failure.clone()), pause);
    }
}
