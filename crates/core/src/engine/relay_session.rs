//! A session as the CDP router meets it: tabs come and go by the same rules as for tools.

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use tabreins_protocol::{
    ErrorCode, TabId,
    wire::{ClientId, Door},
};

use super::{Engine, Holder, clients::Session};
use crate::{
    Result,
    browser::TabInfo,
    relay::{Debugger, HeldTab, Router, RouterDeps, SessionTabs, TabPurpose},
    sessions::Origin,
    signal::Signal,
};

struct RelaySession {
    engine: Rc<Engine>,
    session: Rc<Session>,
    client: ClientId,
    door: Door,
}

impl Engine {
    /// Starts a router for a client that has joined. `say` gets each message for it, and `None` as the last.
    pub fn relay(
        self: &Rc<Self>,
        (client, door): (ClientId, Door),
        debugger: Rc<dyn Debugger>,
        say: impl Fn(Option<String>) + 'static,
    ) -> Result<Rc<Router>> {
        let (session, gate) = self.session_for(&client)?;
        session.activity.borrow_mut().call_began();
        let tabs = Rc::new(RelaySession { engine: self.clone(), session, client, door });
        Ok(Router::start(RouterDeps { door, debugger, tabs, gate, clock: self.deps.clock.clone(), say: Box::new(say) }))
    }

    /// Gives one of the person's tabs to this client's session, unless an agent holds it.
    pub async fn share_with(self: &Rc<Self>, client: &ClientId, tab: TabId) -> Result<()> {
        let (session, _) = self.session_for(client)?;
        if !matches!(self.holder(tab), Some(Holder::Session(_))) {
            self.claim(&session, tab).await;
        }
        Ok(())
    }
}

impl RelaySession {
    fn holds(&self, tab: TabId) -> bool {
        self.engine.session_holding(tab).is_some_and(|holder| Rc::ptr_eq(&holder, &self.session))
    }
}

#[async_trait(?Send)]
impl SessionTabs for RelaySession {
    fn changes(&self) -> &Signal {
        &self.engine.changed
    }

    fn is_over(&self) -> bool {
        self.engine.session(&self.session.id).is_none_or(|now| !Rc::ptr_eq(&now, &self.session))
    }

    fn held(&self) -> Vec<HeldTab> {
        let ledger = self.engine.ledger.borrow();
        let listed = ledger.held_by(&self.session.id).filter(|(_, holding)| holding.origin != Origin::Navigated);
        listed
            .map(|(id, holding)| HeldTab { id, shared: holding.origin == Origin::Shared, private: holding.private })
            .collect()
    }

    fn offered(&self) -> Vec<TabId> {
        // A gateway is not authenticated, so it gets only what was shared with it by name.
        self.engine.ledger.borrow().offered().filter(|_| self.door != Door::Gateway).collect()
    }

    async fn claim(&self, tab: TabId) {
        if self.offered().contains(&tab) {
            self.engine.claim(&self.session, tab).await;
        }
    }

    async fn open(&self, purpose: TabPurpose) -> Result<TabId> {
        let origin = if purpose == TabPurpose::Client { Origin::Opened } else { Origin::Navigated };
        self.engine.open(&self.session, origin, false).await
    }

    async fn give_up(&self, tab: TabId) -> Result<()> {
        let gone = ErrorCode::NoTab.with(format!("this session no longer holds tab {tab}."));
        let shared = self.holds(tab) && self.engine.live_tab(tab).state.shared.get();
        let removed = self.holds(tab).then(|| self.engine.remove_tab(tab, &gone)).flatten().ok_or(gone)?;
        self.engine.save_soon();
        if shared {
            self.engine.hand_over(removed).await;
            return Ok(());
        }
        self.engine.close(removed).await
    }

    async fn show(&self, tab: TabId) -> Result<()> {
        self.engine.show(tab).await
    }

    async fn tab(&self, tab: TabId) -> Option<TabInfo> {
        self.engine.deps.browser.tab(tab).await
    }

    fn report_work(&self, tab: TabId, working: bool) {
        self.engine.report_work(tab, working);
    }

    fn note_command(&self, tab: TabId) {
        if self.holds(tab) {
            self.engine.live_tab(tab).worked_at.set(self.engine.now());
        }
    }

    fn end(&self) {
        self.engine.end_session_of(&self.client);
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        (self.engine.deps.spawn)(work);
    }
}

impl Drop for RelaySession {
    fn drop(&mut self) {
        self.session.activity.borrow_mut().call_ended(self.engine.now());
        // Another router of this session may be waiting for the tabs.
        self.engine.changed.ring();
    }
}
