//! What the person and the pages do to tabs, unasked.

use std::{rc::Rc, time::Duration};

use tabreins_protocol::{ErrorCode, TabId};
use url::Url;

use super::{Engine, clients::Session};
use crate::{
    action::Tab,
    browser::{BrowserEvent, GroupId, TabInfo},
    driver::{PageEvent, Requested},
    gate::SessionGate,
    sessions::{Holding, Origin},
};

/// For this long after an agent's click, the browser lets the page open a popup.
pub(super) const ACTIVATION: Duration = Duration::from_secs(5);

impl Engine {
    pub fn notice(self: &Rc<Self>, event: BrowserEvent) {
        match event {
            BrowserEvent::Closed(tab) => self.closed(tab),
            BrowserEvent::Activated { tab, window } => {
                let entering = self.front_history.borrow().is_entering(tab, self.now());
                self.front_history.borrow_mut().activated(window, tab);
                // The person may have seen something there that they want to keep.
                self.edit_holding(tab, |holding| holding.keep |= !entering);
            }
            BrowserEvent::Regrouped { tab, group } => self.regrouped(tab, group),
            BrowserEvent::Replaced { old, new } => self.replaced(old, new),
            BrowserEvent::Popup { source, tab, url } => self.popped_up(source, tab, url),
            BrowserEvent::Download { tab, download } => self.downloading(tab, download),
            BrowserEvent::Arrived { tab, url } => self.arrived(tab, &url),
            BrowserEvent::WindowFocused(window) => self.front_history.borrow_mut().focused(window, self.now()),
        }
        self.changed.ring();
        self.save_soon();
    }

    /// The person cancelled the browser's debugging bar, which is their Stop.
    pub fn debugging_cancelled(&self, tab: TabId) {
        if let Some(session) = self.session_holding(tab) {
            self.deps.gate.stop(Some(&session.id.0));
        }
    }

    /// A button may be down between calls, when there is no call for Stop to cancel.
    pub(super) fn let_go_of_buttons_on_stop(self: &Rc<Self>) {
        let (engine, gate) = (Rc::downgrade(self), self.deps.gate.clone());
        self.spawn(async move {
            loop {
                let tab = gate.updates().until(|| engine.upgrade()?.stopped_with_button_down()).await;
                drop(tab.driver.let_go_of_button());
            }
        });
    }

    fn stopped_with_button_down(&self) -> Option<Rc<Tab>> {
        let is_stopped = |tab| self.session_holding(tab).is_some_and(|it| self.deps.gate.is_stopped(&it.id.0));
        let tabs = self.live_tabs.borrow();
        let mut tabs = tabs.values().map(|live_tab| &live_tab.state);
        tabs.find(|tab| tab.driver.held_button().is_some() && is_stopped(tab.id)).cloned()
    }

    /// The person pressed on the page of a tab that is handed over, so what loads next is their doing again.
    pub fn person_pressed(&self, tab: TabId) {
        if let Some(live_tab) = self.live_tabs.borrow().get(&tab).filter(|live_tab| !live_tab.state.is_acted_in()) {
            live_tab.state.leave_to_person();
        }
    }

    pub fn is_acting_in(&self, tab: TabId) -> bool {
        self.live_tabs.borrow().get(&tab).is_some_and(|live_tab| live_tab.state.is_acted_in())
    }

    pub(super) fn closed(&self, tab: TabId) {
        self.front_history.borrow_mut().closed(tab);
        self.deps.gate.withdraw_questions_about(tab);
        let was_popup = self.ledger.borrow().tabs.get(&tab).is_some_and(|holding| holding.origin == Origin::Popup);
        // A popup that closes has done its job, and the work goes on where it came from.
        if let Some(session) = self.session_holding(tab).filter(|_| was_popup) {
            self.leave_tab(&session.id, tab);
        }
        if let Some(removed) =
            self.remove_tab(tab, &ErrorCode::NoTab.with(format!("tab {tab} closed during this call.")))
        {
            self.spawn(removed.let_go());
        }
    }

    fn regrouped(self: &Rc<Self>, tab: TabId, group: Option<GroupId>) {
        let engine = self.clone();
        let has_left = move |engine: &Engine, group| {
            engine.ledger.borrow().tabs.get(&tab).is_some_and(|held| held.group.is_some() && held.group != group)
        };
        if has_left(self, group) {
            // A tab also leaves its group for a moment as it closes, or as the whole group moves to another window.
            self.spawn(async move {
                if engine.deps.browser.tab(tab).await.is_some_and(|now| has_left(&engine, now.group)) {
                    engine.take_back(tab).await;
                }
            });
        }
    }

    fn replaced(&self, old: TabId, new: TabId) {
        if self.holder(old).is_some() {
            let reason =
                ErrorCode::TabCrashed.with(format!("the browser discarded tab {old}, which is now tab {new}."));
            let state = self.forget_tab(old, &reason);
            self.spawn(async move { state.driver.release().await });
            self.ledger.borrow_mut().replace(old, new);
            self.deps.gate.move_shares(old, new);
            self.announce();
        }
    }

