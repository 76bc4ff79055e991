//! Which running browser a session means. It is never a guess.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tabreins_protocol::{ErrorCode, ToolError};

use crate::directory::HostListing;
use crate::home::{self, Home};
use crate::launch::{LASTING_TIME, SessionMark};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WantedBrowser {
    TheOnlyOne,
    Named(String),
    /// The one that this session has been working in.
    Earlier {
        instance: String,
        name: String,
    },
    /// The one that was launched in this folder.
    LaunchedIn(PathBuf),
}

impl WantedBrowser {
    pub fn of(listing: &HostListing) -> Self {
        match &listing.launched {
            Some(folder) => Self::LaunchedIn(folder.clone()),
            None => Self::Earlier { instance: listing.instance.clone(), name: listing.name.clone() },
        }
    }

    pub fn pick<'a>(&self, running: &'a [HostListing]) -> Result<&'a HostListing, ToolError> {
        let only_launched = running.iter().all(|listing| listing.launched.is_some());
        let fits = |listing: &&HostListing| match self {
            Self::TheOnlyOne => only_launched || listing.launched.is_none(),
            Self::Named(name) => listing.name.to_lowercase() == name.trim().to_lowercase(),
            Self::Earlier { instance, .. } => listing.instance == *instance,
            Self::LaunchedIn(folder) => listing.launched.as_ref() == Some(folder),
        };
        let names: Vec<String> = running.iter().map(|listing| format!("{:?}", listing.name)).collect();
        let choose =
            format!("Running: {}. Pick one with `tabs` (action `use`, `browser`) or --browser.", names.join(", "));
        let missing = match (running.iter().filter(fits).collect::<Vec<_>>().as_slice(), self) {
            ([only], _) => return Ok(only),
            ([], Self::TheOnlyOne) => "no browser is connected.".to_owned(),
            ([], Self::Named(name)) => format!("no connected browser is named {name:?}."),
            ([], Self::Earlier { name, .. }) => format!("this session's browser, {name:?}, is no longer connected."),
            ([], Self::LaunchedIn(_)) => "this session's launched browser has ended.".to_owned(),
            _ => return Err(ErrorCode::ManyBrowsers.with(format!("several browsers are connected. {choose}"))),
        };
        Err(ErrorCode::NoBrowser.with(missing).and(if running.is_empty() {
            "Start a browser that has the Tabreins extension, then try again. `tabreins install` sets one up, \
             `tabreins doctor` checks it, and --launch starts a separate browser with no set-up."
        } else {
            &choose
        }))
    }
}

/// Keeps a lasting session's choice from one process to the next.
pub struct ChoiceFile(PathBuf);

#[derive(Serialize, Deserialize)]
struct Remembered {
    version: u32,
    wanted: WantedBrowser,
}

impl ChoiceFile {
    pub fn of(home: &Home, session: &SessionMark) -> Self {
        Self(home.join("sessions").join(format!("{}.json", session.name)))
    }

    pub fn recall(&self) -> Option<WantedBrowser> {
        let expired = |path: &PathBuf| home::age(path).is_some_and(|age| age > LASTING_TIME);
        for path in home::entries(self.0.parent()?).into_iter().filter(expired) {
            let _ = fs::remove_file(path);
        }
        Some(serde_json::from_slice::<Remembered>(&fs::read(&self.0).ok()?).ok()?.wanted)
    }

    /// A launched browser leaves nothing behind, so it is only remembered by the lease in its own folder.
    pub fn keep(&self, wanted: &WantedBrowser) {
        match (wanted, serde_json::to_vec(&Remembered { version: 1, wanted: wanted.clone() })) {
            (WantedBrowser::Earlier { .. }, Ok(content)) => drop(home::replace_private(&self.0, &content)),
            _ => drop(fs::remove_file(&self.0)),
        }
    }
}
