//! Keeping the native host running, and turning its messages into calls on the engine.

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

use serde::Deserialize;
use tabreins_core::{Call, Clock, engine::Engine, relay::Debugger};
use tabreins_protocol::{
    ErrorCode, Outcome, ToolError,
    wire::{ClientId, HOST_NAME, ToExtension, ToHost, ToolCall, chunks::Joiner},
};
use tabreins_webext::{Error, convert::to_json, runtime};
use wasm_bindgen_futures::spawn_local;

use super::{HostLine, relays::Relays};
use crate::{clock::WorkerClock, identity::Identity, waker};

/// A host that was working is started again at once, because a client may be waiting for it.
const AFTER_LOSS: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct NativeDoor {
    pub line: Rc<HostLine>,
    pub engine: Rc<Engine>,
    pub identity: Rc<Identity>,
    pub debugger: Rc<dyn Debugger>,
}

/// What belongs to one run of the host. Another run numbers its requests afresh.
#[derive(Default)]
struct Connection {
    joiner: RefCell<Joiner>,
    clients: RefCell<Vec<ClientId>>,
    calls: RefCell<HashMap<u64, (ClientId, Call)>>,
    relays: Relays,
}

impl NativeDoor {
    /// Never ends. If the worker is stopped during a long pause, the sweep's alarm starts it and this again.
    pub async fn serve(self) {
        self.announce_renames();
        let mut pause = FIRST_PAUSE;
        loop {
            let cause = self.converse().await;
            let was_working = self.line.problem().is_none();
            self.line.closed(cause);
            WorkerClock.sleep(if was_working { AFTER_LOSS } else { pause }).await;
            pause = if was_working { FIRST_PAUSE } else { pause.mul_f32(1.5).min(LONGEST_PAUSE) };
        }
    }

    fn announce_renames(&self) {
        let (door, name) = (self.clone(), RefCell::new(self.engine.settings().browser_name));
        self.engine.on_change(move || {
            let now = door.engine.settings().browser_name;
            if name.replace(now.clone()) != now {
                door.send_status();
            }
        });
    }

    fn send_status(&self) {
        self.line.send(&ToHost::Status(self.identity.status(&self.engine.settings())));
    }

    /// Serves one run of the host, and answers with why it ended.
    async fn converse(&self) -> Error {
        let (port, mut inbox) = match runtime::connect_native(HOST_NAME) {
            Ok(connected) => connected,
            Err(cause) => return cause,
        };
        self.line.opened(port);
        let connection = Rc::new(Connection::default());
        let cause = loop {
            match inbox.next_raw().await.and_then(|message| to_json(&message)) {
                Ok(json) => self.receive(&connection, &json),
                Err(cause) => break cause,
            }
        };
        // Their callers have been told `interrupted`, so these must not go on to act.
        for (_, call) in connection.calls.take().into_values() {
            call.cancel(ErrorCode::Interrupted.with("the native host ended."));
        }
        for client in connection.clients.take() {
            connection.relays.leave(&client);
            self.engine.leave(&client, false);
        }
        cause
    }

    fn receive(&self, connection: &Rc<Connection>, json: &str) {
        self.line.heard();
        let message = match serde_json::from_str(json) {
            Ok(message) => message,
            Err(cause) => return self.refuse(json, &cause),
        };
        match message {
            ToExtension::Ping => self.line.send(&ToHost::Pong),
            ToExtension::GetStatus { .. } => {
                self.send_status();
                spawn_local(waker::post());
            }
            ToExtension::ClientJoined { client_id, session } => {
                connection.clients.borrow_mut().push(client_id.clone());
                self.engine.join(client_id, session);
            }
            ToExtension::ClientLeft { client_id, quit } => {
                connection.clients.borrow_mut().retain(|client| *client != client_id);
                for (_, call) in connection.calls.borrow().values().filter(|(client, _)| *client == client_id) {
                    call.cancel(ErrorCode::Interrupted.with("the client left."));
                }
                connection.relays.leave(&client_id);
                self.engine.leave(&client_id, quit);
            }
            ToExtension::EndSession { client_id } => self.engine.end_session_of(&client_id),
            ToExtension::Heartbeat { client_id } => self.engine.heartbeat(&client_id),
            ToExtension::ToolRequest { id, params, .. } => self.execute(connection, id, params),
            ToExtension::Cancel { id } => {
                if let Some((_, call)) = connection.calls.borrow().get(&id) {
                    call.cancel(ErrorCode::Interrupted.with("the client cancelled this call."));
                }
            }
            ToExtension::SecretResponse { id, secret } => self.line.deliver_secret(id, secret),
            ToExtension::Cdp { client_id, text } => connection.relays.receive(self, client_id, &text),
            ToExtension::Chunk(chunk) => {
                let joined = connection.joiner.borrow_mut().push(chunk);
                // The host refuses what is too large before it gets here.
                if let Ok(Some(json)) = joined {
                    self.receive(connection, &json);
                }
            }
        }
    }

    fn execute(&self, connection: &Rc<Connection>, id: u64, asked: ToolCall) {
        let (client, line) = (asked.client_id.clone(), self.line.clone());
        let job = match self.engine.accept(asked, move |progress| line.send(&ToHost::Progress { id, progress })) {
            Ok(job) => job,
            Err(error) => return self.answer(id, error.into()),
        };
        connection.calls.borrow_mut().insert(id, (client, job.call()));
        let (door, connection) = (self.clone(), connection.clone());
        spawn_local(async move {
            let outcome = job.execute().await;
            if connection.calls.borrow_mut().remove(&id).is_some() {
                door.answer(id, outcome);
            }
        });
    }

    fn answer(&self, id: u64, outcome: Outcome) {
        self.line.send(&ToHost::ToolResponse { id, answer: outcome.into() });
    }

    /// A newer host may say things that this extension does not know. A request among them still gets its answer.
    fn refuse(&self, json: &str, cause: &serde_json::Error) {
        #[derive(Deserialize)]
        #[serde(tag = "type", rename_all = "snake_case")]
        enum Unreadable {
            ToolRequest { id: u64 },
        }
        if let Ok(Unreadable::ToolRequest { id }) = serde_json::from_str(json) {
            let error: ToolError = ErrorCode::Unsupported
                .with(format!("the extension cannot read this request ({cause}). Run `tabreins doctor`."));
            self.answer(id, error.into());
        }
    }
}
