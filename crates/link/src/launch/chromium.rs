//! Starting Chromium, or a browser built on it, with the extension.

use std::ffi::OsString;
use std::io::{PipeReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process;
use crate::setup::brands::{ManifestPlace, System};
use crate::setup::registration;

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
    // The first switches off an unpacked extension that reloads itself. The second makes a copy of the app that a
    // killed browser leaves behind. The others load pages for the address bar, which doubles the work of starting.
    "--disable-features=ExtensionDisableUnsupportedDeveloper,MacAppCodeSignClone,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    // On Windows the browser may otherwise start itself anew and exit: from an administrator's shell, or Edge under
    // a compatibility layer.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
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
    match host_lookup(System::CURRENT, command.get_program().as_ref(), folder, profile) {
        HostLookup::Shared => registration::ensure_installed(),
        HostLookup::Own { user_data, config_home } => {
            command.envs(config_home.map(|home| ("XDG_CONFIG_HOME", home)));
            user_data.iter().try_for_each(|it| registration::register_for_launch(&ManifestPlace::in_user_data(it)))
        }
    }
}

/// Where a launched browser looks for native hosts.
#[derive(Debug, PartialEq)]
enum HostLookup {
    /// Only where the person's own browsers do.
    Shared,
    /// In these folders, if it is told that the user's settings are in `config_home`.
    Own { user_data: Vec<PathBuf>, config_home: Option<PathBuf> },
}

/// Brave pays no heed to `--user-data-dir` here, and looks in its usual folder, or on macOS in Chrome's.
fn host_lookup(system: System, program: &Path, folder: &Path, profile: &Path) -> HostLookup {
    let is_brave = program.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("brave"));
    match (system, is_brave) {
        (System::Windows, _) | (System::MacOs, true) => HostLookup::Shared,
        (System::Linux, true) => {
            let config = folder.join("config");
            let usual = |channel| config.join(format!("BraveSoftware/Brave-Browser{channel}"));
            HostLookup::Own { user_data: ["", "-Beta", "-Nightly"].map(usual).into(), config_home: Some(config) }
        }
        (_, false) => HostLookup::Own { user_data: vec![profile.to_owned()], config_home: None },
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

pub fn load_extension(command: &mut Command, program: &Path, extension: &Path) -> anyhow::Result<Pipe> {
    let ((its_input, commands), (replies, its_output)) = (std::io::pipe()?, std::io::pipe()?);
    command.args(["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"]);
    hand_over(command, its_input, its_output)?;
    let mut pipe = (commands, replies);
    if is_google_chrome(program) {
        load_over(&mut pipe, extension)?;
    } else {
        command.arg(flag("--load-extension=", extension));
    }
    Ok(pipe)
}

#[cfg(unix)]
fn hand_over(command: &mut Command, input: PipeReader, output: PipeWriter) -> anyhow::Result<()> {
    use command_fds::{CommandFdExt, FdMapping};

    command.fd_mappings(vec![
        FdMapping { parent_fd: input.into(), child_fd: 3 },
        FdMapping { parent_fd: output.into(), child_fd: 4 },
    ])?;
    Ok(())
}

#[cfg(windows)]
fn hand_over(command: &mut Command, input: PipeReader, output: PipeWriter) -> anyhow::Result<()> {
    command.arg(format!("--remote-debugging-io-pipes={},{}", process::pass_on(input)?, process::pass_on(output)?));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_registered_where_the_launched_browser_looks() {
        let lookup = |system, program: &str| host_lookup(system, program.as_ref(), "/f".as_ref(), "/p".as_ref());
        let in_profile = HostLookup::Own { user_data: vec!["/p".into()], config_home: None };
        assert_eq!(lookup(System::Linux, "/home/brave/chromium"), in_profile);
        assert_eq!(lookup(System::MacOs, "/MacOS/Google Chrome"), in_profile);
        assert_eq!(lookup(System::MacOs, "/MacOS/Brave Browser"), HostLookup::Shared);
        assert_eq!(lookup(System::Windows, "/Application/msedge.exe"), HostLookup::Shared);
        let HostLookup::Own { user_data, config_home } = lookup(System::Linux, "/usr/bin/brave-browser") else {
            panic!()
        };
        assert_eq!(user_data[0], config_home.unwrap().join("BraveSoftware/Brave-Browser"));
    }

    #[test]
    fn only_googles_own_chrome_needs_the_pipe_for_its_extension() {
        let needs_pipe = |program: &str| is_google_chrome(program.as_ref());
        assert!(needs_pipe(r"C:\Program Files\Google\Chrome\Application\chrome.exe"));
        assert!(needs_pipe("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"));
        assert!(!needs_pipe("/x/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing"));
        assert!(!needs_pipe(r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe"));
    }
}
