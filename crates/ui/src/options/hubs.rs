//! The hubs that this browser is paired with.

use sycamore::prelude::*;
use tabreins_protocol::{
    hub::ListedPairing,
    screens::{Command, PAIRING_PAGE},
};
use tabreins_webext::i18n::text;

use super::{hint, row};
use crate::worker::Worker;

pub fn list(worker: Worker) -> View {
    let pairings = worker.watch(|overview| overview.pairings.clone());
    view! {
        ul(class="rows") { Indexed(list=pairings, view=move |listed| pairing(worker, listed)) }
        (pairings.with(Vec::is_empty).then(|| hint("hubsNone")))
        div(class="controls") { a(class="button", href=PAIRING_PAGE) { (text("pairingTitle")) } }
    }
}

fn pairing(worker: Worker, ListedPairing { id, hub, agent, trouble }: ListedPairing) -> View {
    let state = text(&trouble.map_or_else(|| "hubConnected".into(), |trouble| trouble.message_key()));
    let revoke = worker.button("revoke", &agent, Command::Unpair(id));
    row(format!("{agent} ({hub})"), state, revoke)
}
