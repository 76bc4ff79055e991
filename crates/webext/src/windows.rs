//! `chrome.windows`.

use serde::{Deserialize, Serialize};

use crate::{Listener, Result, call, run, tabs::Tab};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Window {
    pub id: i32,
    pub focused: bool,
    pub incognito: bool,
    #[serde(rename = "type")]
    pub kind: String,
    pub tabs: Vec<Tab>,
}

#[derive(Debug, Default, Serialize)]
pub struct Create<'a> {
    pub url: &'a str,
    pub focused: bool,
    pub incognito: bool,
    /// `normal` or `popup`.
    #[serde(rename = "type")]
    pub kind: Option<&'a str>,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

#[derive(Debug, Default, Serialize)]
pub struct Update<'a> {
    pub focused: Option<bool>,
    pub state: Option<&'a str>,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

/// Without their tabs.
pub async fn all() -> Result<Vec<Window>> {
    call("windows.getAll", ()).await
}

pub async fn last_focused() -> Result<Window> {
    call("windows.getLastFocused", ()).await
}

pub async fn create(create: Create<'_>) -> Result<Window> {
    call("windows.create", (create,)).await
}

pub async fn update(window: i32, update: Update<'_>) -> Result<()> {
    run("windows.update", (window, update)).await
}

/// Whether the person lets the extension into private windows.
pub async fn private_allowed() -> Result<bool> {
    call("extension.isAllowedIncognitoAccess", ()).await
}

pub fn on_removed(handle: impl Fn(i32) + 'static) -> Listener {
    Listener::of("windows.onRemoved", handle)
}

/// Hears `None` when the focus leaves the browser.
pub fn on_focus_changed(handle: impl Fn(Option<i32>) + 'static) -> Listener {
    Listener::of("windows.onFocusChanged", move |window: i32| handle((window >= 0).then_some(window)))
}
