//! Starting Chromium, or a browser built on it, with the extension.

use std::ffi::OsString;
use std::io::{PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::Command;

use crate::process;
use crate::setup::{brands::ManifestPlace, registration};

pub const FLAGS: &[&str] = &[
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
    // The first switches off an unpacked extension that reloads itself. The others load pages for the address bar
    // ahead of time, which doubles the work of starting.
    "--disable-features=ExtensionDisableUnsupportedDeveloper,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--hide-crash-restore-bubble",
    "--silent-debugger-extension-api",
    "--password-store=basic",
    "--use-mock-keychain",
    "--window-size=1280,900",
];

/// The browser quits when its debugging pipe closes, so it cannot outlive a keeper that is killed.
pub type Pipe = (PipeWriter, PipeReader);

pub fn prepare(command: &mut Command, folder: &Path, profile: &Path, headed: bool) -> anyhow::Result<()> {
    command
        .args(FLAGS)
        .arg(flag("--user-data-dir=", profile))
        .args((!headed).then_some("--headless"))
        // Chromium refuses to run its sandbox as root.
        .args(process::is_root().then_some("--no-sandbox"))
        .env("BREAKPAD_DUMP_LOCATION", folder.join("crashes"));
    if cfg!(windows) {
        registration::ensure_installed()
    } else {
        registration::register_for_launch(&ManifestPlace::in_user_data(profile))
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

/// Loads the extension, or loads it again.
pub fn load_over(pipe: &mut Pipe, extension: &Path) -> std::io::Result<()> {
    let load = serde_json::json!({ "id": 1, "method": "Extensions.loadUnpacked", "params": { "path": extension } });
    write!(pipe.0, "{load}\0")
}

#[cfg(unix)]
pub fn load_extension(command: &mut Command, program: &Path, extension: &Path) -> anyhow::Result<Option<Pipe>> {
    use command_fds::{CommandFdExt, FdMapping};

    let ((its_input, commands), (replies, its_output)) = (std::io::pipe()?, std::io::pipe()?);
    command.args(["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"]).fd_mappings(vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ])?;
    let mut pipe = (commands, replies);
    if is_google_chrome(program) {
        load_over(&mut pipe, extension)?;
    } else {
        command.arg(flag("--load-extension=", extension));
    }
    Ok(Some(pipe))
}

#[cfg(windows)]
pub fn load_extension(command: &mut Command, program: &Path, extension: &Path) -> anyhow::Result<Option<Pipe>> {
    anyhow::ensure!(
        !is_google_chrome(program),
        "on Windows, Google Chrome cannot be given an extension. Add --browser edge."
    );
    command.arg(flag("--load-extension=", extension));
    Ok(None)
}
