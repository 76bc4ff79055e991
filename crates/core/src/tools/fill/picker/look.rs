//! A picker as a person sees it at one moment.

use tabreins_protocol::{ErrorCode, order::Order};

use super::Picker;
use crate::{
    Result,
    probe::{DescribePicker, OptionFacts, PickerFacts},
    tools::fill::{
        ReadyField,
        matching::{Fit, pick, plain},
    },
};

#[derive(Clone)]
pub(super) struct Offer {
    pub label: String,
    /// An option may go on with a description.
    pub first_line: String,
    pub facts: OptionFacts,
}

pub(super) struct PickerState {
    pub facts: PickerFacts,
    /// The options that can be seen.
    pub offers: Vec<Offer>,
}

pub(super) fn has(labels: &[String], wanted: &str) -> bool {
    labels.iter().any(|label| plain(label) == plain(wanted))
}

impl Offer {
    pub fn is_among(&self, labels: &[String]) -> bool {
        has(labels, &self.label) || has(labels, &self.first_line)
    }
}

impl PickerState {
    pub async fn of(ready: &ReadyField<'_>) -> Result<Self> {
        let facts = ready.action.ask(&ready.judged.reading(), DescribePicker { node: ready.field.node }).await?;
        let nodes: Vec<_> = facts.options.iter().map(|option| option.node).collect();
        let texts = if nodes.is_empty() {
            Vec::new()
        } else {
            ready.action.names_and_texts(&ready.element.frame, &nodes).await?
        };
        let offer = |(facts, texts): (&OptionFacts, Option<(String, String)>)| {
            let (mut name, mut text) = texts?;
            if !facts.text.is_empty()
                && plain(&name) == plain(&text)
                && text.len() > facts.text.len()
                && text.starts_with(&facts.text)
            {
                (name, text) = (facts.text.clone(), facts.text.clone());
            }
            let label = if name.is_empty() { text.split_whitespace().collect::<Vec<_>>().join(" ") } else { name };
            let first_line = text.lines().next().unwrap_or(&label).trim().to_owned();
            Some(Offer { label, first_line, facts: facts.clone() })
        };
        Ok(Self { offers: facts.options.iter().zip(texts).filter_map(offer).collect(), facts })
    }

    pub async fn unless_gone(ready: &ReadyField<'_>) -> Result<Option<Self>> {
        Ok(ready.action.unless_leaving(Self::of(ready)).await?.filter(|now| now.facts.drawn))
    }

    /// A list that is closing may still be drawn.
    pub fn is_open(&self) -> bool {
        self.facts.always_open || self.facts.expanded.unwrap_or(!self.offers.is_empty() || self.facts.search.is_some())
    }

    pub fn holds_several(&self) -> bool {
        self.facts.multiple || self.facts.chips.len() > 1 || self.facts.chips.iter().any(|chip| chip.remover.is_some())
    }

    /// What it surely holds. Many lists call the option under the keyboard selected, so that counts only at the last.
    pub fn chosen(&self) -> Vec<String> {
        let facts = &self.facts;
        if let Some(selection) = &facts.selection {
            return selection.clone();
        }
        let mut chosen: Vec<String> = facts.chips.iter().map(|chip| chip.text.clone()).collect();
        if (facts.multiple || facts.always_open) && (chosen.is_empty() || facts.undrawn_chips > 0) {
            let marked = self.offers.iter().filter(|offer| offer.facts.selected && !offer.is_among(&chosen));
            chosen.extend(marked.map(|offer| offer.label.clone()).collect::<Vec<_>>());
        }
        chosen
    }

    /// The texts in its frame, whole and as the items of a list such as "A, B and C".
    pub fn pieces(&self) -> Vec<String> {
        let items = self.facts.shown.iter().flat_map(|text| text.split(", ")).flat_map(|it| it.split(" and "));
        let items = items.map(|item| item.trim_start_matches("and ").to_owned());
        self.facts.shown.iter().cloned().chain(items).collect()
    }

    /// Its values as far as they can be told, to set them again.
    pub fn values(&self) -> Vec<String> {
        match (self.chosen(), &self.facts.shown[..]) {
            (chosen, [only]) if chosen.is_empty() && only.contains(", ") => self.pieces().split_off(1),
            (chosen, _) => chosen,
        }
    }

    pub fn shows(&self, label: &str) -> bool {
        has(&self.chosen(), label) || has(&self.pieces(), label)
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        let sorted = |state: &Self| {
            let chips = state.facts.chips.iter().map(|chip| chip.text.clone());
            let marked = if state.facts.always_open { state.chosen() } else { Vec::new() };
            let mut texts: Vec<String> = state.pieces().split_off(state.facts.shown.len());
            texts.extend(chips.chain(marked));
            texts.order();
            texts
        };
        self.facts.typed == other.facts.typed && sorted(self) == sorted(other)
    }

    pub fn labels(&self) -> Vec<String> {
        self.offers.iter().map(|offer| offer.label.clone()).collect()
    }
}

impl Picker<'_> {
    pub(super) async fn state(&self) -> Result<PickerState> {
        PickerState::of(self.ready).await
    }

    pub(super) fn offer_in(&self, state: &PickerState, wanted: &str, fit: Fit) -> Result<Offer> {
        let element = &self.ready.element;
        if state.offers.is_empty() {
            return Err(ErrorCode::NotFound.with(format!("{element} shows no options for that. `click` it and look.")));
        }
        let by = |text: fn(&Offer) -> &str, fit| {
            let options: Vec<_> = state.offers.iter().map(|it| (text(it), it.facts.value.as_deref())).collect();
            pick(&options, wanted, fit, &element.to_string())
        };
        let at = match by(|offer| &offer.label, Fit::Whole) {
            Err(error) if error.code == ErrorCode::NotFound => {
                let is_first_line = |offer: &&Offer| plain(&offer.first_line) == plain(wanted);
                match state.offers.iter().filter(is_first_line).count() {
                    1 => by(|offer| &offer.first_line, Fit::Whole),
                    _ => by(|offer| &offer.label, fit),
                }
            }
            found => found,
        };
        Ok(state.offers[at?].clone())
    }
}
