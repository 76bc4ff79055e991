//! What a router works with.

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use tabreins_protocol::{TabId, wire::Door};

use crate::{Clock, Result, browser::TabInfo, gate::SessionGate, signal::Signal};

pub struct RouterDeps {
    pub door: Door,
    pub debugger: Rc<dyn Debugger>,
    pub tabs: Rc<dyn SessionTabs>,
    pub gate: Rc<SessionGate>,
    pub clock: Rc<dyn Clock>,
    /// Gets each message for the client, and `None` when the router hangs up.
    pub say: Box<dyn Fn(Option<String>)>,
}

/// A tab, or one of its cross-process frames or workers, as the browser's debugger names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub tab_id: TabId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

impl Link {
    pub fn to_tab(tab_id: TabId) -> Self {
        Self { tab_id, session_id: None }
    }

    pub fn is_top(&self) -> bool {
        self.session_id.is_none()
    }
}

pub enum DebuggerEvent<'a> {
    /// `params` is JSON text.
    Event {
        link: Link,
        method: &'a str,
        params: &'a str,
    },
    Detached(TabId),
}

pub type EventHandler = Rc<dyn Fn(DebuggerEvent<'_>)>;

/// A tab as the debugger lists it without attaching.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedTab {
    pub id: String,
    pub tab_id: Option<TabId>,
    pub title: String,
    pub url: String,
}

/// The browser's debugger, in JSON text. Its errors are the browser's own words. Only the router may use it.
#[async_trait(?Send)]
pub trait Debugger {
    /// `None` in a browser that gives extensions no debugger.
    fn user_agent(&self) -> Option<String>;
    async fn list(&self) -> Vec<ListedTab>;
    /// Whether a navigation of the top frame has begun and not committed.
    async fn is_navigating(&self, tab: TabId) -> bool;
    /// Whether any router is attached to the tab.
    fn is_taken(&self, tab: TabId) -> bool;
    async fn attach(&self, tab: TabId, hear: EventHandler) -> Result<(), String>;
    fn detach(&self, tab: TabId);
    /// The command leaves at once, not when it is awaited, so commands keep their order.
    fn send(&self, link: &Link, method: &str, params: &str) -> LocalBoxFuture<'static, Result<String, String>>;
}

#[derive(Clone, Copy)]
pub struct HeldTab {
    pub id: TabId,
    /// The person browses in it too.
    pub shared: bool,
    pub private: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TabPurpose {
    Client,
    /// The router needs some tab to send a command through. It is not among the held ones.
    Temporary,
}

/// The tabs of the router's session.
#[async_trait(?Send)]
pub trait SessionTabs {
    /// Rung when a tab changes hands or goes to another address.
    fn changes(&self) -> &Signal;
    fn is_over(&self) -> bool;
    fn held(&self) -> Vec<HeldTab>;
    /// Tabs that the person shared and no agent has taken.
    fn offered(&self) -> Vec<TabId>;
    async fn claim(&self, tab: TabId);
    async fn open(&self, purpose: TabPurpose) -> Result<TabId>;
    /// Closes a tab, or gives it back if it is the person's.
    async fn give_up(&self, tab: TabId) -> Result<()>;
    async fn show(&self, tab: TabId) -> Result<()>;
    async fn tab(&self, tab: TabId) -> Option<TabInfo>;
    fn report_work(&self, tab: TabId, working: bool);
    /// Makes a popup that follows count as the client's.
    fn note_command(&self, tab: TabId);
    fn end(&self);
    fn spawn(&self, work: LocalBoxFuture<'static, ()>);
}
