//! `--grid`: browsers from a W3C WebDriver remote end. Each is given a copy of the extension that holds a single-use
//! code, and pairs back with a hub inside this process. The grid decides where and when it runs.

mod callback_hub;
mod capabilities;
mod session;
mod webdriver;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::{Map, Value};
use tabreins_link::{Remote, setup::Bundle};
use tabreins_protocol::hub::HubAddress;
use tabreins_protocol::{ErrorCode, SitePattern, ToolError};
use tokio::io::DuplexStream;
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

use self::callback_hub::CallbackHub;
use self::capabilities::GridBrand;
use self::session::GridSession;
pub use self::webdriver::WebDriver;
use crate::lock;

const BROWSER_NAME: &str = "grid";

pub struct GridOptions {
    pub driver: WebDriver,
    pub browser: Option<String>,
    pub headed: bool,
    /// Where the nodes reach this machine.
    pub callback: Option<HubAddress>,
    /// Merged into those that are asked for.
    pub capabilities: Option<Map<String, Value>>,
    pub allow: Vec<SitePattern>,
    pub block: Vec<SitePattern>,
    pub bundle: Bundle,
}

/// What all of one command's browsers share.
struct GridConfig {
    options: GridOptions,
    brand: GridBrand,
    callback_hub: OnceCell<CallbackHub>,
    closing: CancellationToken,
    /// Each browser that has yet to be given back holds a receiver.
    outstanding: watch::Sender<()>,
}

/// One session's browser.
pub struct GridBrowser {
    config: Arc<GridConfig>,
    grid_session: Mutex<Option<Arc<GridSession>>>,
    /// A sibling runs a flow, which must fail with its browser and not go on in a fresh one.
    is_sibling: bool,
}

impl GridBrowser {
    pub fn new(options: GridOptions) -> Result<Self, ToolError> {
        let brand = GridBrand::named(options.browser.as_deref())?;
        let (callback_hub, closing, outstanding) = Default::default();
        let config = Arc::new(GridConfig { options, brand, callback_hub, closing, outstanding });
        Ok(Self { config, grid_session: Mutex::default(), is_sibling: false })
    }
}

#[async_trait]
impl Remote for GridBrowser {
    fn start_browser(&self) {
        let mut grid_session = lock(&self.grid_session);
        if grid_session.as_ref().is_none_or(|grid_session| grid_session.is_over() && !self.is_sibling) {
            *grid_session = Some(Arc::new(GridSession::begin(self.config.clone())));
        }
    }

    async fn dial(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError> {
        let is_meant = wanted.is_none_or(|name| name.trim().eq_ignore_ascii_case(BROWSER_NAME));
        let grid_session = lock(&self.grid_session).clone().filter(|_| is_meant);
        let only = || ErrorCode::NoBrowser.with(format!("with --grid a session has one browser, {BROWSER_NAME:?}."));
        Ok((BROWSER_NAME.to_owned(), grid_session.ok_or_else(only)?.host().await?.connect()))
    }

    fn for_sibling(self: Arc<Self>) -> Arc<dyn Remote> {
        Arc::new(Self { config: self.config.clone(), grid_session: Mutex::default(), is_sibling: true })
    }

    /// The first session also waits for the browsers of siblings that were cut short.
    async fn release(&self) {
        let grid_session = lock(&self.grid_session).take();
        if !self.is_sibling {
            self.config.closing.cancel();
            self.config.outstanding.closed().await;
        } else if let Some(grid_session) = grid_session {
            grid_session.end().await;
        }
    }
}
