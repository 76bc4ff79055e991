//! The chat's door. Its agent is a session like any other, so every call passes the gate.

mod panels;
mod sharing;

use std::{cell::RefCell, collections::HashSet, rc::Rc};

pub(super) use panels::Panels;
use tabreins_core::{clock::unless, engine::SessionId};
use tabreins_protocol::{
    ErrorCode, Outcome, Request, ToolArgs,
    chat::{Answer, ChatRequest, ChatResponse, PORT_NAME, Task, conversation_of, session_of},
    tools::TabsAction,
    wire::{ClientId, Door, SessionSpec, ToolCall},
};
use tabreins_webext::{Inbox, Listener, Port, i18n, runtime};
use wasm_bindgen_futures::spawn_local;

use super::{PersonUi, PromptWindow, alerts, screens::is_own_page};

struct ChatDoor {
    ui: Rc<PersonUi>,
    panels: Rc<Panels>,
    joined: RefCell<HashSet<ClientId>>,
    /// The sessions in which an agent is at work, once for each turn: the next may begin before the last has closed.
    in_turn: RefCell<Vec<String>>,
    /// The sessions by the start of their latest turn, oldest first.
    recent: RefCell<Vec<String>>,
}

pub(super) fn listen(ui: Rc<PersonUi>, prompt_window: &Rc<PromptWindow>) -> Vec<Listener> {
    let (joined, in_turn, recent) = Default::default();
    let door = Rc::new(ChatDoor { ui, panels: prompt_window.panels.clone(), joined, in_turn, recent });
    let mut listeners = panels::listen(&door, prompt_window);
    listeners.push(runtime::on_connect(PORT_NAME, move |port, inbox| {
        if port.sender().is_some_and(|sender| is_own_page(&sender)) {
            let door = door.clone();
            spawn_local(async move { door.serve(&port, inbox).await });
        }
    }));
    listeners
}

impl ChatDoor {
    async fn serve(&self, port: &Port, mut inbox: Inbox) {
        say(port, &ChatResponse::Ready);
        let Some(Ok(json)) = inbox.next::<String>().await else { return };
        let Ok(ChatRequest { conversation, task }) = serde_json::from_str(&json) else { return };
        let session = session_of(&conversation);
        let engine = &self.ui.engine;
        let answer = match task {
            Task::HoldTurn => return self.hold_turn(port, &mut inbox, &conversation).await,
            Task::Call { tool, args, files } => {
                let asked = ToolCall { tool, args, client_id: self.client(&conversation), attachments: files };
                Some(self.call_for_model(&mut inbox, asked).await)
            }
            Task::ReadFile { file, start } => {
                Some(engine.read_file(&self.client(&conversation), file, start).await.into())
            }
            Task::Share { tab, site, part } => Some(self.share(&mut inbox, &conversation, tab, &site, part).await),
            Task::AwaitAnswers => {
                let _ = unless(closed(&mut inbox), self.gate_until(|| !self.has_question(&session))).await;
                None
            }
            Task::Alert { occasion, message } => {
                if !self.panels.is_looking_at(&conversation).await {
                    alerts::of_chat(engine.settings().alerts, occasion, &message).await;
                }
                None
            }
            Task::NoteSettings => {
                self.ui.look_for_model().await;
                None
            }
            Task::EndScripts => {
                super::indicators::scripts::end(&self.ui, &session);
                None
            }
            Task::Forget => {
                self.ui.gate.forget_marks(&session_of(&conversation));
                None
            }
            Task::End => {
                self.end(&conversation);
                None
            }
        };
        say(port, &answer.map_or(ChatResponse::Done, |answer| ChatResponse::Answer(Box::new(answer))));
        closed(&mut inbox).await;
    }

    async fn hold_turn(&self, port: &Port, inbox: &mut Inbox, conversation: &str) {
        let (session, gate) = (session_of(conversation), &self.ui.gate);
        self.in_turn.borrow_mut().push(session.clone());
        self.recent.borrow_mut().retain(|other| *other != session);
        self.recent.borrow_mut().push(session.clone());
        let held = async {
            while inbox.next_raw().await.is_ok() {
                self.keep_session(conversation);
            }
        };
        if unless(held, self.gate_until(|| gate.is_stopped(&session))).await.is_ok() {
            say(port, &ChatResponse::Done);
            closed(inbox).await;
        }
        let place = self.in_turn.borrow().iter().position(|other| *other == session);
        place.map(|place| self.in_turn.borrow_mut().remove(place));
        if !self.is_in_turn(&session) {
            gate.withdraw_questions_of(&session);
        }
    }

