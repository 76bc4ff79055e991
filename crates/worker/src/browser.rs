//! Core's [`Browser`], on `chrome.tabs`, `chrome.tabGroups` and `chrome.windows`.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, channel::mpsc};
use serde_json::{Value, json};
use tabreins_core::browser::{Browser, BrowserError, BrowserEvent, GroupId, TabInfo, WindowId, WindowInfo};
use tabreins_protocol::TabId;
use tabreins_webext::{Listener, call, tab_groups, tabs, web_navigation, windows};

const BLANK: &str = "about:blank";

pub struct ExtensionBrowser;

#[async_trait(?Send)]
impl Browser for ExtensionBrowser {
    async fn tabs(&self) -> Result<Vec<TabInfo>, BrowserError> {
        Ok(tabs::query(tabs::Query::default()).await.map_err(refused)?.into_iter().map(tab_info).collect())
    }

    async fn tab(&self, tab: TabId) -> Option<TabInfo> {
        tabs::get(tab.0).await.ok().map(tab_info)
    }

    async fn front_tab(&self) -> Option<TabInfo> {
        let query = tabs::Query { active: Some(true), last_focused_window: Some(true), ..Default::default() };
        tabs::query(query).await.ok()?.pop().map(tab_info)
    }

    async fn open_tab(&self, window: WindowId) -> Result<TabInfo, BrowserError> {
        let create = tabs::Create { url: BLANK, active: false, window_id: Some(window.0) };
        tabs::create(create).await.map(tab_info).map_err(refused)
    }

    async fn close_tab(&self, tab: TabId) -> Result<(), BrowserError> {
        // Closed through the debugger, a page cannot come to the front to ask "Leave site?".
        let debuggee = json!({"tabId": tab});
        let command = |method, params| call::<Value, _>("debugger.sendCommand", (&debuggee, method, params));
        let Ok(target) = command("Target.getTargetInfo", json!({})).await else {
            return tabs::remove(tab.0).await.map_err(refused);
        };
        let (heard, mut removed) = mpsc::unbounded();
        let _listener = tabs::on_removed(move |closed| heard.unbounded_send(closed).unwrap_or_default());
        // The debugger may be gone before it answers, so the tab's removal is the answer.
        let asked = command("Target.closeTarget", json!({"targetId": target["targetInfo"]["targetId"]})).await;
        // A relay client that has just lost the tab lets go of the debugger, perhaps before the command got through.
        if asked.is_err_and(|error| error.message.contains("not attached")) {
            return tabs::remove(tab.0).await.map_err(refused);
        }
        if self.tab(tab).await.is_some() {
            while removed.next().await != Some(tab.0) {}
        }
        Ok(())
    }

    async fn reload_tab(&self, tab: TabId) -> Result<(), BrowserError> {
        tabs::reload(tab.0).await.map_err(refused)
    }

    async fn activate(&self, tab: TabId) -> Result<(), BrowserError> {
        tabs::update(tab.0, tabs::Update { active: Some(true), ..Default::default() }).await.map_err(refused)
    }

    async fn move_tab(&self, tab: TabId, window: WindowId) -> Result<(), BrowserError> {
        let to_the_end = serde_json::json!({"windowId": window.0, "index": -1});
        tabreins_webext::run("tabs.move", (tab, to_the_end)).await.map_err(refused)
    }

    async fn group(&self, tab: &TabInfo, group: Option<GroupId>) -> Result<GroupId, BrowserError> {
        let group = group.map_or(tabs::Group::New { window_id: tab.window.0 }, |id| tabs::Group::Existing(id.0));
        tabs::group(tab.id.0, group).await.map(GroupId).map_err(refused)
    }

    async fn label_group(&self, group: GroupId, title: &str, colour: &str) -> Result<(), BrowserError> {
        tab_groups::update(group.0, tab_groups::Update { title, color: colour }).await.map_err(refused)
    }

