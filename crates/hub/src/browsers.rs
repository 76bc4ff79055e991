//! The route that extensions dial: pairing, proving who is who, and then carrying the native host's messages.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use futures::{SinkExt, StreamExt};
use serde_json::json;
use tabreins_link::host::DistantHost;
use tabreins_link::{frames, random_id};
use tabreins_protocol::hub::{BROWSER_ROUTE, FromHub, OPENING_TIME, SILENCE, ToHub, Trouble, proof_text, shown_name};
use tokio::io::{DuplexStream, split};
use tokio::time::timeout;

use crate::credentials::{digest, matches};
use crate::listener::Peer;
use crate::pairing_store::{PairedBrowser, Pairing};
use crate::tunnel::READ_BYTES;
use crate::{Hub, lock, log};

/// Longer messages come in chunks, as they do to the native host.
const MESSAGE_BYTES: usize = 1024 * 1024;

pub async fn upgrade(
    State(hub): State<Arc<Hub>>,
    Extension(peer): Extension<Peer>,
    request: WebSocketUpgrade,
) -> Response {
    let request = request.max_message_size(MESSAGE_BYTES).max_frame_size(MESSAGE_BYTES).read_buffer_size(READ_BYTES);
    request.on_upgrade(move |socket| DiallingBrowser { hub, peer, socket }.serve_connection())
}

struct DiallingBrowser {
    hub: Arc<Hub>,
    peer: Peer,
    socket: WebSocket,
}

impl DiallingBrowser {
    async fn serve_connection(mut self) {
        match self.serve_messages().await {
            Ok(()) | Err(Trouble::Unreachable) => {}
            Err(trouble) => {
                log(format_args!("refused {BROWSER_ROUTE} from {}: {trouble}", self.peer.address));
                self.say(FromHub::Refused { trouble }).await;
            }
        }
        let _ = timeout(OPENING_TIME, self.socket.close()).await;
    }

    async fn serve_messages(&mut self) -> Result<(), Trouble> {
        match self.hear().await? {
            ToHub::Inquire { code } => {
                let agent = self.awaiting(&code)?.agent;
                self.say(FromHub::Offer { agent }).await;
            }
            ToHub::Pair { code, browser } => {
                let paired = self.pair(&code, &browser)?;
                self.say(paired).await;
            }
            ToHub::Challenge { pairing, nonce } => self.recognise(&pairing, &nonce).await?,
            ToHub::Enter { .. } | ToHub::Unpair { .. } => return Err(Trouble::WrongCredential),
        }
        Ok(())
    }

    fn awaiting(&self, code: &str) -> Result<Pairing, Trouble> {
        let (mut guesses, now) = (lock(&self.hub.guesses), Instant::now());
        if !guesses.allows(self.peer.address, now) {
            return Err(Trouble::TooManyTries);
        }
        self.hub.pairing_store.awaiting(code).inspect_err(|_| guesses.note_miss(self.peer.address, now))
    }

    /// Nothing is awaited between finding the code and spending it, so only one browser can.
    fn pair(&self, code: &str, name: &str) -> Result<FromHub, Trouble> {
        let (mut pairing, secret) = (self.awaiting(code)?, random_id() + &random_id());
        pairing.browser = Some(PairedBrowser { name: shown_name(name), secret_digest: digest(&secret) });
        self.hub.pairing_store.put(&pairing).map_err(unstored)?;
        self.hub.connected.expect(&pairing.id);
        self.note("paired", &pairing);
        Ok(FromHub::Paired { pairing: pairing.id, secret })
    }

    async fn recognise(&mut self, id: &str, nonce: &str) -> Result<(), Trouble> {
        let browser =
            self.hub.pairing_store.get(id).and_then(|pairing| pairing.browser).ok_or(Trouble::WrongCredential)?;
        self.say(FromHub::Proof { proof: digest(proof_text(nonce, &browser.secret_digest)) }).await;
        let (secret, name) = match self.hear().await? {
            ToHub::Enter { secret, browser } => (secret, Some(shown_name(&browser))),
            ToHub::Unpair { secret } => (secret, None),
            _ => return Err(Trouble::WrongCredential),
        };
        let pairing = self.hub.pairing_store.get(id).filter(|_| matches(&secret, &browser.secret_digest));
        let mut pairing = pairing.ok_or(Trouble::WrongCredential)?;
        match name {
            _ if pairing.revoked => return Err(Trouble::Revoked),
            None => {
                self.hub.pairing_store.revoke(&pairing).map_err(unstored)?;
                self.note("unpaired", &pairing);
                self.say(FromHub::Accepted).await;
            }
            Some(name) => {
                if name != browser.name {
                    pairing.browser = Some(PairedBrowser { name, ..browser });
                    let _ = self.hub.pairing_store.put(&pairing).map_err(unstored);
                }
                self.stay(&pairing).await;
            }
        }
        Ok(())
    }

    async fn stay(&mut self, pairing: &Pairing) {
        let (host, port) = DistantHost::start();
        let connection = self.hub.connected.arrive(&pairing.id, host);
        self.note("connected", pairing);
        self.say(FromHub::Accepted).await;
        connection.dismissed.run_until_cancelled(carry(&mut self.socket, port)).await;
        self.hub.connected.leave(&pairing.id, &connection);
        self.note("disconnected", pairing);
    }

    fn note(&self, event: &str, Pairing { id, agent, .. }: &Pairing) {
        self.hub.note(format_args!("{event} {id} {agent:?} from {}", self.peer.address));
    }

    async fn hear(&mut self) -> Result<ToHub, Trouble> {
        match timeout(OPENING_TIME, self.socket.recv()).await {
            Ok(Some(Ok(Message::Text(text)))) => ToHub::decode(&text),
            _ => Err(Trouble::Unreachable),
        }
    }

    /// If the caller has gone, the next attempt to hear it shows that.
    async fn say(&mut self, message: FromHub) {
        let _ = self.socket.send(Message::text(json!(message).to_string())).await;
    }
}

fn unstored(error: std::io::Error) -> Trouble {
    log(format_args!("could not store a pairing: {error}"));
    Trouble::Unreachable
}

/// Each frame of the host's port is one text message.
async fn carry(socket: &mut WebSocket, port: DuplexStream) {
    let (mut to_browser, mut from_browser) = socket.split();
    let (mut from_host, mut to_host) = split(port);
    let outward = async {
        loop {
            let frame = frames::read(&mut from_host, MESSAGE_BYTES).await.ok()?;
            to_browser.send(Message::text(String::from_utf8(frame).ok()?)).await.ok()?;
        }
    };
    let inward = async {
        loop {
            if let Message::Text(text) = timeout(SILENCE, from_browser.next()).await.ok()??.ok()? {
                frames::write(&mut to_host, text.as_bytes()).await.ok()?;
            }
        }
    };
    let _: Option<()> = tokio::select! { ended = outward => ended, ended = inward => ended };
}
