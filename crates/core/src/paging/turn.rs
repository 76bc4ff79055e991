//! Whether the action between two reads has had its effect.

use std::time::Duration;

use super::{
    Collector,
    sheet::{ListSpot, Sheet},
};
use crate::probe::Unfinished;

/// A page may get its rows by a way that cannot be followed, such as a socket. It has this long to show some effect.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long new content must stand still, unless it is plainly a whole page.
const STILL: Duration = Duration::from_millis(500);
/// The same for fewer rows than before, or for the same rows drawn anew.
const STILL_IN_DOUBT: Duration = Duration::from_millis(1500);

/// What has been seen while one read waits.
#[derive(Default)]
pub(super) struct TurnWatch {
    pub patience: Duration,
    pub failed_request: Option<String>,
    waited: Duration,
    /// When the content last changed, or something was last under way.
    last_change: Duration,
    unfinished: Unfinished,
    shows_loading: bool,
    latest: Option<(u64, ListSpot)>,
    position_changes: usize,
}

impl TurnWatch {
    pub fn new(allowed: Duration) -> Self {
        Self { patience: PATIENCE.min(allowed.saturating_sub(STILL)), ..Self::default() }
    }

    pub fn note(&mut self, waited: Duration, sheet: &Sheet, unfinished: Unfinished) {
        let (digest, position) = (sheet.digest(), sheet.position());
        let before = self.latest.replace((digest, position.clone()));
        self.position_changes += usize::from(before.as_ref().is_some_and(|(_, before)| *before != position));
        if unfinished.any() || before.is_none_or(|(before, _)| before != digest) {
            self.last_change = waited;
        }
        (self.waited, self.unfinished, self.shows_loading) = (waited, unfinished, sheet.listing.loading_signs > 0);
    }

    pub fn is_calm_for(&self, time: Duration) -> bool {
        !self.unfinished.any() && self.waited - self.last_change >= time
    }

    /// Numbers that keep changing by themselves are no page's number.
    pub fn is_restless(&self) -> bool {
        self.position_changes > 2
    }

    pub fn why_unready(&self) -> &'static str {
        match () {
            () if self.unfinished.any() => "the page was still waiting for a request or a timer",
            () if self.shows_loading => "the page still showed that it is loading",
            () => "the content kept changing, so it was unclear whether a new page had come",
        }
    }
}

impl Collector {
    /// Whether `sheet` is what the page has to show for this round, be that new or not.
    pub(super) fn has_turned(&self, sheet: &Sheet, watch: &TurnWatch) -> bool {
        let is_overdue = watch.waited >= watch.patience;
        let Some(last) = &self.last else {
            let is_ready = sheet.listing.loading_signs == 0 && watch.is_calm_for(STILL);
            return if sheet.is_empty() { is_ready && is_overdue } else { is_ready || is_overdue };
        };
        let is_loading = sheet.listing.loading_signs > last.listing.loading_signs;
        let is_redrawn = sheet.is_redrawn_since(last);
        if sheet.is_empty() || sheet.digest() == last.digest() {
            let is_locked = sheet.listing.disabled_controls > last.listing.disabled_controls;
            let has_answered = is_redrawn && !sheet.is_empty() && !is_locked;
            return !is_loading
                && watch.is_calm_for(if is_overdue { STILL } else { STILL_IN_DOUBT })
                && (is_overdue || has_answered);
        }
        let has_grown = sheet.has_grown_from(last);
        let added = if has_grown { sheet.len().saturating_sub(last.len()) } else { sheet.len() };
        let is_full = added >= self.last_added;
        // Figures that change in place are not another page.
        let is_another = is_redrawn || !watch.is_restless() && sheet.position() != last.position();
        let is_skeleton =
            sheet.empty_cells() > last.empty_cells() || sheet.records().all(|it| Some(it) == sheet.records().next());
        let is_whole = sheet.is_table && is_full && !is_skeleton && (has_grown || sheet.records_kept_from(last) == 0);
        if is_whole && is_another && !is_loading && !watch.unfinished.requests {
            return true;
        }
        !is_loading && watch.is_calm_for(if is_full { STILL } else { STILL_IN_DOUBT })
            || is_overdue && is_full && is_another && !is_skeleton
    }
}
