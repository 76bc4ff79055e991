//! Getting the driver's scripts into a page's own world ahead of the page's.
//!
//! Only a registered script runs that early, and it cannot be bound to a tab. So it is bound to the one address that
//! the tab is loading, for as long as that takes.

use std::{cell::Cell, time::Duration};

use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared, select},
};
use serde::Deserialize;
use serde_json::json;
use tabreins_webext::{call, run};
use url::{Position, Url};

use super::DomTab;

/// Each wraps what those before it have wrapped.
pub const FILES: [&str; 10] = [
    // This one keeps the page's own timers, so that its waiting is not taken for the page's.
    "page-world/console.js",
    "page-world/hidden-timers.js",
    "page-world/pending-work.js",
    "page-world/pending-messages.js",
    "page-world/hidden-intersections.js",
    "page-world/listeners.js",
    "page-world/debugger-substitutes.js",
    "page-world/agent-scripts.js",
    "page-world/outside-dialogs.js",
    "page-world/page-tools.js",
];
const ID_PREFIX: &str = "herald-";
/// Those of loads that came to nothing give way to later ones.
const MOST_EARLY_SCRIPTS: usize = 16;
/// Firefox waits for every process to confirm a registration, and one may be stuck in another tab's loop.
const REGISTRATION: Duration = Duration::from_secs(2);

type Registered = Shared<LocalBoxFuture<'static, ()>>;

/// A registration, which ends when this is dropped.
pub struct EarlyScript {
    id: String,
    pattern: String,
    registered: Registered,
}

impl Drop for EarlyScript {
    fn drop(&mut self) {
        let (ids, registered) = (json!({"ids": [self.id]}), self.registered.clone());
        wasm_bindgen_futures::spawn_local(async move {
            registered.await;
            drop(run("scripting.unregisterContentScripts", (ids,)));
        });
    }
}

fn pattern_for(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(format!("{}://{}{}", url.scheme(), url.host_str()?, &url[Position::BeforePath..Position::AfterQuery]))
}

impl DomTab {
    /// If this fails or comes too late, the scripts follow as soon as the document is there.
    pub(super) fn early_script(&self, url: &str) -> Registered {
        thread_local!(static LAST_NUMBER: Cell<u32> = const { Cell::new(0) });
        let Some(pattern) = pattern_for(url).filter(|_| !self.only_reads()) else {
            return async {}.boxed_local().shared();
        };
        let in_time =
            |registered| select(registered, self.clock().sleep(REGISTRATION)).map(drop).boxed_local().shared();
        let early_scripts = &mut self.live.borrow_mut().early_scripts;
        if let Some(known) = early_scripts.iter().find(|early_script| early_script.pattern == pattern) {
            return in_time(known.registered.clone());
        }
        LAST_NUMBER.set(LAST_NUMBER.get() + 1);
        let id = format!("{ID_PREFIX}{}", LAST_NUMBER.get());
        let script = json!({
            "id": id, "matches": [pattern], "js": FILES, "world": "MAIN", "runAt": "document_start",
            "allFrames": true, "persistAcrossSessions": false,
        });
        let registered = run("scripting.registerContentScripts", (vec![script],)).map(drop).boxed_local().shared();
        if early_scripts.len() == MOST_EARLY_SCRIPTS {
            early_scripts.remove(0);
        }
        early_scripts.push(EarlyScript { id, pattern, registered: registered.clone() });
        in_time(registered)
    }

    pub(super) fn remove_early_script(&self, url: &str) {
        let pattern = pattern_for(url);
        self.live.borrow_mut().early_scripts.retain(|early_script| Some(&early_script.pattern) != pattern.as_ref());
    }
}

pub async fn sweep() {
    #[derive(Deserialize)]
    struct ScriptSpec {
        id: String,
    }
    let scripts: Vec<ScriptSpec> = call("scripting.getRegisteredContentScripts", ()).await.unwrap_or_default();
    let ids: Vec<_> = scripts.into_iter().map(|script| script.id).filter(|id| id.starts_with(ID_PREFIX)).collect();
    if !ids.is_empty() {
        run("scripting.unregisterContentScripts", (json!({"ids": ids}),)).await.unwrap_or_default();
    }
}
