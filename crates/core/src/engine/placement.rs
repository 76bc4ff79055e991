//! Where a session's tabs go: which window, and which group.

use std::rc::Rc;

use futures::future::join_all;
use tabreins_protocol::{ErrorCode, TabId, quote::shortened};

use super::{Engine, clients::Session};
use crate::{
    Result,
    browser::{TabInfo, WindowId},
    sessions::{Holding, Origin, OwnWindow, SessionId},
};

const GROUP_TITLE_CHARS: usize = 40;
const BLANK: &str = "about:blank";

impl Engine {
    /// Opens a blank tab for the session, if the pool has room.
    pub(super) async fn open(self: &Rc<Self>, session: &Rc<Session>, origin: Origin, private: bool) -> Result<TabId> {
        if private && !self.deps.browser.allows_private().await {
            return Err(ErrorCode::Unsupported.with(
                "this browser keeps Tabreins out of private windows. The user can turn on \"Allow in Incognito\" (in \
                 Firefox, \"Run in Private Windows\") in the extension's details. Otherwise leave `private` out.",
            ));
        }
        let limit = self.settings.borrow().tab_limit as usize;
        self.pool.borrow_mut().admit(&self.ledger.borrow(), &session.id, limit, self.now())?;
        let (engine, session) = (self.clone(), session.clone());
        let opened = self.detach(async move {
            let tab = engine.open_unheld(&session, private).await;
            engine.pool.borrow_mut().opened();
            let tab = tab?;
            if engine.session(&session.id).is_none_or(|now| !Rc::ptr_eq(&now, &session)) {
                engine.deps.browser.close_tab(tab.id).await?;
                return Err(ErrorCode::Interrupted.with("the session ended."));
            }
            engine.hold(&session.id, tab.id, origin);
            engine.note_privacy(&tab);
            engine.set_current(&session.id, Some(tab.id));
            engine.join_group(&session, &tab).await;
            engine.save().await;
            Ok(tab.id)
        });
        opened.await.unwrap_or_else(|_| Err(ErrorCode::Interrupted.with("the extension is stopping.")))
    }

    async fn open_unheld(&self, session: &Session, private: bool) -> Result<TabInfo> {
        let _turn = session.placing.join().reached().await;
        let window = if private || self.settings.borrow().own_window {
            self.own_window(&session.id, private).await?
        } else {
            self.everyday_window(&session.id).await?
        };
        Ok(self.deps.browser.open_tab(window).await?)
    }

    /// Where the session's group is, or else the window that the person is using.
    async fn everyday_window(&self, session: &SessionId) -> Result<WindowId> {
        if let Some(tab) = self.grouped_tabs(session).await.iter().find(|tab| !tab.private) {
            return Ok(tab.window);
        }
        let windows = self.deps.browser.windows().await?;
        let usable = windows.iter().filter(|window| !window.private && !window.popup && !self.is_own_window(window.id));
        match usable.max_by_key(|window| window.in_front) {
            Some(window) => Ok(window.id),
            None => self.own_window(session, false).await,
        }
    }

    async fn own_window(&self, session: &SessionId, private: bool) -> Result<WindowId> {
        let open = self.deps.browser.windows().await?;
        let usable = |own: &OwnWindow| own.private == private && open.iter().any(|window| window.id == own.id);
        if let Some(own) = self.own_windows(session).into_iter().find(usable) {
            return Ok(own.id);
        }
        let blank = self.deps.browser.open_window(private).await?;
        if let Some(record) = self.ledger.borrow_mut().sessions.get_mut(session) {
            record.windows.retain(|own| own.private != private);
            record.windows.push(OwnWindow { id: blank.window, private, blank_tab: blank.id });
        }
        Ok(blank.window)
    }

    fn own_windows(&self, session: &SessionId) -> Vec<OwnWindow> {
        self.ledger.borrow().sessions.get(session).map(|record| record.windows.clone()).unwrap_or_default()
    }

    fn is_own_window(&self, window: WindowId) -> bool {
        self.ledger.borrow().sessions.values().flat_map(|record| &record.windows).any(|own| own.id == window)
    }

