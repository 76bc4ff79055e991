//! Whether agents can reach this browser, and what to do when they cannot.

use sycamore::prelude::*;
use tabreins_protocol::screens::{Command, Fault};
use tabreins_webext::i18n::{message, text};

use super::{download_link, hint};
use crate::worker::Worker;

pub fn faults(worker: Worker) -> View {
    let faults = worker.watch(|overview| overview.faults.clone());
    view! { Indexed(list=faults, view=move |fault| notice(worker, fault)) }
}

fn notice(worker: Worker, fault: Fault) -> View {
    let (explanation, remedies) = match fault {
        Fault::Policy { cause } => (message("faultPolicy", &[&cause]), Vec::new()),
        Fault::RulesLost => (text("faultRulesLost"), vec![worker.button("faultReset", "", Command::ResetRules)]),
        Fault::Rules { cause, text } => {
            let copy = text.map(|text| download_link("faultSave", "tabreins-damaged.json", move || text.clone()));
            let reset = worker.button("faultReset", "", Command::ResetRules);
            (message("faultRules", &[&cause]), copy.into_iter().chain([reset]).collect())
        }
    };
    view! { section(class="fault", role="alert") { p { (explanation) } div(class="controls") { (remedies) } } }
}

pub fn connection(worker: Worker) -> View {
    let host_error = worker.watch(|overview| overview.host_error.clone());
    let launched = worker.watch(|overview| overview.launched);
    view! {
        (match host_error.get_clone() {
            None => view! { p(class="state good") { (text("connected")) } },
            Some(cause) => view! {
                p(class="state bad") { (text("notConnected")) }
                p(class="hint") { (cause) }
                p { (text("connectionFix")) }
                pre { "tabreins install\ntabreins doctor" }
            },
        })
        (launched.get().then(|| hint("launched")))
    }
}
