//! One flow's steps, in its session.

use std::fs;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use serde_json::{Map, Value, json};
use tabreins_link::AgentSession;
use tabreins_protocol::tools::{Step, Tabs, TabsAction};
use tabreins_protocol::wire::Progress;
use tabreins_protocol::{ErrorCode, Outcome, Part, Request, TabId, ToolArgs, ToolError};

use super::RunArgs;
use super::file::FlowFile;
use super::healing::{self, Healed};
use super::tabs::FlowTabs;

const SCREENSHOT_MS: u32 = 5_000;

pub struct Replay<'a> {
    pub flow: &'a FlowFile,
    pub time: Duration,
    /// What the steps fetched, saved or noted.
    pub output: Vec<String>,
    pub failure: Option<FailedStep>,
}

pub struct FailedStep {
    /// The file, line and step.
    pub place: String,
    pub error: ToolError,
    pub screenshot: Option<String>,
}

struct Player<'a> {
    session: &'a AgentSession,
    flow: &'a FlowFile,
    args: &'a RunArgs,
    tabs: FlowTabs,
    /// The flow's own number for the tab that its steps are in.
    tab_number: Option<TabId>,
    last_tab: Option<TabId>,
    healed: Vec<Healed>,
    output: Vec<String>,
}

impl<'a> Replay<'a> {
    pub async fn of(flow: &'a FlowFile, session: &AgentSession, args: &RunArgs, bar: &ProgressBar) -> Self {
        let (tabs, tab_number, last_tab, healed, output) = Default::default();
        let mut player = Player { session, flow, args, tabs, tab_number, last_tab, healed, output };
        let started = Instant::now();
        let failure = player.take_steps(bar).await.and_then(|()| player.update_file()).err();
        Self { flow, time: started.elapsed(), output: player.output, failure }
    }

    pub fn not_begun(flow: &'a FlowFile, error: ToolError) -> Self {
        let failure = FailedStep { place: flow.path.display().to_string(), error, screenshot: None };
        Self { flow, time: Duration::ZERO, output: Vec::new(), failure: Some(failure) }
    }
}

