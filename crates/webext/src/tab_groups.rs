//! `chrome.tabGroups`.

use serde::Serialize;

use crate::{Result, run};

#[derive(Debug, Serialize)]
pub struct Update<'a> {
    pub title: &'a str,
    pub color: &'a str,
}

pub async fn update(group: i64, update: Update<'_>) -> Result<()> {
    run("tabGroups.update", (group, update)).await
}
