//! Keeping the native host running, and serving what it asks.

use std::{cell::RefCell, rc::Rc};

use async_trait::async_trait;
use tabreins_core::{Clock, engine::Engine, relay::Debugger};
use tabreins_protocol::wire::{HOST_NAME, ToExtension, ToHost};
use tabreins_webext::{Error, Inbox, Port, convert::to_json, runtime};
use wasm_bindgen_futures::spawn_local;

use super::{Backoff, Conversation, HostLine, Line, kept_log::LogEvent, relays::Relays};
use crate::{clock::WorkerClock, identity::Identity, waker};

type Connection = Result<(Port, Inbox), Error>;

#[derive(Clone)]
pub struct NativeDoor {
    pub line: Rc<HostLine>,
    pub engine: Rc<Engine>,
    pub identity: Rc<Identity>,
    pub debugger: Rc<dyn Debugger>,
}

#[async_trait(?Send)]
impl Line for HostLine {
    fn send(&self, message: &ToHost) {
        HostLine::send(self, message);
    }
}

impl NativeDoor {
    /// Never ends. If the worker is stopped during a long pause, the sweep's alarm starts it and this again.
    pub async fn serve(self, mut connection: Connection) {
        self.announce_renames();
        let mut backoff = Backoff::default();
        loop {
            let cause = self.converse(connection).await;
            let was_working = self.line.problem().is_none();
            self.line.closed(cause);
            WorkerClock.sleep(backoff.pause(was_working)).await;
            connection = runtime::connect_native(HOST_NAME);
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
    async fn converse(&self, connection: Connection) -> Error {
        let (port, mut inbox) = match connection {
            Ok(connected) => connected,
            Err(cause) => return cause,
        };
        self.line.opened(port);
        let (conversation, relays) = (Conversation::new(self.engine.clone(), self.line.clone()), Relays::default());
        let cause = loop {
            match inbox.next_raw().await.and_then(|message| to_json(&message)) {
                Ok(json) => self.receive(&conversation, &relays, &json),
                Err(cause) => break cause,
            }
        };
        conversation.clients().iter().for_each(|client| relays.leave(client));
        conversation.end("the native host ended.");
        cause
    }

    fn receive(&self, conversation: &Rc<Conversation>, relays: &Relays, json: &str) {
        self.line.heard();
        let Some(message) = conversation.read(json) else { return };
        if let ToExtension::ClientLeft { client_id, .. } = &message {
            relays.leave(client_id);
        }
        match message {
            ToExtension::GetStatus { .. } => {
                self.send_status();
                self.line.tell_kept_log(LogEvent::HostIsReady);
                spawn_local(waker::post());
            }
            ToExtension::SecretResponse { id, secret, failure } => {
                self.line.deliver_secret(id, failure.map_or(Ok(secret), Err))
            }
            ToExtension::Cdp { client_id, text } => relays.receive(self, client_id, &text),
            message => conversation.serve(message),
        }
    }
}
