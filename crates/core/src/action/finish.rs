//! How an action ends: with a look at what it did, at a dialog, or in a failure. Each has its outcome made here.

use std::time::Duration;

use futures::FutureExt;
use tabreins_hiding::note_on_file;
use tabreins_page::report;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, ToolError,
    outcome::{Event, OpenDialog, TabHeading},
    tools::{InDialog, Shows},
};

use super::Action;
use crate::{Result, clock::unless, gate::Read};

/// When an action's consequences are told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Now,
    /// At the end of a batch.
    Later,
}

impl Action {
    /// Runs a handler, waits for its effects, and looks at the page. A dialog freezes its page, so all ends there.
    pub(crate) async fn carry_out(
        &self,
        handler: impl Future<Output = Result<()>>,
        shows: Shows,
        in_dialog: InDialog,
    ) -> Result<Option<Part>> {
        self.progress.borrow_mut().reports_changes = shows == Shows::Changes;
        let work = async {
            if let Err(error) = handler.await {
                self.report_despite(&error, shows).boxed_local().await;
                return Err(error);
            }
            self.settle().await?;
            self.look_afterwards(shows).boxed_local().await
        };
        let frozen = |dialog: OpenDialog| {
            ErrorCode::DialogOpen.with(format!("{dialog} is open. Answer it with `dialog` first."))
        };
        match (in_dialog, self.open_dialog()) {
            (InDialog::Works, _) => return work.await,
            (InDialog::Refused, Some(dialog)) => return Err(frozen(dialog)),
            _ => {}
        }
        let opened = async {
            self.tab.journal.until(|state| state.dialog.is_none().then_some(())).await;
            self.tab.journal.until(|state| state.dialog.as_ref().map(drop)).await;
        };
        unless(opened, work).await.unwrap_or_else(|()| match (self.is_done_though_cut_short(), self.open_dialog()) {
            (false, Some(dialog)) => Err(frozen(dialog).and(self.call.whether_input_was_sent())),
            _ => Ok(None),
        })
    }

    /// Says what an action changed before the page made it fail, so that the agent does not do it twice.
    async fn report_despite(&self, error: &ToolError, shows: Shows) {
        use ErrorCode::*;
        let is_due = {
            let progress = self.progress.borrow();
            progress.reports_after_failure && progress.has_acted
        };
        let page_is_at_hand = matches!(
            error.code,
            Rejected | NotFound | Ambiguous | Disabled | ReadOnly | Covered | NotVisible | StaleRef | InvalidArgument
        );
        if is_due && page_is_at_hand && self.wait_until_settled().await.is_ok() {
            match self.look_afterwards(shows).await {
                Ok(Some(changes)) if !report::is_empty(&changes) => self.say(changes),
                _ => {}
            }
        }
    }

    pub(crate) async fn look_afterwards(&self, shows: Shows) -> Result<Option<Part>> {
        match shows {
            Shows::Nothing => Ok(None),
            Shows::FirstSnapshot => self.look_again(async || self.first_snapshot().await).await,
            Shows::Changes if !self.progress.borrow().scrolled => self.look_again(async || self.changes().await).await,
            Shows::Changes => self.look_again(async || self.changes_and_viewport().await).await,
        }
    }

    async fn changes_and_viewport(&self) -> Result<Part> {
        let changes = self.changed_lines().await?;
        if !report::is_empty(&changes) {
            self.say(changes);
        }
        self.first_snapshot().await
    }

    /// The gate judges the page again here, because the action may have led elsewhere.
    pub(crate) async fn look_again(&self, look: impl AsyncFn() -> Result<Part>) -> Result<Option<Part>> {
        if self.is_closed_blank() {
            return Ok(None);
        }
        let moved_meanwhile =
            |error: &ToolError| if error.code == ErrorCode::StaleRef { Duration::MAX } else { Duration::ZERO };
        let looked = self.call.retry(moved_meanwhile, async |_| {
            self.finish_loading().await?;
            self.admit::<Read>(&self.top()?).await?;
            look().boxed_local().await
        });
        looked.await.map(Some)
    }

    /// Puts together what was said, what happened in the tab, and how it all ended.
    pub(crate) async fn finish(&self, result: Result<Option<Part>>, report: Report, only_new: bool) -> Outcome {
        let mut parts = self.said.take();
        let (view, error) = result.map_or_else(|error| (None, Some(error)), |view| (view, None));
        let has_loaded = self.tab.journal.read().untold.new_document;
        if report == Report::Now && (error.is_none() || !parts.is_empty()) {
            let repeats = |part: &Part| match part {
                Part::Event(Event::LoadRefused(refusal)) => Some(refusal) == error.as_ref(),
                // The heading gives the address.
                Part::Event(Event::Navigated { status, .. }) => !only_new && status.is_none_or(|status| status < 400),
                _ => false,
            };
            parts.extend(self.untold().await.into_iter().filter(|part| !repeats(part)));
        }
        parts.extend(view);
        if report == Report::Now {
            let remarks = self.driver().take_remarks().into_iter().filter(|_| error.is_none() || !parts.is_empty());
            // A cut result must end with its cursor.
            let place = parts.iter().position(|part| matches!(part, Part::Lines { .. })).unwrap_or(parts.len());
            let notes: Vec<_> = remarks.map(Part::Note).collect();
            parts.splice(place..place, notes);
        }
        let unheard = report == Report::Later || error.is_some() && parts.is_empty();
        let tab = if unheard { TabHeading { id: self.tab.id, place: None } } else { self.heading(only_new).await };
        if let Some(place) = tab.place.as_ref().filter(|_| !has_loaded) {
            // Within one document only the address has changed, and the heading gives that.
            parts.retain(|part| !matches!(part, Part::Event(Event::Navigated { url, .. }) if *url == place.url));
        }
        let mut outcome = self.hider().outcome(Outcome { tab: Some(tab), parts, error });
        let notes: Vec<Part> = outcome.parts.iter().filter_map(note_on_file).collect();
        outcome.parts.extend(notes);
        outcome
    }
}
