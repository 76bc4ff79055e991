//! What else decides the sites of a rule that the person has just added. The highest grant wins, and a block wins over all.

use sycamore::prelude::*;
use tabreins_protocol::{
    Level,
    rules::{Grant, Permission, Rule},
    screens::{Command, Decision, Overview},
};
use tabreins_webext::i18n::{message, text};

use crate::{
    places::{self, RowPlace},
    wording,
    worker::Worker,
};

#[derive(Clone, PartialEq)]
enum Winner {
    Own(Rule),
    Managed(Rule),
    Session { id: String, name: String, grant: Grant },
}

pub fn notices(worker: Worker, added: Rule) -> View {
    let permission = added.permission;
    let winners = worker.watch(move |overview| winners(overview, &added));
    let rows = places::rows(winners, Winner::clone, move |winner, place| notice(worker, &place, winner, permission));
    view! { ul(class="notices") { (rows) } }
}

fn winners(overview: &Overview, added: &Rule) -> Vec<Winner> {
    if !overview.rules.contains(added) {
        return Vec::new();
    }
    let as_rule = |Grant { site, level, .. }| Rule::new(site, Permission::Granted(level));
    let policy = overview.managed.clone();
    let blocks = policy.blocked_sites.into_iter().map(|site| Rule::new(site, Permission::Blocked));
    // The administrator's grants hold against the person's blocks too.
    let is_above = |rule: &Rule| rule.permission > added.permission && rule.site.overlaps(&added.site);
    let wins = |rule: &Rule| match (added.permission, rule.permission) {
        (Permission::Blocked, _) => false,
        (_, Permission::Blocked) => rule.site != added.site && rule.site.overlaps(&added.site),
        _ => rule.site != added.site && is_above(rule),
    };
    let blocks = blocks.filter(|block| added.permission != Permission::Blocked && block.site.overlaps(&added.site));
    let managed = blocks.chain(policy.grants.into_iter().map(as_rule).filter(is_above)).map(Winner::Managed);
    let own = overview.rules.iter().filter(|rule| wins(rule)).cloned().map(Winner::Own);
    let sessions = overview.sessions.iter().filter(|_| added.permission != Permission::Blocked).flat_map(|live| {
        let higher = live.grants.iter().filter(|grant| is_above(&as_rule((*grant).clone())));
        higher.map(|grant| Winner::Session { id: live.id.clone(), name: live.name.clone(), grant: grant.clone() })
    });
    managed.chain(own).chain(sessions).collect()
}

fn notice(worker: Worker, place: &RowPlace, winner: Winner, added: Permission) -> View {
    let told = |key, rule: &Rule| message(key, &[&rule.site.to_string(), &wording::permission(rule.permission)]);
    let lower = |site: String, lower: Command, undo: Command| {
        place.undoable("ruleLower", &site, worker.sender(lower), worker.sender(undo))
    };
    let (words, controls) = match (winner, added) {
        (Winner::Managed(rule), _) => (told("managedRuleWins", &rule), View::default()),
        (Winner::Own(rule), _) if rule.permission == Permission::Blocked => (told("ruleWins", &rule), View::default()),
        (Winner::Own(rule), permission) => {
            let lowered = Rule::new(rule.site.clone(), permission);
            let words = if place.is_removed { told("ruleLowered", &lowered) } else { told("ruleWins", &rule) };
            (words, lower(rule.site.to_string(), Command::SetRules(vec![lowered]), Command::SetRules(vec![rule])))
        }
        (Winner::Session { id, name, grant }, permission) => {
            let level = if let Permission::Granted(level) = permission { level } else { Level::Read };
            let site = grant.site.to_string();
            let words = match place.is_removed {
                true => message("ruleLowered", &[&site, &wording::level(level)]),
                false => message("sessionGrantWins", &[&site, &wording::level(grant.level), &name]),
            };
            let set = |grant| Command::Restore { session: id.clone(), decision: Decision::Granted(grant) };
            (words, lower(site, set(Grant { level, guarded: level == Level::Act, ..grant.clone() }), set(grant)))
        }
    };
    view! { li { span { (words) } (controls) } }
}

/// For a rule that took the place of another for the same pattern.
pub fn replacement(worker: Worker, before: Rule) -> View {
    let site = before.site.to_string();
    let words = message("ruleReplaced", &[&site, &wording::permission(before.permission)]);
    let (is_back, restore) = (create_signal(false), worker.sender(Command::SetRules(vec![before])));
    let undo = move || {
        restore();
        is_back.set(true);
    };
    let words = move || if is_back.get() { text("undone") } else { words.clone() };
    view! {
        ul(class="notices") { li { span { (words()) } (places::button(!is_back.get(), "undo", &site, undo.clone())) } }
    }
}
