//! What the manifest says about the bridge. All flavours share one module, so this is how they differ.

use serde::{Deserialize, de::IgnoredAny};
use tabreins_protocol::{SitePattern, web_app};
use tabreins_webext::call_now;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Flavour {
    /// Firefox gives `null` for whatever the manifest leaves out.
    content_scripts: Option<Vec<ContentScript>>,
    sandbox: Option<IgnoredAny>,
    options_ui: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ContentScript {
    matches: Vec<String>,
}

impl Flavour {
    pub fn of_manifest() -> Self {
        call_now("runtime.getManifest", ()).unwrap_or_default()
    }

    pub fn is_bridge_alone(&self) -> bool {
        self.options_ui.is_none()
    }

    pub(super) fn runs_scripts(&self) -> bool {
        self.sandbox.is_some()
    }

    /// The apps that the build trusts.
    pub(super) fn origins(&self) -> impl Iterator<Item = SitePattern> {
        self.content_scripts
            .iter()
            .flatten()
            .flat_map(|script| &script.matches)
            .filter_map(|pattern| web_app::origin(pattern))
    }
}
