//! A value that is none of a picker's options. It may still be a new tag, or free text.

use tabreins_protocol::{ErrorCode, ToolError};

use super::{
    Picker, Taken,
    look::{Offer, PickerState},
};
use crate::{
    Result,
    tools::fill::matching::{Fit, plain},
};

/// Whether an option offers to make the typed text a value, as in `Create "text"`.
fn offers_to_create(offer: &Offer, wanted: &str) -> bool {
    let (label, wanted) = (plain(&offer.label), plain(wanted));
    let Some((before, after)) = label.rsplit_once(&wanted) else { return false };
    let verb = before.trim_start_matches(['+', ' ']).split([' ', ':']).next().unwrap_or_default();
    let is_set_apart = before.ends_with(['"', '\'']) || before.trim_end().trim_end_matches(':').ends_with(verb);
    matches!(verb, "create" | "add" | "new" | "use")
        && is_set_apart
        && !after.contains(char::is_alphanumeric)
        && !offer.facts.link
}

impl Picker<'_> {
    pub(super) async fn add_unlisted(
        &self,
        wanted: &str,
        among_several: bool,
        start: &PickerState,
        error: ToolError,
    ) -> Result<Taken> {
        let (ready, mut state) = (self.ready, self.state().await?);
        let Some(input) = self.input(&state) else { return Err(error) };
        if state.facts.typed != wanted {
            self.type_query(input, wanted).await?;
            state = self.state().await?;
        }
        if ready.field.is_search() && !among_several && !state.holds_several() {
            return if state.facts.typed == wanted { Ok(Taken::Typed(Vec::new())) } else { Err(error) };
        }
        if let Some(offer) = state.offers.iter().find(|offer| offers_to_create(offer, wanted)) {
            let created = Offer { label: wanted.into(), first_line: wanted.into(), facts: offer.facts.clone() };
            ready.click_on(offer.facts.node).await?;
            return self.await_taken(&created, start, wanted).await;
        }
        if among_several || state.holds_several() {
            // Enter would pick the option that the keyboard is on.
            if !state.offers.iter().any(|offer| offer.facts.active && !offer.facts.disabled) {
                ready.confirm_with_enter().await?;
            }
        } else if ready.field.takes_typing() {
            // A picker that insists on one of its options drops other text as the focus leaves.
            ready.leave(input).await?;
            if self.state().await?.facts.typed == wanted {
                return Ok(Taken::Typed(state.labels()));
            }
        }
        if self.state().await?.shows(wanted) {
            return Ok(Taken::Picked(wanted.to_owned()));
        }
        if error.code == ErrorCode::Ambiguous {
            return Err(error);
        }
        self.choose(&self.find_loosely(wanted, &state).await?, start).await
    }

    /// The only option that begins with the value, or one whose value it is. The error then lists what there is.
    async fn find_loosely(&self, wanted: &str, filtered: &PickerState) -> Result<Offer> {
        let begins_one = self.offer_in(filtered, wanted, Fit::Start);
        let query = match begins_one {
            Ok(_) => wanted.to_owned(),
            Err(error) if filtered.offers.len() > 1 => return Err(error),
            // Emptying an input that shows the choice would clear the choice.
            Err(_) if self.ready.field.takes_typing() && !self.before.facts.typed.is_empty() => {
                wanted.chars().take(1).collect()
            }
            Err(_) => String::new(),
        };
        let state = if self.ready.field.takes_typing() { self.state().await? } else { self.open().await? };
        if let Some(input) = self.input(&state) {
            self.type_query(input, &query).await?;
        }
        self.offer_in(&self.open().await?, wanted, if query == wanted { Fit::Start } else { Fit::Whole })
    }
}
