//! Which of the person's tabs an app may know of, and which one they were last reading.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabreins_protocol::{ErrorCode, TabId, outcome::Place};
use url::Url;

use super::{Answer, App, BridgeError, Code};
use crate::{
    Call, Result,
    browser::{TabInfo, WindowId},
    store::{Lifetime, Record},
};

/// How many captured tabs are remembered.
const BORROWINGS_KEPT: usize = 100;

/// The times at which captures brought tabs to the front, which the browser takes for the person's doing.
#[derive(Default, Serialize, Deserialize)]
struct Borrowings(Vec<Borrowing>);

#[derive(Serialize, Deserialize)]
struct Borrowing {
    tab: TabId,
    /// When the person really had it in front.
    seen: Duration,
    /// What the browser says instead.
    recorded: Duration,
}

impl Record for Borrowings {
    const KEY: &'static str = "borrowed-tabs";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Run;
}

impl Borrowings {
    fn last_seen(&self, tab: &TabInfo) -> Duration {
        let borrowing = self.0.iter().find(|it| it.tab == tab.id && it.recorded == tab.last_active);
        borrowing.map_or(tab.last_active, |it| it.seen)
    }
}

/// The tabs as one app meets them. Private and ordinary windows never see each other.
struct AppTabs {
    tabs: Vec<TabInfo>,
    window: Option<WindowId>,
}

impl App {
    pub(super) async fn list_tabs(&self) -> Answer {
        let AppTabs { tabs, window } = self.app_tabs().await?;
        let is_open = |tab: &&TabInfo| self.address_of(tab).is_ok_and(|url| self.gate().may_see(&url));
        let row = |tab: &TabInfo| {
            let mut row = self.described(tab);
            row["active"] = tab.active.into();
            row
        };
        Ok(tabs.iter().filter(|tab| Some(tab.window) == window).filter(is_open).map(row).collect())
    }

    pub(super) async fn tab_info(&self, call: &Call) -> Answer {
        let AppTabs { tabs, window } = self.app_tabs().await?;
        let active = tabs.into_iter().find(|tab| tab.active && Some(tab.window) == window).ok_or_else(no_active_tab)?;
        Ok(self.described(&self.judged(call, active).await?))
    }

    /// The tab that the person had in front last, leaving out the app's own pages.
    pub(super) async fn latest_tab(&self, call: &Call) -> Answer<TabInfo> {
        let (AppTabs { tabs, window }, borrowings) = (self.app_tabs().await?, self.borrowings().await);
        let is_other = |tab: &TabInfo| {
            let is_apps = Some(tab.id) == self.tab || Url::parse(&tab.url).is_ok_and(|url| self.origin.matches(&url));
            !is_apps && tab.url != "about:blank" && !(self.bridge.deps.is_agents)(tab.id)
        };
        let is_in_front = |tab: &TabInfo| tab.active && Some(tab.window) == window && !self.bridge.capturing.get();
        let latest = tabs.into_iter().filter(is_other).max_by_key(|tab| (is_in_front(tab), borrowings.last_seen(tab)));
        Ok(self.judged(call, latest.ok_or_else(no_active_tab)?).await?)
    }

    pub(super) async fn tab(&self, call: &Call, id: TabId) -> Result<TabInfo> {
        let found = self.app_tabs().await?.tabs.into_iter().find(|tab| tab.id == id);
        self.judged(call, found.ok_or_else(|| ErrorCode::NoTab.with(format!("there is no tab {id}.")))?).await
    }

    /// Notes it if the tab has since been in front, which was only to be captured.
    pub(super) async fn note_borrowed(&self, before: &TabInfo) {
        let is_back = |after: &TabInfo| !after.active && after.last_active != before.last_active;
        let Some(after) = self.bridge.deps.browser.tab(before.id).await.filter(is_back) else { return };
        let mut borrowings = self.borrowings().await;
        let seen = borrowings.last_seen(before);
        borrowings.0.retain(|it| it.tab != before.id);
        borrowings.0.insert(0, Borrowing { tab: before.id, seen, recorded: after.last_active });
        borrowings.0.truncate(BORROWINGS_KEPT);
        // Without the note, the captured tab passes for the current page until the person next switches tabs.
        let _ = self.bridge.deps.store.save(&borrowings).await;
    }

    /// A title and an address, less their secrets and tokens.
    pub(super) fn shown_place(&self, title: String, url: String) -> Place {
        let mut place = Place { title, url };
        self.gate().hider().place(&mut place);
        place
    }

    async fn borrowings(&self) -> Borrowings {
        self.bridge.deps.store.load().await.ok().flatten().unwrap_or_default()
    }

    async fn app_tabs(&self) -> Result<AppTabs> {
        let browser = &self.bridge.deps.browser;
        let mut tabs = browser.tabs().await?;
        let here = match self.tab {
            Some(own) => tabs.iter().find(|tab| tab.id == own).cloned(),
            None => browser.front_tab().await,
        };
        tabs.retain(|tab| tab.private == here.as_ref().is_some_and(|here| here.private));
        Ok(AppTabs { tabs, window: here.map(|here| here.window) })
    }

    async fn judged(&self, call: &Call, tab: TabInfo) -> Result<TabInfo> {
        self.gate().admit_address(call, &self.address_of(&tab)?).await.map(|()| tab)
    }

    fn address_of(&self, tab: &TabInfo) -> Result<Url> {
        if (self.bridge.deps.is_agents)(tab.id) {
            return Err(ErrorCode::NotYours.with(format!("an agent holds tab {}.", tab.id)));
        }
        let url = Url::parse(&tab.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.ok_or_else(|| ErrorCode::RestrictedPage.with("this tab shows no web site."))
    }

    fn described(&self, tab: &TabInfo) -> Value {
        let Place { title, url } = self.shown_place(tab.title.clone(), tab.url.clone());
        let icon = self.gate().hider().address(&tab.icon);
        json!({"id": tab.id, "title": title, "url": url, "favIconUrl": icon})
    }
}

fn no_active_tab() -> BridgeError {
    BridgeError::new(Code::NoActiveTab, ErrorCode::NoTab.with("no tab but the app's own shows a page. Open one first."))
}
