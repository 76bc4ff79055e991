//! `code`: makes the calls that a script asks for, each as any other call of this session.

use std::time::Duration;

use futures::{StreamExt, stream::FuturesUnordered};
use serde_json::{Map, Value, json};
use tabreins_protocol::outcome::Base64;
use tabreins_protocol::passage::passage;
use tabreins_protocol::quote::{one_line, shortened};
use tabreins_protocol::tools::{Code, Evaluate};
use tabreins_protocol::wire::Progress;
use tabreins_protocol::{ErrorCode, Outcome, Part, Request, ToolError};
use tabreins_script::{Failure, Message, Script, ToolCall};

use super::AgentSession;

/// As for `evaluate`.
const VALUE_CHARS: usize = 30_000;
const LISTED_ACTIONS: usize = 10;
const ACTION_CHARS: usize = 300;
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// What has become of a script's calls.
#[derive(Default)]
struct Account {
    /// By number, from 1.
    calls: Vec<MadeCall>,
    logged: Vec<String>,
    notes: Vec<String>,
    /// After the person's no, the script may still look, but not act.
    denial: Option<ToolError>,
}

struct MadeCall {
    tool: &'static str,
    line: Option<u32>,
    acts: bool,
    state: CallState,
}

enum CallState {
    Running,
    Failed,
    /// With what it said that it did.
    Done(String),
}

impl AgentSession {
    pub(super) async fn run_script(
        &self,
        request: &Request,
        code: &Code,
        vars: Map<String, Value>,
        report: impl Fn(Progress),
    ) -> Result<Outcome, ToolError> {
        self.files.prepare(request)?;
        let (script, mut account) = (Script::start(code.script.clone(), vars)?, Account::default());
        let late = format!(
            "the script ran for {} ms, and was ended. `timeout_ms` allows longer.",
            request.timeout().as_millis()
        );
        let ending = tokio::select! {
            ending = self.serve(script, request, &mut account, &report) => ending,
            stopped = self.until_stopped() => Err(stopped.into()),
            () = tokio::time::sleep(request.timeout()) => Err(ErrorCode::Timeout.with(late).into()),
        };
        Ok(self.files.store_results(account.outcome(ending, code.save.as_deref())))
    }

    /// Returning cancels the calls that are still under way.
    async fn serve(
        &self,
        mut script: Script,
        request: &Request,
        account: &mut Account,
        report: &impl Fn(Progress),
    ) -> Result<Option<Value>, Failure> {
        let mut running = FuturesUnordered::new();
        // The script's own `tab` is where it starts.
        let mut first_tab = request.tab;
        loop {
            tokio::select! {
                message = script.next() => match message {
                    Message::Ended(ending) => return ending,
                    Message::Log(line) => account.logged.push(line),
                    Message::LogFull => account.note("Later lines of the log are left out."),
                    Message::Call(call) => {
                        let (number, message) = (call.number, format!("call {} ({})", call.number, call.tool));
                        report(Progress::Step { done: number as u32 - 1, total: None, message });
                        let request = account.begin(call).map(|mut request| {
                            if let Some(tab) = first_tab.filter(|_| request.first_ref().is_none()) {
                                request.written.entry("tab").or_insert(json!(tab));
                            }
                            request
                        });
                        running.push(async move {
                            let outcome = async { self.try_perform(&request?, None, drop).await };
                            (number, outcome.await.unwrap_or_else(Outcome::from))
                        });
                    }
                },
                Some((number, outcome)) = running.next() => {
                    first_tab.take_if(|_| outcome.tab.is_some());
                    match account.end(number, outcome) {
                        Err(error) if error.code == ErrorCode::Stopped => {
                            return Err(Failure { error, line: None, call: Some(number) });
                        }
                        result => script.answer(number, result),
                    }
                }
            }
        }
    }

    /// A script that loops or sleeps has no call under way that Stop could end.
    async fn until_stopped(&self) -> ToolError {
        loop {
            let waiting = async { self.try_perform(&Request::parse_any("await_stop", json!({}))?, None, drop).await };
            match waiting.await.map_or_else(Some, |outcome| outcome.error) {
                Some(error) if error.code == ErrorCode::Stopped => return error,
                // The script's own calls meet any other trouble.
                _ => tokio::time::sleep(LOOK_AGAIN).await,
            }
        }
    }
}

impl Account {
    fn begin(&mut self, ToolCall { tool, args, line, .. }: ToolCall) -> Result<Request, ToolError> {
        let request = Request::parse(tool, args);
        let acts = request.as_ref().is_ok_and(|it| it.traits().acts || it.traits().save.is_some() || tool == "tabs");
        self.calls.push(MadeCall { tool, line, acts, state: CallState::Running });
        self.denial.clone().filter(|_| acts).map_or(request, Err)
    }

