//! Keeping the native host running, and serving what it asks.

use std::{cell::RefCell, rc::Rc};

use async_trait::async_trait;
use tabreins_core::{Clock, engine::Engine, relay::Debugger};
use tabreins_protocol::wire::{HOST_NAME, ToExtension, ToHost};
use tabreins_webext::{Error, Inbox, Port, convert::to_json, runtime};
use wasm_bindgen_futures::spawn_local;

use super::{AnswerSink, Backoff, Dispatcher, NativeHost, kept_log::LogEvent, relays::Relays};
use crate::{clock::WorkerClock, identity::Identity, waker};

type HostPort = Result<(Port, Inbox), Error>;

#[derive(Clone)]
pub struct NativeDoor {
    pub native_host: Rc<NativeHost>,
    pub engine: Rc<Engine>,
    pub identity: Rc<Identity>,
    pub debugger: Rc<dyn Debugger>,
}

#[async_trait(?Send)]
impl AnswerSink for NativeHost {
    fn send(&self, message: &ToHost) {
        NativeHost::send(self, message);
    }
}

impl NativeDoor {
    /// Never ends. If the worker is stopped during a long pause, the sweep's alarm starts it and this again.
    pub async fn serve(self, mut connection: HostPort) {
        self.announce_renames();
        let mut backoff = Backoff::default();
        loop {
            let cause = self.serve_messages(connection).await;
            let was_working = self.native_host.problem().is_none();
            self.native_host.closed(cause);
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
        self.native_host.send(&ToHost::Status(self.identity.status(&self.engine.settings())));
    }

    /// Serves one run of the host, and answers with why it ended.
    async fn serve_messages(&self, connection: HostPort) -> Error {
        let (port, mut inbox) = match connection {
            Ok(connected) => connected,
            Err(cause) => return cause,
        };
        self.native_host.opened(port);
        let (dispatcher, relays) = (Dispatcher::new(self.engine.clone(), self.native_host.clone()), Relays::default());
        let cause = loop {
            match inbox.next_raw().await.and_then(|message| to_json(&message)) {
                Ok(json) => self.receive(&dispatcher, &relays, &json),
                Err(cause) => break cause,
            }
        };
        dispatcher.clients().iter().for_each(|client| relays.leave(client));
        dispatcher.end("the native host ended.");
        cause
    }

    fn receive(&self, dispatcher: &Rc<Dispatcher>, relays: &Relays, json: &str) {
        self.native_host.heard();
        let Some(message) = dispatcher.read(json) else { return };
        if let ToExtension::ClientLeft { client_id, .. } = &message {
            relays.leave(client_id);
        }
        match message {
            ToExtension::GetStatus { .. } => {
                self.send_status();
                self.native_host.tell_kept_log(LogEvent::HostIsReady);
                spawn_local(waker::post());
            }
            ToExtension::SecretResponse { id, secret, failure } => {
                self.native_host.deliver_secret(id, failure.map_or(Ok(secret), Err))
            }
            ToExtension::Cdp { client_id, text } => relays.receive(self, client_id, &text),
            message => dispatcher.serve(message),
        }
    }
}
