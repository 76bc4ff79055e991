//! Opening a picker's list, bringing an option into it, and closing it.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError};

use super::{
    Picker,
    look::{Offer, PickerState},
};
use crate::{
    Result,
    frame::NodeId,
    probe::ScrollOptions,
    tools::fill::matching::{APOSTROPHES, Fit},
};

/// After the page has settled, for options that come by a route that nothing follows.
const LATE_OPTIONS: Duration = Duration::from_millis(700);
const MOST_PAGES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Click,
    ArrowDown,
    Enter,
}

impl Picker<'_> {
    /// The input that filters the list: the picker's own, or one that came with the list.
    pub(super) fn input(&self, state: &PickerState) -> Option<NodeId> {
        if self.ready.field.takes_typing() { Some(self.ready.field.node) } else { state.facts.search }
    }

    pub(super) async fn open(&self) -> Result<PickerState> {
        let (ready, mut state) = (self.ready, self.state().await?);
        let ways: &[Opening] = match (ready.field.takes_typing(), state.facts.chips.is_empty()) {
            (true, _) => &[Opening::ArrowDown, Opening::Click],
            (false, true) => &[Opening::Click, Opening::ArrowDown, Opening::Enter],
            // A click in the middle could remove a chip.
            (false, false) => &[Opening::ArrowDown, Opening::Enter, Opening::Click],
        };
        for (tried, way) in ways.iter().enumerate() {
            if state.is_open() || (tried > 0 && !state.offers.is_empty()) {
                break;
            }
            if *way == Opening::Click {
                // The picker's own input can be a speck under its decoration.
                match ready.action.aim(&ready.element, 0, true).await {
                    Ok(_) => ready.action.click(&ready.element, None).await?,
                    Err(_) if state.facts.chips.is_empty() => drop(ready.click_on(state.facts.frame).await),
                    Err(_) => continue,
                }
            } else if ready.take_focus(&ready.judged, false).await.is_err() {
                continue;
            } else if *way == Opening::Enter {
                ready.confirm_with_enter().await?;
            } else {
                ready.press("ArrowDown").await?;
            }
            ready.action.settle().await?;
            state = self.state().await?;
        }
        Ok(state)
    }

    /// Puts a query in place of the one that is there.
    pub(super) async fn type_query(&self, input: NodeId, query: &str) -> Result<()> {
        // Backspace in an empty input would remove a chip.
        if query.is_empty() && self.state().await?.facts.typed.is_empty() {
            return Ok(());
        }
        self.ready.replace_steadily(input, query).await
    }

    pub(super) async fn await_offer(&self, wanted: &str, fit: Fit) -> Result<Offer> {
        let patience = |error: &ToolError| match error.code {
            ErrorCode::NotFound if !self.ready.field.is_search() => LATE_OPTIONS,
            _ => Duration::ZERO,
        };
        self.ready.action.call.retry(patience, async |_| self.offer_in(&self.state().await?, wanted, fit)).await
    }

    /// Brings the option for a value into view: by opening the list, by typing, or by scrolling.
    pub(super) async fn find(&self, wanted: &str, start: &PickerState) -> Result<Offer> {
        let field = &self.ready.field;
        let opened = if field.takes_typing() { None } else { Some(self.open().await?) };
        let state = opened.as_ref().unwrap_or(start);
        if let Ok(offer) = self.offer_in(state, wanted, Fit::Whole)
            && (opened.is_some() || state.is_open())
            && !field.is_search()
        {
            return Ok(offer);
        }
        let Some(input) = self.input(state) else {
            if state.facts.draws_part {
                return self.scroll_to(wanted).await;
            }
            // A list that was still opening shows only now that it draws a part of itself.
            return match self.await_offer(wanted, Fit::Qualified).await {
                Err(error) if error.code == ErrorCode::NotFound && self.state().await?.facts.draws_part => {
                    self.scroll_to(wanted).await
                }
                found => found,
            };
        };
        let fit = if field.is_search() { Fit::Whole } else { Fit::Qualified };
        // The page's filter may know only its own kind of apostrophe.
        let before_apostrophe = wanted.split(APOSTROPHES).max_by_key(|piece| piece.len()).filter(|it| *it != wanted);
        self.type_query(input, wanted).await?;
        if let Some(query) = before_apostrophe.filter(|_| !field.is_search())
            && self.offer_in(&self.state().await?, wanted, fit).is_err()
        {
            self.type_query(input, query).await?;
        }
        match self.await_offer(wanted, fit).await {
            Err(error) if error.code == ErrorCode::NotFound && !field.is_search() => match self.state().await? {
                now if now.facts.draws_part => self.scroll_to(wanted).await,
                // Typing does not open every list.
                now if now.facts.expanded == Some(false) => self.offer_in(&self.open().await?, wanted, fit),
                _ => Err(error),
            },
            found => found,
        }
    }

    /// For a list that draws only the options in view.
    async fn scroll_to(&self, wanted: &str) -> Result<Offer> {
        let (ready, mut state) = (self.ready, self.state().await?);
        let mut passed: Vec<Offer> = Vec::new();
        for page in 0..MOST_PAGES {
            if let Ok(offer) = self.offer_in(&state, wanted, Fit::Whole) {
                return Ok(offer);
            }
            state.offers.retain(|offer| passed.iter().all(|earlier| earlier.label != offer.label));
            passed.append(&mut state.offers);
            let scroll = ScrollOptions { node: ready.field.node, to_top: page == 0 };
            if !ready.action.change(&ready.judged, scroll).await? && page > 0 {
                break;
            }
            state = self.state().await?;
        }
        self.offer_in(&PickerState { offers: passed, ..state }, wanted, Fit::Whole)
    }

    /// Leaves the picker with its list closed. With `drops_query`, what is left of a query goes first.
    pub(super) async fn close(&self, drops_query: bool) -> Result<()> {
        let (ready, node) = (self.ready, self.ready.field.node);
        let Some(mut state) = PickerState::unless_gone(ready).await?.filter(|it| !it.facts.always_open) else {
            return Ok(());
        };
        if ready.field.takes_typing() {
            if drops_query && self.before.facts.typed.is_empty() && !state.facts.typed.is_empty() {
                self.type_query(node, "").await?;
            }
            ready.leave(node).await?;
            let Some(now) = PickerState::unless_gone(ready).await? else { return Ok(()) };
            state = now;
        }
        // With no list to close, Escape would close the dialog that the picker is in.
        if !state.is_open() || (state.facts.options.is_empty() && state.facts.search.is_none()) {
            return Ok(());
        }
        if ready.field.takes_typing() || ready.action.focus(false).await?.1.is_none() {
            drop(ready.take_focus(&ready.judged, false).await);
        }
        ready.press("Escape").await?;
        if ready.field.takes_typing() { ready.leave(node).await } else { ready.action.settle().await }
    }
}
