//! `run`: replays flow files, each in a session of its own.

mod file;
mod forms;
mod junit;
mod variables;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Args;
use futures::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use tabreins_link::{AgentSession, Home, random_id};
use tabreins_protocol::tools::Step;
use tabreins_protocol::wire::{Door, SessionSpec};
use tabreins_protocol::{ErrorCode, Outcome, Part, ToolError};

use self::file::FlowFile;
use self::variables::Variables;
use crate::exit::{self, Exit, say};
use crate::flags::SessionFlags;

const SCREENSHOT_MS: u32 = 5_000;

#[derive(Args)]
pub struct RunArgs {
    /// The flow files to replay
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Give `{{var:NAME}}` this value. Repeat it for several
    #[arg(long, value_name = "NAME=VALUE", value_parser = variables::assignment)]
    var: Vec<(String, String)>,
    /// How many flows run side by side. Each has its own tabs, and all share the browser's cookies
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Never prompt: a step that needs approval fails at once
    #[arg(long)]
    unattended: bool,
    /// Write the results as JUnit XML, with one test case for each flow
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Only check the files, and print each step with its variables filled in
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    flags: SessionFlags,
}

struct Replay<'a> {
    flow: &'a FlowFile,
    time: Duration,
    /// What the steps fetched, saved or noted.
    output: Vec<String>,
    failure: Option<FailedStep>,
}

struct FailedStep {
    /// The file, line and step.
    place: String,
    error: ToolError,
    screenshot: Option<String>,
}

impl RunArgs {
    pub async fn replay(self, home: Home) -> anyhow::Result<Exit> {
        let variables = Variables::from_iter(self.var.iter().cloned());
        let flows = self.paths.iter().map(|path| FlowFile::read(path, &variables)).collect::<Result<Vec<_>, _>>()?;
        if self.check {
            flows.iter().flat_map(|flow| &flow.steps).map(|(_, step)| file::written(step)).try_for_each(say)?;
            return Ok(Exit::Success);
        }
        let junit = self.junit.as_deref().map(junit::create).transpose()?;

        // This session finds or launches the browser, and holds it from one flow to the next.
        let named = self.flags.spec(Door::Flow)?;
        let prefix = if named.lasting { format!("{}: ", named.title) } else { String::new() };
        let spec = SessionSpec { key: random_id(), lasting: false, unattended: self.unattended, ..named };
        let anchor = self.flags.open(home, spec.clone())?;
        let bar = ProgressBar::new(flows.iter().map(|flow| flow.steps.len() as u64).sum())
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} steps  {wide_msg}")?);
        let replays = stream::iter(&flows).map(|flow| {
            let spec = SessionSpec { key: random_id(), title: format!("{prefix}{}", flow.name()), ..spec.clone() };
            replay(&anchor, spec, flow, &bar)
        });
        let replays = replays.buffer_unordered(self.jobs.get()).inspect(|replay| drop(bar.suspend(|| say(replay))));
        let replays = exit::unless_interrupted(replays.collect::<Vec<_>>()).await?;
        bar.finish_and_clear();
        anchor.close().await;
        let Some(replays) = replays else { return Ok(Exit::Interrupted) };

        junit.map(|file| junit::write(file, &replays)).transpose().context("could not write the JUnit file")?;
        let failures: Vec<&FailedStep> = replays.iter().filter_map(|replay| replay.failure.as_ref()).collect();
        say(format!("{} passed, {} failed", replays.len() - failures.len(), failures.len()))?;
        Ok(match failures.iter().all(|failure| failure.error.code == ErrorCode::NeedsApproval) {
            _ if failures.is_empty() => Exit::Success,
            true => Exit::PersonNeeded,
            false => Exit::Failure,
        })
    }
}

async fn replay<'a>(anchor: &AgentSession, spec: SessionSpec, flow: &'a FlowFile, bar: &ProgressBar) -> Replay<'a> {
    let (mut output, mut started) = (Vec::new(), Instant::now());
    let failure = match anchor.sibling(spec).await {
        Ok(session) => {
            started = Instant::now();
            let failure = take_steps(&session, flow, bar, &mut output).await.err();
            session.close().await;
            failure
        }
        Err(error) => Some(FailedStep { place: flow.path.display().to_string(), error, screenshot: None }),
    };
    Replay { flow, time: started.elapsed(), output, failure }
}

async fn take_steps(
    session: &AgentSession,
    flow: &FlowFile,
    bar: &ProgressBar,
    output: &mut Vec<String>,
) -> Result<(), FailedStep> {
    let mut last_tab = None;
    for (at, (line, step)) in flow.steps.iter().enumerate() {
        let label = format!("step {} ({})", at + 1, step.request.tool.name);
        bar.set_message(format!("{}, {label}", flow.name()));
        let outcome = session.files().store_pictures(take_step(session, step).await, &flow.name());
        last_tab = outcome.tab.as_ref().map(|tab| tab.id).or(last_tab);
        let fetched =
            outcome.parts.iter().filter(|part| matches!(part, Part::Value(_) | Part::Note(_) | Part::Saved { .. }));
        output.extend(fetched.map(|part| format!("{label}: {part}")));
        if let Some(error) = outcome.error {
            bar.inc((flow.steps.len() - at) as u64);
            let picture = session.call("screenshot", json!({"tab": last_tab, "timeout_ms": SCREENSHOT_MS}), drop).await;
            let screenshot = saved_path(session.files().store_pictures(picture, &format!("{}-failed", flow.name())));
            return Err(FailedStep { place: format!("{}:{line}, {label}", flow.path.display()), error, screenshot });
        }
        bar.inc(1);
    }
    Ok(())
}

/// An optional step goes as a batch of one, so that the same failures are skipped as there.
async fn take_step(session: &AgentSession, step: &Step) -> Outcome {
    if step.optional {
        session.call("batch", json!({"steps": [file::written(step)]}), drop).await
    } else {
        session.perform(&step.request, drop).await
    }
}

fn saved_path(outcome: Outcome) -> Option<String> {
    outcome.parts.into_iter().find_map(|part| if let Part::Saved { path, .. } = part { Some(path) } else { None })
}

impl std::fmt::Display for Replay<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let verdict = if self.failure.is_some() { "FAIL" } else { "ok  " };
        write!(f, "{verdict} {} ({:.1} s)", self.flow.path.display(), self.time.as_secs_f32())?;
        self.output.iter().try_for_each(|line| write!(f, "\n     {line}"))?;
        let Some(FailedStep { place, error, screenshot }) = &self.failure else { return Ok(()) };
        write!(f, "\n     {place}: {error}")?;
        screenshot.iter().try_for_each(|path| write!(f, "\n     screenshot: {path}"))
    }
}