    fn popped_up(self: &Rc<Self>, source: TabId, tab: TabId, url: String) {
        let Some(session) = self.session_holding(source) else { return };
        let (live_tab, now) = (self.live_tab(source), self.now());
        let is_at_work = live_tab.queue.is_busy() || now.saturating_sub(live_tab.worked_at.get()) < ACTIVATION;
        let by_agent = is_at_work && !live_tab.state.is_left_to_person(&session.gate.borrow());
        let engine = self.clone();
        if self.deps.gate.is_recording(&session.id.0) {
            self.hold(&session.id, tab, Origin::Popup);
            self.edit_holding(tab, |holding| holding.keep = true);
            return self.edit_flow(&session, |flow| flow.note_popup(tab));
        } else if !by_agent && self.front_history.borrow().was_in_front(source, tab) {
            // The person opened it, so it is theirs, although the browser files it in the opener's group.
            if self.ledger.borrow().tabs.get(&source).is_some_and(|holding| holding.group.is_some()) {
                self.spawn(async move { drop(engine.deps.browser.ungroup(tab).await) });
            }
            return;
        }
        self.front_history.borrow_mut().popped_up(tab, now);
        self.note_opening(source, tab);
        let refusal =
            url.parse().ok().and_then(|url| live_tab.state.refuses(&session.gate.borrow(), &url, Requested::Tab));
        if let Some(error) = refusal {
            live_tab.state.journal.record(PageEvent::LoadRefused { top: false, error });
            return self.spawn(async move { engine.close_unread(tab).await });
        }
        self.hold(&session.id, tab, Origin::Popup);
        self.edit_flow(&session, |flow| flow.note_popup(tab));
        self.pass_on_write_hold(source, tab);
        self.spawn(async move {
            engine.settle_popup(&session, tab).await;
            live_tab.state.journal.record(PageEvent::Popup { tab, url });
        });
    }

    /// A popup's loads are not judged until a call first works in it, so it may still be led to a blocked site.
    fn arrived(self: &Rc<Self>, tab: TabId, url: &str) {
        let is_unseen_popup = |holding: &Holding| holding.origin == Origin::Popup && !holding.keep;
        let is_agents_popup = self.ledger.borrow().tabs.get(&tab).is_some_and(is_unseen_popup);
        let Some(session) = self.session_holding(tab).filter(|_| is_agents_popup) else { return };
        let gate = session.gate.borrow().clone();
        let Ok(url) = url.parse() else { return };
        let is_refused = gate.refuses_load(&url).is_some() || self.tells_opener_of_carrying(tab, &gate, &url);
        // In a call, the refusal reaches the agent and the tab stays as it was.
        if is_refused && !self.live_tab(tab).state.is_left_to_person(&gate) && !self.live_tab(tab).queue.is_busy() {
            let engine = self.clone();
            self.spawn(async move { engine.close_unread(tab).await });
        }
    }

    /// Answers whether a new popup was redirected to where a sensitive site's session may not go.
    fn tells_opener_of_carrying(&self, popup: TabId, gate: &SessionGate, url: &Url) -> bool {
        let is_new = gate.is_marked() && self.live_tab(popup).state.driver.frames().is_empty();
        let Some(opener) = self.opener_of(popup).filter(|opener| is_new && self.holder(*opener).is_some()) else {
            return false;
        };
        let state = &self.live_tab(opener).state;
        let refusal = state.refuses(gate, url, Requested::Tab);
        refusal.map(|error| state.journal.record(PageEvent::LoadRefused { top: false, error })).is_some()
    }

    async fn close_unread(&self, tab: TabId) {
        let Some(popup) = self.deps.browser.tab(tab).await else { return };
        let _ = futures::join!(self.put_person_back(&popup), self.deps.browser.close_tab(tab));
    }

    async fn settle_popup(&self, session: &Session, tab: TabId) {
        let Some(popup) = self.deps.browser.tab(tab).await else { return self.closed(tab) };
        self.note_privacy(&popup);
        self.put_person_back(&popup).await;
        self.join_group(session, &popup).await;
        self.save().await;
    }

    /// Either call fails only if what was in front has closed since.
    pub(super) async fn put_person_back(&self, popup: &TabInfo) {
        let tab_behind = self.front_history.borrow().tab_behind_popups(popup.window, self.now());
        let window_behind = self.front_history.borrow().window_behind(popup.window, self.now());
        let browser = &self.deps.browser;
        if let Some(tab) = tab_behind.filter(|_| popup.active) {
            let _ = browser.activate(tab).await;
        }
        let Some(window) = window_behind else { return };
        // Asking for a focus that was not taken would pull the browser over whatever program the person is in.
        if browser.windows().await.iter().flatten().any(|open| open.id == popup.window && open.in_front) {
            let _ = browser.focus_window(window).await;
        }
    }
}
