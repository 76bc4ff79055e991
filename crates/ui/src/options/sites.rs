//! The lasting rules: the administrator's, then the person's, with a form to add one.

use sycamore::prelude::*;
use tabreins_protocol::{
    SitePattern,
    rules::{ManagedPolicy, Permission, Rule},
    screens::Command,
};
use tabreins_webext::i18n::{message, text};

use super::{hint, overruled, row};
use crate::{
    places::{self, RowPlace},
    wording,
    worker::Worker,
};

pub fn editor(worker: Worker) -> View {
    let rules = worker.watch(|overview| overview.rules.clone());
    let managed = worker.watch(|overview| overview.managed.clone());
    let form = new_rule(worker);
    let rows = places::rows(rules, |rule| rule.site.clone(), move |rule, place| rule_row(worker, &place, rule));
    // The form comes first, or a new rule's Revoke would appear where Add was.
    view! {
        (form)
        ul(class="rows") {
            (managed_rows(&managed.get_clone()))
            (rows)
        }
        (rules.with(Vec::is_empty).then(|| hint("sitesNone")))
    }
}

/// A block may be as wide as the person likes, but a grant must not reach strangers' sites.
pub fn checked(rule: Rule) -> Result<Rule, String> {
    match rule.permission {
        Permission::Granted(_) if rule.site.clone().with_one_owner().is_err() => {
            Err(message("tooBroad", &[&rule.site.to_string()]))
        }
        _ => Ok(rule),
    }
}

fn rule_row(worker: Worker, place: &RowPlace, rule: Rule) -> View {
    let label_key = if rule.permission == Permission::Blocked { "unblock" } else { "revoke" };
    let (site, state) = (rule.site.to_string(), place.state(wording::permission(rule.permission)));
    let remove = worker.sender(Command::RemoveRules(vec![rule.site.clone()]));
    let guard = if rule.grants_act() && !place.is_removed { guard_switch(worker, &rule) } else { View::default() };
    let controls = place.undoable(label_key, &site, remove, worker.sender(Command::SetRules(vec![rule])));
    row(site, state, view! { (guard) (controls) })
}

fn guard_switch(worker: Worker, rule: &Rule) -> View {
    let (is_on, label) = (rule.guarded == Some(true), text("guardAsks"));
    let (name, flip) =
        (format!("{label} {}", rule.site), worker.sender(Command::SetRules(vec![rule.clone().guarded(!is_on)])));
    view! {
        label(class="choice guard", title=text("guardRisky")) {
            input(r#type="checkbox", aria-label=name, checked=is_on, on:change=move |_| flip())
            (label)
        }
    }
}

fn managed_rows(policy: &ManagedPolicy) -> Vec<View> {
    let blocked = policy.blocked_sites.iter().map(|site| (site.to_string(), text("blocked")));
    let allowed = policy.allowed_sites.iter().map(|site| (site.to_string(), text("managedAllowed")));
    let granted = policy.grants.iter().map(|grant| (grant.site.to_string(), wording::level(grant.level)));
    let ceiling = policy.max_level.map(|level| (text("managedCeiling"), wording::level(level)));
    let lines = blocked.chain(allowed).chain(granted).chain(ceiling);
    lines.map(|(subject, state)| row(subject, state, view! { small { (text("managed")) } })).collect()
}

fn new_rule(worker: Worker) -> View {
    let permissions: Vec<_> =
        wording::LEVELS.map(Permission::Granted).into_iter().chain([Permission::Blocked]).collect();
    let choice = |(index, permission): (usize, &Permission)| {
        let (value, label) = (index.to_string(), wording::permission(*permission));
        view! { option(value=value) { (label) } }
    };
    let choices: Vec<View> = permissions.iter().enumerate().map(choice).collect();
    let (typed, chosen) = (create_signal(String::new()), create_signal("0".to_owned()));
    let (problem, rules) = (create_signal(String::new()), worker.watch(|overview| overview.rules.clone()));
    // The last rule that was added, and the one that it replaced.
    let added = create_signal(None::<(Rule, Option<Rule>)>);

    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let permission = permissions[chosen.with(|index| index.parse().unwrap_or(0))];
        let site = typed.with(|typed| typed.parse::<SitePattern>()).map_err(|error| error.message);
        match site.and_then(|site| checked(Rule::new(site, permission))) {
            Ok(rule) => {
                let replaced = rules.get_clone().into_iter().find(|own| own.site == rule.site && *own != rule);
                worker.send(&Command::SetRules(vec![rule.clone()]));
                added.set(Some((rule, replaced)));
                typed.set(String::new());
                problem.set(String::new());
            }
            Err(reason) => problem.set(reason),
        }
    };
    let consequences = move |(rule, replaced): (Rule, Option<Rule>)| {
        let replacement = replaced.map(|before| overruled::replacement(worker, before));
        View::from(Vec::from_iter(replacement.into_iter().chain([overruled::notices(worker, rule)])))
    };
    view! {
        form(class="controls", on:submit=add) {
            input(aria-label=text("ruleSite"), placeholder=text("ruleExample"), required=true, bind:value=typed)
            select(aria-label=text("rulePermission"), bind:value=chosen) { (choices) }
            button { (text("ruleAdd")) }
        }
        p(class="error", role="alert") { (problem.get_clone()) }
        div(class="consequences", role="status") { (added.get_clone().map(|added| untrack(|| consequences(added)))) }
    }
}
