//! `chrome.tabs`.

use serde::{Deserialize, Serialize};

use crate::{Inbox, Listener, Port, Result, api::invoke, call, convert::to_arguments, run};

/// The `group_id` of a tab in no group. Firefox makes the others from the time, so they need 64 bits.
pub const NO_GROUP: i64 = -1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tab {
    pub id: i32,
    pub window_id: i32,
    pub group_id: Option<i64>,
    pub url: String,
    pub pending_url: Option<String>,
    pub title: String,
    pub fav_icon_url: Option<String>,
    /// In milliseconds since 1970.
    pub last_accessed: Option<f64>,
    pub active: bool,
    pub pinned: bool,
    pub incognito: bool,
    pub discarded: bool,
    pub status: Option<String>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Query {
    pub active: Option<bool>,
    pub window_id: Option<i32>,
    pub last_focused_window: Option<bool>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Create<'a> {
    pub url: &'a str,
    pub active: bool,
    pub window_id: Option<i32>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Update<'a> {
    pub url: Option<&'a str>,
    pub active: Option<bool>,
}

/// Only what changed is present.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub group_id: Option<i64>,
    pub discarded: Option<bool>,
    pub url: Option<String>,
    pub status: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activated {
    pub tab_id: i32,
    pub window_id: i32,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Group {
    #[serde(rename = "groupId")]
    Existing(i64),
    #[serde(rename = "createProperties", rename_all = "camelCase")]
    New { window_id: i32 },
}

pub async fn get(tab: i32) -> Result<Tab> {
    call("tabs.get", (tab,)).await
}

pub async fn query(query: Query) -> Result<Vec<Tab>> {
    call("tabs.query", (query,)).await
}

pub async fn create(create: Create<'_>) -> Result<Tab> {
    call("tabs.create", (create,)).await
}

pub async fn update(tab: i32, update: Update<'_>) -> Result<()> {
    run("tabs.update", (tab, update)).await
}

pub async fn reload(tab: i32) -> Result<()> {
    run("tabs.reload", (tab,)).await
}

pub async fn remove(tab: i32) -> Result<()> {
    run("tabs.remove", (tab,)).await
}

/// Answers with the group's id.
pub async fn group(tab: i32, group: Group) -> Result<i64> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Options {
        tab_ids: i32,
        #[serde(flatten)]
        group: Group,
    }
    call("tabs.group", (Options { tab_ids: tab, group },)).await
}

pub async fn ungroup(tab: i32) -> Result<()> {
    run("tabs.ungroup", (tab,)).await
}

/// Fails if no content script listens there.
pub async fn send_to_top_frame(tab: i32, message: impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Options {
        frame_id: i32,
    }
    run("tabs.sendMessage", (tab, message, Options { frame_id: 0 })).await
}

/// Connects to the content scripts of one document. If there are none, the inbox says so.
pub fn connect(tab: i32, document_id: &str, name: &str) -> Result<(Port, Inbox)> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Info<'a> {
        document_id: &'a str,
        name: &'a str,
    }
    invoke("tabs.connect", &to_arguments(&(tab, Info { document_id, name }))?).map(Port::wrap)
}

/// One port to the content scripts of all the tab's frames.
pub fn connect_to_all(tab: i32, name: &str) -> Result<(Port, Inbox)> {
    #[derive(Serialize)]
    struct Info<'a> {
        name: &'a str,
    }
    invoke("tabs.connect", &to_arguments(&(tab, Info { name }))?).map(Port::wrap)
}

pub fn on_removed(handle: impl Fn(i32) + 'static) -> Listener {
    Listener::of("tabs.onRemoved", handle)
}

pub fn on_activated(handle: impl Fn(Activated) + 'static) -> Listener {
    Listener::of("tabs.onActivated", handle)
}

pub fn on_updated(handle: impl Fn(i32, Change) + 'static) -> Listener {
    Listener::of_two("tabs.onUpdated", handle)
}

/// The new id comes first.
pub fn on_replaced(handle: impl Fn(i32, i32) + 'static) -> Listener {
    Listener::of_two("tabs.onReplaced", handle)
}
