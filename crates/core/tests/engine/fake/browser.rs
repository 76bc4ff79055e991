//! One window, with the person's tab in front.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use async_trait::async_trait;
use tabreins_core::browser::{Browser, BrowserError, BrowserEvent, GroupId, TabInfo, WindowId, WindowInfo};
use tabreins_protocol::TabId;

const WINDOW: WindowId = WindowId(1);

type Answer<T = ()> = Result<T, BrowserError>;

#[derive(Default)]
pub struct FakeBrowser {
    tabs: RefCell<BTreeMap<TabId, TabInfo>>,
    last_id: Cell<i32>,
    /// What the engine has yet to hear.
    pub events: RefCell<Vec<BrowserEvent>>,
}

impl FakeBrowser {
    pub const PERSONS_TAB: TabId = TabId(1);

    pub fn with_persons_tab() -> Self {
        let browser = Self::default();
        browser.add_tab("https://mail.example/", true);
        browser
    }

    pub fn open_tabs(&self) -> Vec<TabId> {
        self.tabs.borrow().keys().copied().collect()
    }

    pub fn info(&self, tab: TabId) -> Option<TabInfo> {
        self.tabs.borrow().get(&tab).cloned()
    }

    pub fn edit(&self, tab: TabId, edit: impl FnOnce(&mut TabInfo)) -> Answer {
        self.tabs.borrow_mut().get_mut(&tab).map(edit).ok_or_else(|| BrowserError(format!("No tab with id: {tab}.")))
    }

    pub fn close(&self, tab: TabId) -> Answer {
        self.edit(tab, |_| ())?;
        self.tabs.borrow_mut().remove(&tab);
        self.events.borrow_mut().push(BrowserEvent::Closed(tab));
        Ok(())
    }

    pub fn bring_to_front(&self, tab: TabId) -> Answer {
        self.edit(tab, |_| ())?;
        self.tabs.borrow_mut().values_mut().for_each(|it| it.active = it.id == tab);
        self.events.borrow_mut().push(BrowserEvent::Activated { tab, window: WINDOW });
        Ok(())
    }

    pub fn regroup(&self, tab: TabId, group: Option<GroupId>) -> Answer {
        self.edit(tab, |it| it.group = group)?;
        self.events.borrow_mut().push(BrowserEvent::Regrouped { tab, group });
        Ok(())
    }

    fn next_id(&self) -> i32 {
        self.last_id.set(self.last_id.get() + 1);
        self.last_id.get()
    }

    fn add_tab(&self, url: &str, active: bool) -> TabInfo {
        let tab = TabInfo {
            id: TabId(self.next_id()),
            window: WINDOW,
            group: None,
            url: url.into(),
            title: String::new(),
            icon: String::new(),
            last_active: Duration::ZERO,
            active,
            pinned: false,
            private: false,
            discarded: false,
            loading: false,
        };
        self.tabs.borrow_mut().insert(tab.id, tab.clone());
        tab
    }
}

fn refused<T>() -> Answer<T> {
    Err(BrowserError("the fake browser has one window, which stays as it is.".into()))
}

#[async_trait(?Send)]
impl Browser for FakeBrowser {
    async fn tabs(&self) -> Answer<Vec<TabInfo>> {
        Ok(self.tabs.borrow().values().cloned().collect())
    }

    async fn tab(&self, tab: TabId) -> Option<TabInfo> {
        self.info(tab)
    }

    async fn front_tab(&self) -> Option<TabInfo> {
        self.tabs.borrow().values().find(|tab| tab.active).cloned()
    }

    async fn open_tab(&self, _: WindowId) -> Answer<TabInfo> {
        Ok(self.add_tab("about:blank", false))
    }

    async fn close_tab(&self, tab: TabId) -> Answer {
        self.close(tab)
    }

    async fn reload_tab(&self, tab: TabId) -> Answer {
        self.edit(tab, |it| it.discarded = false)
    }

    async fn activate(&self, tab: TabId) -> Answer {
        self.bring_to_front(tab)
    }

    async fn move_tab(&self, tab: TabId, window: WindowId) -> Answer {
        self.edit(tab, |it| it.window = window)
    }

    async fn group(&self, tab: &TabInfo, group: Option<GroupId>) -> Answer<GroupId> {
        let group = group.unwrap_or_else(|| GroupId(self.next_id().into()));
        self.regroup(tab.id, Some(group)).map(|()| group)
    }

    async fn label_group(&self, _: GroupId, _title: &str, _colour: &str) -> Answer {
        Ok(())
    }

    async fn ungroup(&self, tab: TabId) -> Answer {
        self.regroup(tab, None)
    }

    async fn windows(&self) -> Answer<Vec<WindowInfo>> {
        Ok(vec![WindowInfo { id: WINDOW, in_front: true, private: false, popup: false }])
    }

    async fn open_window(&self, _private: bool) -> Answer<TabInfo> {
        refused()
    }

    async fn focus_window(&self, _: WindowId) -> Answer {
        refused()
    }

    async fn resize_window(&self, _: WindowId, _width: u32, _height: u32) -> Answer {
        refused()
    }

    async fn allows_private(&self) -> bool {
        false
    }
}
