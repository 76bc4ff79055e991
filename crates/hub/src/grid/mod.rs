//! `--grid`: browsers from a W3C WebDriver remote end. Each is given a copy of the extension that holds a single-use
//! code, and pairs back with a hub inside this process. The grid decides where and when it runs.

mod capabilities;
mod tenancy;
mod venue;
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

use self::capabilities::Brand;
use self::tenancy::Tenancy;
use self::venue::Venue;
pub use self::webdriver::WebDriver;
use crate::lock;

const BROWSER_NAME: &str = "grid";

pub struct Options {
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
struct Fleet {
    options: Options,
    brand: Brand,
    venue: OnceCell<Venue>,
    closing: CancellationToken,
    /// Each browser that has yet to be given back holds a receiver.
    outstanding: watch::Sender<()>,
}

/// One session's browser.
pub struct Grid {
    fleet: Arc<Fleet>,
    tenancy: Mutex<Option<Arc<Tenancy>>>,
    /// A sibling runs a flow, which must fail with its browser and not go on in a fresh one.
    is_sibling: bool,
}

impl Grid {
    pub fn new(options: Options) -> Result<Self, ToolError> {
        let brand = Brand::named(options.browser.as_deref())?;
        let (venue, closing, outstanding) = Default::default();
        let fleet = Arc::new(Fleet { options, brand, venue, closing, outstanding });
        Ok(Self { fleet, tenancy: Mutex::default(), is_sibling: false })
    }
}

#[async_trait]
impl Remote for Grid {
    fn summon(&self) {
        let mut tenancy = lock(&self.tenancy);
        if tenancy.as_ref().is_none_or(|tenancy| tenancy.is_over() && !self.is_sibling) {
            *tenancy = Some(Arc::new(Tenancy::begin(self.fleet.clone())));
        }
    }

    async fn dial(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError> {
        let is_meant = wanted.is_none_or(|name| name.trim().eq_ignore_ascii_case(BROWSER_NAME));
        let tenancy = lock(&self.tenancy).clone().filter(|_| is_meant);
        let only = || ErrorCode::NoBrowser.with(format!("with --grid a session has one browser, {BROWSER_NAME:?}."));
        Ok((BROWSER_NAME.to_owned(), tenancy.ok_or_else(only)?.host().await?.connect()))
    }

    fn for_sibling(self: Arc<Self>) -> Arc<dyn Remote> {
        Arc::new(Self { fleet: self.fleet.clone(), tenancy: Mutex::default(), is_sibling: true })
    }

    /// The first session also waits for the browsers of siblings that were cut short.
    async fn release(&self) {
        let tenancy = lock(&self.tenancy).take();
        if !self.is_sibling {
            self.fleet.closing.cancel();
            self.fleet.outstanding.closed().await;
        } else if let Some(tenancy) = tenancy {
            tenancy.end().await;
        }
    }
}
