//! Which browser this is: its name, its lasting id, and whether a command launched it.

use js_sys::Reflect;
use serde::{Deserialize, Serialize};
use tabreins_core::store::{Lifetime, Record, Store};
use tabreins_protocol::{
    settings::{LAUNCHED_TAB_LIMIT, Settings},
    wire::{self, LAUNCH_POLICY_FILE, LaunchPolicy, Status},
};
use tabreins_webext::{convert::from_js, runtime};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Response, WorkerGlobalScope};

pub struct Identity {
    /// Present in a browser started by `--launch`.
    pub launch: Option<LaunchPolicy>,
    install_id: String,
}

#[derive(Serialize, Deserialize)]
struct InstallId(String);

impl Record for InstallId {
    const KEY: &'static str = "install-id";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

impl Identity {
    pub async fn find(store: &(dyn Store + 'static), launch: Option<LaunchPolicy>) -> Self {
        Self { launch, install_id: install_id(store).await }
    }

    pub fn default_settings(&self) -> Settings {
        match self.launch {
            Some(_) => Settings { tab_limit: LAUNCHED_TAB_LIMIT, ..Settings::default() },
            None => Settings::default(),
        }
    }

    pub fn status(&self, settings: &Settings) -> Status {
        let launched_as = self.launch.as_ref().map(|policy| &policy.browser_name);
        let chosen = launched_as.into_iter().chain([&settings.browser_name]).find(|name| !name.is_empty());
        Status {
            asks_for_pieces: true,
            version: wire::VERSION,
            extension_version: runtime::manifest().map(|manifest| manifest.version).unwrap_or_default(),
            browser_name: chosen.cloned().or_else(brand).unwrap_or_else(|| "chromium".into()),
            launched: self.launch.is_some(),
            install_id: self.install_id.clone(),
        }
    }
}

/// In Firefox this is a window, which has the same few methods that are used here.
fn scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// The text of a file that came with the extension.
pub fn user_agent() -> String {
    scope().navigator().user_agent().unwrap_or_default()
}

pub async fn packaged_file(name: &str) -> Option<String> {
    let response = JsFuture::from(scope().fetch_with_str(&runtime::url(name).ok()?)).await.ok()?;
    JsFuture::from(response.unchecked_into::<Response>().text().ok()?).await.ok()?.as_string()
}

/// Without a readable policy this is a person's browser, which asks before every site.
pub async fn launch_policy() -> Option<LaunchPolicy> {
    let text = packaged_file(LAUNCH_POLICY_FILE).await?;
    serde_json::from_str(&text).inspect_err(|error| crate::warn(&format!("{LAUNCH_POLICY_FILE}: {error}"))).ok()
}

async fn install_id(store: &(dyn Store + 'static)) -> String {
    if let Ok(Some(InstallId(id))) = store.load().await {
        return id;
    }
    let id = InstallId(scope().crypto().map(|crypto| crypto.random_uuid()).unwrap_or_default());
    if let Err(error) = store.save(&id).await {
        crate::warn(&error.to_string());
    }
    id.0
}

/// `firefox`, or `chrome`, `edge`, `brave` and so on, each of which also claims to be Chromium and one made-up brand.
fn brand() -> Option<String> {
    #[derive(Deserialize)]
    struct UserAgentBrand {
        brand: String,
    }
    if tabreins_webext::exists("runtime.getBrowserInfo") {
        return Some("firefox".into());
    }
    let path = ["navigator", "userAgentData", "brands"];
    let brands = path.into_iter().try_fold(JsValue::from(scope()), |owner, name| Reflect::get(&owner, &name.into()));
    let names = from_js::<Vec<UserAgentBrand>>(brands.ok()?).ok()?.into_iter().map(|entry| entry.brand.to_lowercase());
    let own = names.into_iter().find(|name| name != "chromium" && !name.ends_with("brand"))?;
    own.split(' ').next_back().map(Into::into)
}
