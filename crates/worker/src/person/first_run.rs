//! What happens once the extension is installed or updated.

use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::chat::WELCOME_PAGE;
use tabreins_webext::{Listener, Result, i18n, run, runtime, tabs};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::warn_if_failed;

/// The hosts and `about:` pages from which a person installs an extension.
const INSTALLERS: [&str; 6] = [
    "extensions",
    "debugging",
    "addons",
    "chromewebstore.google.com",
    "microsoftedge.microsoft.com",
    "addons.mozilla.org",
];

pub(super) fn listen() -> Listener {
    #[derive(Deserialize)]
    struct Installed {
        reason: String,
    }
    Listener::of("runtime.onInstalled", |Installed { reason }| {
        spawn_local(async move {
            warn_if_failed("fill the toolbar button's menu", fill_menu().await);
            if reason == "install" {
                warn_if_failed("open the first page", welcome().await);
            }
        });
    })
}

/// The shim hears the click.
async fn fill_menu() -> Result<()> {
    run("contextMenus.removeAll", ()).await?;
    run("contextMenus.create", (json!({"id": "chat", "title": i18n::text("commandChat"), "contexts": ["action"]}),))
        .await
}

/// An install by policy, sync or a command must not take the screen from whatever the person is doing.
async fn welcome() -> Result<()> {
    let front_tabs = tabs::query(tabs::Query { active: Some(true), ..Default::default() }).await?;
    let is_installer = |url: Url| INSTALLERS.contains(&url.host_str().unwrap_or(url.path()));
    let Some(front) = front_tabs.iter().find(|tab| Url::parse(&tab.url).is_ok_and(is_installer)) else { return Ok(()) };
    let page = tabs::Create { url: &runtime::url(WELCOME_PAGE)?, active: true, window_id: Some(front.window_id) };
    tabs::create(page).await.map(drop)
}
