//! Putting the content script into the pages of allowed apps, and into no others.

use std::rc::Rc;

use futures::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tabreins_core::gate::Gate;
use tabreins_protocol::SitePattern;
use tabreins_webext::{Result, call, run, runtime, tabs::Tab};
use url::Url;

const ID: &str = "page-bridge";
const SHIM: &str = "bridge/content.js";

/// Never ends. Without `registers`, the manifest already names the pages.
pub(super) async fn keep_placed(gate: Rc<Gate>, registers: bool) {
    let (mut placed, mut seen) = (None, 0);
    loop {
        let apps = gate.web_apps();
        if placed.as_ref() != Some(&apps) {
            let patterns: Vec<String> = apps.iter().filter_map(match_pattern).collect();
            let registered = if registers { register(&patterns).await } else { Ok(()) };
            if let Err(error) = registered.and(enter_open_tabs(&patterns).await) {
                crate::warn(&format!("The page bridge could not be put into its apps' pages: {error}"));
            }
            placed = Some(apps);
        }
        seen = gate.changed_since(seen).await;
    }
}

/// A pattern with no port matches every port. Firefox knows no other kind, so there only the door tells ports apart.
fn match_pattern(origin: &SitePattern) -> Option<String> {
    let url = Url::parse(&origin.to_string()).ok()?;
    let takes_ports = !runtime::url("").ok()?.starts_with("moz-extension:");
    let port = url.port_or_known_default().filter(|_| takes_ports).map(|port| format!(":{port}"));
    Some(format!("{}://{}{}/*", url.scheme(), url.host_str()?, port.unwrap_or_default()))
}

async fn register(patterns: &[String]) -> Result<()> {
    #[derive(Deserialize)]
    struct Registered {
        matches: Vec<String>,
    }
    let own = json!({"ids": [ID]});
    let before: Vec<Registered> = call("scripting.getRegisteredContentScripts", (&own,)).await?;
    let script = json!({"id": ID, "matches": patterns, "js": [SHIM], "allFrames": true, "runAt": "document_start"});
    match before.first() {
        None if patterns.is_empty() => Ok(()),
        None => run("scripting.registerContentScripts", (vec![script],)).await,
        Some(_) if patterns.is_empty() => run("scripting.unregisterContentScripts", (own,)).await,
        Some(before) if before.matches == patterns => Ok(()),
        Some(_) => run("scripting.updateContentScripts", (vec![script],)).await,
    }
}

/// The browser runs a content script only in pages that load after it was installed, updated or registered.
async fn enter_open_tabs(patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let tabs: Vec<Tab> = call("tabs.query", (json!({"url": patterns}),)).await?;
    let enter = |tab: &Tab| {
        let injection = json!({"target": {"tabId": tab.id}, "files": [SHIM], "injectImmediately": true});
        run("scripting.executeScript", (injection,))
    };
    // Nothing waits for these: a tab that is frozen, or stuck in a dialog, would hold up every later change.
    let entering = join_all(tabs.iter().map(enter).collect::<Vec<_>>());
    wasm_bindgen_futures::spawn_local(async move { drop(entering.await) });
    Ok(())
}
