//! Following a tab's loads.

use std::time::Duration;

use futures::future::join_all;
use tabreins_protocol::{ErrorCode, Part};

use super::{Page, journal::State};
use crate::{
    Result,
    clock::unless,
    driver::LoadPhase,
    probe::{ListUnfinished, Unfinished},
};

/// Kept back from the deadline for looking at the page afterwards.
const REPORT_TIME: Duration = Duration::from_millis(500);
/// For something that the page asked for to show up: a navigation, a popup, a download.
pub(crate) const ARRIVAL: Duration = Duration::from_secs(1);
const PARSING_CAP: Duration = Duration::from_secs(8);
/// For pictures and frames, once the document itself is there.
const SUBRESOURCE_CAP: Duration = Duration::from_millis(1500);

impl Unfinished {
    pub fn any(self) -> bool {
        self.requests || self.timers
    }
}

pub(crate) fn top_is_loading(state: &State) -> Option<()> {
    state.recent.top_load.filter(|phase| *phase != LoadPhase::Stopped).map(drop)
}

/// Code that a page fetches on demand, and frames. Pollers use neither.
pub(crate) fn parts_are_loading(state: &State) -> bool {
    let code = |kind: &str| matches!(kind, "script" | "stylesheet");
    state.recent.frame_loads.values().any(|phase| *phase != LoadPhase::Requested)
        || state.recent_requests().any(|request| code(&request.entry.kind) && request.entry.duration_ms.is_none())
}

impl Page {
    /// The browser holds back calls into a page while the tab navigates. `None` if that is happening, or has.
    pub(crate) async fn unless_leaving<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match unless(self.tab.journal.until(top_is_loading), work).await {
            Ok(Err(error)) if error.code == ErrorCode::StaleRef => Ok(None),
            Ok(done) => done.map(Some),
            Err(()) => Ok(None),
        }
    }

    /// In every frame that may be read. One that does not answer is passed over.
    pub(crate) async fn unfinished(&self) -> Unfinished {
        let passes: Vec<_> = self.frames().iter().filter_map(|frame| self.readable(frame).ok()).collect();
        let ask = |pass| self.call.clock().within(ARRIVAL, self.ask(pass, ListUnfinished {}));
        let answers: Vec<_> = join_all(passes.iter().map(ask)).await.into_iter().flatten().flatten().collect();
        let state = self.tab.journal.read();
        let is_loading = top_is_loading(&state).is_some() || parts_are_loading(&state);
        Unfinished {
            requests: is_loading || answers.iter().any(|it| it.requests),
            timers: answers.iter().any(|it| it.timers),
        }
    }

    /// Follows a load of the top frame to its end. Answers whether there was one.
    pub(crate) async fn finish_loading(&self) -> Result<bool> {
        let mut loaded = false;
        loop {
            let phase = self.tab.journal.read().recent.top_load;
            let moved_on = |state: &State| state.recent.top_load != phase;
            let advanced = match phase {
                None => return Ok(loaded),
                Some(LoadPhase::Requested) => self.wait_for(ARRIVAL, moved_on).await,
                Some(LoadPhase::Started) => {
                    self.call.awaiting("the server to send the next page");
                    self.tab.journal.until(|state| moved_on(state).then_some(())).await;
                    self.call.awaiting("");
                    true
                }
                Some(LoadPhase::Committed) => {
                    let parsed = self.wait_for(PARSING_CAP, moved_on).await;
                    if !parsed {
                        self.say(Part::Note("The page is still loading.".into()));
                    }
                    parsed
                }
                Some(LoadPhase::Parsed) => self.wait_for(SUBRESOURCE_CAP, moved_on).await,
                Some(LoadPhase::Stopped) => false,
            };
            loaded = true;
            if !advanced {
                self.tab.journal.edit().finish_load();
            }
        }
    }

    pub(crate) fn capped(&self, time: Duration) -> Duration {
        time.min(self.call.remaining().saturating_sub(REPORT_TIME))
    }

    /// Whether the condition came true in time.
    pub(crate) async fn wait_for(&self, time: Duration, condition: impl Fn(&State) -> bool) -> bool {
        let met = self.tab.journal.until(|state| condition(state).then_some(()));
        self.call.clock().within(self.capped(time), met).await.is_some()
    }
}