    async fn ungroup(&self, tab: TabId) -> Result<(), BrowserError> {
        tabs::ungroup(tab.0).await.map_err(refused)
    }

    async fn windows(&self) -> Result<Vec<WindowInfo>, BrowserError> {
        let (all, front) = futures::join!(windows::all(), windows::last_focused());
        let front = front.ok().map(|window| window.id);
        let info = |window: windows::Window| WindowInfo {
            id: WindowId(window.id),
            in_front: Some(window.id) == front,
            private: window.incognito,
            popup: window.kind != "normal",
        };
        Ok(all.map_err(refused)?.into_iter().map(info).collect())
    }

    async fn open_window(&self, private: bool) -> Result<TabInfo, BrowserError> {
        let create = windows::Create { url: BLANK, focused: false, incognito: private, ..Default::default() };
        let tab = windows::create(create).await.map_err(refused)?.tabs.pop();
        tab.map(tab_info).ok_or_else(|| BrowserError("the new window has no tab.".into()))
    }

    async fn focus_window(&self, window: WindowId) -> Result<(), BrowserError> {
        windows::update(window.0, windows::Update { focused: Some(true), ..Default::default() }).await.map_err(refused)
    }

    async fn resize_window(&self, window: WindowId, width: u32, height: u32) -> Result<(), BrowserError> {
        let size = windows::Update { width: Some(width), height: Some(height), ..Default::default() };
        windows::update(window.0, size).await.map_err(refused)
    }

    async fn allows_private(&self) -> bool {
        windows::private_allowed().await.unwrap_or(false)
    }
}

/// Reports the browser's events until the listeners are dropped.
pub fn watch(report: impl Fn(BrowserEvent) + 'static) -> Vec<Listener> {
    let report = Rc::new(report);
    crate::downloads::report_to(report.clone());
    let [closed, activated, updated, replaced, popup, focused] = std::array::from_fn(|_| report.clone());
    vec![
        tabs::on_removed(move |tab| closed(BrowserEvent::Closed(TabId(tab)))),
        tabs::on_activated(move |now| {
            activated(BrowserEvent::Activated { tab: TabId(now.tab_id), window: WindowId(now.window_id) });
        }),
        tabs::on_updated(move |tab, change| {
            if change.group_id.is_some() {
                updated(BrowserEvent::Regrouped { tab: TabId(tab), group: group_id(change.group_id) });
            }
            if let Some(url) = change.url {
                updated(BrowserEvent::Arrived { tab: TabId(tab), url });
            }
        }),
        tabs::on_replaced(move |new, old| replaced(BrowserEvent::Replaced { old: TabId(old), new: TabId(new) })),
        web_navigation::on_created_navigation_target(move |new| {
            popup(BrowserEvent::Popup { source: TabId(new.source_tab_id), tab: TabId(new.tab_id), url: new.url });
        }),
        windows::on_focus_changed(move |window| {
            window.into_iter().for_each(|window| focused(BrowserEvent::WindowFocused(WindowId(window))));
        }),
    ]
}

fn tab_info(tab: tabs::Tab) -> TabInfo {
    TabInfo {
        id: TabId(tab.id),
        window: WindowId(tab.window_id),
        group: group_id(tab.group_id),
        url: if tab.url.is_empty() { tab.pending_url.unwrap_or_default() } else { tab.url },
        title: tab.title,
        icon: tab.fav_icon_url.unwrap_or_default(),
        last_active: Duration::from_millis(tab.last_accessed.unwrap_or_default() as u64),
        active: tab.active,
        pinned: tab.pinned,
        private: tab.incognito,
        discarded: tab.discarded,
        loading: tab.status.as_deref() == Some("loading"),
    }
}

fn group_id(raw: Option<i64>) -> Option<GroupId> {
    raw.filter(|id| *id != tabs::NO_GROUP).map(GroupId)
}

fn refused(error: tabreins_webext::Error) -> BrowserError {
    BrowserError(error.message)
}