impl Player<'_> {
    async fn take_steps(&mut self, bar: &ProgressBar) -> Result<(), FailedStep> {
        let (session, flow) = (self.session, self.flow);
        let steps = &flow.content.steps;
        if flow.content.numbers_tabs && self.args.keeps_open() {
            let failure = |error| FailedStep { place: flow.path.display().to_string(), error, screenshot: None };
            self.tabs = FlowTabs::of_shell(session, self.args.from.is_some()).await.map_err(failure)?;
        }
        for (at, (line, step)) in steps.iter().enumerate() {
            self.tab_number = step.request.tab.or(self.tab_number).filter(|_| !opens_tab(&step.request));
            if self.args.from.is_some_and(|from| at + 1 < from.get()) {
                continue;
            }
            let label = format!("step {} ({})", at + 1, step.request.tool.name);
            bar.set_message(format!("{}, {label}", flow.name()));
            let outcome = self.take_step(at, step, &label).await.unwrap_or_else(Outcome::from);
            let outcome = session.files().store_pictures(outcome, &flow.name());
            self.tabs.note(&outcome);
            if let Some(opened) = outcome.tab.as_ref().filter(|_| opens_tab(&step.request)) {
                self.tab_number = self.tabs.number_of(opened.id);
            }
            self.last_tab = outcome.tab.as_ref().map(|tab| tab.id).or(self.last_tab);
            self.print(&label, step, &outcome);
            match outcome.error {
                Some(error) if step.optional && error.code.may_be_skipped() => {
                    self.output.push(format!("{label}: Skipped, as it is optional. {error}"));
                }
                Some(error) => {
                    bar.inc((steps.len() - at) as u64);
                    let place = if flow.is_script { String::new() } else { format!(":{line}, {label}") };
                    return Err(self.failure(format!("{}{place}", flow.path.display()), at, error).await);
                }
                None => {}
            }
            bar.inc(1);
        }
        Ok(())
    }

    fn print(&mut self, label: &str, step: &Step, outcome: &Outcome) {
        let is_script = step.request.tool.name == "code";
        for part in &outcome.parts {
            if matches!(part, Part::Value(_) | Part::Note(_) | Part::Saved { .. })
                || is_script && matches!(part, Part::Lines { .. })
            {
                self.output.push(if self.flow.is_script { part.to_string() } else { format!("{label}: {part}") });
            }
        }
    }

    async fn take_step(&mut self, at: usize, step: &Step, label: &str) -> Result<Outcome, ToolError> {
        let mut request = step.request.clone();
        if let Some(number) = self.tab_number.filter(|_| self.flow.content.numbers_tabs) {
            let tab = self.tabs.find(self.session, number).await?;
            (request.tab, _) = (Some(tab), request.written.insert("tab".into(), json!(tab)));
        }
        // A step that is optional may well have no element, and one that looks like it is then another.
        let mut healings_left = if self.args.heals() && !step.optional { request.traits().targets.len() } else { 0 };
        while let Some(healed) = healing::heal(self.session, self.flow, at, &request, true).await? {
            if healings_left == 0 {
                let cause = format!(
                    "{} now names another element of that name. The recorded one is now {}.",
                    healed.old, healed.new.target
                );
                return Err(ErrorCode::NotFound.with(cause));
            }
            request = self.take_healed(healed, &request, label)?;
            healings_left -= 1;
        }
        loop {
            let (outcome, sent_input) = self.perform(&request, step.optional).await;
            let is_gone =
                outcome.error.as_ref().is_some_and(|it| matches!(it.code, ErrorCode::NotFound | ErrorCode::Ambiguous));
            // Setting a field a second time does no harm.
            if !is_gone || healings_left == 0 || sent_input && request.tool.name != "fill" {
                return Ok(outcome);
            }
            let Some(healed) = healing::heal(self.session, self.flow, at, &request, false).await? else {
                return Ok(outcome);
            };
            request = self.take_healed(healed, &request, label)?;
            healings_left -= 1;
        }
    }

    fn take_healed(&mut self, healed: Healed, request: &Request, label: &str) -> Result<Request, ToolError> {
        self.output.push(format!("{label}: healed: {} is now {}.", healed.old, healed.new.target));
        self.healed.push_mut(healed).applied_to(request)
    }

    /// A step with a `timeout_ms` waits that long for a page that is still getting ready. Also tells whether input was sent.
    async fn perform(&self, request: &Request, optional: bool) -> (Outcome, bool) {
        let vars = Map::from_iter(
            self.args.var.iter().map(|(name, value)| (name.trim().to_owned(), Value::from(value.as_str()))),
        );
        let patience = request.timeout_ms.filter(|_| !optional).map_or(Duration::ZERO, |_| request.timeout());
        let (start, sent_input) = (Instant::now(), std::cell::Cell::new(false));
        loop {
            let note = |progress| sent_input.set(sent_input.get() || matches!(progress, Progress::InputSent));
            let outcome = self.session.perform_given(request, vars.clone(), note).await;
            let is_early = |error: &ToolError| {
                matches!(error.code, ErrorCode::Covered | ErrorCode::Disabled | ErrorCode::NotVisible)
            };
            let may_repeat = !sent_input.get() && !request.traits().targets.is_empty() && start.elapsed() < patience;
            if !may_repeat || !outcome.error.as_ref().is_some_and(is_early) {
                return (outcome, sent_input.get());
            }
        }
    }

    async fn failure(&self, place: String, at: usize, mut error: ToolError) -> FailedStep {
        let picture =
            self.session.call("screenshot", json!({"tab": self.last_tab, "timeout_ms": SCREENSHOT_MS}), drop).await;
        let saved = self.session.files().store_pictures(picture, &format!("{}-failed", self.flow.name()));
        let screenshot = saved
            .parts
            .into_iter()
            .find_map(|part| if let Part::Saved { path, .. } = part { Some(path) } else { None });
        if self.args.keeps_open() && !self.flow.content.numbers_tabs {
            error.message += &format!("\nIts tabs are still open. Repair the step, and go on with --from {}.", at + 1);
        } else if self.args.heals() && error.code == ErrorCode::NotFound {
            error.message +=
                "\nRepair the step, and run it again. With --keep-open, a run can go on from its failed step.";
        }
        FailedStep { place, error, screenshot }
    }

    /// Only a flow that then passed shows that it was healed rightly.
    fn update_file(&mut self) -> Result<(), FailedStep> {
        if !self.args.update || self.healed.is_empty() {
            return Ok(());
        }
        let ((text, left), path) = (healing::updated_text(self.flow, &self.healed), &self.flow.path);
        let write = |path: std::path::PathBuf| {
            let draft = path.with_added_extension("healed");
            fs::write(&draft, &text)?;
            fs::set_permissions(&draft, fs::metadata(&path)?.permissions())?;
            fs::rename(draft, path)
        };
        if text != self.flow.text {
            let failure = |error| ErrorCode::FileError.with(format!("it passed, but could not be updated: {error}."));
            let written = path.canonicalize().and_then(write).map_err(failure);
            written.map_err(|error| FailedStep { place: path.display().to_string(), error, screenshot: None })?;
            self.output.push(format!("Updated {}.", path.display()));
        }
        self.output.extend(left.iter().map(|at| format!("step {}: not updated. Change its target by hand.", at + 1)));
        Ok(())
    }
}

fn opens_tab(request: &Request) -> bool {
    matches!(&request.args, ToolArgs::Tabs(Tabs { action: Some(TabsAction::Open), .. }))
}

impl std::fmt::Display for Replay<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verdict = if self.failure.is_some() { "FAIL" } else { "ok  " };
        write!(f, "{verdict} {} ({:.1} s)", self.flow.path.display(), self.time.as_secs_f32())?;
        let failure = self.failure.iter().map(|FailedStep { place, error, .. }| format!("{place}: {error}"));
        let screenshot = self.failure.iter().filter_map(|it| Some(format!("screenshot: {}", it.screenshot.as_ref()?)));
        self.output
            .iter()
            .cloned()
            .chain(failure)
            .chain(screenshot)
            .try_for_each(|line| write!(f, "\n     {}", line.replace('\n', "\n     ")))
    }
}
