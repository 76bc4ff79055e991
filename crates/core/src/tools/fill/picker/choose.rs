//! Choosing an option, and seeing whether the picker took it.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError};

use super::{
    Picker, Taken,
    look::{Offer, PickerState, has},
    one,
};
use crate::{
    Result,
    tools::fill::matching::{mentions, plain},
};

/// After the page has settled, for a picker that shows its choice by a route that nothing follows.
const LATE_CHOICE: Duration = Duration::from_millis(400);

impl PickerState {
    pub(super) fn same_offer(&self, offer: &Offer) -> Option<&Offer> {
        self.offers.iter().find(|it| it.label == offer.label)
    }

    /// The evidence that an option was taken, from the best to the least. `start` is from before any typing.
    fn taken(&self, offer: &Offer, start: &Self, query: &str) -> Option<Taken> {
        let (facts, label) = (&self.facts, offer.label.clone());
        let again = self.same_offer(offer);
        let times_named = |state: &Self| state.facts.around.iter().filter(|it| mentions(it, &offer.first_line)).count();
        let is_ticked = again.is_some_and(|it| it.facts.icons > offer.facts.icons);
        let is_closed = !self.is_open() || self.offers.is_empty();
        if offer.is_among(&self.chosen())
            || offer.is_among(&self.pieces())
            || times_named(self) > times_named(start)
            || facts.undrawn_chips > start.facts.undrawn_chips
            || is_ticked
        {
            return Some(Taken::Picked(label));
        }
        if offer.is_among(std::slice::from_ref(&facts.typed)) && (is_closed || facts.typed != query) {
            return Some(Taken::InInput(facts.typed.clone()));
        }
        let is_new = |text: &&String| {
            !text.is_empty() && *text != query && **text != start.facts.typed && !has(&start.facts.shown, text)
        };
        let shown =
            [&facts.typed].into_iter().chain(&facts.shown).find(is_new).filter(|_| is_closed && !facts.multiple);
        shown.map(|shown| Taken::Shows { label, shown: shown.clone() })
    }
}

impl Picker<'_> {
    pub(super) async fn choose(&self, offer: &Offer, start: &PickerState) -> Result<Taken> {
        let (ready, open) = (self.ready, self.state().await?);
        // A second click would turn it off.
        let is_shown = offer.is_among(&start.pieces()) || plain(&start.facts.typed) == plain(&offer.label);
        let is_marked = offer.facts.selected && !(offer.facts.active && offer.label == start.facts.typed);
        if offer.is_among(&open.chosen()) || (is_shown && is_marked) {
            return Ok(Taken::Already(offer.label.clone()));
        }
        if offer.facts.disabled {
            let message = format!("option {} of {} is disabled. Pick another.", one(&offer.label), ready.element);
            return Err(ErrorCode::Disabled.with(message));
        }
        match ready.click_on(offer.facts.node).await {
            Err(error) if !super::is_the_pickers_doing(&error) && error.code != ErrorCode::StaleRef => {
                return Err(error);
            }
            _ => {}
        }
        let error = match self.await_taken(offer, start, &open.facts.typed).await {
            Err(error) if error.code == ErrorCode::Rejected => error,
            taken => return taken,
        };
        let now = self.state().await?;
        if now.same_offer(offer).is_some_and(|it| it.facts.icons < offer.facts.icons) {
            // Only its tick told that it was chosen, and the click took that away.
            ready.click_on(offer.facts.node).await?;
            return Ok(Taken::Already(offer.label.clone()));
        }
        let is_untouched = now.facts.chips == open.facts.chips && !now.facts.always_open;
        if is_untouched && self.choose_by_keys(offer, &now).await? {
            return self.await_taken(offer, start, &open.facts.typed).await;
        }
        Err(error)
    }

    /// Answers whether the arrow keys reached the option, so that Enter could be pressed on it.
    async fn choose_by_keys(&self, offer: &Offer, now: &PickerState) -> Result<bool> {
        let ready = self.ready;
        if self.find(&offer.label, now).await.is_err() {
            return Ok(false);
        }
        let mut state = self.state().await?;
        if !state.offers.iter().any(|it| it.facts.active) {
            ready.focus_on(&ready.judged, self.input(&state).unwrap_or(ready.field.node), false).await?;
        }
        for _ in 0..=state.offers.len() {
            let is_current = |it: &Offer| it.facts.active || (it.facts.selected && !state.facts.multiple);
            let current =
                state.offers.iter().position(|it| it.facts.active).or(state.offers.iter().position(is_current));
            let Some(wanted) = state.offers.iter().position(|it| it.label == offer.label) else { break };
            if current == Some(wanted) {
                return ready.confirm_with_enter().await.map(|()| true);
            }
            ready.press(if current > Some(wanted) { "ArrowUp" } else { "ArrowDown" }).await?;
            state = self.state().await?;
        }
        Ok(false)
    }

    pub(super) async fn await_taken(&self, offer: &Offer, start: &PickerState, query: &str) -> Result<Taken> {
        let patience = |error: &ToolError| if error.code == ErrorCode::Rejected { LATE_CHOICE } else { Duration::ZERO };
        let look = async |_| match PickerState::unless_gone(self.ready).await? {
            Some(now) => now.taken(offer, start, query).ok_or_else(|| self.took_nothing(&offer.label, &now)),
            None => Ok(Taken::Gone(offer.label.clone())),
        };
        self.ready.action.call.retry(patience, look).await
    }

    pub(super) fn took_nothing(&self, label: &str, now: &PickerState) -> ToolError {
        let shown = if now.facts.shown.is_empty() { now.facts.typed.clone() } else { now.facts.shown.join(", ") };
        ErrorCode::Rejected.with(format!(
            "option {} was chosen, but {} did not take it: it shows {}. Look at the page.",
            one(label),
            self.ready.element,
            self.ready.shown(&shown)
        ))
    }
}
