//! The browser's tabs, groups and windows, as core needs them. What is inside a tab belongs to the page driver.

use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tabreins_protocol::{ErrorCode, TabId, ToolError};

use crate::frame::Frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DownloadId(pub i32);

/// A download, as one tab's doing.
#[derive(Clone, Debug, PartialEq)]
pub struct StartedDownload {
    /// `None` if it cannot be told from somebody else's, so that nothing can be done to either.
    pub id: Option<DownloadId>,
    /// What the gate judges: each address that the request passed, or the frame that made the file.
    pub sources: Vec<Frame>,
    /// When the tab asked for it, since 1970.
    pub asked_at: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WindowId(pub i32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GroupId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct TabInfo {
    pub id: TabId,
    pub window: WindowId,
    pub group: Option<GroupId>,
    pub url: String,
    pub title: String,
    /// The address of its icon, or empty.
    pub icon: String,
    /// When it last came to the front, since 1970.
    pub last_active: Duration,
    /// In front in its window.
    pub active: bool,
    pub pinned: bool,
    pub private: bool,
    pub discarded: bool,
    pub loading: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WindowInfo {
    pub id: WindowId,
    /// The window that the person used last, even if another program has the focus now.
    pub in_front: bool,
    pub private: bool,
    /// A popup window has no tab strip, so it takes no further tabs and no groups.
    pub popup: bool,
}

/// What happened in the browser, whoever caused it.
#[derive(Clone, Debug, PartialEq)]
pub enum BrowserEvent {
    Closed(TabId),
    Activated {
        tab: TabId,
        window: WindowId,
    },
    Regrouped {
        tab: TabId,
        group: Option<GroupId>,
    },
    /// The browser gave a tab a new id, as it may when it discards one.
    Replaced {
        old: TabId,
        new: TabId,
    },
    /// A tab's address changed.
    Arrived {
        tab: TabId,
        url: String,
    },
    /// A page opened a tab or window.
    Popup {
        source: TabId,
        tab: TabId,
        url: String,
    },
    /// A download began that came, or may have come, of something in this tab.
    Download {
        tab: TabId,
        download: StartedDownload,
    },
    WindowFocused(WindowId),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("The browser refused: {0}")]
pub struct BrowserError(pub String);

impl From<BrowserError> for ToolError {
    fn from(error: BrowserError) -> Self {
        ErrorCode::Internal.with(error.to_string())
    }
}

#[async_trait(?Send)]
pub trait Browser {
    async fn tabs(&self) -> Result<Vec<TabInfo>, BrowserError>;
    /// `None` once it has closed.
    async fn tab(&self, tab: TabId) -> Option<TabInfo>;
    /// The tab that the person is looking at.
    async fn front_tab(&self) -> Option<TabInfo>;
    /// Opens a blank tab in the background.
    async fn open_tab(&self, window: WindowId) -> Result<TabInfo, BrowserError>;
    async fn close_tab(&self, tab: TabId) -> Result<(), BrowserError>;
    /// Loads a discarded tab again.
    async fn reload_tab(&self, tab: TabId) -> Result<(), BrowserError>;
    /// Brings a tab to the front of its window.
    async fn activate(&self, tab: TabId) -> Result<(), BrowserError>;

    async fn move_tab(&self, tab: TabId, window: WindowId) -> Result<(), BrowserError>;
    /// Moves a tab into `group`, or into a new group in its own window.
    async fn group(&self, tab: &TabInfo, group: Option<GroupId>) -> Result<GroupId, BrowserError>;
    async fn label_group(&self, group: GroupId, title: &str, colour: &str) -> Result<(), BrowserError>;
    async fn ungroup(&self, tab: TabId) -> Result<(), BrowserError>;

    async fn windows(&self) -> Result<Vec<WindowInfo>, BrowserError>;
    /// Opens a window behind the person's, and answers with its one blank tab.
    async fn open_window(&self, private: bool) -> Result<TabInfo, BrowserError>;
    async fn focus_window(&self, window: WindowId) -> Result<(), BrowserError>;
    async fn resize_window(&self, window: WindowId, width: u32, height: u32) -> Result<(), BrowserError>;
    /// Whether the person lets the extension into private windows.
    async fn allows_private(&self) -> bool;
}
