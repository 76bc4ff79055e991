//! Passing a download on to the tab whose action caused it, and removing a blocked site's.

use std::{rc::Rc, time::Duration};

use tabreins_protocol::TabId;
use url::Url;

use super::{Engine, events::ACTIVATION};
use crate::{browser::StartedDownload, driver::PageEvent};

/// A driver that opens a tab for a page may learn its id after its download has begun.
const POPUP_NOTICE: Duration = Duration::from_secs(1);
const KEPT_POPUPS: usize = 100;

/// A tab that is opened for a file closes by itself, so this outlives it.
#[derive(Clone, Copy)]
pub(super) struct Opening {
    popup: TabId,
    opener: TabId,
    at: Duration,
    by_agent: bool,
}

impl Engine {
    pub(super) fn note_opening(&self, opener: TabId, popup: TabId) {
        let at = self.now();
        let opening = Opening { popup, opener, at, by_agent: self.was_agents(opener, at) };
        let mut openings = self.openings.borrow_mut();
        openings.truncate(KEPT_POPUPS);
        openings.push_front(opening);
    }

    pub(super) fn opener_of(&self, popup: TabId) -> Option<TabId> {
        self.openings.borrow().iter().find(|it| it.popup == popup).map(|it| it.opener)
    }

    /// Whether what a held tab began at that time was the agent's doing, and not the person's.
    fn was_agents(&self, tab: TabId, at: Duration) -> bool {
        let state = &self.live_tab(tab).state;
        let is_handed_over = self.session_holding(tab).is_none_or(|it| it.gate.borrow().is_handed_over(tab));
        let is_out_of_sight = !state.shared.get() && !self.front_history.borrow().is_in_front(tab);
        !is_handed_over && (state.journal.read().recent.was_acting(at) || is_out_of_sight)
    }

    /// The held tab that answers for a download, and whether the agent caused it. A new tab's first load is its
    /// opener's.
    fn answerable(&self, tab: TabId, download: &mut StartedDownload) -> Option<(TabId, bool)> {
        let is_held = |tab| self.session_holding(tab).is_some();
        let was_acted_in = is_held(tab) && self.live_tab(tab).state.journal.read().recent.began.is_some();
        let opening = self.openings.borrow().iter().find(|it| it.popup == tab).copied();
        match opening.filter(|it| !was_acted_in && download.asked_at < it.at + ACTIVATION && is_held(it.opener)) {
            Some(opening) => {
                download.asked_at = download.asked_at.min(opening.at);
                Some((opening.opener, opening.by_agent))
            }
            None => is_held(tab).then(|| (tab, self.was_agents(tab, download.asked_at))),
        }
    }

    pub(super) fn downloading(self: &Rc<Self>, tab: TabId, mut download: StartedDownload) {
        let engine = self.clone();
        self.spawn(async move {
            let known = engine.changed.until(|| engine.answerable(tab, &mut download));
            let Some((tab, by_agent)) = engine.deps.clock.within(POPUP_NOTICE, known).await else { return };
            let Some(gate) = engine.session_holding(tab).map(|session| session.gate.borrow().clone()) else { return };
            let state = engine.live_tab(tab).state.clone();
            let refusal = download.sources.iter().find_map(|source| gate.refuses_load(&Url::parse(&source.url).ok()?));
            match (refusal, download.id) {
                (Some(error), Some(id)) if by_agent => {
                    state.driver.downloads().discard(id).await;
                    state.journal.record(PageEvent::DownloadRefused { error, asked_at: download.asked_at });
                }
                (Some(_), Some(_)) => {}
                _ => state.journal.record(PageEvent::DownloadStarted(download)),
            }
        });
    }
}
