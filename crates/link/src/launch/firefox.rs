//! Starting Firefox. It takes the extension later, through [`marionette`].

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::marionette;
use crate::home;
use crate::setup::brands::{FIREFOX, Machine, System};
use crate::setup::{FIREFOX_EXTENSION_ID, registration};

const PREFERENCES: &str = include_str!("firefox.prefs");

pub fn prepare(command: &mut Command, folder: &Path, profile: &Path, headed: bool) -> anyhow::Result<()> {
    let downloads = profile.join("Downloads");
    home::create_private_folder(&downloads)?;
    fs::write(
        profile.join("user.js"),
        format!("{PREFERENCES}user_pref(\"browser.download.dir\", {});\n", json!(downloads)),
    )?;
    let granted = json!({ "permissions": ["internal:privateBrowsingAllowed"], "origins": ["<all_urls>"] });
    fs::write(profile.join("extension-preferences.json"), json!({ FIREFOX_EXTENSION_ID: granted }).to_string())?;
    // A kept profile may still name the port of its last run.
    let _ = fs::remove_file(profile.join(marionette::PORT_FILE));

    command
        .arg("--profile")
        .arg(profile)
        .args(["--marionette", "--no-remote", "--width", "1280", "--height", "900"])
        .args((!headed).then_some("--headless"))
        .env("MOZ_CRASHREPORTER_DISABLE", "1")
        // A release build otherwise ignores the preference that stops it from fetching Mozilla's remote settings.
        .env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
    let machine = Machine::current()?;
    if machine.system == System::Linux {
        give_own_home(command, folder, machine)
    } else {
        registration::ensure_installed()
    }
}

/// Firefox looks for native hosts in the user's home and not in the profile, and leaves files of its own there.
fn give_own_home(command: &mut Command, folder: &Path, machine: Machine) -> anyhow::Result<()> {
    let own = folder.join("home");
    home::create_private_folder(&own)?;
    if std::env::var_os("XAUTHORITY").is_none() {
        command.env("XAUTHORITY", machine.user.join(".Xauthority"));
    }
    command.env("HOME", &own).env("TMPDIR", &own);
    for variable in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        command.env_remove(variable);
    }
    registration::register_for_launch(&Machine { user: own, ..machine }.slot(&FIREFOX))
}

/// Firefox has no pipe whose closing ends it. So a shell joins its process group and ends that when the keeper has gone.
#[cfg(unix)]
pub fn spawn_watchdog(leader: u32) -> std::io::Result<Option<tokio::process::Child>> {
    use std::process::Stdio;

    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", "read -r _; kill -s KILL 0"]).process_group(leader.cast_signed());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().map(Some)
}

#[cfg(windows)]
pub fn spawn_watchdog(_: u32) -> std::io::Result<Option<tokio::process::Child>> {
    Ok(None)
}
