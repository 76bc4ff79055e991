//! `--launch`: a browser of the agent's own.
//!
//! A [`keeper`] process owns the browser and its folder. It outlives the command that started it, however that command
//! ends, and clears everything away once no session holds a [`Lease`].

mod administered;
mod browser;
mod chromium;
mod firefox;
pub mod keeper;
mod lease;
mod marionette;
mod profile;
mod watch;

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde::{Deserialize, Serialize};
use tabreins_protocol::wire::{Door, LaunchPolicy, SessionSpec};
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::process::{Child, ChildStdout};

pub use self::chromium::FLAGS as CHROMIUM_FLAGS;
pub(crate) use self::lease::{LASTING_TIME, Lease, SessionMark, is_any_kept, is_running, leased_by, turn_to_launch};
pub use crate::process::is_root;
use crate::{HOME_VARIABLE, Home, frames, process};

/// Tells a launched browser's host which folder it belongs to.
pub(crate) const FOLDER_VARIABLE: &str = "TABREINS_LAUNCHED_IN";
/// The binary's hidden subcommand that runs [`keeper::keep`].
pub const KEEPER_COMMAND: &str = "keep-browser";
const OPTIONS_FILE: &str = "options.json";
const MESSAGE_BYTES: usize = 10_000_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LaunchOptions {
    /// A browser's name, or the path of its program.
    pub browser: Option<String>,
    pub headed: bool,
    pub profile_dir: Option<PathBuf>,
}

impl LaunchOptions {
    /// A later command of a session may repeat or leave out what its browser was launched with, but not change it.
    pub(crate) fn check_agrees_with(&self, folder: &Path) -> Result<(), ToolError> {
        let running = std::fs::read(folder.join(OPTIONS_FILE)).ok();
        let Some(running) = running.and_then(|json| serde_json::from_slice::<Self>(&json).ok()) else { return Ok(()) };
        let changes = [
            ("--browser", self.browser.is_some() && self.browser != running.browser),
            ("--headed", self.headed && !running.headed),
            ("--profile-dir", self.profile_dir.is_some() && self.profile_dir != running.profile_dir),
        ];
        changes.into_iter().find(|(_, changed)| *changed).map_or(Ok(()), |(flag, _)| {
            Err(ErrorCode::InvalidArgument.with(format!(
                "this session's browser was launched without this {flag}. Run `tabreins end` first, or name another --session."
            )))
        })
    }
}

/// What a keeper is told. It answers with its folder, and later with the reason if the browser exits.
#[derive(Serialize, Deserialize)]
struct LaunchSpec {
    options: LaunchOptions,
    policy: LaunchPolicy,
}

/// A keeper whose browser has not been reached yet. It keeps the browser at least while this value lives.
pub(crate) struct StartingKeeper {
    _keeper: Child,
    reports: ChildStdout,
}

impl StartingKeeper {
    async fn report(&mut self) -> Result<PathBuf, ToolError> {
        let report = frames::receive(&mut self.reports, MESSAGE_BYTES).await;
        report.unwrap_or_else(|_| Err(ErrorCode::NoBrowser.with("the launched browser was ended. Try again.")))
    }

    /// Why the browser ended before it was reached.
    pub async fn failure(mut self) -> ToolError {
        loop {
            if let Err(failure) = self.report().await {
                return failure;
            }
        }
    }
}

pub(crate) async fn start(
    home: &Home,
    options: &LaunchOptions,
    spec: &SessionSpec,
    mark: &SessionMark,
) -> Result<(StartingKeeper, Lease), ToolError> {
    let named = spec.lasting && (spec.door != Door::Shell || spec.key == spec.title);
    let browser_name = if named { spec.title.clone() } else { "launched".to_owned() };
    // A kept profile may be signed in to an account that brings a policy of its own.
    let unmanaged = options.profile_dir.is_none() && !administered::may_be_administered();
    let SessionSpec { allow, block, guards, .. } = spec.clone();
    let policy = LaunchPolicy { version: 1, browser_name, allow, block, guards, unmanaged, invitation: None };
    let mut starting =
        spawn_keeper(home, &LaunchSpec { options: options.clone(), policy }).await.map_err(could_not_launch)?;
    let folder = starting.report().await?;
    match Lease::take(&folder, mark) {
        Ok(lease) => Ok((starting, lease)),
        Err(_) if !is_running(&folder) => Err(starting.failure().await),
        Err(error) => Err(could_not_launch(error)),
    }
}

async fn spawn_keeper(home: &Home, order: &LaunchSpec) -> std::io::Result<StartingKeeper> {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    command.arg(KEEPER_COMMAND).env(HOME_VARIABLE, home.path());
    process::detach(&mut command).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut keeper = tokio::process::Command::from(command).spawn()?;
    let (Some(orders), Some(reports)) = (&mut keeper.stdin, keeper.stdout.take()) else {
        return Err(std::io::ErrorKind::BrokenPipe.into());
    };
    frames::send(orders, order).await?;
    Ok(StartingKeeper { _keeper: keeper, reports })
}

fn could_not_launch(cause: impl std::fmt::Display) -> ToolError {
    ErrorCode::NoBrowser.with(format!("could not launch a browser: {cause:#}"))
}