    /// Only the blank tab is closed. The window goes with it unless it holds something of the person's.
    pub(super) async fn close_own_window(&self, window: &OwnWindow) {
        if self.deps.browser.tab(window.blank_tab).await.is_some_and(|tab| tab.url == BLANK) {
            let _ = self.deps.browser.close_tab(window.blank_tab).await;
        }
    }

    pub(super) async fn show(&self, tab: TabId) -> Result<()> {
        let browser = &self.deps.browser;
        browser.activate(tab).await?;
        if let Some(tab) = browser.tab(tab).await {
            browser.focus_window(tab.window).await?;
        }
        Ok(())
    }

    /// Resizes the window of one of the session's tabs, which first moves to a window of the session's own.
    pub(super) async fn resize_window(&self, session: &Session, tab: TabId, width: u32, height: u32) -> Result<()> {
        let gone = || ErrorCode::NoTab.with(format!("tab {tab} has closed."));
        let mut info = self.deps.browser.tab(tab).await.ok_or_else(gone)?;
        if self.own_windows(&session.id).iter().all(|own| own.id != info.window) {
            // Without a debugger there is no other way to change a page's size.
            let may_move = self.deps.launched
                || self.settings.borrow().own_window
                || self.live_tab(tab).state.driver.is_synthetic();
            if !may_move || self.live_tab(tab).state.shared.get() {
                return Err(ErrorCode::Unsupported.with(format!(
                    "tab {tab} is in the user's window, which agents never resize. Leave `window` out to emulate the \
                     size, or ask the user to give agents a window of their own in the extension's options."
                )));
            }
            info.window = self.own_window(&session.id, info.private).await?;
            if self.settings.borrow().tab_groups {
                self.join_group(session, &info).await;
            } else {
                self.edit_holding(tab, |holding| holding.group = None);
                self.deps.browser.move_tab(tab, info.window).await?;
            }
        }
        // Firefox gives a new size only to the tab in front of a window.
        if self.live_tab(tab).state.driver.is_synthetic() {
            self.deps.browser.activate(tab).await?;
        }
        Ok(self.deps.browser.resize_window(info.window, width, height).await?)
    }

    /// Puts a held tab in the session's group in `tab.window`. Ownership is by id, so a tab that cannot be grouped,
    /// as in a popup window, works all the same.
    pub(super) async fn join_group(&self, session: &Session, tab: &TabInfo) {
        if tab.pinned || !self.settings.borrow().tab_groups {
            return;
        }
        let _turn = session.placing.join().reached().await;
        self.edit_holding(tab.id, |holding| holding.group = None);
        let neighbours = self.grouped_tabs(&session.id).await;
        let existing = neighbours.iter().find(|other| other.window == tab.window).and_then(|other| other.group);
        let browser = &self.deps.browser;
        // The group may have lost its last tab just now.
        let group = match browser.group(tab, existing).await {
            Err(_) if existing.is_some() => browser.group(tab, None).await,
            joined => joined,
        };
        let Ok(group) = group else { return };
        self.edit_holding(tab.id, |holding| holding.group = Some(group));
        let record = self.ledger.borrow().sessions.get(&session.id).cloned();
        if let Some(record) = record.filter(|_| existing != Some(group)) {
            // The number that tells agents of one name apart must outlast the shortening.
            let name = self.deps.gate.name_of(&session.id.0).unwrap_or_default();
            let number = name.strip_prefix(&record.spec.title).unwrap_or_default();
            let title = shortened(&record.spec.title, GROUP_TITLE_CHARS) + number;
            let _ = browser.label_group(group, &title, &record.colour).await;
        }
    }

    async fn grouped_tabs(&self, session: &SessionId) -> Vec<TabInfo> {
        let grouped = |(tab, holding): (TabId, &Holding)| Some((tab, holding.group?));
        let held: Vec<_> = self.ledger.borrow().held_by(session).filter_map(grouped).collect();
        let live = join_all(held.iter().map(|(tab, _)| self.deps.browser.tab(*tab))).await;
        live.into_iter()
            .flatten()
            .filter(|tab| tab.group.is_some_and(|group| held.contains(&(tab.id, group))))
            .collect()
    }
}
