//! The browsers that are connected now, by pairing.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tabreins_link::host::DistantHost;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

/// A browser dials again every half minute at the least.
const RETURNS_WITHIN: Duration = Duration::from_secs(35);

/// One connection of a browser.
pub struct BrowserConnection {
    host: DistantHost,
    pub dismissed: CancellationToken,
}

enum LastSeen {
    Here(Arc<BrowserConnection>),
    LeftAt(Instant),
}

pub struct ConnectedBrowsers {
    browsers: watch::Sender<HashMap<String, LastSeen>>,
    opened_at: Instant,
    closing: CancellationToken,
}

impl ConnectedBrowsers {
    pub fn new(closing: CancellationToken) -> Self {
        Self { browsers: watch::Sender::default(), opened_at: Instant::now(), closing }
    }

    /// A browser may be back before the hub has noticed that it was gone, so the newer connection wins.
    pub fn arrive(&self, id: &str, host: DistantHost) -> Arc<BrowserConnection> {
        self.dismiss(id);
        let connection = Arc::new(BrowserConnection { host, dismissed: self.closing.child_token() });
        self.browsers.send_modify(|browsers| drop(browsers.insert(id.to_owned(), LastSeen::Here(connection.clone()))));
        connection
    }

    pub fn leave(&self, id: &str, connection: &Arc<BrowserConnection>) {
        if self.connection(id).is_some_and(|latest| Arc::ptr_eq(&latest, connection)) {
            self.expect(id);
        }
    }

    /// Calls will wait a while for this browser.
    pub fn expect(&self, id: &str) {
        self.browsers.send_modify(|browsers| drop(browsers.insert(id.to_owned(), LastSeen::LeftAt(Instant::now()))));
    }

    pub fn dismiss(&self, id: &str) {
        if let Some(connection) = self.connection(id) {
            connection.dismissed.cancel();
        }
    }

    pub fn is_here(&self, id: &str) -> bool {
        self.connection(id).is_some()
    }

    fn connection(&self, id: &str) -> Option<Arc<BrowserConnection>> {
        match self.browsers.borrow().get(id)? {
            LastSeen::Here(connection) => Some(connection.clone()),
            LastSeen::LeftAt(_) => None,
        }
    }

    /// Waits for as long as it takes.
    pub async fn arrival(&self, id: &str) -> DistantHost {
        let mut changes = self.browsers.subscribe();
        loop {
            if let Some(connection) = self.connection(id) {
                return connection.host.clone();
            }
            let _ = changes.changed().await;
        }
    }

    /// Waits only for a browser that may be on its way back: one that has just left, or any when the hub is new.
    pub async fn find(&self, id: &str) -> Option<DistantHost> {
        let missed_since = match self.browsers.borrow().get(id) {
            Some(LastSeen::LeftAt(then)) => *then,
            _ => self.opened_at,
        };
        self.closing.run_until_cancelled(timeout_at(missed_since + RETURNS_WITHIN, self.arrival(id))).await?.ok()
    }
}
