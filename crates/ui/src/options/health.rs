//! Whether agents can reach this browser, and what to do when they cannot.

use sycamore::prelude::*;
use tabreins_protocol::{
    hub::Trouble,
    screens::{Command, Overview, RulesFault},
};
use tabreins_webext::i18n::{message, text};

use super::{download_link, hint};
use crate::worker::Worker;

const GOOD: &str = "state good";
const BAD: &str = "state bad";

pub fn faults(worker: Worker) -> View {
    let faults = worker.watch(|overview| overview.faults.clone());
    view! { Indexed(list=faults, view=move |fault| notice(worker, fault)) }
}

fn notice(worker: Worker, fault: RulesFault) -> View {
    let (explanation, remedies) = match fault {
        RulesFault::Policy { cause } => (message("faultPolicy", &[&cause]), Vec::new()),
        RulesFault::RulesLost => (text("faultRulesLost"), vec![worker.button("faultReset", "", Command::ResetRules)]),
        RulesFault::Rules { cause, text } => {
            let copy = text.map(|text| download_link("faultSave", "tabreins-damaged.json", move || text.clone()));
            let reset = worker.button("faultReset", "", Command::ResetRules);
            (message("faultRules", &[&cause]), copy.into_iter().chain([reset]).collect())
        }
    };
    view! { section(class="fault", role="alert") { p { (explanation) } div(class="controls") { (remedies) } } }
}

/// Every way in that is set up.
pub fn connection(worker: Worker) -> View {
    let (others, host) = (worker.watch(other_ways), host(worker));
    view! { Indexed(list=others, view=|(class, key)| view! { p(class=class) { (text(key)) } }) (host) }
}

/// The way in for agents on this computer. Its absence is a fault only if there is no other.
pub fn host(worker: Worker) -> View {
    let state = worker.watch(|overview| (overview.host_error.clone(), other_ways(overview).is_empty()));
    let launched = worker.watch(|overview| overview.launched);
    view! {
        (match state.get_clone() {
            (None, _) => view! { p(class=GOOD) { (text("connected")) } },
            (Some(cause), is_only_way) => {
                let (class, key) = if is_only_way { (BAD, "notConnected") } else { ("state unused", "noHost") };
                view! {
                    p(class=class) { (text(key)) }
                    p(class="hint") { (cause) }
                    p { (text("connectionFix")) }
                    pre { "tabreins install\ntabreins doctor" }
                }
            }
        })
        (launched.get().then(|| hint("launched")))
    }
}

/// The class and message of each way in that needs no native host. They matter only while there is none.
fn other_ways(overview: &Overview) -> Vec<(&'static str, &'static str)> {
    let troubles = || overview.pairings.iter().map(|pairing| pairing.trouble);
    let is_paired = troubles().any(|trouble| trouble != Some(Trouble::Revoked));
    let hubs = if troubles().any(|trouble| trouble.is_none()) { (GOOD, "hubsReach") } else { (BAD, "hubsAway") };
    let ways = [
        (overview.chat_has_model, (GOOD, "chatReady")),
        (is_paired, hubs),
        (!overview.web_apps.is_empty(), (GOOD, "webAppsReach")),
        (overview.settings.gateway.enabled, (GOOD, "gatewayOn")),
    ];
    ways.into_iter().filter(|(is_set_up, _)| *is_set_up && overview.host_error.is_some()).map(|(_, way)| way).collect()
}
