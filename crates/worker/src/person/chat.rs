//! The side panel's door. Its agent is a session like any other, so every call passes the gate.

use std::{cell::RefCell, collections::HashSet, rc::Rc};

use serde_json::{Value, json};
use tabreins_core::engine::Holder;
use tabreins_protocol::{
    ErrorCode, Outcome, Request, TabId, ToolError,
    chat::{PORT_NAME, PanelRequest, Task, ToPanel, is_chat, session_of},
    wire::{ClientId, Door, SessionSpec, ToolCall},
};
use tabreins_webext::{Inbox, Listener, Port, i18n, runtime, tabs};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{PersonUi, alerts, screens::is_own_page};

struct ChatDoor {
    ui: Rc<PersonUi>,
    joined: RefCell<HashSet<ClientId>>,
    /// The sessions in which a panel's agent is at work.
    in_turn: RefCell<HashSet<String>>,
}

pub(super) fn listen(ui: Rc<PersonUi>) -> Listener {
    let door = Rc::new(ChatDoor { ui, joined: RefCell::default(), in_turn: RefCell::default() });
    runtime::on_connect(PORT_NAME, move |port, inbox| {
        if port.sender().is_some_and(|sender| is_own_page(&sender)) {
            let door = door.clone();
            spawn_local(async move { door.serve(&port, inbox).await });
        }
    })
}

impl ChatDoor {
    async fn serve(&self, port: &Port, mut inbox: Inbox) {
        say(port, &ToPanel::Ready);
        let Some(Ok(json)) = inbox.next::<String>().await else { return };
        let Ok(PanelRequest { conversation, task }) = serde_json::from_str(&json) else { return };
        let session = session_of(&conversation);
        let PersonUi { engine, gate, .. } = &*self.ui;
        match task {
            Task::HoldTurn if !self.in_turn.borrow_mut().insert(session.clone()) => say(port, &ToPanel::Busy),
            Task::HoldTurn => {
                say(port, &ToPanel::Done);
                closed(&mut inbox).await;
                self.in_turn.borrow_mut().remove(&session);
                gate.withdraw_questions_of(&session);
            }
            Task::Call { tool, args } => self.call(port, &mut inbox, self.client(conversation), tool, args).await,
            Task::Share { tab, site } => {
                let address = tabs::get(tab.0).await.ok().and_then(|tab| Url::parse(&tab.url).ok());
                let Some(url) = address.filter(|url| site.matches(url)) else {
                    let gone = ErrorCode::NoTab.with(format!("the tab has closed, or no longer shows {site}."));
                    say(port, &ToPanel::Answer { outcome: Box::new(gone.into()), thumbnail: None, private: false });
                    return closed(&mut inbox).await;
                };
                self.offer(tab, &url, &session).await;
                self.call(port, &mut inbox, self.client(conversation), "snapshot".into(), json!({"tab": tab})).await;
                // An offer that this session did not take up must not stand for others.
                if engine.holder(tab) == Some(Holder::Offered) {
                    engine.take_back(tab).await;
                }
            }
            Task::Alert { occasion, message } => alerts::of_chat(engine.settings().alerts, occasion, &message).await,
            Task::NoteSettings => self.ui.look_for_model().await,
            Task::EndScripts => super::indicators::scripts::end(&self.ui, &session),
            Task::End if self.in_turn.borrow().contains(&session) => {}
            Task::End => {
                let client = self.client(conversation);
                engine.end_session_of(&client);
                engine.leave(&client, true);
                self.joined.borrow_mut().remove(&client);
            }
        }
    }

    fn client(&self, conversation: String) -> ClientId {
        let client = ClientId(session_of(&conversation));
        if self.joined.borrow_mut().insert(client.clone()) {
            let (title, allow, block) = (i18n::text("doorChat"), Vec::new(), Vec::new());
            let spec = SessionSpec {
                door: Door::Chat,
                key: conversation,
                title,
                lasting: true,
                unattended: false,
                allow,
                block,
                guards: Default::default(),
            };
            self.ui.engine.join(client.clone(), spec);
        }
        client
    }

    /// As the toolbar button does. A conversation that is at rest gives the tab up.
    async fn offer(&self, tab: TabId, url: &Url, session: &str) {
        let PersonUi { engine, gate, .. } = &*self.ui;
        if let Some(Holder::Session(holder)) = engine.holder(tab) {
            if holder.0 == session {
                gate.offer(tab, url);
                return gate.give_offer(tab, session);
            } else if !is_chat(&holder.0) || self.in_turn.borrow().contains(&holder.0) {
                return;
            }
            engine.take_back(tab).await;
        }
        gate.offer(tab, url);
        engine.share_unsaved(tab);
    }

    /// Ends when the panel closes the port, which cancels a call that still runs.
    async fn call(&self, port: &Port, inbox: &mut Inbox, client_id: ClientId, tool: String, args: Value) {
        let engine = &self.ui.engine;
        let session = client_id.0.clone();
        let answer = |outcome: Outcome, thumbnail, private| {
            say(port, &ToPanel::Answer { outcome: Box::new(outcome), thumbnail, private });
        };
        let accepted = check_offered(&tool, &args)
            .and_then(|()| engine.accept(ToolCall { tool, args, client_id, attachments: Vec::new() }, |_| ()));
        let job = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                answer(error.into(), None, false);
                return closed(inbox).await;
            }
        };
        let call = job.call();
        let working = async {
            let (outcome, thumbnail) = job.execute_with_thumbnail().await;
            answer(outcome, thumbnail, call.is_private() || engine.holds_private_tab(&session));
        };
        let cancelling = async {
            closed(inbox).await;
            call.cancel(ErrorCode::Interrupted.with("the chat was stopped or closed."));
        };
        futures::join!(working, cancelling);
    }
}

fn check_offered(tool: &str, args: &Value) -> Result<(), ToolError> {
    let request = Request::parse(tool, args.clone())?;
    let no_files = || ErrorCode::Unsupported.with("the chat has no files to upload. Ask the user to do it.");
    request.paths_read().is_empty().then_some(()).ok_or_else(no_files)
}

/// All that the panel sends after its request only keeps the worker awake.
async fn closed(inbox: &mut Inbox) {
    while inbox.next_raw().await.is_ok() {}
}

/// This fails only if the panel has closed.
fn say(port: &Port, message: &ToPanel) {
    let _ = serde_json::to_string(message).map(|json| port.post(&json));
}
