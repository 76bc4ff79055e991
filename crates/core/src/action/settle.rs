//! Waiting for what an action caused, and for nothing else.

use std::time::Duration;

use futures::future::{OptionFuture, join, try_join, try_join_all};
use tabreins_protocol::Part;

use super::{Action, Judged, progress::Stage};
use crate::{
    Result,
    frame::Frame,
    gate::{Access, Act, Permitted, Read},
    page::{ARRIVAL, journal::State, parts_are_loading, top_is_loading},
    probe::{BeginAction, Quiet, Settled},
};

/// For requests, timers and animations together.
const SETTLE_CAP: Duration = Duration::from_secs(3);
/// A page that keeps sending the tab onwards is reported where it then is.
const MOST_ROUNDS: usize = 8;

impl Action {
    /// Starts counting what happens in the judged frame, and in the tab, as the doing of the input that follows.
    pub(crate) async fn watch<L: Access>(&self, judged: &Judged<L>) -> Result<()> {
        if !judged.is_watched.replace(true) {
            let passes = self.watched(Some(judged.frame()));
            try_join(self.remember(), try_join_all(passes.iter().map(|pass| self.ask(pass, BeginAction {})))).await?;
            self.tab.journal.begin_action();
            self.progress.borrow_mut().unsettled = Some(judged.frame().clone());
        }
        self.note_input();
        Ok(())
    }

    /// One document's probe takes operations in order, so the next one need not wait for the watch to begin.
    pub(super) async fn watch_for_probe(&self, judged: &Judged<Act>) -> Result<()> {
        if judged.frame().parent.is_none() && !judged.is_watched.replace(true) {
            self.remember().await?;
            self.tab.journal.begin_action();
            self.tell(&judged.reading(), BeginAction {});
        }
        self.watch(judged).await
    }

    /// The top frame is watched too, since frames act through messages to it.
    fn watched(&self, frame: Option<&Frame>) -> Vec<Permitted<Read>> {
        let frames = self.frames();
        let watched = frames.iter().filter(|it| it.parent.is_none() || frame.is_some_and(|frame| frame.id == it.id));
        watched.filter(|_| !self.is_closed_blank()).filter_map(|frame| self.readable(frame).ok()).collect()
    }

    /// Says what the last input did, if it has been sent, and waits for the effects of the input so far.
    pub(crate) async fn settle(&self) -> Result<()> {
        self.confirm_last_input();
        self.wait_until_settled().await
    }

    /// Sends one [`Self::change`] and the wait for its effects together.
    pub(crate) async fn settle_after<T>(
        &self,
        judged: &Judged<Act>,
        change: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        self.watch_for_probe(judged).await?;
        Ok(try_join(change, self.wait_until_settled()).await?.0)
    }

    pub(super) fn confirm_last_input(&self) {
        if matches!(self.progress.borrow().stage, Stage::SendingLast(_)) {
            self.all_sent();
        }
    }

    pub(super) async fn wait_until_settled(&self) -> Result<()> {
        let Some(frame) = self.progress.borrow_mut().unsettled.take() else { return Ok(()) };
        self.settle_page(Some(&frame)).await
    }

    pub(crate) async fn settle_page(&self, frame: Option<&Frame>) -> Result<()> {
        let clock = self.call.clock();
        let mut end = clock.now() + SETTLE_CAP;
        for _ in 0..MOST_ROUNDS {
            self.outdate_last_look();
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
            if !arrived(&self.tab.journal.read()) {
                self.outdate_last_look();
                self.wait_for(ARRIVAL, arrived).await;
            }
            if quiet.busy {
                self.say(Part::Note("A request that this started is still running. `wait` for its result.".into()));
            }
            break;
        }
        self.tab.journal.read().recent.refusal.clone().map_or(Ok(()), Err)
    }

    async fn quiet(&self, frame: Option<&Frame>, limit: Duration) -> Result<Quiet> {
        let (passes, limit_ms) = (self.watched(frame), limit.as_millis() as u32);
        let settled = try_join_all(passes.iter().map(|pass| self.ask(pass, Settled { limit_ms })));
        let looks_ahead = passes.len() == 1 && self.progress.borrow().reports_changes;
        let answers = join(settled, OptionFuture::from(looks_ahead.then(|| self.look_once_settled()))).await.0?;
        Ok(Quiet { busy: answers.iter().any(|it| it.busy), download: answers.iter().any(|it| it.download) })
    }
}
