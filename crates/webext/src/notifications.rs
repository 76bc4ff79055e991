//! `chrome.notifications`.

use serde::Serialize;

use crate::{Listener, Result, run};

#[derive(Serialize)]
#[serde(tag = "type", rename = "basic", rename_all = "camelCase")]
pub struct Notification<'a> {
    pub icon_url: &'a str,
    pub title: &'a str,
    pub message: &'a str,
}

/// Replaces any notification with the same id.
pub async fn create(id: &str, notification: Notification<'_>) -> Result<()> {
    run("notifications.create", (id, notification)).await
}

pub async fn clear(id: &str) -> Result<()> {
    run("notifications.clear", (id,)).await
}

pub fn on_clicked(handle: impl Fn(String) + 'static) -> Listener {
    Listener::of("notifications.onClicked", handle)
}
