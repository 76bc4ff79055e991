//! What a session did, as steps that `tabreins run` can replay.

use std::{collections::BTreeSet, ops::Range};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tabreins_hiding::{Found, HIDDEN, Hider, replaced};
use tabreins_page::sensitive::{is_card_number, tells_of_a_secret};
use tabreins_protocol::{
    Request, TabId, Target, ToolArgs,
    flow::{Fingerprint, RecordedStep},
    order::Order,
    tools::Keyboard,
};

use super::Lesson;

const MOST_STEPS: usize = 1_000;
const MOST_BYTES: usize = 2_000_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Flow {
    #[serde(skip)]
    pub steps: Vec<RecordedStep>,
    /// How many blocks of its first steps have been stored apart.
    pub stored_blocks: usize,
    bytes: usize,
    variables: Vec<String>,
    caveats: BTreeSet<String>,
    /// In the order in which they opened.
    tabs: Vec<TabId>,
    /// While the person is showing a task.
    pub lesson: Option<Lesson>,
    /// A step was taken in a private window, of which nothing is stored.
    pub is_private: bool,
}

/// What a tool found out that its step needs.
#[derive(Clone, Default)]
pub struct Recorded {
    pub elements: Vec<RecordedElement>,
    pub private: Vec<PrivateArgument>,
}

#[derive(Clone)]
pub struct RecordedElement {
    pub written: Target,
    /// For a target that held a ref: one that names the same element by role and name.
    pub stable: Option<Target>,
    pub fingerprint: Fingerprint,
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

pub fn ranges(found: Vec<Found<'_>>) -> Vec<Range<usize>> {
    found.into_iter().map(|found| found.range).collect()
}

impl Flow {
    /// For a session that was already at work when the worker started, and whose recording was not kept.
    pub fn resumed() -> Self {
        let mut flow = Self::default();
        flow.warn("The extension restarted during this session, and the steps before that are missing.");
        flow
    }

    pub fn warn(&mut self, caveat: &str) {
        self.caveats.insert(caveat.into());
    }

    /// Notes a call that succeeded.
    pub fn add(&mut self, request: &Request, optional: bool, tab: TabId, recorded: &Recorded, hider: &Hider) {
        let (mut args, mut elements) = (request.written.clone(), Vec::new());
        args.shift_remove("tab");
        let mut lasting = |flow: &mut Self, target: &Target| {
            let element = recorded.elements.iter().find(|element| element.written == *target);
            let lasting = element.and_then(|element| element.stable.as_ref()).unwrap_or(target);
            if lasting.first_ref().is_some() {
                flow.warn("A step still names a ref, which will not replay. Give it a role and name.");
            }
            elements.extend(element.map(|element| (lasting.to_string(), element.fingerprint.clone())));
            lasting.to_string()
        };
        for name in ["target", "to"] {
            let written = args.get(name).and_then(Value::as_str).and_then(|text| text.parse().ok());
            if let Some(target) = written {
                args.insert(name.into(), lasting(self, &target).into());
            }
        }
        for (name, value) in &mut args {
            self.hide_in_argument(&request.args, name, value, recorded, hider);
        }
        match &request.args {
            ToolArgs::Fill(fill) => {
                let fields = fill.fields.iter().enumerate().map(|(number, field)| {
                    let value = self.with_variables(&field.value, recorded.private_in(hider, number, &field.value));
                    json!({"target": lasting(self, &field.target), "value": value})
                });
                args.insert("fields".into(), fields.collect());
            }
            ToolArgs::Keyboard(Keyboard { keys: Some(keys), .. }) if !recorded.private.is_empty() => {
                args.insert("keys".into(), self.variable(&keys.to_string()).into());
            }
            _ => {}
        }
        if self.push(request.tool.name, args, tab, elements)
            && let Some(step) = self.steps.last_mut()
        {
            step.optional = optional;
        }
    }

    fn hide_in_argument(&mut self, args: &ToolArgs, name: &str, value: &mut Value, recorded: &Recorded, hider: &Hider) {
        let written = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let is_private = match args {
            ToolArgs::Storage(_) => name == "value",
            ToolArgs::PageTool(_) => !value.is_object() && !value.is_array() && is_private_argument(name, &written),
            _ => false,
        };
        let text = match value {
            _ if is_private => return *value = self.variable(&written).into(),
            Value::String(text) => text,
            Value::Array(items) if matches!(args, ToolArgs::PageTool(_) | ToolArgs::Mock(_)) => {
                return items.iter_mut().for_each(|item| self.hide_in_argument(args, name, item, recorded, hider));
            }
            Value::Object(members) => {
                return members
                    .iter_mut()
                    .for_each(|(name, it)| self.hide_in_argument(args, name, it, recorded, hider));
            }
            _ => return,
        };
        let hidden = match (args, name) {
            (ToolArgs::Keyboard(_) | ToolArgs::Dialog(_), "text") => recorded.private_in(hider, 0, text),
            (ToolArgs::Navigate(_), "url") => ranges(hider.find_in_address(text)),
            (ToolArgs::PageTool(_) | ToolArgs::Mock(_), _) | (_, "text" | "gone" | "url" | "script" | "ask") => {
                ranges(hider.find_in_text(text))
            }
            _ => return,
        };
        *text = self.with_variables(text, hidden);
    }

