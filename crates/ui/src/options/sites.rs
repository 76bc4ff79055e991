//! The lasting rules: the administrator's, then the person's, with a form to add one.

use sycamore::prelude::*;
use tabreins_protocol::{
    SitePattern,
    rules::{ManagedPolicy, Permission, Rule},
    screens::Command,
};
use tabreins_webext::i18n::{message, text};

use super::{hint, row};
use crate::{wording, worker::Worker};

pub fn editor(worker: Worker) -> View {
    let rules = worker.watch(|overview| overview.rules.clone());
    let managed = worker.watch(|overview| overview.managed.clone());
    let form = new_rule(worker);
    view! {
        ul(class="rows") {
            (managed_rows(&managed.get_clone()))
            Indexed(list=rules, view=move |rule| rule_row(worker, rule))
        }
        (rules.with(Vec::is_empty).then(|| hint("sitesNone")))
        (form)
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

fn rule_row(worker: Worker, Rule { site, permission }: Rule) -> View {
    let label_key = if permission == Permission::Blocked { "unblock" } else { "revoke" };
    let shown = site.to_string();
    let remove = worker.button(label_key, &shown, Command::RemoveRule(site));
    row(shown, wording::permission(permission), remove)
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
    let problem = create_signal(String::new());

    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let permission = permissions[chosen.with(|index| index.parse().unwrap_or(0))];
        let site = typed.with(|typed| typed.parse::<SitePattern>()).map_err(|error| error.message);
        match site.and_then(|site| checked(Rule { site, permission })) {
            Ok(rule) => {
                worker.send(&Command::SetRules(vec![rule]));
                typed.set(String::new());
                problem.set(String::new());
            }
            Err(reason) => problem.set(reason),
        }
    };
    view! {
        form(class="controls", on:submit=add) {
            input(aria-label=text("ruleSite"), placeholder=text("ruleExample"), required=true, bind:value=typed)
            select(aria-label=text("rulePermission"), bind:value=chosen) { (choices) }
            button { (text("ruleAdd")) }
        }
        p(class="error", role="alert") { (problem.get_clone()) }
    }
}
