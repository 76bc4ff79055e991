//! What a call does, in the terms of a person who knows no tool: an action, and the name of what it is done to.

use serde_json::Value;
use tabreins_protocol::{
    Ref, Request, Target, ToolArgs,
    chat::READ_FILE,
    quote::shortened,
    target::TargetStep,
    tools::{MouseAction, TabsAction},
};
use url::Url;

use crate::{
    conversation::{Block, ChatEntry, ChatToolCall, Conversation, ToolOutput},
    files::name_in,
};

const SUBJECT_CHARS: usize = 60;

#[derive(Debug, PartialEq)]
pub struct Step {
    /// Ends the keys of the messages `stepDo_…` and `stepDid_…`.
    pub action: &'static str,
    /// Empty for an action that needs none, and for an element with no name.
    pub subject: String,
}

fn step(action: &'static str, subject: impl AsRef<str>) -> Step {
    let subject = subject.as_ref().split_whitespace().collect::<Vec<_>>().join(" ");
    Step { action, subject: shortened(&subject, SUBJECT_CHARS) }
}

impl Conversation {
    /// One step, or those of a batch.
    pub fn steps_of(&self, call: &ChatToolCall) -> Vec<Step> {
        let arguments = call.parsed_arguments().unwrap_or_default();
        if call.name == READ_FILE {
            return vec![step("readFile", name_in(arguments["name"].as_str().unwrap_or_default()))];
        }
        let Ok(request) = Request::parse(&call.name, arguments) else {
            return vec![step("tool", call.name.replace("__", ": ").replace('_', " "))];
        };
        let done = call.output.as_ref().filter(|output| !output.failed && request.each().len() == 1);
        request.each().into_iter().map(|request| self.step_of(request, done)).collect()
    }

    fn step_of(&self, request: &Request, done: Option<&ToolOutput>) -> Step {
        let traits = request.traits();
        let named: Vec<String> = traits.targets.iter().filter_map(|target| self.name_of(target)).collect();
        // A selector or a point has no name until the result says what it met.
        let met = || done?.text.lines().find(|line| line.contains("[ref_")).and_then(|line| name_before(line, "[ref_"));
        let element = if named.is_empty() { met().unwrap_or_default() } else { named.join(", ") };
        if let Some(path) = traits.save {
            return step("save", name_in(path));
        }
        match &request.args {
            ToolArgs::Navigate(to) => match to.url.as_str() {
                "back" => step("back", ""),
                "forward" => step("forward", ""),
                "reload" | "hard_reload" => step("reload", ""),
                address => step("open", site_of(address)),
            },
            ToolArgs::Tabs(tabs) => match (tabs.action, &tabs.url) {
                (Some(TabsAction::Close), _) => step("closeTab", ""),
                (Some(TabsAction::Show | TabsAction::Release), _) => step("showTab", ""),
                (Some(TabsAction::Request), _) => step("ask", ""),
                (_, Some(address)) => step("open", site_of(address)),
                _ => step("tabs", ""),
            },
            ToolArgs::Snapshot(_) | ToolArgs::Inspect(_) => step("look", ""),
            ToolArgs::Find(find) => step("find", &find.query),
            ToolArgs::Read(_) => step("read", ""),
            ToolArgs::Screenshot(_) => step("picture", ""),
            ToolArgs::Click(_) => step("click", element),
            ToolArgs::Fill(_) => step("fill", element),
            ToolArgs::Keyboard(typing) => {
                typing.keys.as_ref().map_or_else(|| step("type", element), |keys| step("press", keys.to_string()))
            }
            ToolArgs::Mouse(mouse) => match mouse.action {
                MouseAction::Scroll => step("scroll", ""),
                MouseAction::Drag => step("drag", named.first().unwrap_or(&element)),
                _ => step("point", element),
            },
            ToolArgs::Upload(upload) => {
                step("upload", upload.paths.iter().map(|path| name_in(path)).collect::<Vec<_>>().join(", "))
            }
            ToolArgs::Dialog(_) => step("dialog", ""),
            ToolArgs::Wait(wait) if wait.ask.is_some() => step("ask", ""),
            ToolArgs::Wait(_) => step("wait", ""),
            ToolArgs::Evaluate(_) => step("script", ""),
            ToolArgs::Viewport(_) => step("viewport", ""),
            ToolArgs::Record(_) => step("record", ""),
            _ => step("tool", request.tool.name),
        }
    }

    fn name_of(&self, target: &Target) -> Option<String> {
        match target.last() {
            TargetStep::Role { name, .. } => name.clone(),
            TargetStep::Text(text) => Some(text.clone()),
            TargetStep::Ref(reference) => self.name_of_ref(*reference),
            TargetStep::Css(_) => None,
        }
    }

    /// As the model was last shown it.
    fn name_of_ref(&self, reference: Ref) -> Option<String> {
        let printed = format!("[{reference}]");
        let mut lines = self.entries.iter().rev().flat_map(outputs).flat_map(|output| output.text.lines());
        lines.find_map(|line| name_before(line, &printed))
    }
}

/// How long a call does nothing but wait, in milliseconds.
pub fn pause_of(tool: &str, arguments: &Value) -> Option<u32> {
    match Request::parse(tool, arguments.clone()).ok()?.args {
        ToolArgs::Wait(wait) => wait.ms,
        _ => None,
    }
}

fn outputs(entry: &ChatEntry) -> Vec<&ToolOutput> {
    fn output(block: &Block) -> Option<&ToolOutput> {
        if let Block::Call(call) = block { call.output.as_ref() } else { None }
    }
    match entry {
        ChatEntry::Message { page, picks, .. } => page.iter().chain(picks).map(|shared| &shared.snapshot).collect(),
        ChatEntry::Reply(blocks) => blocks.iter().filter_map(output).collect(),
        _ => Vec::new(),
    }
}

/// Results print an element as `button "Save" [ref_1]`, with its name as a JSON string.
fn name_before(line: &str, reference: &str) -> Option<String> {
    let before = line[..line.find(reference)?].trim_end();
    let mut openings = before.rmatch_indices(" \"").map(|(place, _)| &before[place..]);
    openings.find_map(|name| serde_json::from_str(name).ok())
}

fn site_of(address: &str) -> String {
    let with_host = |written: &str| Url::parse(written).ok().filter(Url::has_host);
    let url = with_host(address).or_else(|| with_host(&format!("https://{address}")));
    url.as_ref().and_then(Url::host_str).map_or(address, |host| host.trim_start_matches("www.")).to_owned()
}
