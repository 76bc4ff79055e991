//! Keeping a launched browser's extension running. No person is there to switch it on again after a crash.

use std::path::Path;
use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError};
use tokio::time::{sleep, timeout};

use super::browser::BrowserProcess;
use super::keeper::LOOK_EVERY;
use crate::{Home, directory};

/// Both are less than a call waits for its browser.
const STARTING_TIME: Duration = Duration::from_secs(30);
const RETURNING_TIME: Duration = Duration::from_secs(15);
/// Enough for an extension that reloads itself on a busy machine. Loading it again meanwhile would interrupt its calls.
const RESTARTING_TIME: Duration = Duration::from_secs(8);

/// Resolves when the browser has ended, or is of no more use because its extension does not come back.
pub async fn until_broken(browser: &mut BrowserProcess, home: &Home, folder: &Path) -> ToolError {
    let host = HostWatch { home, folder };
    let mut patience = STARTING_TIME;
    loop {
        tokio::select! {
            failure = browser.failure() => return failure,
            () = host.stays_away(patience) => {}
        }
        let is_back = browser.reload_extension().await
            && tokio::select! {
                failure = browser.failure() => return failure,
                arrival = timeout(RETURNING_TIME, host.until_connected(true)) => arrival.is_ok(),
            };
        if !is_back {
            return ErrorCode::NoBrowser.with("the launched browser's extension does not run. Run `tabreins doctor`.");
        }
        patience = RESTARTING_TIME;
    }
}

/// The native host of the browser in `folder`, which runs for as long as the extension does.
struct HostWatch<'a> {
    home: &'a Home,
    folder: &'a Path,
}

impl HostWatch<'_> {
    async fn until_connected(&self, wanted: bool) {
        let is_ours =
            |listing: &directory::HostListing| !listing.away && listing.launched.as_deref() == Some(self.folder);
        while directory::browsers(self.home).iter().any(is_ours) != wanted {
            sleep(LOOK_EVERY).await;
        }
    }

    /// `patience` is for its first arrival.
    async fn stays_away(&self, mut patience: Duration) {
        while timeout(patience, self.until_connected(true)).await.is_ok() {
            self.until_connected(false).await;
            patience = RESTARTING_TIME;
        }
    }
}
