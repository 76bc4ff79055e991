//! Telling a hub that the person has revoked its pairing, however long it is down.

use std::{rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use tabreins_core::{
    Clock,
    store::{Lifetime, Record},
};
use tabreins_protocol::hub::{HubAddress, Trouble};
use wasm_bindgen_futures::spawn_local;

use super::{Hubs, Pairing, opening};
use crate::{clock::WorkerClock, host::Backoff};

/// A hub that stays away for longer is taken to be gone, and is dialled no more.
const PATIENCE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, Serialize, Deserialize)]
struct Revocation {
    pairing: Pairing,
    /// Milliseconds since 1970.
    revoked_ms: u64,
}

/// Those that their hubs have yet to hear of.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Revocations(Vec<Revocation>);

impl Record for Revocations {
    const KEY: &'static str = "revocations";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

impl Revocations {
    pub fn holds(&self, id: &str) -> bool {
        self.0.iter().any(|revocation| revocation.pairing.id == id)
    }
}

impl Hubs {
    /// The hubs that still have to be told.
    pub fn untold(&self) -> Vec<HubAddress> {
        self.revocations.borrow().0.iter().map(|revocation| revocation.pairing.hub.clone()).collect()
    }

    pub(super) fn resume_revocations(self: &Rc<Self>) {
        self.revocations.borrow().0.iter().for_each(|revocation| spawn_local(self.clone().tell(revocation.clone())));
    }

    pub(super) async fn revoke_at_hub(self: &Rc<Self>, pairing: Pairing) {
        let revocation = Revocation { pairing, revoked_ms: WorkerClock.now().as_millis() as u64 };
        self.change_revocations(|all| all.push(revocation.clone())).await;
        spawn_local(self.clone().tell(revocation));
    }

    /// If the worker is stopped during a long pause, the sweep's alarm starts it again.
    async fn tell(self: Rc<Self>, Revocation { pairing, revoked_ms }: Revocation) {
        let mut backoff = Backoff::default();
        while WorkerClock.now() < Duration::from_millis(revoked_ms) + PATIENCE {
            match opening::unpair(&pairing).await {
                Ok(()) | Err(Trouble::Revoked | Trouble::WrongCredential) => break,
                Err(_) => WorkerClock.sleep(backoff.pause(false)).await,
            }
        }
        self.change_revocations(|all| all.retain(|revocation| revocation.pairing.id != pairing.id)).await;
    }

    /// Without a store the hub is still told, unless the worker ends first.
    async fn change_revocations(&self, change: impl FnOnce(&mut Vec<Revocation>)) {
        change(&mut self.revocations.borrow_mut().0);
        let saving = self.store.save(&*self.revocations.borrow());
        if let Err(error) = saving.await {
            crate::warn(&error.to_string());
        }
        self.announce();
    }
}
