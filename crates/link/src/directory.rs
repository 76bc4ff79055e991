//! Which browsers are running. Each host lists itself in a user-only file, which also holds its token.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tabreins_protocol::{ErrorCode, ToolError, wire};

use crate::home::{self, Home};
use crate::{process, socket};

/// A stopped worker is woken by an alarm within 30 s, and then starts a new host.
const RETURNS_WITHIN: Duration = Duration::from_secs(35);
const PRESENT: &str = "json";
const AWAY: &str = "away";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HostListing {
    /// Of the socket's messages.
    pub version: u32,
    pub host_version: String,
    pub wire_version: u32,
    pub extension_version: String,
    /// Stays the same for a profile when its host, its extension or the browser restarts.
    pub instance: String,
    pub name: String,
    pub pid: u32,
    pub browser_pid: Option<u32>,
    /// The folder of a browser that Tabreins launched.
    pub launched: Option<PathBuf>,
    pub(crate) address: PathBuf,
    pub(crate) token: String,
    /// Both the host and its extension can take a large upload in pieces.
    #[serde(default)]
    pub(crate) asks_for_pieces: bool,
    /// The host has gone but its browser has not, so a new host is expected.
    #[serde(skip)]
    pub away: bool,
}

pub(crate) fn folder(home: &Home) -> PathBuf {
    home.join("browsers")
}

/// The running browsers, by name. Browsers that were given the same name get a suffix each.
pub fn browsers(home: &Home) -> Vec<HostListing> {
    // A listing changes its file when a host ends or starts, and a reading that spans that change can miss it.
    let mut all: Vec<HostListing> = loop {
        let paths = home::entries(&folder(home));
        let found = paths.iter().filter_map(|path| load(home, path)).collect();
        if paths == home::entries(&folder(home)) {
            break found;
        }
    };
    all.sort_by(|a, b| (&a.instance, a.away).cmp(&(&b.instance, b.away)));
    all.dedup_by(|later, first| later.instance == first.instance);
    let names: Vec<String> = all.iter().map(|listing| listing.name.to_lowercase()).collect();
    for listing in &mut all {
        if names.iter().filter(|name| **name == listing.name.to_lowercase()).count() > 1 {
            listing.name = format!("{}-{}", listing.name, listing.instance.get(..4).unwrap_or_default());
        }
    }
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

/// Also clears up after hosts and browsers that were killed.
fn load(home: &Home, path: &Path) -> Option<HostListing> {
    let state = path.extension()?.to_str().filter(|state| [PRESENT, AWAY].contains(state))?;
    let mut listing: HostListing = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    listing.away = state == AWAY;
    let browser_gone = listing.browser_pid.is_some_and(|pid| !process::is_running(pid));
    if browser_gone || (listing.away && home::age(path)? > RETURNS_WITHIN) {
        listing.withdraw(home);
        return None;
    }
    if !listing.away && !process::is_running(listing.pid) {
        listing.mark_away(home);
        listing.away = true;
    }
    Some(listing)
}

impl HostListing {
    /// Named after the host and not the profile, so that an ending host never touches its successor's file.
    fn path(&self, home: &Home, state: &str) -> PathBuf {
        folder(home).join(format!("{}.{state}", self.pid))
    }

    fn write(&self, path: &Path) -> std::io::Result<()> {
        home::replace_private(path, &serde_json::to_vec(self)?)
    }

    pub(crate) fn publish(&self, home: &Home) -> std::io::Result<()> {
        // Written first, so that the browser is never without a listing.
        self.write(&self.path(home, PRESENT))?;
        for path in home::entries(&folder(home)) {
            if let Some(earlier) = load(home, &path).filter(|other| other.away && other.instance == self.instance) {
                earlier.withdraw(home);
            }
        }
        Ok(())
    }

    pub(crate) fn mark_away(&self, home: &Home) {
        if self.path(home, PRESENT).exists() {
            let _ = self.write(&self.path(home, AWAY));
        }
        let _ = fs::remove_file(self.path(home, PRESENT));
        let _ = fs::remove_file(&self.address);
    }

    fn withdraw(&self, home: &Home) {
        for path in [self.path(home, PRESENT), self.path(home, AWAY), self.address.clone()] {
            let _ = fs::remove_file(path);
        }
    }

    /// Whether this binary, the host and the extension can talk to each other.
    pub fn compatible(&self) -> Result<(), ToolError> {
        let Self { name, host_version, extension_version, .. } = self;
        let served = |age| {
            let own = env!("CARGO_PKG_VERSION");
            format!("browser {name:?} is served by {age} tabreins ({host_version}) than this one ({own}).")
        };
        let problem = if self.version > socket::VERSION {
            format!("{} Update tabreins where the agent runs it, then restart the agent.", served("a newer"))
        } else if self.version < socket::VERSION {
            format!("{} Run `tabreins install`, then restart the browser.", served("an older"))
        } else if self.wire_version > wire::VERSION {
            format!(
                "the extension in browser {name:?} ({extension_version}) is newer than tabreins {host_version}. {}",
                wire::UPDATE_BINARY
            )
        } else if self.wire_version < wire::VERSION {
            format!(
                "the extension in browser {name:?} ({extension_version}) is older than tabreins {host_version}. {}",
                wire::UPDATE_EXTENSION
            )
        } else {
            return Ok(());
        };
        Err(ErrorCode::Unsupported.with(problem))
    }

    /// Whether the host lets this user in.
    pub async fn answers(&self) -> Result<(), ToolError> {
        let stream = crate::client::greet(self, None).await?;
        stream.map(drop).ok_or_else(|| {
            ErrorCode::NoBrowser.with("the tabreins process that serves it has stopped. Restart the browser.")
        })
    }
}
