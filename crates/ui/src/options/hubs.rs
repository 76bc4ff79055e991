//! The hubs that this browser is paired with.

use sycamore::prelude::*;
use tabreins_protocol::{
    hub::ListedPairing,
    screens::{Command, PAIRING_PAGE},
};
use tabreins_webext::i18n::text;

use super::{hint, row};
use crate::{
    places::{self, Place},
    worker::Worker,
};

pub fn list(worker: Worker) -> View {
    let pairings = worker.watch(|overview| overview.pairings.clone());
    let rows = places::rows(pairings, |listed| listed.id.clone(), move |listed, place| pairing(worker, &place, listed));
    view! {
        ul(class="rows") { (rows) }
        (pairings.with(Vec::is_empty).then(|| hint("hubsNone")))
        div(class="controls") { a(class="button", href=PAIRING_PAGE) { (text("pairingTitle")) } }
    }
}

/// Revoking destroys the credential at both ends, so the way back is a new code.
fn pairing(worker: Worker, place: &Place, ListedPairing { id, hub, agent, trouble }: ListedPairing) -> View {
    let state = text(&trouble.map_or_else(|| "hubConnected".into(), |trouble| trouble.message_key()));
    let state = if place.is_removed { text("hubUnpaired") } else { state };
    let revoke = places::button(!place.is_removed, "revoke", &agent, place.keeping(worker.sender(Command::Unpair(id))));
    row(format!("{agent} ({hub})"), state, revoke)
}