    fn end(&mut self, number: usize, outcome: Outcome) -> Result<Value, ToolError> {
        let call = &mut self.calls[number - 1];
        let Some(error) = outcome.error.clone() else {
            let did = outcome.parts.iter().filter(|part| matches!(part, Part::Did(_) | Part::Saved { .. }));
            let place = outcome.tab.iter().filter(|tab| tab.place.is_some()).map(ToString::to_string);
            call.state = CallState::Done(Vec::from_iter(did.map(Part::to_string).chain(place)).join(" "));
            return Ok(json!({"text": outcome.text(), "data": outcome.data(), "tab": outcome.tab.map(|tab| tab.id)}));
        };
        call.state = CallState::Failed;
        match error.code {
            ErrorCode::Denied => self.denial = self.denial.take().or(Some(error.clone())),
            ErrorCode::NeedsApproval => self.note("A call answered `needs_approval`: the person has yet to decide."),
            _ => {}
        }
        Err(error)
    }

    fn note(&mut self, note: &str) {
        if self.notes.iter().all(|known| known != note) {
            self.notes.push(note.into());
        }
    }

    fn outcome(self, ending: Result<Option<Value>, Failure>, save: Option<&str>) -> Outcome {
        let logged =
            (!self.logged.is_empty()).then(|| Part::Lines { text: passage(&self.logged.join("\n")), cursor: None });
        let mut parts = Vec::from_iter(logged);
        let value = ending.and_then(|value| Ok(value_parts(value, save)?));
        let error = match value {
            Ok(value) => {
                parts.extend(self.denial.iter().map(|error| Part::Note(format!("The script caught {error}"))));
                parts.extend(self.notes.iter().cloned().map(Part::Note).chain(value));
                None
            }
            Err(failure) => {
                parts.push(Part::Note(self.what_was_done()));
                Some(self.located(failure))
            }
        };
        if parts.is_empty() {
            parts.push(Part::Did(format!("The script returned nothing. Calls made: {}.", self.calls.len())));
        }
        Outcome { tab: None, parts, error }
    }

    fn located(&self, Failure { error, line, call }: Failure) -> ToolError {
        let place = match (call, line) {
            (Some(number), _) => self.name_of(number) + " failed: ",
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        error.code.with(place + &error.message)
    }

    fn name_of(&self, number: usize) -> String {
        let MadeCall { tool, line, .. } = &self.calls[number - 1];
        format!("{}call {number} ({tool})", line.map(|line| format!("line {line}, ")).unwrap_or_default())
    }

    /// So that the agent goes on from there, and repeats nothing.
    fn what_was_done(&self) -> String {
        let numbered = || (1..).zip(&self.calls);
        let done = numbered().filter_map(|(number, call)| match &call.state {
            CallState::Done(did) => Some((number, call, did)),
            _ => None,
        });
        let actions = Vec::from_iter(done.clone().filter(|(_, call, _)| call.acts));
        let mut text = match (done.count(), actions.len()) {
            (0, _) => "No call had succeeded.".to_owned(),
            (calls, 0) => format!("Calls that had succeeded: {calls}, which only looked."),
            (calls, acted) => {
                format!("Calls that had succeeded: {calls}, of which {acted} acted. The latest of those:")
            }
        };
        for (number, _, did) in &actions[actions.len().saturating_sub(LISTED_ACTIONS)..] {
            text += &format!("\n {}: {}", self.name_of(*number), one_line(&shortened(did, ACTION_CHARS)));
        }
        let cut_short = numbered().filter(|(_, call)| matches!(call.state, CallState::Running));
        for (number, call) in cut_short.take(LISTED_ACTIONS) {
            let warning = if call.acts { ", and may have acted. Look at the page before you repeat it" } else { "" };
            text += &format!("\nCut short: {}{warning}.", self.name_of(number));
        }
        text
    }
}

fn value_parts(value: Option<Value>, save: Option<&str>) -> Result<Vec<Part>, ToolError> {
    Ok(match (value, save) {
        (None, None) => Vec::new(),
        (None, Some(_)) => {
            return Err(ErrorCode::ScriptError.with("the script returned nothing to save. Add `return`."));
        }
        (Some(value), Some(path)) => {
            vec![Part::FileToSave { path: path.into(), data: Base64::encode(Evaluate::file_content(path, &value)?) }]
        }
        (Some(value), None) => match value.to_string() {
            json if json.chars().count() <= VALUE_CHARS => vec![Part::Value(value)],
            json => vec![
                Part::Note(format!("The value is cut at {VALUE_CHARS} characters. Return less, or give `save`.")),
                Part::Lines { text: one_line(&shortened(&json, VALUE_CHARS)), cursor: None },
                Part::Records(json),
            ],
        },
    })
}
