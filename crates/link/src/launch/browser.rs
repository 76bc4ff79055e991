//! The launched browser's process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::process::Child;

use super::marionette::Marionette;
use super::{FOLDER_VARIABLE, chromium, could_not_launch, firefox};
use crate::process;
use crate::setup::brands::{self, BRANDS, Family};

/// More arguments for the browser, written as in a shell.
const ARGUMENTS_VARIABLE: &str = "TABREINS_BROWSER_ARGS";
/// How long a browser gets to write out a profile that is kept.
const CLOSING_TIME: Duration = Duration::from_secs(8);
const RELOADING_TIME: Duration = Duration::from_secs(10);

/// The program that `--browser` names, or that of the first browser found.
pub fn program(wanted: Option<&str>) -> Result<PathBuf, ToolError> {
    let known = BRANDS.map(|brand| brand.name).join(", ");
    let Some(wanted) = wanted.map(str::trim) else {
        return BRANDS.iter().find_map(brands::Brand::program).ok_or_else(|| {
            ErrorCode::NoBrowser
                .with(format!("found none of {known} to launch. Install one, or give its path as --browser."))
        });
    };
    let program = match BRANDS.iter().find(|brand| brand.name.eq_ignore_ascii_case(wanted)) {
        Some(brand) => brand.program(),
        None => brands::on_path(wanted).or_else(|| std::path::absolute(wanted).ok().filter(|path| path.is_file())),
    };
    program.ok_or_else(|| {
        ErrorCode::NoBrowser
            .with(format!("found no browser {wanted:?} to launch. Give one of {known}, or a program's path."))
    })
}

pub struct BrowserProcess {
    child: Child,
    pid: Option<u32>,
    hold: Hold,
    extension: PathBuf,
    log: PathBuf,
}

/// What makes the browser quit in good order, and ends it if the keeper is killed.
enum Hold {
    Chromium(Option<chromium::Pipe>),
    Firefox { profile: PathBuf, remote: Option<Marionette>, _watchdog: Option<Box<Child>> },
}

impl BrowserProcess {
    pub fn start(
        program: &Path,
        folder: &Path,
        profile: &Path,
        extension: &Path,
        headed: bool,
    ) -> anyhow::Result<Self> {
        let extra = shlex::split(&std::env::var(ARGUMENTS_VARIABLE).unwrap_or_default());
        let (family, log) = (Family::of_program(program), folder.join("browser.log"));
        let mut command = Command::new(program);
        let pipe = match family {
            Family::Chrome => {
                chromium::prepare(&mut command, folder, profile, headed)?;
                Some(chromium::load_extension(&mut command, program, extension)?)
            }
            Family::Firefox => firefox::prepare(&mut command, folder, profile, headed).map(|()| None)?,
        };
        process::detach(&mut command)
            .args(extra.with_context(|| format!("{ARGUMENTS_VARIABLE} has an unclosed quote"))?)
            .arg("about:blank")
            .env(FOLDER_VARIABLE, folder)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log)?);
        let child = tokio::process::Command::from(command).spawn().with_context(|| program.display().to_string())?;
        let hold = match family {
            Family::Chrome => Hold::Chromium(pipe),
            Family::Firefox => Hold::Firefox {
                profile: profile.to_owned(),
                remote: None,
                // This fails only if the browser has already exited.
                _watchdog: child.id().and_then(|leader| firefox::spawn_watchdog(leader).ok()?).map(Box::new),
            },
        };
        Ok(Self { pid: child.id(), child, hold, extension: extension.to_owned(), log })
    }

    /// Sees the extension in. Resolves if that fails, or if the browser ends by itself, with its last words.
    pub async fn failure(&mut self) -> ToolError {
        if let Hold::Firefox { profile, remote: remote @ None, .. } = &mut self.hold {
            let install = async { remote.insert(Marionette::reach(profile).await?).install(&self.extension).await };
            tokio::select! {
                installed = install => if let Err(cause) = installed { return could_not_launch(cause) },
                _ = self.child.wait() => {}
            }
        }
        let status = self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(3)..].join(" ");
        ErrorCode::NoBrowser.with(format!("the launched browser exited ({status}). Its last output: {last:?}"))
    }

    /// A browser leaves an extension whose process has died switched off. Answers whether it was asked to load it again.
    pub async fn reload_extension(&mut self) -> bool {
        match &mut self.hold {
            Hold::Chromium(Some(pipe)) => chromium::load_over(pipe, &self.extension).is_ok(),
            Hold::Firefox { remote: Some(remote), .. } => {
                matches!(tokio::time::timeout(RELOADING_TIME, remote.install(&self.extension)).await, Ok(Ok(())))
            }
            Hold::Chromium(None) | Hold::Firefox { remote: None, .. } => false,
        }
    }

    async fn quit(&mut self) {
        let asked = match &mut self.hold {
            Hold::Chromium(pipe) => pipe.take().is_some(),
            Hold::Firefox { remote: Some(remote), .. } => remote.quit().await.is_ok(),
            Hold::Firefox { remote: None, .. } => false,
        };
        if asked {
            let _ = self.child.wait().await;
        }
    }

    pub async fn close(mut self, save_profile: bool) {
        if save_profile {
            let _ = tokio::time::timeout(CLOSING_TIME, self.quit()).await;
        }
        self.pid.inspect(|pid| process::kill_tree(*pid));
        let _ = self.child.wait().await;
    }
}
