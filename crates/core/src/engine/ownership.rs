//! How a tab passes between the person and a session.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use tabreins_protocol::{ErrorCode, TabId, ToolError};

use super::{Engine, clients::Session};
use crate::{
    Call, Result,
    action::Tab,
    browser::TabInfo,
    gate::SessionGate,
    probe::HoldsUnsentInput,
    sessions::{CallQueue, Holder, Holding, Origin, OwnWindow, SessionId},
    signal::Signal,
};

/// For a page to say whether it holds unsent input, and for the browser to close a tab.
const PATIENCE: Duration = Duration::from_secs(3);

/// A held tab as this worker knows it.
pub(super) struct LiveTab {
    pub state: Rc<Tab>,
    pub queue: CallQueue,
    pub worked_at: Cell<Duration>,
    loss: RefCell<Option<ToolError>>,
    lost: Signal,
}

impl LiveTab {
    /// Ends when the session no longer holds the tab, with the reason.
    pub async fn removed(&self) -> ToolError {
        self.lost.until(|| self.loss.borrow().clone()).await
    }
}

/// A tab that has left the ledger, and is yet to be closed or handed over.
pub(super) struct RemovedTab {
    holding: Holding,
    state: Rc<Tab>,
}

impl RemovedTab {
    pub async fn let_go(self) {
        self.state.driver.release().await;
    }
}

impl Engine {
    /// Offers one of the person's tabs. The first session to use it holds it, and never closes it unasked.
    pub async fn share(&self, tab: TabId) {
        self.share_unsaved(tab);
        self.save().await;
    }

    /// For a session that takes the tab at once, before any other can.
    pub fn share_unsaved(&self, tab: TabId) {
        self.ledger.borrow_mut().tabs.entry(tab).or_insert(Holding::new(Holder::Offered, Origin::Shared));
        self.announce();
    }

    pub async fn take_back(&self, tab: TabId) {
        let reason = format!("the user took tab {tab} back. That is their decision: do not look for another way in.");
        if let Some(removed) = self.remove_tab(tab, &ErrorCode::NotYours.with(reason)) {
            self.hand_over(removed).await;
            self.save().await;
        }
    }

    pub fn holder(&self, tab: TabId) -> Option<Holder> {
        self.ledger.borrow().tabs.get(&tab).map(|holding| holding.holder.clone())
    }

    pub fn tabs_of(&self, session: &SessionId) -> Vec<TabId> {
        self.ledger.borrow().held_by(session).map(|(tab, _)| tab).collect()
    }

    pub(super) fn session_holding(&self, tab: TabId) -> Option<Rc<Session>> {
        self.session(self.ledger.borrow().tabs.get(&tab)?.session()?)
    }

    pub(super) fn edit_holding(&self, tab: TabId, edit: impl FnOnce(&mut Holding)) {
        self.ledger.borrow_mut().tabs.get_mut(&tab).map(edit);
    }

    pub(super) fn note_privacy(&self, tab: &TabInfo) {
        self.edit_holding(tab.id, |holding| holding.private = tab.private);
    }

    pub fn holds_private_tab(&self, session: &str) -> bool {
        self.ledger.borrow().held_by(&SessionId(session.into())).any(|(_, holding)| holding.private)
    }

    pub(super) fn set_current(&self, session: &SessionId, tab: Option<TabId>) {
        if let Some(record) = self.ledger.borrow_mut().sessions.get_mut(session) {
            record.current = tab;
        }
    }

    /// The session is done with the tab, so it is no longer the one that calls default to.
    pub(super) fn leave_tab(&self, session: &SessionId, tab: TabId) {
        if let Some(record) = self.ledger.borrow_mut().sessions.get_mut(session) {
            record.current.take_if(|current| *current == tab);
        }
    }

    pub(super) fn hold(&self, session: &SessionId, tab: TabId, origin: Origin) {
        self.ledger.borrow_mut().tabs.insert(tab, Holding::new(Holder::Session(session.clone()), origin));
        self.announce();
    }

    /// The live state of a tab that is in the ledger.
    pub(super) fn live_tab(&self, tab: TabId) -> Rc<LiveTab> {
        let new = || {
            let state = Tab::new(tab, &*self.deps.drivers, self.deps.canvas.clone(), self.deps.clock.clone());
            state.shared.set(self.ledger.borrow().tabs.get(&tab).is_some_and(|held| held.origin == Origin::Shared));
            let (queue, worked_at, loss, lost) = Default::default();
            Rc::new(LiveTab { state, queue, worked_at, loss, lost })
        };
        self.live_tabs.borrow_mut().entry(tab).or_insert_with(new).clone()
    }

