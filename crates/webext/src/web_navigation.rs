//! `chrome.webNavigation`.

use serde::Deserialize;

use crate::Listener;

/// A page opened a tab or window.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NavigationTarget {
    /// Unlike a tab's `openerTabId`, this is right for a page in the background.
    pub source_tab_id: i32,
    pub tab_id: i32,
    pub url: String,
}

pub fn on_created_navigation_target(handle: impl Fn(NavigationTarget) + 'static) -> Listener {
    Listener::of("webNavigation.onCreatedNavigationTarget", handle)
}