    /// Answers whether there was room.
    pub fn push(
        &mut self,
        tool: &str,
        args: Map<String, Value>,
        tab: TabId,
        elements: Vec<(String, Fingerprint)>,
    ) -> bool {
        if self.steps.len() >= MOST_STEPS || self.bytes >= MOST_BYTES {
            self.warn("A flow holds 1,000 steps and 2 MB, and the later steps are missing.");
            return false;
        }
        let is_unexplained = !self.tabs.is_empty() && !self.tabs.contains(&tab);
        let loads_address = tool == "navigate" && args.get("url").and_then(Value::as_str).is_some_and(is_address);
        if is_unexplained && !loads_address {
            self.warn("A step works in a tab that no step opened. Add one that opens it.");
        }
        let (tool, args) = match is_unexplained && loads_address && !args.contains_key("download") {
            true => ("tabs", Map::from_iter([("action".into(), "open".into()), ("url".into(), args["url"].clone())])),
            false => (tool, args),
        };
        self.bytes += json!(args).to_string().len();
        let step = RecordedStep { tool: tool.into(), args, optional: false, tab: self.number_of(tab), elements };
        self.steps.push(step);
        true
    }

    fn number_of(&mut self, tab: TabId) -> usize {
        self.tabs
            .iter()
            .position(|known| *known == tab)
            .map_or_else(|| (self.tabs.push(tab), self.tabs.len()).1, |at| at + 1)
    }

    /// A replay counts every tab that a page opens, whether or not a step goes there.
    pub fn note_popup(&mut self, tab: TabId) {
        if !self.tabs.is_empty() {
            self.number_of(tab);
        }
    }

    pub fn note_closed(&mut self, tab: TabId) {
        if self.tabs.contains(&tab) {
            self.push("tabs", Map::from_iter([("action".into(), "close".into())]), tab, Vec::new());
        }
    }

    /// What the agent should know before it trusts the file.
    pub fn notes(&self, how_to_give: impl Fn(&str) -> String) -> Vec<String> {
        let names = (1..=self.variables.len()).map(variable_name);
        let is_used = |name: &String| json!(self.steps).to_string().contains(&format!("{{{{var:{name}}}}}"));
        let flags = Vec::from_iter(names.filter(is_used).map(|name| how_to_give(&name)));
        let variables = format!("Hidden values became variables. Replay with {}.", flags.join(" "));
        self.caveats.iter().cloned().chain((!flags.is_empty()).then_some(variables)).collect()
    }

    pub fn with_variables(&mut self, text: &str, mut hidden: Vec<Range<usize>>) -> String {
        hidden.order_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
        hidden.dedup_by(|later, earlier| later.start < earlier.end);
        hidden.retain(|range| text.get(range.clone()).is_some_and(|value| !value.is_empty()));
        let names: Vec<String> = hidden.iter().map(|range| self.variable(&text[range.clone()])).collect();
        replaced(text, hidden.into_iter().zip(&names).map(|(range, marker)| Found { range, marker }).collect()).into()
    }

    /// The same value typed twice, as in "repeat your password", is one variable.
    pub fn variable(&mut self, value: &str) -> String {
        let index = self.variables.iter().position(|known| known == value).unwrap_or_else(|| {
            self.variables.push(value.into());
            self.variables.len() - 1
        });
        format!("{{{{var:{}}}}}", variable_name(index + 1))
    }

    /// For a value that the person has typed over, so that its name goes to the one that counts.
    pub fn forget_last_variable(&mut self, placeholder: &str) {
        let is_last = placeholder == format!("{{{{var:{}}}}}", variable_name(self.variables.len()));
        if is_last && !json!(self.steps).to_string().contains(placeholder) {
            self.variables.pop();
        }
    }
}

/// The arguments of a page's tool are known only by their names and shapes.
pub fn is_private_argument(name: &str, text: &str) -> bool {
    let is_named = Hider::default().header(name, text) == HIDDEN || tells_of_a_secret(&name.replace('_', " "));
    is_named && !matches!(text, "" | "true" | "false" | "null") || is_card_number(text.trim())
}

fn is_address(url: &str) -> bool {
    !["back", "forward", "reload", "hard_reload"].contains(&url.trim().to_lowercase().as_str())
}

fn variable_name(number: usize) -> String {
    if number == 1 { "password".into() } else { format!("password{number}") }
}
