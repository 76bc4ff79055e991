//! `chrome.offscreen`: the one hidden page that an extension may keep.

use serde::Serialize;

use crate::{Result, call, run};

#[derive(Debug, Serialize)]
pub struct Document<'a> {
    pub url: &'a str,
    pub reasons: &'a [&'a str],
    pub justification: &'a str,
}

/// Opens the page, unless it is open.
pub async fn ensure(document: Document<'_>) -> Result<()> {
    if call("offscreen.hasDocument", ()).await? { Ok(()) } else { run("offscreen.createDocument", (document,)).await }
}
