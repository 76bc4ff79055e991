//! Pickers that the page draws itself. Each is worked as a person works it, and judged by what it then shows.

mod choose;
mod list;
mod look;
mod multiple;
mod unlisted;

use futures::FutureExt;
use look::{PickerState, has};
use tabreins_protocol::{ErrorCode, Part, ToolError};

use super::{
    Expected, Next, ReadyField,
    matching::{Fit, listed, several},
    restore,
};
use crate::{
    Result,
    probe::{AfterTyping, FinishTyping},
};

struct Picker<'a> {
    ready: &'a ReadyField<'a>,
    /// As it was before this call touched it.
    before: PickerState,
}

/// How a picker came to have a value.
enum Taken {
    Picked(String),
    /// Its input shows the option. Typing alone would look the same, until the focus leaves.
    InInput(String),
    /// After the pick it shows something else, such as a code.
    Shows {
        label: String,
        shown: String,
    },
    Already(String),
    /// It left the page with the pick.
    Gone(String),
    /// It keeps the text, and these were its suggestions.
    Typed(Vec<String>),
}

impl ReadyField<'_> {
    pub(super) async fn set_picker(&self, next: Next) -> Result<Expected> {
        if self.field.takes_typing() && self.field.is_search() && (next == Next::Submit || self.value.is_empty()) {
            self.replace_text(&self.value).await?;
            return Ok(Expected::Text(self.value.clone()));
        }
        let picker = Picker { ready: self, before: PickerState::of(self).await? };
        let set = match several(&self.value) {
            Some(wanted) => picker.hold_exactly(&wanted).boxed_local().await,
            None if self.value.is_empty() => picker.empty().boxed_local().await,
            None => picker.set_one().boxed_local().await,
        };
        match set {
            Err(error) if is_the_pickers_doing(&error) => {
                Err(error.and(restore::outcome(picker.restore().boxed_local().await.unwrap_or(false))))
            }
            set => set,
        }
    }

    /// For a plain text field under which a list has opened. Only a popup's very text is picked, and never a link.
    pub(super) async fn pick_suggestion(&self, next: Next) -> Result<Option<Expected>> {
        let picker = Picker { ready: self, before: PickerState::of(self).await? };
        let offer = picker.offer_in(&picker.before, &self.value, Fit::Whole).ok();
        let Some(offer) = offer.filter(|offer| picker.before.facts.floats && !offer.facts.link) else {
            if !picker.before.offers.is_empty() {
                let offers = all(&picker.before.labels());
                self.action.say(Part::Note(format!("{} suggested {offers}. None was picked.", self.element)));
            }
            if next == Next::Nothing {
                let (node, then) = (self.field.node, AfterTyping::Announce);
                self.action
                    .change(&self.judged, FinishTyping { node, watch_for_list: false, may_wait: false, then })
                    .await?;
            }
            return Ok(None);
        };
        self.click_on(offer.facts.node).await?;
        let now = self.now().await?.map(|now| now.value).filter(|now| *now != self.value);
        self.leave(self.field.node).await?;
        let holds = now.map(|now| format!(", which now holds {}", self.shown(&now))).unwrap_or_default();
        Ok(Some(Expected::Seen(format!("Picked the suggestion {} in {}{holds}.", one(&offer.label), self.element))))
    }
}

fn is_the_pickers_doing(error: &ToolError) -> bool {
    use ErrorCode::*;
    matches!(error.code, NotFound | Ambiguous | Rejected | Disabled | Covered | NotVisible)
}

fn one(label: &str) -> String {
    listed([label].into_iter())
}

fn all(labels: &[String]) -> String {
    listed(labels.iter().map(String::as_str))
}

impl Picker<'_> {
    async fn set_one(&self) -> Result<Expected> {
        let (ready, element) = (self.ready, &self.ready.element);
        let taken = self.add(&ready.value, false).await?;
        match &taken {
            Taken::Gone(_) => {}
            // A search box would lose its suggestions.
            Taken::Typed(_) if ready.field.is_search() => {}
            Taken::Picked(_) | Taken::Already(_) => self.close(true).await?,
            _ => self.close(false).await?,
        }
        let did = match taken {
            Taken::InInput(label) => match PickerState::unless_gone(ready).await? {
                Some(now)
                    if now.facts.typed != label && !now.shows(&label) && now.facts.typed == self.before.facts.typed =>
                {
                    return Err(self.took_nothing(&label, &now));
                }
                _ => format!("Picked {} in {element}.", one(&label)),
            },
            Taken::Picked(label) => format!("Picked {} in {element}.", one(&label)),
            Taken::Shows { label, shown } => {
                format!("Picked {} in {element}, which now shows {}.", one(&label), ready.shown(&shown))
            }
            Taken::Already(label) => format!("{element} already holds {}.", one(&label)),
            Taken::Gone(label) => format!("Picked {} in {element}, which then left the page.", one(&label)),
            Taken::Typed(offered) => {
                let offers = if offered.is_empty() { String::new() } else { format!(" It offered {}.", all(&offered)) };
                return Ok(Expected::Typed(format!(
                    "Typed in {element}, which keeps the text. No option was picked.{offers}"
                )));
            }
        };
        Ok(Expected::Seen(did))
    }

    /// Makes the picker hold a value, beside any others that it can hold.
    async fn add(&self, wanted: &str, among_several: bool) -> Result<Taken> {
        let start = self.state().await?;
        if has(&start.chosen(), wanted) {
            return Ok(Taken::Already(wanted.to_owned()));
        }
        match self.find(wanted, &start).boxed_local().await {
            Ok(offer) => self.choose(&offer, &start).boxed_local().await,
            Err(error) if matches!(error.code, ErrorCode::NotFound | ErrorCode::Ambiguous) => {
                self.add_unlisted(wanted, among_several, &start, error).boxed_local().await
            }
            Err(error) => Err(error),
        }
    }

    /// Answers whether the picker shows again what it showed before.
    async fn restore(&self) -> Result<bool> {
        let before = &self.before;
        self.close(true).await?;
        let now = self.state().await?;
        if now.looks_like(before) {
            return Ok(true);
        }
        let earlier = [&before.facts.typed].into_iter().chain(&before.facts.shown).find(|it| !it.is_empty());
        if before.holds_several() || now.holds_several() {
            let _ = self.change_to(&before.values()).boxed_local().await;
        } else if let Some(earlier) = earlier {
            let _ = self.add(earlier, false).boxed_local().await;
        } else {
            let _ = self.empty().boxed_local().await;
        }
        self.close(true).await?;
        Ok(self.state().await?.looks_like(before))
    }
}
