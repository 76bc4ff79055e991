//! `run`: replays flow files, each in a session of its own.

mod file;
mod forms;
mod healing;
mod junit;
mod replay;
mod tabs;
mod variables;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use futures::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use tabreins_link::{Home, random_id};
use tabreins_protocol::ErrorCode;
use tabreins_protocol::wire::{Door, SessionSpec};

use self::file::FlowFile;
use self::replay::{FailedStep, Replay};
use self::variables::Variables;
use crate::exit::{self, Exit, say};
use crate::flags::SessionFlags;

#[derive(Args)]
pub struct RunArgs {
    /// The flow files to replay, or scripts that end in .js
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Give `{{var:NAME}}` this value, which a script gets in `vars`. Repeat it for several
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
    /// Let a step whose target is gone take the one element that is plainly the same
    #[arg(long)]
    heal: bool,
    /// Heal, and write the new targets into a flow that then passes
    #[arg(long)]
    update: bool,
    /// Run one flow in this shell's session, whose tabs stay open afterwards
    #[arg(long)]
    keep_open: bool,
    /// Go on from this step, in the tabs that --keep-open left
    #[arg(long, value_name = "STEP")]
    from: Option<NonZeroUsize>,
    /// How long a script may run. The default is 50,000
    #[arg(long, value_name = "MS")]
    timeout_ms: Option<u32>,
    #[command(flatten)]
    flags: SessionFlags,
}

impl RunArgs {
    fn heals(&self) -> bool {
        self.heal || self.update
    }

    fn keeps_open(&self) -> bool {
        self.keep_open || self.from.is_some()
    }

    pub async fn replay(self, home: Home) -> anyhow::Result<Exit> {
        let variables = Variables::from_iter(self.var.iter().cloned());
        let flows = self
            .paths
            .iter()
            .map(|path| FlowFile::read(path, &variables, self.timeout_ms))
            .collect::<Result<Vec<_>, _>>()?;
        if self.check {
            flows.iter().flat_map(|flow| &flow.content.steps).map(|(_, step)| file::written(step)).try_for_each(say)?;
            return Ok(Exit::Success);
        }
        if self.keeps_open() && flows.len() > 1 {
            return Err(ErrorCode::InvalidArgument.with("--keep-open and --from take one flow.").into());
        } else if let Some(count) =
            Some(flows[0].content.steps.len()).filter(|it| self.from.is_some_and(|from| from.get() > *it))
        {
            return Err(ErrorCode::InvalidArgument
                .with(format!("--from is past the flow's last step, which is {count}."))
                .into());
        }
        let junit = self.junit.as_deref().map(junit::create).transpose()?;

        // This session finds or launches the browser, and holds it from one flow to the next.
        let named = self.flags.spec(if self.keeps_open() { Door::Shell } else { Door::Flow })?;
        let prefix = if named.lasting { format!("{}: ", named.title) } else { String::new() };
        let spec = SessionSpec { unattended: self.unattended, ..named };
        let spec = if self.keeps_open() { spec } else { SessionSpec { key: random_id(), lasting: false, ..spec } };
        let anchor = self.flags.open(home, spec.clone())?;
        let bar = ProgressBar::new(flows.iter().map(|flow| flow.content.steps.len() as u64).sum())
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} steps  {wide_msg}")?);
        let replays = stream::iter(&flows).map(async |flow| {
            if self.keeps_open() {
                return Replay::of(flow, &anchor, &self, &bar).await;
            }
            let spec = SessionSpec { key: random_id(), title: format!("{prefix}{}", flow.name()), ..spec.clone() };
            let session = match anchor.sibling(spec).await {
                Ok(session) => session,
                Err(error) => return Replay::not_begun(flow, error),
            };
            let replay = Replay::of(flow, &session, &self, &bar).await;
            session.close().await;
            replay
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
