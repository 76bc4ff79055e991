//! The launched browser's process.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{PipeReader, PipeWriter};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use tabreins_protocol::{ErrorCode, ToolError};

use super::FOLDER_VARIABLE;
use crate::process;
use crate::setup::brands::{self, BRANDS};

/// More arguments for the browser, written as in a shell.
const ARGUMENTS_VARIABLE: &str = "TABREINS_BROWSER_ARGS";
/// How long a browser gets to write out a profile that is kept.
const CLOSING_TIME: Duration = Duration::from_secs(8);
const FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-search-engine-choice-screen",
    // Otherwise an unpacked extension that reloads itself is switched off.
    "--disable-features=ExtensionDisableUnsupportedDeveloper",
    "--hide-crash-restore-bubble",
    "--silent-debugger-extension-api",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,900",
];

/// The program that `--browser` names, or that of the first browser found.
pub fn program(wanted: Option<&str>) -> Result<PathBuf, ToolError> {
    let known = BRANDS.map(|brand| brand.name).join(", ");
    let Some(wanted) = wanted.map(str::trim) else {
        return BRANDS.iter().find_map(brands::Brand::program).ok_or_else(|| {
            ErrorCode::NoBrowser
                .with(format!("found none of {known} to launch. Install one, or give its path as --browser."))
        });
    };
    if wanted.eq_ignore_ascii_case("firefox") {
        return Err(ErrorCode::Unsupported.with(format!("Firefox cannot be launched. Use one of {known}.")));
    }
    let program = match BRANDS.iter().find(|brand| brand.name.eq_ignore_ascii_case(wanted)) {
        Some(brand) => brand.program(),
        None => brands::on_path(wanted).or_else(|| std::path::absolute(wanted).ok().filter(|path| path.is_file())),
    };
    program.ok_or_else(|| {
        ErrorCode::NoBrowser
            .with(format!("found no browser {wanted:?} to launch. Give one of {known}, or a program's path."))
    })
}

pub struct Browser {
    child: tokio::process::Child,
    pid: Option<u32>,
    /// The browser quits when its debugging pipe closes, so it cannot outlive a keeper that is killed.
    pipe: Option<(PipeWriter, PipeReader)>,
    log: PathBuf,
}

impl Browser {
    pub fn start(
        program: &Path,
        folder: &Path,
        profile: &Path,
        extension: &Path,
        headed: bool,
    ) -> anyhow::Result<Self> {
        let extra = shlex::split(&std::env::var(ARGUMENTS_VARIABLE).unwrap_or_default());
        let log = folder.join("browser.log");
        let mut command = Command::new(program);
        command
            .args(FLAGS)
            .arg(flag("--user-data-dir=", profile))
            .args((!headed).then_some("--headless"))
            // Chromium refuses to run its sandbox as root.
            .args(process::is_root().then_some("--no-sandbox"))
            .args(extra.with_context(|| format!("{ARGUMENTS_VARIABLE} has an unclosed quote"))?)
            .env(FOLDER_VARIABLE, folder)
            .env("BREAKPAD_DUMP_LOCATION", folder.join("crashes"))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(&log)?);
        let pipe = load_extension(&mut command, program, extension)?;
        process::detach(&mut command).arg("about:blank");
        let child = tokio::process::Command::from(command).spawn().with_context(|| program.display().to_string())?;
        Ok(Self { pid: child.id(), child, pipe, log })
    }

    /// Resolves if the browser ends by itself, with its last words.
    pub async fn exit(&mut self) -> ToolError {
        let status = self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read(&self.log).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(3)..].join(" ");
        ErrorCode::NoBrowser.with(format!("the launched browser exited ({status}). Its last output: {last:?}"))
    }

    pub async fn close(mut self, save_profile: bool) {
        if self.pipe.take().is_some() && save_profile {
            let _ = tokio::time::timeout(CLOSING_TIME, self.child.wait()).await;
        }
        self.pid.inspect(|pid| process::kill_tree(*pid));
        let _ = self.child.wait().await;
    }
}

fn flag(name: &str, path: &Path) -> OsString {
    OsString::from_iter([name.as_ref(), path.as_os_str()])
}

/// Google's own builds ignore `--load-extension`, and take an extension only over the debugging pipe.
fn is_google_chrome(program: &Path) -> bool {
    let path = program.to_string_lossy().to_lowercase();
    path.contains("google") && !path.contains("for testing")
}

#[cfg(unix)]
fn load_extension(
    command: &mut Command,
    program: &Path,
    extension: &Path,
) -> anyhow::Result<Option<(PipeWriter, PipeReader)>> {
    use std::io::Write;

    use command_fds::{CommandFdExt, FdMapping};

    let ((its_input, mut commands), (replies, its_output)) = (std::io::pipe()?, std::io::pipe()?);
    command.arg("--remote-debugging-pipe").fd_mappings(vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ])?;
    if is_google_chrome(program) {
        command.arg("--enable-unsafe-extension-debugging");
        let load = serde_json::json!({ "id": 1, "method": "Extensions.loadUnpacked", "params": { "path": extension } });
        write!(commands, "{load}\0")?;
    } else {
        command.arg(flag("--load-extension=", extension));
    }
    Ok(Some((commands, replies)))
}

#[cfg(windows)]
fn load_extension(
    command: &mut Command,
    program: &Path,
    extension: &Path,
) -> anyhow::Result<Option<(PipeWriter, PipeReader)>> {
    anyhow::ensure!(
        !is_google_chrome(program),
        "on Windows, Google Chrome cannot be given an extension. Add --browser edge."
    );
    command.arg(flag("--load-extension=", extension));
    Ok(None)
}
