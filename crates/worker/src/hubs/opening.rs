//! Dialling a hub, and what is said before it may send calls.

use js_sys::{Promise, Uint8Array};
use tabreins_core::Clock;
use tabreins_protocol::{
    hub::{BROWSER_ROUTE, FromHub, HubAddress, OPENING_TIME, ToHub, Trouble, proof_text},
    outcome::Base64,
};
use tabreins_webext::socket::{Received, Socket};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::Pairing;
use crate::clock::WorkerClock;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["crypto", "subtle"], js_name = digest)]
    fn subtle_digest(algorithm: &str, bytes: &[u8]) -> Promise;

    #[wasm_bindgen(js_namespace = crypto, js_name = randomUUID)]
    pub fn random_uuid() -> String;
}

pub struct Opened {
    pub socket: Socket,
    pub received: Received,
}

impl Opened {
    async fn at(hub: &HubAddress) -> Result<Self, Trouble> {
        let (socket, mut received) = Socket::dial(&hub.socket(BROWSER_ROUTE)).map_err(|_| Trouble::Unreachable)?;
        let is_open = in_time(received.opened()).await == Some(true);
        is_open.then_some(Self { socket, received }).ok_or(Trouble::Unreachable)
    }

    async fn ask(&mut self, message: ToHub) -> Result<FromHub, Trouble> {
        self.socket.send(&message.encode());
        FromHub::decode(in_time(self.received.next()).await.flatten())
    }

    /// The secret is in `message`, and goes only to the hub that gave it.
    async fn with_proof(pairing: &Pairing, message: ToHub) -> Result<Self, Trouble> {
        let (mut opened, nonce) = (Self::at(&pairing.hub).await?, random_uuid());
        let expected = digest(&proof_text(&nonce, &digest(&pairing.secret).await?)).await?;
        match opened.ask(ToHub::Challenge { pairing: pairing.id_at_hub.clone(), nonce }).await {
            Ok(FromHub::Proof { proof }) if proof == expected => {}
            Ok(_) | Err(Trouble::Revoked) => return Err(Trouble::Impostor),
            Err(trouble) => return Err(trouble),
        }
        matches!(opened.ask(message).await?, FromHub::Accepted).then_some(opened).ok_or(Trouble::Incompatible)
    }
}

/// Spends the code. Gives the hub's id for the pairing, and this browser's secret.
pub async fn pair(hub: &HubAddress, code: String, browser: String) -> Result<(String, String), Trouble> {
    match Opened::at(hub).await?.ask(ToHub::Pair { code, browser }).await? {
        FromHub::Paired { pairing, secret } => Ok((pairing, secret)),
        _ => Err(Trouble::Incompatible),
    }
}

pub async fn enter(pairing: &Pairing, browser: String) -> Result<Opened, Trouble> {
    Opened::with_proof(pairing, ToHub::Enter { secret: pairing.secret.clone(), browser }).await
}

pub async fn unpair(pairing: &Pairing) -> Result<(), Trouble> {
    Opened::with_proof(pairing, ToHub::Unpair { secret: pairing.secret.clone() }).await.map(drop)
}

async fn in_time<T>(work: impl Future<Output = T>) -> Option<T> {
    (&WorkerClock as &dyn Clock).within(OPENING_TIME, work).await
}

async fn digest(text: &str) -> Result<String, Trouble> {
    let bytes = JsFuture::from(subtle_digest("SHA-256", text.as_bytes())).await.map_err(|_| Trouble::Unreachable)?;
    Ok(Base64::encode(Uint8Array::new(&bytes).to_vec()).0)
}
