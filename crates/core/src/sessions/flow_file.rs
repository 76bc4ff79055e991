//! A recording as the text of a flow file, with one step to a line.

use serde_json::{Value, json};
use tabreins_hiding::{HIDDEN, Hider};
use tabreins_page::sensitive::cards_in;
use tabreins_protocol::flow::{Fingerprint, RecordedStep, SEEN_PREFIX, VERSION_WITH_TABS};

use super::Flow;

/// One target may name several elements, on different pages.
const FINGERPRINTS_PER_TARGET: usize = 5;

fn is_tabs(step: &RecordedStep, action: &str) -> bool {
    step.tool == "tabs" && step.args["action"] == action
}

impl Flow {
    /// A flow that never goes back to a tab can do in one, and so stays at version 1.
    fn needs_tabs(&self) -> bool {
        let steps = Vec::from_iter(self.steps.iter().filter(|step| !is_tabs(step, "close")));
        steps.windows(2).any(|pair| pair[0].tab != pair[1].tab && !is_tabs(pair[1], "open"))
    }

    /// The steps as a replay takes them.
    pub fn replayed(&self, hider: &Hider) -> Vec<RecordedStep> {
        let (mut steps, needs_tabs) = (self.steps.clone(), self.needs_tabs());
        steps.truncate(steps.iter().rposition(|step| !is_tabs(step, "close")).map_or(0, |last| last + 1));
        steps.retain(|step| needs_tabs || !is_tabs(step, "close"));
        for step in &mut steps {
            if !needs_tabs && is_tabs(step, "open") {
                step.tool = "navigate".into();
                step.args.shift_remove("action");
            }
            step.tab = if needs_tabs { step.tab } else { 1 };
            step.elements.iter_mut().for_each(|(_, seen)| hide_in(seen, hider));
        }
        steps
    }

    /// Fingerprints would only cost an agent tokens, so they go into a saved file alone.
    pub fn text(&self, hider: &Hider, with_fingerprints: bool) -> String {
        let (steps, mut current) = (self.replayed(hider), 1);
        let lines = Vec::from_iter(steps.iter().map(|step| {
            let mut line = json!({"tool": step.tool, "args": step.args});
            if std::mem::replace(&mut current, step.tab) != step.tab && !is_tabs(step, "open") {
                line["args"]["tab"] = step.tab.into();
            }
            if step.optional {
                line["optional"] = true.into();
            }
            format!("\n    {line}")
        }));
        let version = if self.needs_tabs() { VERSION_WITH_TABS } else { 1 };
        let vars = Some(fingerprints_of(steps).join(",")).filter(|vars| with_fingerprints && !vars.is_empty());
        let vars = vars.map(|vars| format!(",\n  \"vars\": {{{vars}\n  }}")).unwrap_or_default();
        format!("{{\n  \"version\": {version},\n  \"steps\": [{}\n  ]{vars}\n}}\n", lines.join(","))
    }
}

fn fingerprints_of(steps: Vec<RecordedStep>) -> Vec<String> {
    let mut by_target: Vec<(String, Vec<Fingerprint>)> = Vec::new();
    for (target, seen) in steps.into_iter().flat_map(|step| step.elements) {
        let seen = Fingerprint { markup: None, ..seen };
        match by_target.iter_mut().find(|(known, _)| *known == target) {
            Some((_, all)) if all.contains(&seen) || all.len() == FINGERPRINTS_PER_TARGET => {}
            Some((_, all)) => all.push(seen),
            None => by_target.push((target, vec![seen])),
        }
    }
    let line = |(target, all): (String, _)| {
        format!("\n    {}: {}", Value::from(format!("{SEEN_PREFIX}{target}")), Value::from(json!(all).to_string()))
    };
    by_target.into_iter().map(line).collect()
}

/// A link's address may hold a token, and a page may have shown what was hidden only later.
pub fn hide_in(seen: &mut Fingerprint, hider: &Hider) {
    let is_harmless = |text: &String| hider.address(text) == *text && cards_in(text).is_empty();
    seen.keys.retain(is_harmless);
    seen.others.retain(is_harmless);
    if !is_harmless(&seen.link) {
        seen.link.clear();
    }
    for neighbour in seen.before.iter_mut().chain(&mut seen.after).filter(|it| !is_harmless(&it.2)) {
        neighbour.2.clear();
    }
    let neighbours = seen.before.iter_mut().chain(&mut seen.after).map(|neighbour| &mut neighbour.1);
    for text in neighbours.chain(&mut seen.row).chain(&mut seen.section).chain([&mut seen.name]) {
        *text = hider.text(text).into_owned();
        while let Some(card) = cards_in(text).pop() {
            text.replace_range(card, HIDDEN);
        }
    }
}
