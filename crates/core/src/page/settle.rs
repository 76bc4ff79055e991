//! Waiting for what an action caused, and for nothing else.

use std::time::Duration;

use futures::future::{join, join_all};
use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{ErrorCode, Part};

use super::{Page, journal::State};
use crate::{
    Result,
    clock::unless,
    driver::{Frame, LoadPhase},
    gate::{Permitted, Read},
};

/// For requests, timers and animations together.
const SETTLE_CAP: Duration = Duration::from_secs(3);
/// Kept back from the deadline for looking at the page afterwards.
const REPORT_TIME: Duration = Duration::from_millis(500);
/// For something that the page asked for to show up: a navigation, a popup, a download.
const ARRIVAL: Duration = Duration::from_secs(1);
const PARSING_CAP: Duration = Duration::from_secs(8);
/// For pictures and frames, once the document itself is there.
const SUBRESOURCE_CAP: Duration = Duration::from_millis(1500);
/// A page that keeps sending the tab onwards is reported where it then is.
const MOST_ROUNDS: usize = 8;

#[derive(Default, Deserialize)]
struct Quiet {
    busy: bool,
    download: bool,
}

/// What the last action began and has not finished, however slow it is.
#[derive(Clone, Copy, Default, Deserialize)]
pub(crate) struct Unfinished {
    pub requests: bool,
    pub timers: bool,
}

impl Unfinished {
    pub fn any(self) -> bool {
        self.requests || self.timers
    }
}

fn top_is_loading(state: &State) -> Option<()> {
    state.recent.top_load.filter(|phase| *phase != LoadPhase::Stopped).map(drop)
}

/// Code that a page fetches on demand, and frames. Pollers use neither.
fn parts_are_loading(state: &State) -> bool {
    let code = |kind: &str| matches!(kind, "script" | "stylesheet");
    state.recent.frame_loads.values().any(|phase| *phase != LoadPhase::Requested)
        || state.recent_requests().any(|request| code(&request.entry.kind) && request.entry.duration_ms.is_none())
}

impl Page {
    /// Starts attributing what happens in `frame`, and in the tab, to the action that follows.
    pub(crate) async fn begin_action(&self, frame: &Frame) -> Result<()> {
        let passes = self.watched(Some(frame));
        let begun = join_all(passes.iter().map(|pass| self.probe::<()>(pass, "beginAction", &())));
        let (remembered, begun) = join(self.remember(), begun).await;
        remembered?;
        self.tab.journal.begin_action();
        begun.into_iter().collect()
    }

    /// The top frame is watched too, since frames act through messages to it.
    fn watched(&self, frame: Option<&Frame>) -> Vec<Permitted<Read>> {
        let frames = self.frames();
        let watched = frames.iter().filter(|it| it.parent.is_none() || frame.is_some_and(|frame| frame.id == it.id));
        watched.filter(|_| !self.is_closed_blank()).filter_map(|frame| self.readable(frame).ok()).collect()
    }

    /// The browser holds back calls into a page while the tab navigates. `None` if that is happening, or has.
    pub(crate) async fn unless_leaving<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        match unless(self.tab.journal.until(top_is_loading), work).await {
            Ok(Err(error)) if error.code == ErrorCode::StaleRef => Ok(None),
            Ok(done) => done.map(Some),
            Err(()) => Ok(None),
        }
    }

    pub(crate) async fn settle(&self, frame: Option<&Frame>) -> Result<()> {
        let clock = self.call.clock();
        let mut end = clock.now() + SETTLE_CAP;
        for _ in 0..MOST_ROUNDS {
            let loaded = self.finish_loading().await?;
            if loaded {
                end = clock.now() + SETTLE_CAP;
            }
            let left = || self.capped(end.saturating_sub(clock.now()));
            let Some(quiet) = self.unless_leaving(self.quiet(frame, left())).await? else { continue };
            if top_is_loading(&self.tab.journal.read()).is_some() {
                continue;
            }
            if !left().is_zero() && parts_are_loading(&self.tab.journal.read()) {
                self.wait_for(left(), |state| !parts_are_loading(state) || top_is_loading(state).is_some()).await;
                continue;
            }
            let arrived = |state: &State| {
                state.recent.popups.len() >= state.recent.popups_requested
                    && (!quiet.download || state.recent.download.is_some())
            };
            self.wait_for(ARRIVAL, arrived).await;
            if quiet.busy {
                self.say(Part::Note("A request that this started is still running. `wait` for its result.".into()));
            }
            break;
        }
        self.tab.journal.read().recent.refusal.clone().map_or(Ok(()), Err)
    }

    async fn quiet(&self, frame: Option<&Frame>, limit: Duration) -> Result<Quiet> {
        let (passes, args) = (self.watched(frame), json!({"limitMs": limit.as_millis() as u64}));
        let answers = join_all(passes.iter().map(|pass| self.probe::<Quiet>(pass, "settled", &args))).await;
        answers.into_iter().try_fold(Quiet::default(), |all, one| {
            one.map(|one| Quiet { busy: all.busy || one.busy, download: all.download || one.download })
        })
    }

    /// In every frame that may be read. One that does not answer is passed over.
    pub(crate) async fn unfinished(&self) -> Unfinished {
        let passes: Vec<_> = self.frames().iter().filter_map(|frame| self.readable(frame).ok()).collect();
        let ask = |pass| self.call.clock().within(ARRIVAL, self.probe::<Unfinished>(pass, "unfinished", &()));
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

    fn capped(&self, time: Duration) -> Duration {
        time.min(self.call.remaining().saturating_sub(REPORT_TIME))
    }

    /// Whether the condition came true in time.
    pub(crate) async fn wait_for(&self, time: Duration, condition: impl Fn(&State) -> bool) -> bool {
        let met = self.tab.journal.until(|state| condition(state).then_some(()));
        self.call.clock().within(self.capped(time), met).await.is_some()
    }
}
