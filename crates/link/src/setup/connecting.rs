//! Whether a browser is on its way to connecting. Each sign of that lapses by itself.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::brands::ManifestPlace;
use super::registration::{Receipt, receipt_path};
use super::{EXTENSION_ID, brands::Machine};
use crate::{Home, directory, home, launch};

const STARTING_TIME: Duration = Duration::from_secs(20);
/// An extension that found no host tries again every 30 s.
const RETRYING_TIME: Duration = Duration::from_secs(35);
const LOOK_EVERY: Duration = Duration::from_millis(100);

pub fn is_connecting(home: &Home, machine: &Machine) -> bool {
    let listed = directory::browsers(home);
    if !listed.is_empty() {
        return listed.iter().any(|listing| listing.away);
    }
    let is_newly_installed = home::age(&receipt_path(home)).is_some_and(|age| age < RETRYING_TIME);
    launch::is_any_kept(home)
        || user_data_folders(home, machine).iter().any(|folder| {
            running_for(folder).is_some_and(|age| age < STARTING_TIME || (is_newly_installed && has_extension(folder)))
        })
}

pub async fn until_decided(home: &Home, machine: &Machine) {
    while is_connecting(home, machine) {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

/// Resolves with the name of one of the person's own browsers, once there is one that answers.
pub async fn until_connected(home: &Home) -> String {
    loop {
        if let Some(name) = connected(home).await {
            return name;
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

pub async fn connected(home: &Home) -> Option<String> {
    for listing in directory::browsers(home) {
        if listing.launched.is_none() && !listing.away && listing.answers().await.is_ok() {
            return Some(listing.name);
        }
    }
    None
}

fn user_data_folders(home: &Home, machine: &Machine) -> Vec<PathBuf> {
    let Some(receipt) = Receipt::of(home) else { return Vec::new() };
    let named = receipt.slots.into_iter().filter_map(|(_, slot)| match slot {
        ManifestPlace::Folder(hosts) => hosts.parent().map(Path::to_owned),
        ManifestPlace::RegistryKey(_) => None,
    });
    named.chain(machine.brands().into_iter().map(|brand| machine.user_data(brand))).collect()
}

/// A Chromium browser makes one of these as it starts. The first is a link that leads nowhere.
fn running_for(user_data: &Path) -> Option<Duration> {
    let lock = ["SingletonLock", "lockfile"].iter().find_map(|name| user_data.join(name).symlink_metadata().ok())?;
    Some(lock.modified().ok()?.elapsed().unwrap_or_default())
}

fn has_extension(user_data: &Path) -> bool {
    home::entries(user_data).iter().any(|profile| profile.join("Local Extension Settings").join(EXTENSION_ID).exists())
}
