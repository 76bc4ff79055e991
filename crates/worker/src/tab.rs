//! What both drivers ask of the browser about a tab, and say about it.

use std::{cell::RefCell, time::Duration};

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{Clock, Result, driver::asks_for_password};
use tabreins_protocol::{ErrorCode, TabId, ToolError, quote::one_line};
use tabreins_webext::{call, run};
use url::Url;

pub const BLANK: &str = "about:blank";
const POLL: Duration = Duration::from_millis(20);
/// The browser gives a page half a second to unload.
const PROCESS_EXIT: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TabFacts {
    pub width: Option<u32>,
    pub title: String,
    pub url: String,
    pub status: Option<String>,
}

pub async fn facts(tab: TabId) -> Result<TabFacts> {
    call("tabs.get", (tab,)).await.map_err(|_| tab_closed())
}

/// A reload waits for the stuck page; a blank page gets a process of its own. Answers with the address that it left.
pub async fn go_blank(tab: TabId, clock: &dyn Clock) -> Result<String> {
    let left = facts(tab).await?.url;
    run("tabs.update", (tab, json!({"url": BLANK}))).await.map_err(|_| tab_closed())?;
    while facts(tab).await?.url != BLANK {
        clock.sleep(POLL).await;
    }
    // Going back any sooner would land in the stuck process, and nothing tells when the browser has ended it.
    clock.sleep(PROCESS_EXIT).await;
    Ok(left)
}

/// Ends once no frame of the tab is loading, or the tab has closed.
pub async fn loaded(tab: TabId, clock: &dyn Clock) {
    while facts(tab).await.is_ok_and(|facts| facts.status.as_deref() == Some("loading")) {
        clock.sleep(POLL).await;
    }
}

pub fn origin_of(url: &str) -> Option<String> {
    // A call asks this dozens of times, mostly of one address.
    thread_local!(static LAST: RefCell<(String, Option<String>)> = RefCell::default());
    LAST.with_borrow_mut(|last| {
        if last.0 != url {
            let origin = Url::parse(url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
            *last = (url.to_owned(), origin.map(|origin| origin.ascii_serialization()));
        }
        last.1.clone()
    })
}

pub fn tab_closed() -> ToolError {
    ErrorCode::NoTab.with("the tab has closed. `tabs` lists the others.")
}

pub fn crashed() -> ToolError {
    ErrorCode::TabCrashed.with("the tab's page crashed. `navigate` to `reload` it, or close it.")
}

pub fn did_not_load(url: &str, cause: &str) -> ToolError {
    if cause == "net::ERR_INVALID_AUTH_CREDENTIALS" {
        return asks_for_password(url);
    }
    let (url, cause) = (one_line(url), one_line(cause));
    ErrorCode::NavigationFailed.with(format!("{url} did not load ({cause}). Check the address and the server."))
}
