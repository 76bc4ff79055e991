//! Core's [`Downloads`], on `chrome.downloads`.

mod tracker;

use std::time::Duration;

use async_trait::async_trait;
use futures::{FutureExt, future::LocalBoxFuture};
use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Clock,
    browser::DownloadId,
    driver::{DownloadRecord, Downloads, Held, Shown, Starting, without_fragment},
    gate::{Act, Permitted, Read},
};
use tabreins_protocol::{
    ErrorCode, TabId,
    outcome::{Download, DownloadState},
    quote::one_line,
};
use tabreins_webext::call;
pub use tracker::{Watch, made_by_page, report_to};
use wasm_bindgen_futures::spawn_local;

use crate::{clock::WorkerClock, tab};

/// Chromium names a download a moment after it has begun.
const NAMING_PAUSES_MS: [u64; 5] = [10, 20, 50, 100, 200];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DownloadItem {
    id: DownloadId,
    url: String,
    /// Firefox has only `url`, which is the last of a chain of redirects.
    final_url: Option<String>,
    filename: String,
    mime: Option<String>,
    state: DownloadState,
    bytes_received: f64,
    start_time: Option<String>,
    by_extension_id: Option<String>,
    danger: Option<String>,
    error: Option<String>,
}

impl DownloadItem {
    fn held(&self) -> Option<Held> {
        let is_safe = |danger: &str| matches!(danger, "safe" | "accepted" | "allowlistedByPolicy" | "deepScannedSafe");
        match self.error.as_deref() {
            Some("USER_CANCELED") => Some(Held::Cancelled),
            Some("FILE_BLOCKED" | "FILE_VIRUS_INFECTED" | "FILE_SECURITY_CHECK_FAILED") => Some(Held::Blocked),
            _ if self.state != DownloadState::InProgress => None,
            _ if self.filename.is_empty() => Some(Held::AskingWhere),
            _ => (!self.danger.as_deref().is_none_or(is_safe)).then_some(Held::AsDangerous),
        }
    }
}

async fn item(id: DownloadId) -> Option<DownloadItem> {
    call::<Vec<DownloadItem>, _>("downloads.search", (json!({"id": id}),)).await.ok()?.pop()
}

pub struct BrowserDownloads;

#[async_trait(?Send)]
impl Downloads for BrowserDownloads {
    async fn shown_in(&self, tab: TabId) -> Option<Shown> {
        tracker::shown_in(tab, &tab::facts(tab).await.ok()?.url)
    }

    fn start(&self, pass: &Permitted<Act>) -> Starting {
        let options = json!({"url": without_fragment(&pass.frame().url), "saveAs": false});
        let starting = async move {
            call("downloads.download", (options,)).await.map_err(|error| {
                ErrorCode::FileError.with(format!("the browser would not download it ({}).", one_line(&error.message)))
            })
        };
        starting.boxed_local().shared()
    }

    async fn find(&self, _pass: &Permitted<Read>, id: DownloadId) -> Option<DownloadRecord> {
        let mut found = item(id).await?;
        for pause in NAMING_PAUSES_MS {
            if found.filename.is_empty() && found.state == DownloadState::InProgress {
                WorkerClock.sleep(Duration::from_millis(pause)).await;
                found = item(id).await?;
            }
        }
        if found.state == DownloadState::InProgress && tracker::has_broken_off(&found.url) {
            found.state = DownloadState::Interrupted;
        }
        let held = found.held();
        let download = Download {
            name: found.filename.rsplit(['/', '\\']).next().unwrap_or_default().to_owned(),
            url: found.final_url.unwrap_or(found.url),
            state: found.state,
            bytes: found.bytes_received as u64,
            path: Some(found.filename).filter(|path| !path.is_empty()),
        };
        Some(DownloadRecord { download, mime: found.mime.unwrap_or_default(), held })
    }

    fn discard(&self, id: DownloadId) -> LocalBoxFuture<'static, ()> {
        // Only one of the first two applies, depending on whether it had finished.
        let steps = [("cancel", json!(id)), ("removeFile", json!(id)), ("erase", json!({"id": id}))];
        let discarding = async move {
            for (method, argument) in steps {
                drop(call::<Value, _>(&format!("downloads.{method}"), (argument,)).await);
            }
        };
        let discarding = discarding.boxed_local().shared();
        spawn_local(discarding.clone());
        discarding.boxed_local()
    }
}