    async fn gate_until(&self, holds: impl Fn() -> bool) {
        let mut seen = 0;
        while !holds() {
            seen = self.ui.gate.changed_since(seen).await;
        }
    }

    fn is_in_turn(&self, session: &str) -> bool {
        self.in_turn.borrow().iter().any(|other| other == session)
    }

    fn has_question(&self, session: &str) -> bool {
        self.ui.gate.overview().questions.iter().any(|question| question.session == session)
    }

    fn client(&self, conversation: &str) -> ClientId {
        let client = ClientId(session_of(conversation));
        if self.joined.borrow_mut().insert(client.clone()) {
            let (key, title, (allow, block, guards)) =
                (conversation.into(), i18n::text("doorChat"), Default::default());
            let spec =
                SessionSpec { door: Door::Chat, key, title, lasting: true, unattended: false, allow, block, guards };
            self.ui.engine.join(client.clone(), spec);
        }
        client
    }

    /// A chat keeps its tabs for as long as it works or a panel shows it.
    fn keep_session(&self, conversation: &str) {
        self.ui.engine.heartbeat(&self.client(conversation));
    }

    fn end(&self, conversation: &str) {
        let client = self.client(conversation);
        self.ui.engine.end_session_of(&client);
        self.ui.engine.leave(&client, true);
        self.joined.borrow_mut().remove(&client);
    }

    /// A model may call only the listed tools.
    async fn call_for_model(&self, inbox: &mut Inbox, asked: ToolCall) -> Answer {
        match Request::parse(&asked.tool, asked.args.clone()) {
            Ok(request) => self.make_room(&asked.client_id.0, &request),
            Err(error) => return Outcome::from(error).into(),
        }
        self.call(inbox, asked).await
    }

    /// Chats at rest keep their tabs, until one that works finds none free. Then the oldest gives its own up.
    fn make_room(&self, asker: &str, request: &Request) {
        let engine = &self.ui.engine;
        let opened_by = |id: &SessionId| engine.tabs_of(id).into_iter().filter(|tab| !engine.is_shared(*tab)).count();
        let opens_tab = |step: &&Request| match &step.args {
            ToolArgs::Tabs(tabs) => tabs.action == Some(TabsAction::Open) || tabs.url.is_some(),
            ToolArgs::Navigate(_) => opened_by(&SessionId(asker.into())) == 0,
            _ => false,
        };
        let sessions: Vec<SessionId> = engine.sessions().into_iter().map(|(id, _)| id).collect();
        let is_full = sessions.iter().map(opened_by).sum::<usize>() >= engine.settings().tab_limit as usize;
        if !is_full || !request.each().iter().any(opens_tab) {
            return;
        }
        let resting = sessions.iter().filter(|id| id.0 != asker && !self.is_in_turn(&id.0) && opened_by(id) > 0);
        let chats = resting.filter_map(|id| Some((conversation_of(&id.0)?, id)));
        let oldest = chats.min_by_key(|(_, id)| self.recent.borrow().iter().position(|other| *other == id.0));
        oldest.inspect(|(conversation, _)| self.end(conversation));
    }

    /// Closing the port cancels the call.
    async fn call(&self, inbox: &mut Inbox, asked: ToolCall) -> Answer {
        let (engine, session) = (&self.ui.engine, asked.client_id.0.clone());
        let job = match engine.accept(asked, |_| ()) {
            Ok(accepted) => accepted,
            Err(error) => return Outcome::from(error).into(),
        };
        let call = job.call();
        let mut working = Box::pin(job.execute_with_thumbnail());
        let (outcome, thumbnail) = match unless(closed(inbox), &mut working).await {
            Ok(done) => done,
            Err(()) => {
                call.cancel(ErrorCode::Interrupted.with("the chat was stopped."));
                working.await
            }
        };
        let gave_up = outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::NeedsApproval);
        Answer {
            outcome,
            thumbnail,
            is_private: call.is_private() || engine.holds_private_tab(&session),
            is_unanswered: gave_up && self.has_question(&session),
        }
    }
}

/// All that follows a request only keeps the worker awake.
async fn closed(inbox: &mut Inbox) {
    while inbox.next_raw().await.is_ok() {}
}

/// This fails only if the asker has gone.
fn say(port: &Port, message: &ChatResponse) {
    let _ = serde_json::to_string(message).map(|json| port.post(&json));
}
