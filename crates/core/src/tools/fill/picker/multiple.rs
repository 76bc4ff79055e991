//! Making a picker hold exactly some values, or none.

use futures::FutureExt;
use tabreins_protocol::{ErrorCode, order::Order};

use super::{
    Picker, Taken, all,
    look::{PickerState, has},
    one,
};
use crate::{
    Result,
    tools::fill::{Expected, matching::Fit},
};

/// What a picker held, and what it holds now.
pub(super) struct Change {
    before: Vec<String>,
    after: Vec<String>,
}

impl Picker<'_> {
    pub(super) async fn hold_exactly(&self, wanted: &[String]) -> Result<Expected> {
        let Change { mut before, after } = self.change_to(wanted).await?;
        self.close(true).await?;
        before.retain(|label| !has(&after, label));
        let holds = if after.is_empty() { "nothing".into() } else { all(&after) };
        let removed = if before.is_empty() { String::new() } else { format!(" Removed {}.", all(&before)) };
        Ok(Expected::Seen(format!("{} now holds {holds}.{removed}", self.ready.element)))
    }

    pub(super) async fn change_to(&self, wanted: &[String]) -> Result<Change> {
        let (before, list) = self.held().await?;
        // A value may name its option in another way than the picker shows it.
        let label_of =
            |value: &String| self.offer_in(&list, value, Fit::Whole).map_or(value.clone(), |it| it.first_line);
        let mut labels: Vec<String> = wanted.iter().map(label_of).collect();
        if list.holds_several() {
            self.remove_all_but(&labels, before.clone()).boxed_local().await?;
        }
        for label in &mut labels {
            match self.add(label, true).boxed_local().await? {
                Taken::Picked(picked) | Taken::Already(picked) | Taken::InInput(picked) => *label = picked,
                Taken::Shows { shown, .. } => *label = shown,
                Taken::Gone(_) | Taken::Typed(_) => {}
            }
        }
        let (after, list) = self.held().await?;
        let is_held = |label: &String| {
            has(&after, label) || list.offers.iter().any(|it| it.label == *label && it.is_among(&after))
        };
        let missing = labels.iter().filter(|label| !is_held(label)).count();
        labels.order();
        labels.dedup();
        if missing == 0 && after.len() == labels.len() {
            Ok(Change { before, after })
        } else if missing <= list.facts.undrawn_chips as usize && after.len() + missing == labels.len() {
            Ok(Change { before, after: labels })
        } else {
            Err(self
                .ready
                .refused(&format!("it came to hold {}", if after.is_empty() { "nothing".into() } else { all(&after) })))
        }
    }

    /// All that it holds. Where its chips do not tell, its open list does.
    async fn held(&self) -> Result<(Vec<String>, PickerState)> {
        let state = self.state().await?;
        if state.facts.selection.is_some() || (!state.facts.chips.is_empty() && state.facts.undrawn_chips == 0) {
            return Ok((state.chosen(), state));
        }
        let shown_in_input = [state.facts.typed.clone()];
        if let Some(input) = self.input(&state).filter(|_| state.holds_several()) {
            self.type_query(input, "").await?;
        }
        let list = self.open().await?;
        let mut held = list.chosen();
        if held.is_empty() {
            let shown = list.offers.iter().filter(|it| it.is_among(&state.pieces()) || it.is_among(&shown_in_input));
            held.extend(shown.map(|offer| offer.label.clone()));
        }
        Ok((held, list))
    }

    async fn remove_all_but(&self, wanted: &[String], mut held: Vec<String>) -> Result<()> {
        let mut state = self.state().await?;
        loop {
            let count = |state: &PickerState, held: &[String]| {
                held.len().max(state.facts.chips.len() + state.facts.undrawn_chips as usize)
            };
            // Chips that have no room may hide anything, so others make way for them.
            let hides_some = count(&state, &held) > held.len();
            let Some(extra) = held.iter().find(|it| !has(wanted, it)).or(held.first().filter(|_| hides_some)).cloned()
            else {
                return Ok(());
            };
            let before = count(&state, &held);
            self.remove(&extra, &state).await?;
            (held, state) = self.held().await?;
            if count(&state, &held) >= before {
                let message = format!("{} would not remove {}. Look at the page.", self.ready.element, one(&extra));
                return Err(ErrorCode::Rejected.with(message));
            }
        }
    }

    /// By the chip's own button, by a second click on the option, or by Backspace, which takes the last chip.
    async fn remove(&self, label: &str, state: &PickerState) -> Result<()> {
        let ready = self.ready;
        let chip = state.facts.chips.iter().find(|chip| has(std::slice::from_ref(&chip.text), label));
        if let Some(remover) = chip.and_then(|chip| chip.remover) {
            return ready.click_on(remover).await;
        }
        if chip.is_none() || !ready.field.takes_typing() {
            let offer = self.find(label, state).boxed_local().await?;
            return ready.click_on(offer.facts.node).await;
        }
        self.type_query(ready.field.node, "").await?;
        ready.take_focus(&ready.judged, false).await?;
        // The first press may only mark the chip.
        for _ in 0..2 {
            ready.press("Backspace").await?;
            ready.action.settle().await?;
            if self.state().await?.facts.chips != state.facts.chips {
                break;
            }
        }
        Ok(())
    }

    /// A single choice goes with its text, by its button, by Backspace, or for an option that has no value.
    pub(super) async fn empty(&self) -> Result<Expected> {
        let (ready, start) = (self.ready, self.state().await?);
        if start.holds_several() {
            return self.hold_exactly(&[]).boxed_local().await;
        }
        if ready.field.takes_typing() {
            ready.take_focus(&ready.judged, true).await?;
            ready.press("Backspace").await?;
            ready.action.settle().await?;
        }
        if self.state().await?.looks_like(&start) {
            let is_cleared = match start.facts.clearer {
                Some(clearer) => ready.click_on(clearer).await.is_ok(),
                None => false,
            };
            if !is_cleared && let Ok(blank) = self.offer_in(&self.open().await?, "", Fit::Whole) {
                ready.click_on(blank.facts.node).await?;
            }
        }
        self.close(false).await?;
        let (element, now) = (&ready.element, self.state().await?);
        if !now.facts.typed.is_empty() {
            return Err(ready.refused(&format!("it went back to {}", ready.shown(&now.facts.typed))));
        } else if !now.looks_like(&start) || now.facts.shown.is_empty() && !now.facts.always_open {
            return Ok(Expected::Seen(format!("Emptied {element}.")));
        }
        let (held, list) = self.held().await?;
        if list.holds_several() {
            return self.hold_exactly(&[]).boxed_local().await;
        }
        self.close(false).await?;
        match held.first() {
            Some(label) => Err(ready.refused(&format!("it offers no way to take {} away", one(label)))),
            None => Ok(Expected::Seen(format!("{element} was left as it is, with none of its options chosen."))),
        }
    }
}
