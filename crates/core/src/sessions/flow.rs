//! What a session did, as steps that `tabreins run` can replay.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use tabreins_protocol::{
    Action, Request, TabId, Target,
    tools::{Read, Screenshot, Tabs, TabsAction},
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

impl Flow {
    /// For a session that was already at work when the worker started.
    pub fn resumed() -> Self {
        let caveat = "The extension restarted during this session, and the steps before that are missing.";
        Self { caveats: BTreeSet::from([caveat]), ..Self::default() }
    }

    /// Notes a call that succeeded. `stable` gives each ref a lasting form, and `hidden` knows passwords.
    pub fn add(
        &mut self,
        request: &Request,
        optional: bool,
        tab: TabId,
        stable: &[(Target, Target)],
        hidden: impl Fn(&str) -> bool,
    ) {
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
        match &request.action {
            Action::Fill(fill) => {
                let fields = fill.fields.iter().map(|field| {
                    let target = self.lasting(&field.target, stable);
                    let value = if hidden(&field.value) { self.variable(&field.value) } else { field.value.clone() };
                    json!({"target": target, "value": value})
                });
                args.insert("fields".into(), fields.collect());
            }
            Action::Keyboard(keyboard) => {
                if let Some(text) = keyboard.text.as_deref().filter(|text| hidden(text)) {
                    args.insert("text".into(), self.variable(text).into());
                }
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

    /// The same value typed twice, as in "repeat your password", is one variable. A secret stays a secret.
    fn variable(&mut self, value: &str) -> String {
        if value.contains("{{secret:") {
            return value.into();
        }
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

/// Looking at a page leaves no trace, so it is no step.
fn replayable(request: &Request) -> Option<(&'static str, Map<String, Value>)> {
    match &request.action {
        Action::Tabs(Tabs { action: Some(TabsAction::Open), url: Some(url), .. }) => {
            Some(("navigate", Map::from_iter([("url".into(), url.as_str().into())])))
        }
        Action::Tabs(_) | Action::Snapshot(_) | Action::Find(_) | Action::Inspect(_) => None,
        Action::Screenshot(Screenshot { save: None, .. }) | Action::Read(Read { save: None, .. }) => None,
        _ if !request.tool.is_listed() => None,
        _ => {
            let args = request.written.iter().filter(|(name, _)| *name != "tab");
            Some((request.tool.name, args.map(|(name, value)| (name.clone(), value.clone())).collect()))
        }
    }
}
