//! What a session did, as steps that `tabreins run` can replay.

use std::{collections::BTreeSet, ops::Range};

use serde_json::{Map, Value, json};
use tabreins_hiding::{Found, Hider, replaced};
use tabreins_protocol::{
    Request, TabId, Target, ToolArgs,
    tools::{Keyboard, Tabs, TabsAction},
};

const FILE_VERSION: u32 = 1;
const MOST_STEPS: usize = 1_000;
const MOST_BYTES: usize = 2_000_000;

#[derive(Default)]
pub struct Flow {
    /// Each as one line of JSON.
    steps: Vec<String>,
    bytes: usize,
    variables: Vec<String>,
    caveats: BTreeSet<&'static str>,
    tab: Option<TabId>,
}

/// What a tool found out that its step needs.
#[derive(Clone, Default)]
pub struct Recorded {
    /// Each target that held a ref, with one that names the same element by role and name.
    pub stable_targets: Vec<(Target, Target)>,
    pub private: Vec<PrivateArgument>,
}

/// Where a call's arguments spell out a password or the like.
#[derive(Clone, Debug, PartialEq)]
pub struct PrivateArgument {
    /// Which of a `fill`'s fields. Zero for any other tool.
    pub field: usize,
    pub range: Range<usize>,
}

impl Recorded {
    fn private_in(&self, hider: &Hider, field: usize, text: &str) -> Vec<Range<usize>> {
        let typed = self.private.iter().filter(|it| it.field == field).map(|it| it.range.clone());
        typed.chain(ranges(hider.find_in_text(text))).collect()
    }
}

fn ranges(found: Vec<Found<'_>>) -> Vec<Range<usize>> {
    found.into_iter().map(|found| found.range).collect()
}

impl Flow {
    /// For a session that was already at work when the worker started.
    pub fn resumed() -> Self {
        let caveat = "The extension restarted during this session, and the steps before that are missing.";
        Self { caveats: BTreeSet::from([caveat]), ..Self::default() }
    }

    /// Notes a call that succeeded.
    pub fn add(&mut self, request: &Request, optional: bool, tab: TabId, recorded: &Recorded, hider: &Hider) {
        let stable = &recorded.stable_targets;
        let Some((tool, mut args)) = replayable(request) else { return };
        if self.steps.len() >= MOST_STEPS || self.bytes >= MOST_BYTES {
            self.caveats.insert("A flow holds 1,000 steps and 2 MB, and the later steps are missing.");
            return;
        }
        if self.tab.replace(tab).is_some_and(|last| last != tab) && tool != "navigate" {
            self.caveats.insert("The session moved between tabs, but a flow replays in one. Check its steps.");
        }
        for name in ["target", "to"] {
            let written = args.get(name).and_then(Value::as_str).and_then(|text| text.parse().ok());
            if let Some(target) = written {
                args.insert(name.into(), self.lasting(&target, stable).into());
            }
        }
        for (name, value) in &mut args {
            let Some(text) = value.as_str() else { continue };
            let hidden = match (&request.args, name.as_str()) {
                (ToolArgs::Keyboard(_) | ToolArgs::Dialog(_), "text") => recorded.private_in(hider, 0, text),
                (ToolArgs::Navigate(_), "url") => ranges(hider.find_in_address(text)),
                (_, "text" | "gone" | "url" | "script" | "ask") => ranges(hider.find_in_text(text)),
                _ => continue,
            };
            *value = self.with_variables(text, hidden).into();
        }
        match &request.args {
            ToolArgs::Fill(fill) => {
                let fields = fill.fields.iter().enumerate().map(|(number, field)| {
                    let value = self.with_variables(&field.value, recorded.private_in(hider, number, &field.value));
                    json!({"target": self.lasting(&field.target, stable), "value": value})
                });
                args.insert("fields".into(), fields.collect());
            }
            ToolArgs::Keyboard(Keyboard { keys: Some(keys), .. }) if !recorded.private.is_empty() => {
                args.insert("keys".into(), self.variable(&keys.to_string()).into());
            }
            _ => {}
        }
        let mut step = json!({"tool": tool, "args": args});
        if optional {
            step["optional"] = true.into();
        }
        self.steps.push(step.to_string());
        self.bytes += self.steps.last().map_or(0, String::len);
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The file, with one step to a line.
    pub fn text(&self) -> String {
        let steps: Vec<_> = self.steps.iter().map(|step| format!("\n    {step}")).collect();
        format!("{{\n  \"version\": {FILE_VERSION},\n  \"steps\": [{}\n  ]\n}}\n", steps.join(","))
    }

    /// What the agent should know before it trusts the file.
    pub fn notes(&self) -> Vec<String> {
        let flags: Vec<_> = (1..=self.variables.len()).map(|n| format!("--var {}=VALUE", variable_name(n))).collect();
        let variables = format!("Hidden values became variables. Replay with {}.", flags.join(" "));
        self.caveats.iter().map(|caveat| (*caveat).into()).chain((!flags.is_empty()).then_some(variables)).collect()
    }

    fn lasting(&mut self, target: &Target, stable: &[(Target, Target)]) -> String {
        let lasting = stable.iter().find(|(written, _)| written == target).map_or(target, |(_, lasting)| lasting);
        if lasting.first_ref().is_some() {
            self.caveats.insert("A step still names a ref, which will not replay. Give it a role and name.");
        }
        lasting.to_string()
    }

    fn with_variables(&mut self, text: &str, mut hidden: Vec<Range<usize>>) -> String {
        hidden.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        hidden.dedup_by(|later, earlier| later.start < earlier.end);
        hidden.retain(|range| text.get(range.clone()).is_some_and(|value| !value.is_empty()));
        let names: Vec<String> = hidden.iter().map(|range| self.variable(&text[range.clone()])).collect();
        replaced(text, hidden.into_iter().zip(&names).map(|(range, marker)| Found { range, marker }).collect()).into()
    }

    /// The same value typed twice, as in "repeat your password", is one variable.
    fn variable(&mut self, value: &str) -> String {
        let index = self.variables.iter().position(|known| known == value).unwrap_or_else(|| {
            self.variables.push(value.into());
            self.variables.len() - 1
        });
        format!("{{{{var:{}}}}}", variable_name(index + 1))
    }
}

fn variable_name(number: usize) -> String {
    if number == 1 { "password".into() } else { format!("password{number}") }
}

fn replayable(request: &Request) -> Option<(&'static str, Map<String, Value>)> {
    match &request.args {
        ToolArgs::Tabs(Tabs { action: Some(TabsAction::Open), url: Some(url), .. }) => {
            Some(("navigate", Map::from_iter([("url".into(), url.as_str().into())])))
        }
        _ if !request.traits().is_recorded => None,
        _ => {
            let args = request.written.iter().filter(|(name, _)| *name != "tab");
            Some((request.tool.name, args.map(|(name, value)| (name.clone(), value.clone())).collect()))
        }
    }
}
