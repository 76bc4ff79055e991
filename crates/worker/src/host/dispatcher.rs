//! Turning the messages of a native host, or of a hub, into calls on the engine.

use std::{cell::RefCell, collections::HashMap, fmt::Display, rc::Rc};

use async_trait::async_trait;
use serde::Deserialize;
use tabreins_core::{Call, engine::Engine};
use tabreins_protocol::{
    ErrorCode, Outcome, Part, ToolError,
    wire::{CONFIRM_GUARDS, ClientId, ToExtension, ToHost, ToolCall, UPDATE_EXTENSION, chunks::Joiner},
};
use wasm_bindgen_futures::spawn_local;

/// Where answers go.
#[async_trait(?Send)]
pub trait AnswerSink {
    fn send(&self, message: &ToHost);

    /// Makes an outcome fit for the other end.
    async fn pack(&self, outcome: Outcome) -> Outcome {
        outcome
    }
}

/// What belongs to one connection. Another numbers its requests afresh.
pub struct Dispatcher {
    engine: Rc<Engine>,
    sink: Rc<dyn AnswerSink>,
    joiner: RefCell<Joiner>,
    clients: RefCell<Vec<ClientId>>,
    calls: RefCell<HashMap<u64, (ClientId, Call)>>,
}

impl Dispatcher {
    pub fn new(engine: Rc<Engine>, sink: Rc<dyn AnswerSink>) -> Rc<Self> {
        let (joiner, clients, calls) = Default::default();
        Rc::new(Self { engine, sink, joiner, clients, calls })
    }

    /// The message, if it is readable and now whole.
    pub fn read(&self, json: &str) -> Option<ToExtension> {
        match serde_json::from_str(json).inspect_err(|cause| self.refuse(json, cause)).ok()? {
            ToExtension::Chunk(chunk) => {
                // The other end refuses what is too large before it gets here.
                let joined = self.joiner.borrow_mut().push(chunk).ok()??;
                self.read(&joined)
            }
            message => Some(message),
        }
    }

    /// Serves what concerns clients and their calls. The other messages are each door's own.
    pub fn serve(self: &Rc<Self>, message: ToExtension) {
        match message {
            ToExtension::Ping => self.sink.send(&ToHost::Pong),
            ToExtension::ClientJoined { client_id, session } => {
                self.clients.borrow_mut().push(client_id.clone());
                self.engine.join(client_id, session);
            }
            ToExtension::ClientLeft { client_id, quit } => {
                self.clients.borrow_mut().retain(|client| *client != client_id);
                for (_, call) in self.calls.borrow().values().filter(|(client, _)| *client == client_id) {
                    call.cancel(ErrorCode::Interrupted.with("the client left."));
                }
                self.engine.leave(&client_id, quit);
            }
            ToExtension::EndSession { client_id } => self.engine.end_session_of(&client_id),
            ToExtension::Heartbeat { client_id } => self.engine.heartbeat(&client_id),
            ToExtension::ToolRequest { id, params, .. } if params.tool == CONFIRM_GUARDS => {
                self.answer(id, Part::Value(serde_json::json!(self.engine.guards_of(&params.client_id))).into());
            }
            ToExtension::ToolRequest { id, params, .. } => self.execute(id, params),
            ToExtension::Cancel { id } => {
                if let Some((_, call)) = self.calls.borrow().get(&id) {
                    call.cancel(ErrorCode::Interrupted.with("the client cancelled this call."));
                }
            }
            ToExtension::Piece { id, file, start, data } => {
                if let Some((_, call)) = self.calls.borrow().get(&id) {
                    call.receive_piece(file, start, data);
                }
            }
            _ => {}
        }
    }

    pub fn clients(&self) -> Vec<ClientId> {
        self.clients.borrow().clone()
    }

    /// The callers have been told `interrupted`, so their calls must not go on to act. Their sessions wait for them.
    pub fn end(&self, cause: &str) {
        for (_, call) in self.calls.take().into_values() {
            call.cancel(ErrorCode::Interrupted.with(cause));
        }
        for client in self.clients.take() {
            self.engine.leave(&client, false);
        }
    }

    fn execute(self: &Rc<Self>, id: u64, asked: ToolCall) {
        let (client, sink) = (asked.client_id.clone(), self.sink.clone());
        let job = match self.engine.accept(asked, move |progress| sink.send(&ToHost::Progress { id, progress })) {
            Ok(job) => job,
            // The other end has checked the tool and its arguments against its own list.
            Err(error) if error.code == ErrorCode::InvalidArgument => {
                return self.answer(id, too_old_to_read(error.message).into());
            }
            Err(error) => return self.answer(id, error.into()),
        };
        self.calls.borrow_mut().insert(id, (client, job.call()));
        let dispatcher = self.clone();
        spawn_local(async move {
            let outcome = dispatcher.sink.pack(job.execute().await).await;
            if dispatcher.calls.borrow_mut().remove(&id).is_some() {
                dispatcher.answer(id, outcome);
            }
        });
    }

    fn answer(&self, id: u64, outcome: Outcome) {
        self.sink.send(&ToHost::ToolResponse { id, answer: outcome.into() });
    }

    /// A newer host may say things that this extension does not know. No call is left waiting because of that.
    fn refuse(&self, json: &str, cause: &serde_json::Error) {
        #[derive(Deserialize)]
        struct Numbered {
            r#type: String,
            id: u64,
        }
        let Ok(Numbered { r#type, id }) = serde_json::from_str(json) else { return };
        let error = too_old_to_read(cause);
        if r#type == "tool_request" {
            return self.answer(id, error.into());
        }
        // It answers a question, and which call asked that is not known here.
        let error = error.and("The call may have acted: look at the page before you repeat it.");
        self.calls.borrow().values().for_each(|(_, call)| call.cancel(error.clone()));
    }
}

fn too_old_to_read(cause: impl Display) -> ToolError {
    ErrorCode::Unsupported
        .with(format!("the extension is older than tabreins, and cannot read what it sent ({cause})."))
        .and(UPDATE_EXTENSION)
}
