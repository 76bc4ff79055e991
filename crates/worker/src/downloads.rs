//! Starting a download, and finding the browser's record of one.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{Frame, PageEvent},
};
use tabreins_protocol::{
    ErrorCode,
    outcome::{Download, DownloadState},
    quote::one_line,
};
use tabreins_webext::{call, run};

/// The browser dates a download from its request, which a slow server answers much later.
const DOWNLOAD_LEAD: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DownloadItem {
    url: String,
    /// Firefox has only `url`, which is the last of a chain of redirects.
    final_url: Option<String>,
    filename: String,
    state: DownloadState,
    bytes_received: f64,
}

/// Downloads the file that a frame shows. Answers with the event that tells of it.
pub async fn start(judged: &Frame) -> Result<PageEvent> {
    let url = judged.url.split('#').next().unwrap_or_default().to_owned();
    run("downloads.download", (json!({"url": url, "saveAs": false}),)).await.map_err(|error| {
        ErrorCode::FileError.with(format!("the browser would not download the page ({}).", one_line(&error.message)))
    })?;
    Ok(PageEvent::DownloadStarted { source: judged.clone(), url, name: String::new() })
}

/// A download has no tab, so it is joined by its address.
pub async fn find(url: &str, since: Duration) -> Option<Download> {
    let after = js_sys::Date::new(&(since.saturating_sub(DOWNLOAD_LEAD).as_millis() as f64).into()).to_iso_string();
    let newest_first = json!({"startedAfter": String::from(after), "orderBy": ["-startTime"]});
    let items: Vec<DownloadItem> = call("downloads.search", (newest_first,)).await.ok()?;
    let item = items.into_iter().find(|item| item.final_url.as_deref() == Some(url) || item.url == url)?;
    Some(Download {
        name: item.filename.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
        url: item.final_url.unwrap_or(item.url),
        state: item.state,
        bytes: item.bytes_received as u64,
        path: Some(item.filename).filter(|path| !path.is_empty()),
    })
}
