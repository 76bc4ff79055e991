//! What a hub may ask. It speaks as a native host does, but is not believed about who is calling.

use std::rc::Rc;

use async_trait::async_trait;
use tabreins_core::{
    Clock,
    engine::{Engine, SessionId},
};
use tabreins_protocol::{
    Outcome,
    hub::SILENCE,
    wire::{ClientId, Door, SessionSpec, ToExtension, ToHost, chunks},
};
use tabreins_webext::{run, socket::Socket};
use wasm_bindgen_futures::spawn_local;

use super::{Pairing, downloads, opening::Opened};
use crate::{
    clock::WorkerClock,
    host::{AnswerSink, Dispatcher},
    waker,
};

struct HubSink(Socket);

#[async_trait(?Send)]
impl AnswerSink for HubSink {
    fn send(&self, message: &ToHost) {
        let encoded = |message: &ToHost| serde_json::to_string(message).unwrap_or_default();
        let json = encoded(message);
        if json.len() <= chunks::CHUNK_BYTES {
            return self.0.send(&json);
        }
        chunks::split(&json).for_each(|chunk| self.0.send(&encoded(&ToHost::Chunk(chunk))));
    }

    async fn pack(&self, outcome: Outcome) -> Outcome {
        downloads::enclose(outcome).await
    }
}

/// Hangs up when dropped, which is how a revocation cuts in.
struct ServedHub {
    sink: Rc<HubSink>,
    dispatcher: Rc<Dispatcher>,
}

impl Drop for ServedHub {
    fn drop(&mut self) {
        self.sink.0.close();
        self.dispatcher.end("the connection to the hub ended.");
    }
}

/// Ends when the socket closes or falls silent.
pub async fn serve(engine: &Rc<Engine>, pairing: &Pairing, Opened { socket, mut received }: Opened) {
    spawn_local(waker::post());
    let sink = Rc::new(HubSink(socket));
    let served = ServedHub { dispatcher: Dispatcher::new(engine.clone(), sink.clone()), sink };
    while let Some(Some(json)) = (&WorkerClock as &dyn Clock).within(SILENCE, received.next()).await {
        let Some(message) = served.dispatcher.read(&json).and_then(|it| confined(pairing, it)) else { continue };
        if matches!(message, ToExtension::Ping) {
            // Firefox ends a background page that calls no browser API, however busy its socket is.
            drop(run("runtime.getPlatformInfo", ()));
        }
        served.dispatcher.serve(message);
    }
}

/// Every client and session that a hub names is one of this pairing's, under the name that the person confirmed.
fn confined(pairing: &Pairing, mut message: ToExtension) -> Option<ToExtension> {
    let client = match &mut message {
        ToExtension::Ping | ToExtension::Cancel { .. } => None,
        ToExtension::ClientJoined { client_id, session } => {
            *session = SessionSpec {
                door: Door::Hub,
                key: within(pairing, &SessionId::of(session).0),
                title: format!("{} ({})", pairing.agent, pairing.hub.name()),
                ..session.clone()
            };
            Some(client_id)
        }
        ToExtension::ClientLeft { client_id, .. }
        | ToExtension::EndSession { client_id }
        | ToExtension::Heartbeat { client_id } => Some(client_id),
        ToExtension::ToolRequest { params, .. } => Some(&mut params.client_id),
        _ => return None,
    };
    if let Some(ClientId(id)) = client {
        *id = within(pairing, id);
    }
    Some(message)
}

fn within(pairing: &Pairing, name: &str) -> String {
    format!("{}/{name}", pairing.id)
}

/// Their tabs and grants go with them.
pub fn end_sessions(engine: &Rc<Engine>, pairing: &Pairing) {
    let own = within(pairing, "");
    let client = ClientId(own.clone());
    for (_, spec) in engine.sessions() {
        if spec.door == Door::Hub && spec.key.starts_with(&own) {
            engine.join(client.clone(), spec);
            engine.end_session_of(&client);
            engine.leave(&client, false);
        }
    }
}
