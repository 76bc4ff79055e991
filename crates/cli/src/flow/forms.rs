//! The ways that people write a flow, where each can mean only one thing.

use serde_json::{Map, Value};
use tabreins_protocol::tools::Tool;

/// Members that tell a reader something, and the program nothing.
const REMARKS: [&str; 9] = ["name", "title", "label", "description", "comment", "note", "remark", "why", "id"];
const STEP_MEMBERS: [&str; 3] = ["tool", "args", "optional"];

pub fn is_remark(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    name.starts_with(['_', '$', '#', '/']) || REMARKS.contains(&name.strip_suffix('s').unwrap_or(&name))
}

/// Blanks out a Markdown code fence, comments and trailing commas. All else keeps its place.
pub fn plain_json(text: &str) -> String {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let is_fenced = text.lines().filter(|line| is_fence(line)).count() == 2;
    let mut is_inside = !is_fenced;
    let mut json = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_edge = is_fenced && is_fence(line);
        is_inside ^= is_edge;
        let blank = || line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
        if is_inside && !is_edge { json += line } else { json.extend(blank()) }
    }
    let mut stripped = json.clone();
    // A comment that never ends is left for the parser to point at.
    if json_strip_comments::strip(&mut stripped).is_ok() { stripped } else { json }
}

/// What is wrong with the text at which the parser stopped, where that is a known habit of another language.
pub fn habit_at(rest: &str) -> Option<&'static str> {
    let word = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
    Some(match (rest.chars().next()?, word) {
        ('\'' | '“' | '”' | '‘' | '’' | '`', _) => "Put text between straight double quotes.",
        ('\u{a0}', _) => "That is a no-break space. Replace it with an ordinary one.",
        (_, "NaN" | "Infinity" | "undefined") => "That is no value. Give a number, or leave the argument out.",
        (_, "True" | "False" | "None") => "Write true, false and null in lower case.",
        (first, _) if first.is_alphabetic() => "Put names and text between double quotes. A flow is JSON, not YAML.",
        _ => return None,
    })
}

/// A step as `batch` takes it. Whatever is unclear stays as it is, so that it is refused by name.
pub fn usual_step(step: Value) -> Value {
    let Value::Object(mut step) = step else { return step };
    rename(&mut step, "arguments", "args");
    if !has(&step, "tool") {
        take_tool(&mut step);
    }
    let named = step.iter().find(|(name, _)| is(name, "tool")).and_then(|(_, tool)| tool.as_str());
    let Some(tool) = named.and_then(|tool| Tool::named(tool).ok()) else { return step.into() };
    let takes = |name: &str| tool.params().any(|param| is(&name.replace(['_', '-'], ""), &param.name.replace('_', "")));
    let mut args = match step.iter().find(|(name, _)| is(name, "args")).map(|(_, args)| args) {
        Some(Value::Object(args)) => args.clone(),
        None | Some(Value::Null) => Map::new(),
        Some(_) => return step.into(),
    };
    args.retain(|name, _| takes(name) || !is_remark(name));
    // Beside `args`, a name such as `id` is the step's own.
    let is_flat = !has(&step, "args");
    step.retain(|name, value| {
        let is_argument = takes(name) && !args.contains_key(name) && (is_flat || !is_remark(name));
        if is_argument {
            args.insert(name.clone(), value.clone());
        }
        !is_argument && !is_remark(name) && !is(name, "args")
    });
    step.insert("args".into(), args.into());
    step.into()
}

/// `{"name": "click", "args": …}` as MCP writes a call, or `{"click": {…}}`.
fn take_tool(step: &mut Map<String, Value>) {
    let names_tool = |value: &Value| value.as_str().is_some_and(|name| Tool::named(name).is_ok());
    let others = step.iter().filter(|(name, _)| !is_remark(name) && !STEP_MEMBERS.iter().any(|own| is(name, own)));
    match others.collect::<Vec<_>>()[..] {
        [(tool, args)] if args.is_object() && Tool::named(tool).is_ok() && !has(step, "args") => {
            let tool = tool.clone();
            rename(step, &tool, "args");
            step.insert("tool".into(), tool.into());
        }
        [] if step.get("name").is_some_and(names_tool) => rename(step, "name", "tool"),
        _ => {}
    }
}

pub fn is(written: &str, name: &str) -> bool {
    written.trim().eq_ignore_ascii_case(name)
}

fn has(members: &Map<String, Value>, name: &str) -> bool {
    members.keys().any(|written| is(written, name))
}

fn rename(members: &mut Map<String, Value>, from: &str, to: &str) {
    if !has(members, to)
        && let Some(value) = members.shift_remove(from)
    {
        members.insert(to.into(), value);
    }
}