    /// What the last worker knew of its tabs has gone, and their agents must hear of that.
    pub(super) fn note_restart_in_tabs(&self) {
        let held = Vec::from_iter(
            self.ledger
                .borrow()
                .tabs
                .iter()
                .filter(|(_, it)| it.session().is_some())
                .map(|(tab, it)| (*tab, it.set_up)),
        );
        for (tab, set_up) in held {
            let state = &self.live_tab(tab).state;
            state.lost_set_up.set(set_up);
            let logs = &mut state.journal.edit().logs;
            (logs.console_restarted, logs.requests_restarted) = (true, true);
        }
    }

    /// Ends the calls on a tab and forgets its live state.
    pub(super) fn forget_tab(&self, tab: TabId, reason: &ToolError) -> Rc<Tab> {
        let live_tab = self.live_tab(tab);
        self.live_tabs.borrow_mut().remove(&tab);
        live_tab.loss.replace(Some(reason.clone()));
        live_tab.lost.ring();
        live_tab.state.writes.stop_asking();
        self.deps.gate.withdraw_questions_about(tab);
        if let Some(session) = self.session_holding(tab) {
            session.refs.borrow_mut().forget_tab(tab);
        }
        live_tab.state.clone()
    }

    /// Takes a tab out of the ledger. Its calls end with `reason`.
    pub(super) fn remove_tab(&self, tab: TabId, reason: &ToolError) -> Option<RemovedTab> {
        self.holder(tab)?;
        let state = self.forget_tab(tab, reason);
        let holding = self.ledger.borrow_mut().tabs.remove(&tab)?;
        self.deps.gate.unshare(tab);
        self.announce();
        Some(RemovedTab { holding, state })
    }

    /// Leaves the tab to the person, with no trace of the agent.
    pub(super) async fn hand_over(&self, RemovedTab { holding, state }: RemovedTab) {
        let tab = self.deps.browser.tab(state.id).await;
        if tab.is_some_and(|tab| tab.group.is_some() && tab.group == holding.group) {
            // This fails only if the tab has just closed.
            let _ = self.deps.browser.ungroup(state.id).await;
        }
        state.driver.release().await;
    }

    pub(super) async fn close(&self, RemovedTab { state, .. }: RemovedTab) -> Result<()> {
        state.driver.let_go_of_button().await;
        let closed = self.deps.clock.within(PATIENCE, self.deps.browser.close_tab(state.id)).await;
        state.driver.release().await;
        let asking = || format!("tab {} did not close, and is the user's now. Its page may be asking them.", state.id);
        Ok(closed.ok_or_else(|| ErrorCode::Timeout.with(asking()))??)
    }

    /// At a session's end, a tab is closed only if the person cannot miss it.
    pub(super) async fn clear_away(&self, removed: RemovedTab, gate: &Rc<SessionGate>, own_windows: &[OwnWindow]) {
        let in_front = self
            .deps
            .browser
            .tab(removed.state.id)
            .await
            .is_some_and(|tab| tab.active && own_windows.iter().all(|window| window.id != tab.window));
        let Holding { keep, typed_in, .. } = removed.holding;
        if keep || in_front || typed_in && self.holds_unsent_input(&removed.state, gate).await.unwrap_or(true) {
            self.hand_over(removed).await;
        } else if let Err(error) = self.close(removed).await {
            (self.deps.warn)(&error.message);
        }
    }

    async fn holds_unsent_input(&self, tab: &Rc<Tab>, gate: &Rc<SessionGate>) -> Result<bool> {
        let call = Call::new(self.deps.clock.clone(), PATIENCE, Vec::new(), |_| ());
        let action = tab.action(call, gate.clone(), Rc::default());
        let ask_frames = async {
            action.driver().check_hold().await;
            action.driver().wake(None).await?;
            for frame in action.frames() {
                // An agent typed only where it may read, unless its leave has been withdrawn since.
                let pass = match action.readable(&frame) {
                    Err(_) if frame.parent.is_some() => continue,
                    pass => pass?,
                };
                if action.ask(&pass, HoldsUnsentInput {}).await? {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        action.call.bound(ask_frames).await
    }
}
