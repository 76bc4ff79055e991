//! `--heal` and `--update`: giving a step the target that now names its element, and writing that into the file.

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_link::AgentSession;
use tabreins_protocol::flow::{Fingerprint, SEEN_PREFIX};
use tabreins_protocol::{Request, Target, ToolError};

use super::file::FlowFile;

pub struct Healed {
    pub step: usize,
    pub old: Target,
    pub new: NewTarget,
}

#[derive(Deserialize)]
pub struct NewTarget {
    pub target: Target,
    seen: Value,
}

/// The first of the step's targets that is gone, with the one that replaces it. Later ones may appear only after it.
/// With `only_if_mistaken`, only a target that would now reach a namesake of its element counts as gone.
pub async fn heal(
    session: &AgentSession,
    flow: &FlowFile,
    step: usize,
    request: &Request,
    only_if_mistaken: bool,
) -> Result<Option<Healed>, ToolError> {
    for old in request.each().into_iter().flat_map(|request| request.traits().targets) {
        let seen =
            flow.content.seen.iter().find(|(target, _)| target.parse().as_ref() == Ok(old)).map(|(_, seen)| seen);
        let had_namesakes = |seen: &String| {
            serde_json::from_str::<Vec<Fingerprint>>(seen).is_ok_and(|all| all.iter().all(|it| it.namesakes.is_some()))
        };
        if only_if_mistaken && !seen.is_some_and(had_namesakes) {
            continue;
        }
        let args = json!({"target": old, "seen": seen, "only_if_mistaken": only_if_mistaken, "tab": request.tab});
        let asking = Request::parse_any("recognise", args)?;
        let outcome = session.perform(&asking, drop).await;
        outcome.error.clone().map_or(Ok(()), Err)?;
        if let Ok(new) = serde_json::from_value(outcome.data()) {
            return Ok(Some(Healed { step, old: old.clone(), new }));
        }
    }
    Ok(None)
}

impl Healed {
    pub fn applied_to(&self, request: &Request) -> Result<Request, ToolError> {
        let mut args = Value::from(request.written.clone());
        self.replace_in("", &mut args);
        Request::parse(request.tool.name, args)
    }

    fn replace_in(&self, name: &str, value: &mut Value) {
        match value {
            Value::String(text) if matches!(name, "target" | "to") && text.parse().as_ref() == Ok(&self.old) => {
                *text = self.new.target.to_string();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_in(name, item)),
            Value::Object(members) => {
                members.iter_mut().for_each(|(name, it)| self.replace_in(&name.to_lowercase(), it))
            }
            _ => {}
        }
    }
}

/// Changes nothing but the targets and their fingerprints, so comments and layout stay. It also gives the steps that it
/// left alone, whose target is made of a variable or is written in another way.
pub fn updated_text(flow: &FlowFile, healed: &[Healed]) -> (String, Vec<usize>) {
    let (mut text, mut left) = (flow.text.clone(), Vec::new());
    let literal = |text: String| Value::from(text).to_string();
    for of_step in healed.chunk_by(|one, other| one.step == other.step).rev() {
        let span = flow.content.spans[of_step[0].step].clone();
        let mut written = text[span.clone()].to_owned();
        for Healed { step, old, new } in of_step {
            left.extend((!written.contains(&literal(old.to_string()))).then_some(*step));
            written = written.replace(&literal(old.to_string()), &literal(new.target.to_string()));
        }
        text.replace_range(span, &written);
    }
    for Healed { old, new, .. } in healed.iter().filter(|healed| !left.contains(&healed.step)) {
        let name = |target: &Target| literal(format!("{SEEN_PREFIX}{target}"));
        let Some(seen) = flow.content.seen.get(&old.to_string()).filter(|_| !text.contains(&name(&new.target))) else {
            continue;
        };
        let (old_seen, new_seen) = (literal(seen.clone()), literal(new.seen.to_string()));
        text = match text.contains(&literal(old.to_string())) {
            true => text.replacen(&name(old), &format!("{}: {new_seen},\n    {}", name(&new.target), name(old)), 1),
            false => text.replacen(&name(old), &name(&new.target), 1).replacen(&old_seen, &new_seen, 1),
        };
    }
    (text, left)
}
