//! The process that owns a launched browser.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use tabreins_protocol::ToolError;
use tabreins_protocol::wire::LAUNCH_POLICY_FILE;
use tokio::io::{AsyncReadExt, stdin, stdout};
use tokio::time::sleep;

use super::browser::{self, BrowserProcess};
use super::lease::{self, KEEPER_LOCK, LEASES};
use super::profile::{self, Profile};
use super::{LaunchSpec, MESSAGE_BYTES, OPTIONS_FILE, could_not_launch, watch};
use crate::home::{self, Home};
use crate::setup::{Bundle, Extension, brands::Family};
use crate::{directory, frames, process};

/// Looking is all that an idle keeper does, so it is as seldom as a command that waits for the end can bear.
pub(super) const LOOK_EVERY: Duration = Duration::from_millis(300);
const CLEAR_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// Takes an order on standard input, and returns when the browser and its folder are gone.
pub async fn keep(home: &Home, bundle: Bundle) -> anyhow::Result<()> {
    let order: LaunchSpec = frames::receive(&mut stdin(), MESSAGE_BYTES).await?;
    for abandoned in abandoned(home) {
        clear_away(&abandoned).await;
    }
    let folder = lease::folders(home).join(&crate::random_id()[..12]);
    let (_lock, kept) = match claim(home, &folder).with_context(|| format!("could not create {}", folder.display())) {
        Ok(lock) => (Some(lock), run(home, &folder, &order, bundle).await),
        Err(error) => (None, Err(could_not_launch(error))),
    };
    // Listing the browsers drops the entry of one that has ended.
    directory::browsers(home);
    clear_away(&folder).await;
    if let Err(failure) = kept {
        report(Err(failure)).await;
    }
    Ok(())
}

/// The folders of keepers that were killed. Their browsers ended when their pipes closed.
fn abandoned(home: &Home) -> Vec<PathBuf> {
    // A keeper makes the folder of leases after it has taken its lock.
    let unkept = |folder: &PathBuf| folder.join(LEASES).exists() && !lease::is_running(folder);
    home::entries(&lease::folders(home)).into_iter().filter(unkept).collect()
}

fn claim(home: &Home, folder: &Path) -> std::io::Result<File> {
    home::create_private_folder(&lease::folders(home))?;
    home::create_private_folder(folder)?;
    let lock = File::create(folder.join(KEEPER_LOCK))?;
    lock.lock()?;
    fs::create_dir(folder.join(LEASES))?;
    Ok(lock)
}

async fn run(home: &Home, folder: &Path, order: &LaunchSpec, bundle: Bundle) -> Result<(), ToolError> {
    let asked_to_end = process::asked_to_end().map_err(could_not_launch)?;
    let program = browser::program(order.options.browser.as_deref())?;
    let profile = Profile::open(order.options.profile_dir.clone().unwrap_or_else(|| folder.join("profile")))?;
    let unpacked = furnish(folder, order, bundle(Family::of_program(&program))).map_err(could_not_launch)?;
    let mut browser = BrowserProcess::start(&program, folder, profile.path(), &unpacked, order.options.headed)
        .map_err(could_not_launch)?;
    report(Ok(folder.to_owned())).await;

    let ended = tokio::select! {
        failure = watch::until_broken(&mut browser, home, folder) => Err(failure),
        () = until_unneeded(folder) => Ok(()),
        () = asked_to_end => Ok(()),
    };
    browser.close(order.options.profile_dir.is_some()).await;
    profile::remove_singleton(profile.path());
    ended
}

/// Returns the folder of the browser's own copy of the extension.
fn furnish(folder: &Path, order: &LaunchSpec, extension: anyhow::Result<Extension>) -> anyhow::Result<PathBuf> {
    let unpacked = folder.join("extension");
    extension?.write_to(&unpacked)?;
    fs::write(unpacked.join(LAUNCH_POLICY_FILE), serde_json::to_vec(&order.policy)?)?;
    fs::write(folder.join(OPTIONS_FILE), serde_json::to_vec(&order.options)?)?;
    Ok(unpacked)
}

async fn report(message: Result<PathBuf, ToolError>) {
    let _ = frames::send(&mut stdout(), &message).await;
}

async fn until_unneeded(folder: &Path) {
    // The command that ordered the browser closes this pipe once it holds a lease, or by dying.
    let _ = stdin().read_to_end(&mut Vec::new()).await;
    while lease::is_needed(folder) {
        sleep(LOOK_EVERY).await;
    }
}

/// The lock goes last, since those who wait for the end watch it. A dying browser may still add a file.
async fn clear_away(folder: &Path) {
    profile::remove_singleton(&folder.join("profile"));
    for _ in 0..40 {
        let mut inner = home::entries(folder).into_iter().filter(|path| path.is_dir() && !path.ends_with(LEASES));
        if inner.all(|path| fs::remove_dir_all(path).is_ok())
            && (fs::remove_dir_all(folder).is_ok() || !folder.exists())
        {
            return;
        }
        sleep(CLEAR_AGAIN_AFTER).await;
    }
}
