//! The hub door: a socket to each hub that the person has paired with. With no pairing, nothing is dialled.

mod door;
mod downloads;
mod opening;
mod revocations;

use std::{
    cell::{Cell, RefCell},
    error::Error,
    rc::Rc,
};

use futures::lock::Mutex;
use serde::{Deserialize, Serialize};
use tabreins_core::{
    Clock,
    clock::unless,
    engine::Engine,
    gate::Gate,
    signal::Signal,
    store::{Lifetime, Record, Store},
};
use tabreins_protocol::hub::{HubAddress, Invitation, ListedPairing, Trouble, shown_name};
use tabreins_webext::i18n;
use wasm_bindgen_futures::spawn_local;

use self::revocations::Revocations;
use crate::{clock::WorkerClock, host::Backoff, identity::Identity};

#[derive(Clone, Serialize, Deserialize)]
struct Pairing {
    /// Chosen here, so that no hub can pass for another.
    id: String,
    hub: HubAddress,
    /// As the person confirmed it.
    agent: String,
    id_at_hub: String,
    secret: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Pairings(Vec<Pairing>);

impl Record for Pairings {
    const KEY: &'static str = "pairings";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

/// A pairing while this worker runs.
struct LivePairing {
    pairing: Pairing,
    trouble: Cell<Option<Trouble>>,
    is_removed: Cell<bool>,
    removal: Signal,
}

impl LivePairing {
    async fn removed(&self) {
        self.removal.until(|| self.is_removed.get().then_some(())).await;
    }
}

pub struct Hubs {
    engine: Rc<Engine>,
    gate: Rc<Gate>,
    identity: Rc<Identity>,
    store: Rc<dyn Store>,
    kept: RefCell<Vec<Rc<LivePairing>>>,
    revocations: RefCell<Revocations>,
    changing: Mutex<()>,
    /// Rung when a pairing comes, goes or changes its state.
    pub changed: Signal,
}

impl Hubs {
    /// Call this only once the administrator's policy is in force.
    pub async fn start(engine: Rc<Engine>, gate: Rc<Gate>, identity: Rc<Identity>, store: Rc<dyn Store>) -> Rc<Self> {
        let (Pairings(mut pairings), revocations): (_, Revocations) = futures::join!(load(&*store), load(&*store));
        pairings.retain(|pairing| !revocations.holds(&pairing.id));
        let invitation = identity.launch.as_ref().and_then(|policy| policy.invitation.clone());
        let (revocations, (kept, changing, changed)) = (revocations.into(), Default::default());
        let hubs = Rc::new(Self { engine, gate, identity, store, kept, revocations, changing, changed });
        hubs.resume_revocations();
        // A copy that was made for a grid has no person to confirm: the command that made it has.
        if let Some(invitation) = invitation.filter(|_| pairings.is_empty()) {
            spawn_local(hubs.clone().follow(invitation));
        }
        pairings.into_iter().for_each(|pairing| hubs.keep(pairing));
        hubs
    }

    pub fn list(&self) -> Vec<ListedPairing> {
        let listed = |kept: &Rc<LivePairing>| {
            let Pairing { id, hub, agent, .. } = kept.pairing.clone();
            ListedPairing { id, hub, agent, trouble: kept.trouble.get() }
        };
        self.kept.borrow().iter().map(listed).collect()
    }

    /// Whether any pairing stands, even if its hub is away just now.
    pub fn is_paired(&self) -> bool {
        self.kept.borrow().iter().any(|kept| kept.trouble.get() != Some(Trouble::Revoked))
    }

    pub async fn pair(self: &Rc<Self>, Invitation { hub, code, agent }: Invitation) -> Result<(), Box<dyn Error>> {
        let paired = opening::pair(&hub, code, self.browser_name()).await;
        let (id_at_hub, secret) = paired.map_err(|trouble| i18n::text(&trouble.message_key()))?;
        let pairing = Pairing { id: opening::random_uuid(), hub, agent: shown_name(&agent), id_at_hub, secret };
        let _turn = self.changing.lock().await;
        let mut pairings = self.pairings();
        pairings.0.push(pairing.clone());
        self.store.save(&pairings).await?;
        self.keep(pairing);
        Ok(())
    }

    /// It holds at once. The hub is told as soon as it can be reached.
    pub async fn unpair(self: &Rc<Self>, id: &str) -> Result<(), Box<dyn Error>> {
        let Some(kept) = self.kept.borrow().iter().find(|kept| kept.pairing.id == id).cloned() else { return Ok(()) };
        let hub_knows = kept.is_removed.replace(true) || kept.trouble.get() == Some(Trouble::Revoked);
        kept.removal.ring();
        let _turn = self.changing.lock().await;
        if !hub_knows {
            self.revoke_at_hub(kept.pairing.clone()).await;
        }
        let mut pairings = self.pairings();
        pairings.0.retain(|pairing| pairing.id != id);
        // It stays on the list until a restart would not bring it back.
        self.store.save(&pairings).await?;
        self.kept.borrow_mut().retain(|kept| kept.pairing.id != id);
        self.announce();
        Ok(())
    }

    async fn follow(self: Rc<Self>, invitation: Invitation) {
        let mut backoff = Backoff::default();
        while let Err(error) = self.pair(invitation.clone()).await {
            crate::warn(&format!("Could not pair with {}: {error}", invitation.hub));
            WorkerClock.sleep(backoff.pause(false)).await;
        }
    }

    fn pairings(&self) -> Pairings {
        Pairings(self.kept.borrow().iter().map(|kept| kept.pairing.clone()).collect())
    }

    fn browser_name(&self) -> String {
        self.identity.status(&self.engine.settings()).browser_name
    }

    fn keep(self: &Rc<Self>, pairing: Pairing) {
        let (is_removed, removal) = Default::default();
        let kept =
            Rc::new(LivePairing { pairing, trouble: Cell::new(Some(Trouble::Unreachable)), is_removed, removal });
        self.kept.borrow_mut().push(kept.clone());
        self.announce();
        let hubs = self.clone();
        spawn_local(async move {
            let _ = unless(kept.removed(), hubs.stay_connected(&kept)).await;
            hubs.note(&kept, Some(Trouble::Revoked));
            door::end_sessions(&hubs.engine, &kept.pairing);
        });
    }

    /// Ends when the hub revokes. If the worker is stopped during a long pause, the sweep's alarm starts it again.
    async fn stay_connected(&self, kept: &LivePairing) {
        let mut backoff = Backoff::default();
        loop {
            let entered = opening::enter(&kept.pairing, self.browser_name()).await;
            let refusal = entered.as_ref().err().copied();
            match entered {
                Err(Trouble::Revoked) => return,
                Err(_) => {}
                Ok(line) => {
                    self.note(kept, None);
                    door::serve(&self.engine, &kept.pairing, line).await;
                }
            }
            self.note(kept, refusal.or(Some(Trouble::Unreachable)));
            WorkerClock.sleep(backoff.pause(refusal.is_none())).await;
        }
    }

    fn announce(&self) {
        self.changed.ring();
        self.gate.updates().ring();
    }

    fn note(&self, kept: &LivePairing, trouble: Option<Trouble>) {
        kept.trouble.set(trouble);
        self.announce();
    }
}

async fn load<R: Record + Default>(store: &(dyn Store + 'static)) -> R {
    store.load().await.inspect_err(|error| crate::warn(&error.to_string())).ok().flatten().unwrap_or_default()
}
