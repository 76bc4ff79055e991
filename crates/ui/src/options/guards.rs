//! The guards that hold for every agent, and the controls that the person is no longer asked about.

use sycamore::prelude::*;
use tabreins_protocol::{
    SitePattern,
    guards::{AllowedControl, Confirm, Guards},
    rules::{ManagedPolicy, Rule},
    screens::Command,
};
use tabreins_webext::i18n::{message, text};

use super::{hint, row};
use crate::{
    places::{self, RowPlace},
    wording,
    worker::Worker,
};

/// Shown until the person has chosen for the grants that are older than the guard.
pub fn offer(worker: Worker) -> View {
    let is_undecided = |rule: &&Rule| rule.grants_act() && rule.guarded.is_none();
    let undecided = worker.watch(move |all| all.rules.iter().filter(is_undecided).cloned().collect::<Vec<_>>());
    let count = create_selector(move || undecided.with(Vec::len));
    let choose = move |guarded: bool| {
        let rules = undecided.get_clone().into_iter().map(|rule| rule.guarded(guarded)).collect();
        worker.send(&Command::SetRules(rules));
    };
    view! {
        ((count.get() > 0).then(|| view! {
            section(class="offer", aria-labelledby="offer") {
                h2(id="offer") { (text("guardOffer")) }
                p { (message("guardOfferDetail", &[&count.get().to_string()])) }
                div(class="controls") {
                    button(class="primary", on:click=move |_| choose(true)) { (text("guardOfferYes")) }
                    button(on:click=move |_| choose(false)) { (text("guardOfferNo")) }
                }
            }
        }))
    }
}

pub fn editor(worker: Worker) -> View {
    let switches = Vec::from([Confirm::Risky, Confirm::Writes].map(|confirm| switch(worker, confirm)));
    let (detail, form) = (hint("guardsDetail"), new_sensitive_site(worker));
    let managed = worker.watch(|overview| overview.managed.clone());
    let sites = worker.watch(|overview| overview.settings.guards.sensitive.clone());
    let sites = places::rows(sites, SitePattern::clone, move |site, place| sensitive_row(worker, &place, site));
    let controls = worker.watch(|overview| overview.allowed_controls.clone());
    let controls = places::rows(controls, AllowedControl::clone, move |it, place| control_row(worker, &place, it));
    view! {
        (detail)
        div { (switches) }
        (form)
        ul(class="rows") { (managed_rows(&managed.get_clone())) (sites) (controls) }
    }
}

/// Gives what sends a change of the guards, and leaves the other settings as they are by then.
fn saver(worker: Worker) -> impl Fn(&dyn Fn(&mut Guards)) + Copy {
    let saved = worker.watch(|overview| overview.settings.clone());
    move |change| {
        let mut settings = saved.get_clone();
        change(&mut settings.guards);
        worker.send(&Command::SaveSettings(settings));
    }
}

fn switch(worker: Worker, confirm: Confirm) -> View {
    let is_managed = worker.watch(move |overview| overview.managed.confirm >= Some(confirm));
    let is_own = worker.watch(move |overview| overview.settings.guards.confirm >= Some(confirm));
    let below = (confirm == Confirm::Writes).then_some(Confirm::Risky);
    let save = saver(worker);
    let flip = move |_| save(&|guards| guards.confirm = if is_own.get() { below } else { Some(confirm) });
    let is_on = move || is_own.get() || is_managed.get();
    view! {
        label(class="choice") {
            input(r#type="checkbox", prop:checked=is_on, disabled=is_managed.get(), on:change=flip)
            span { (wording::confirm(confirm)) small { (if is_managed.get() { text("managed") } else { String::new() }) } }
        }
    }
}

fn set_sensitive(guards: &mut Guards, site: &SitePattern, is_sensitive: bool) {
    guards.sensitive.retain(|other| other != site);
    guards.sensitive.extend(is_sensitive.then(|| site.clone()));
    guards.sensitive.sort();
}

fn new_sensitive_site(worker: Worker) -> View {
    let (typed, problem, save) = (create_signal(String::new()), create_signal(String::new()), saver(worker));
    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        match typed.with(|typed| typed.parse::<SitePattern>()) {
            Ok(site) => {
                save(&|guards| set_sensitive(guards, &site, true));
                typed.set(String::new());
                problem.set(String::new());
            }
            Err(error) => problem.set(error.message),
        }
    };
    let detail = hint("guardSensitiveDetail");
    view! {
        (detail)
        form(class="controls", on:submit=add) {
            input(aria-label=text("guardSensitive"), placeholder="bank.example", required=true, bind:value=typed)
            button { (text("guardSensitiveAdd")) }
        }
        p(class="error", role="alert") { (problem.get_clone()) }
    }
}

fn managed_rows(policy: &ManagedPolicy) -> Vec<View> {
    let line =
        |site: &SitePattern| row(site.to_string(), text("guardSensitive"), view! { small { (text("managed")) } });
    policy.sensitive_sites.iter().map(line).collect()
}

fn sensitive_row(worker: Worker, place: &RowPlace, site: SitePattern) -> View {
    let (shown, save) = (site.to_string(), saver(worker));
    let set = |is_sensitive: bool| {
        let site = site.clone();
        move || save(&|guards| set_sensitive(guards, &site, is_sensitive))
    };
    let controls = place.undoable("webAppRemove", &shown, set(false), set(true));
    row(shown, place.state(text("guardSensitive")), controls)
}

fn control_row(worker: Worker, place: &RowPlace, control: AllowedControl) -> View {
    let shown = format!("“{}” {}", control.control, control.site);
    let set = |allowed| worker.sender(Command::SetControl { control: control.clone(), allowed });
    let controls = place.undoable("guardAskAgain", &shown, set(false), set(true));
    row(shown, place.state(text("guardNotAsked")), controls)
}
