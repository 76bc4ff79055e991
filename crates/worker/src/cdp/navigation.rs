//! Sending a tab somewhere.

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{Result, driver::LoadKind};
use tabreins_protocol::ErrorCode;
use url::Url;

use super::CdpTab;
use crate::tab::did_not_load;

impl CdpTab {
    pub(super) async fn go(&self, url: &Url, route: LoadKind) -> Result<()> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Navigated {
            error_text: Option<String>,
        }
        match route {
            LoadKind::Reload { skip_cache } => self.root.send("Page.reload", json!({"ignoreCache": skip_cache})).await,
            LoadKind::History { entry } => {
                self.root.send("Page.navigateToHistoryEntry", json!({"entryId": entry})).await
            }
            // It was planned for the other driver, a moment before the debugger came back.
            LoadKind::Steps(_) => {
                Err(ErrorCode::Interrupted.with("the debugger left the tab, and the page did not change. Try again."))
            }
            LoadKind::Load => {
                match self.root.ask::<Navigated>("Page.navigate", json!({"url": url})).await?.error_text {
                    Some(cause) => Err(did_not_load(url.as_str(), &cause)),
                    None => Ok(()),
                }
            }
        }
    }
}
