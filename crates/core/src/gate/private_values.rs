//! The values that pages have been given, and that results must not hold. They outlive the worker, but in the
//! browser's memory only.

use serde::{Deserialize, Serialize};
use tabreins_hiding::{Hider, PrivateKind, PrivateValue, password_in};
use tabreins_protocol::{ErrorCode, SitePattern};
use url::Url;

use super::{
    Gate, SessionGate,
    address::{self, Owner},
};
use crate::{
    Result,
    frame::Frame,
    store::{Lifetime, Record, Store},
};

#[derive(Default, Serialize, Deserialize)]
struct PrivateValues(Vec<PrivateValue>);

impl Record for PrivateValues {
    const KEY: &'static str = "private-values";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Run;
}

pub async fn load(store: &(dyn Store + 'static)) -> Hider {
    let PrivateValues(values) = store.load().await.ok().flatten().unwrap_or_default();
    let mut hider = Hider::default();
    for value in values {
        hider.learn(value);
    }
    hider
}

/// The sites whose content these frames show.
pub fn sites_of<'a>(frames: impl IntoIterator<Item = &'a Frame>) -> Vec<SitePattern> {
    let site = |frame| match address::of_frame(frame) {
        Ok(Owner::Site(site)) => Some(site),
        _ => None,
    };
    frames.into_iter().filter_map(site).collect()
}

impl Gate {
    pub(super) async fn hide(&self, values: Vec<PrivateValue>) -> Result<()> {
        if values.into_iter().filter(|value| self.hider.borrow_mut().learn(value.clone())).count() == 0 {
            return Ok(());
        }
        let saving = self.deps.store.save(&PrivateValues(self.hider.borrow().values().cloned().collect()));
        saving.await.map_err(|error| ErrorCode::Internal.with(error.to_string()))
    }
}

impl SessionGate {
    /// For text from no site in particular.
    pub fn hider(&self) -> Hider {
        self.gate.hider.borrow().clone()
    }

    /// For text from these frames.
    pub fn hider_for<'a>(&self, frames: impl IntoIterator<Item = &'a Frame>) -> Hider {
        let hider = self.hider();
        if hider.values().next().is_none() { hider } else { hider.on(sites_of(frames)) }
    }

    /// Keeps values out of every later result. This must end before a page is given them.
    pub async fn hide(&self, values: Vec<PrivateValue>) -> Result<()> {
        self.gate.hide(values).await
    }

    /// A password in an address is typed like any other.
    pub(super) async fn hide_password_in(&self, url: &Url) -> Result<()> {
        let Some(written) = password_in(url.as_str()).map(|place| &url.as_str()[place]) else { return Ok(()) };
        self.hide(vec![PrivateValue {
            value: percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned(),
            kind: PrivateKind::Typed,
            sites: SitePattern::origin_of(url).into_iter().collect(),
            prefixes: vec![format!("{}:", url.username())],
            is_common: false,
        }])
        .await
    }
}
