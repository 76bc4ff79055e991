//! Sending a tab somewhere, and finding the downloads that came of it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{Frame, PageEvent, Route},
};
use tabreins_protocol::{
    ErrorCode,
    outcome::{Download, DownloadState},
    quote::one_line,
};
use tabreins_webext::{call, run};
use url::Url;

use super::{CdpTab, link::explain};

const BLANK: &str = "about:blank";
const BLANK_POLL: Duration = Duration::from_millis(20);
/// The browser gives a page half a second to unload.
const PROCESS_EXIT: Duration = Duration::from_secs(1);
/// The browser dates a download from its request, which a slow server answers much later.
const DOWNLOAD_LEAD: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
pub struct TabFacts {
    pub width: Option<u32>,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DownloadItem {
    url: String,
    final_url: String,
    filename: String,
    state: DownloadState,
    bytes_received: f64,
}

impl CdpTab {
    pub(super) async fn facts(&self) -> Result<TabFacts> {
        call("tabs.get", (self.root.tab_id,)).await.map_err(explain)
    }

    pub(super) async fn go(&self, url: &Url, route: Route) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Navigated {
            error_text: Option<String>,
        }
        match route {
            Route::Reload { skip_cache } => self.root.send("Page.reload", json!({"ignoreCache": skip_cache})).await,
            Route::History { entry } => self.root.send("Page.navigateToHistoryEntry", json!({"entryId": entry})).await,
            Route::Load => match self.root.ask::<Navigated>("Page.navigate", json!({"url": url})).await?.error_text {
                Some(cause) => Err(ErrorCode::NavigationFailed.with(format!(
                    "{} did not load ({cause}). Check the address and the server.",
                    one_line(url.as_str())
                ))),
                None => Ok(()),
            },
        }
    }

    pub(super) async fn start_download(&self, judged: &Frame) -> Result<()> {
        let url = judged.url.split('#').next().unwrap_or_default().to_owned();
        run("downloads.download", (json!({"url": url, "saveAs": false}),)).await.map_err(explain)?;
        (self.events)(PageEvent::DownloadStarted { source: judged.clone(), url, name: String::new() });
        Ok(())
    }

    /// A reload waits for the stuck page; a blank page gets a process of its own.
    pub(super) async fn go_blank(&self) -> Result<String> {
        let left = self.facts().await?.url;
        self.let_go().await;
        run("tabs.update", (self.root.tab_id, json!({"url": BLANK}))).await.map_err(explain)?;
        while self.facts().await?.url != BLANK {
            self.clock.sleep(BLANK_POLL).await;
        }
        // Going back any sooner would land in the stuck process, and nothing tells when the browser has ended it.
        self.clock.sleep(PROCESS_EXIT).await;
        Ok(left)
    }
}

/// A download has no tab, so it is joined by its address.
pub(super) async fn find_download(url: &str, since: Duration) -> Option<Download> {
    let after = js_sys::Date::new(&(since.saturating_sub(DOWNLOAD_LEAD).as_millis() as f64).into()).to_iso_string();
    let newest_first = json!({"startedAfter": String::from(after), "orderBy": ["-startTime"]});
    let items: Vec<DownloadItem> = call("downloads.search", (newest_first,)).await.ok()?;
    let item = items.into_iter().find(|item| item.final_url == url || item.url == url)?;
    Some(Download {
        name: item.filename.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
        url: item.final_url,
        state: item.state,
        bytes: item.bytes_received as u64,
        path: Some(item.filename).filter(|path| !path.is_empty()),
    })
}
