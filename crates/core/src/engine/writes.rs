//! Keeping the tabs' holds on writes between calls, in popups, and over a restart.

use std::rc::Rc;

use tabreins_protocol::TabId;

use super::Engine;

impl Engine {
    /// The browser has gone on refusing while no worker ran.
    pub(super) async fn resume_write_holds(self: &Rc<Self>) {
        for tab in self.deps.drivers.tabs_holding_writes().await {
            if self.session_holding(tab).is_some() {
                self.live_tab(tab).state.writes.begin();
                self.update_write_hold(tab).await;
            } else {
                self.deps.drivers.free_writes_later(tab);
            }
        }
        let (engine, gate) = (Rc::downgrade(self), self.deps.gate.clone());
        self.spawn(async move {
            loop {
                let (engine, tab) = gate.updates().until(|| engine.upgrade()?.with_outdated_hold()).await;
                engine.update_write_hold(tab).await;
            }
        });
    }

    pub(super) fn pass_on_write_hold(self: &Rc<Self>, opener: TabId, popup: TabId) {
        if self.live_tab(opener).state.writes.has_begun() {
            self.live_tab(popup).state.writes.begin();
            let engine = self.clone();
            self.spawn(async move { engine.update_write_hold(popup).await });
        }
    }

    fn with_outdated_hold(self: Rc<Self>) -> Option<(Rc<Self>, TabId)> {
        let tab = *self.live_tabs.borrow().iter().find(|(_, live_tab)| live_tab.state.writes.is_outdated())?.0;
        Some((self, tab))
    }

    async fn update_write_hold(&self, tab: TabId) {
        let Some(live_tab) = self.live_tabs.borrow().get(&tab).cloned() else { return };
        if let Err(error) = live_tab.state.hold_writes().await {
            (self.deps.warn)(&error.message);
        }
    }
}
