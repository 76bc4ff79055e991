//! What a file would change, shown before anything does.

use std::collections::HashMap;

use sycamore::prelude::*;
use tabreins_protocol::{
    backup::{Backup, RuleChange, Setting},
    rules::Rule,
    screens::Command,
    settings::Settings,
};
use tabreins_webext::i18n::{message, text};
use wasm_bindgen::JsCast;

use super::{hint, row};
use crate::{places, wording, worker::Worker};

/// What an import did, and so what Undo takes back.
#[derive(Clone)]
struct Done {
    effects: Vec<(Rule, RuleChange)>,
    replaced: Vec<Setting>,
}

pub fn preview(worker: Worker, backup: Backup, close: impl Fn() + Copy + 'static) -> View {
    let (own, settings) = (worker.watch(|it| it.rules.clone()), worker.watch(|it| it.settings.clone()));
    let (done, ticked) = (create_signal(None::<Done>), create_signal(Vec::<Setting>::new()));
    let with_old_value = |new: &Setting| (new.clone().apply(&mut settings.get_clone()), new.clone());
    let mut changes: Vec<_> = backup.settings.iter().map(with_old_value).filter(|(old, new)| old != new).collect();
    // Only its own switch, beside its warning, turns the gateway on.
    let wants_gateway = changes.extract_if(.., |(_, new)| *new == Setting::Gateway(true)).count() > 0;
    let has_choices = !changes.is_empty();
    let choices: Vec<View> = changes.into_iter().map(|(old, new)| choice(&old, new, ticked, done)).collect();

    // It follows the person's rules until the import, so that what happens is what was shown.
    let effects = create_selector(move || {
        done.get_clone().map_or_else(|| own.with(|own| backup.effects_on(own)), |it| it.effects)
    });
    let apply = move || {
        let effects = effects.get_clone();
        let rules: Vec<_> = taken(&effects).cloned().collect();
        done.set(Some(Done { effects, replaced: change(worker, settings.get_clone(), ticked.get_clone()) }));
        if !rules.is_empty() {
            worker.send(&Command::SetRules(rules));
        }
    };
    let undo = move || {
        let Some(Done { effects, replaced }) = done.get_clone() else { return };
        take_back(worker, effects, &own.get_clone());
        change(worker, settings.get_clone(), replaced);
        done.set(None);
    };
    let count = move || effects.with(|effects| taken(effects).count());
    let is_done = create_selector(move || done.with(Option::is_some));
    let summary = move || match done.get_clone() {
        Some(Done { replaced, .. }) => message("imported", &[&count().to_string(), &replaced.len().to_string()]),
        None if count() == 0 && !has_choices => text("importNothing"),
        None => text("importPreview"),
    };
    let can_apply = create_selector(move || !is_done.get() && (count() > 0 || !ticked.with(Vec::is_empty)));
    let shown = create_node_ref();
    on_mount(move || shown.get().unchecked_into::<web_sys::Element>().scroll_into_view());
    view! {
        div(class="preview", r#ref=shown) {
            p(role="status") { strong { (summary()) } }
            ul(class="rows scrolling", tabindex="0", hidden=effects.with(Vec::is_empty)) {
                Indexed(list=effects, view=effect_row)
            }
            fieldset(hidden=!has_choices) { legend { (text("importSettings")) } (choices) }
            (wants_gateway.then(|| hint("importGateway")))
            div(class="controls") {
                (places::button(!is_done.get(), "pairingCancel", "", close))
                (places::button(can_apply.get(), "importConfirm", "", apply))
                (places::button(is_done.get(), "undo", &text("import"), undo))
            }
        }
    }
}

fn taken(effects: &[(Rule, RuleChange)]) -> impl Iterator<Item = &Rule> {
    effects.iter().filter(|(_, effect)| !matches!(effect, RuleChange::YieldsTo(_))).map(|(rule, _)| rule)
}

/// Gives the values that were replaced.
fn change(worker: Worker, mut settings: Settings, changes: Vec<Setting>) -> Vec<Setting> {
    let replaced: Vec<_> = changes.into_iter().map(|change| change.apply(&mut settings)).collect();
    if !replaced.is_empty() {
        worker.send(&Command::SaveSettings(settings));
    }
    replaced
}

/// A rule that the person has changed since stays as it is.
fn take_back(worker: Worker, effects: Vec<(Rule, RuleChange)>, own: &[Rule]) {
    let own: HashMap<_, _> = own.iter().map(|rule| (&rule.site, rule.permission)).collect();
    let unchanged = effects.into_iter().filter(|(rule, _)| own.get(&rule.site) == Some(&rule.permission));
    let (mut added, mut replaced) = (Vec::new(), Vec::new());
    for (Rule { site, .. }, effect) in unchanged {
        match effect {
            RuleChange::Added => added.push(site),
            RuleChange::Replaces(permission) => replaced.push(Rule::new(site, permission)),
            RuleChange::YieldsTo(_) => {}
        }
    }
    worker.send(&Command::RemoveRules(added));
    worker.send(&Command::SetRules(replaced));
}

fn effect_row((rule, effect): (Rule, RuleChange)) -> View {
    let wanted = wording::permission(rule.permission);
    let state = match effect {
        RuleChange::Added => message("importAdds", &[&wanted]),
        RuleChange::Replaces(before) => format!("{} → {wanted}", wording::permission(before)),
        RuleChange::YieldsTo(own) => {
            message("importKeeps", &[&wanted, &own.site.to_string(), &wording::permission(own.permission)])
        }
    };
    row(rule.site.to_string(), state, View::default())
}

fn choice(old: &Setting, new: Setting, ticked: Signal<Vec<Setting>>, done: Signal<Option<Done>>) -> View {
    let ((label_key, from), (_, to)) = (described(old), described(&new));
    let words = format!("{}: {from} → {to}", text(label_key));
    let flip = move |_| {
        ticked.update(|ticked| match ticked.iter().position(|setting| *setting == new) {
            Some(index) => drop(ticked.remove(index)),
            None => ticked.push(new.clone()),
        });
    };
    view! {
        label(class="choice") { input(r#type="checkbox", disabled=done.with(Option::is_some), on:change=flip) (words) }
    }
}

/// The key of a setting's label, and its value.
fn described(setting: &Setting) -> (&'static str, String) {
    let switch = |is_on: &bool| text(if *is_on { "switchOn" } else { "switchOff" });
    match setting {
        Setting::BrowserName(name) => ("settingName", format!("“{name}”")),
        Setting::TabLimit(limit) => ("settingTabLimit", limit.to_string()),
        Setting::OwnWindow(is_on) => ("settingOwnWindow", switch(is_on)),
        Setting::TabGroups(is_on) => ("settingTabGroups", switch(is_on)),
        Setting::Sound(is_on) => ("alertSound", switch(is_on)),
        Setting::Notification(is_on) => ("alertNotification", switch(is_on)),
        Setting::Gateway(is_on) => ("gatewayEnabled", switch(is_on)),
        Setting::GatewayPort(port) => ("importGatewayPort", port.to_string()),
        Setting::Confirm(None) => ("section_guards", switch(&false)),
        Setting::Confirm(Some(confirm)) => ("section_guards", wording::confirm(*confirm)),
        Setting::Sensitive(sites) if sites.is_empty() => ("guardSensitive", switch(&false)),
        Setting::Sensitive(sites) => {
            ("guardSensitive", Vec::from_iter(sites.iter().map(ToString::to_string)).join(", "))
        }
    }
}
