//! The hubs that this browser is paired with.

use sycamore::prelude::*;
use tabreins_protocol::{
    hub::ListedPairing,
    screens::{Command, PAIRING_PAGE},
};
use tabreins_webext::i18n::{message, text};

use super::{hint, row};
use crate::{
    places::{self, RowPlace},
    worker::Worker,
};

pub fn list(worker: Worker) -> View {
    let pairings = worker.watch(|overview| overview.pairings.clone());
    let rows = places::rows(pairings, |listed| listed.id.clone(), move |listed, place| pairing(worker, &place, listed));
    let untold = worker.watch(|overview| overview.untold_hubs.iter().map(ToString::to_string).collect::<Vec<_>>());
    let contacts_none = worker.watch(|overview| overview.pairings.is_empty() && overview.untold_hubs.is_empty());
    view! {
        ul(class="rows") { (rows) }
        (contacts_none.get().then(|| hint("hubsNone")))
        div(class="controls") { a(class="button", href=PAIRING_PAGE) { (text("pairingTitle")) } }
        Indexed(list=untold, view=|hub| view! { p(class="hint") { (message("hubUntold", &[&hub])) } })
    }
}

/// Revoking destroys the credential at both ends, so the way back is a new code.
fn pairing(worker: Worker, place: &RowPlace, ListedPairing { id, hub, agent, trouble }: ListedPairing) -> View {
    let state = text(&trouble.map_or_else(|| "hubConnected".into(), |trouble| trouble.message_key()));
    let state = if place.is_removed { text("hubUnpaired") } else { state };
    let revoke = places::button(!place.is_removed, "revoke", &agent, place.keeping(worker.sender(Command::Unpair(id))));
    row(format!("{agent} ({hub})"), state, revoke)
}
