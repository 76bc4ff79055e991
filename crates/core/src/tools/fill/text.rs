//! Fields that take typed text, with or without a mask.

use futures::{FutureExt, future::try_join};

use super::{
    Expected, Next, ReadyField, dates,
    kept::{Kept, essence, kept, respelled},
};
use crate::{
    Result,
    frame::NodeId,
    probe::{AfterTyping, DescribeCalendar, DescribeField, Field, FinishTyping, StartTyping, TextBeside, Typing},
};

/// A longer text is not for a mask.
const MOST_SINGLE_KEYS: usize = 40;

impl ReadyField<'_> {
    pub(super) async fn set_text(&self, next: Next) -> Result<Expected> {
        let value = if self.field.input_type == "number" { self.value.trim() } else { &self.value };
        if self.field.input_type == "number" && !value.is_empty() && value.parse::<f64>().is_err() {
            return Err(self.unfit("Give a plain number, such as 1200.5."));
        }
        if let (Some(end), [(first, _), (last, _)]) = (self.field.range_end, &dates::ends(value)[..]) {
            return self.set_range(end, first, last).boxed_local().await;
        }
        let written = self.as_written_here(value);
        self.replace_text(&written).await?;
        self.action.after_typing(&self.judged, self.private.as_ref()).await?;
        let picked =
            if self.finish_typing(next).await? { self.pick_suggestion(next).boxed_local().await? } else { None };
        Ok(picked.unwrap_or(Expected::Text(written)))
    }

    /// An ISO date in the way that the field shows dates, and any other value as it is.
    pub(super) fn as_written_here(&self, value: &str) -> String {
        let mut samples =
            [&self.field.placeholder, &self.field.value].into_iter().filter(|_| self.field.tag == "input");
        samples.find_map(|sample| dates::written_like(sample, value)).unwrap_or_else(|| value.to_owned())
    }

    pub(super) async fn replace_text(&self, value: &str) -> Result<()> {
        let focusing = self.action.change(&self.judged, StartTyping { node: self.field.node });
        self.check_focus(try_join(self.action.before_typing(&self.judged, self.private.as_ref()), focusing).await?.1)?;
        if value.is_empty() && self.field.value.is_empty() { Ok(()) } else { self.insert(value).await }
    }

    /// Leaves the field, unless that would close its suggestions. Answers whether it has some.
    async fn finish_typing(&self, next: Next) -> Result<bool> {
        let (action, node) = (self.action, self.field.node);
        let may_suggest = matches!(self.field.input_type.as_str(), "text" | "search")
            && !self.field.is_search()
            && self.private.is_none()
            && !self.value.is_empty()
            && dates::ends(&self.value).is_empty();
        let then = match next {
            Next::Nothing if self.field.is_search() => AfterTyping::Announce,
            Next::Nothing => AfterTyping::Leave,
            // Waiting after every field would slow a form down, and one that suggests turns the browser's own list off.
            _ if may_suggest && self.field.own_suggestions => AfterTyping::Stay,
            _ => return Ok(false),
        };
        if next == Next::Nothing {
            action.read_once_settled(&self.element);
        }
        for may_wait in [true, false] {
            let finish =
                action.change(&self.judged, FinishTyping { node, watch_for_list: may_suggest, may_wait, then });
            match action.settle_after(&self.judged, action.unless_leaving(finish)).await? {
                Some(Typing::PageIsBusy) => continue,
                Some(Typing::ListOpened) => return Ok(true),
                Some(Typing::Left) => action.note_left_field(&self.element.frame, node),
                Some(Typing::Stayed) | None => {}
            }
            break;
        }
        Ok(false)
    }

    pub(super) fn read_text(&self, typed: &str, now: &Field) -> Result<String> {
        match kept(typed, &now.value) {
            Kept::Exactly if typed == self.value || typed == self.value.trim() => {
                Ok(format!("Filled {}.", self.element))
            }
            Kept::No => Err(self.refused(&format!("it became {}", self.shown(&now.value)))),
            _ => Ok(format!("Filled {}, which now holds {}.", self.element, self.shown(&now.value))),
        }
    }

    /// For a field that does not hold what was typed: the other ways in which a person would give it the value.
    pub(super) async fn set_text_another_way(&self, typed: &str) -> Result<Option<Expected>> {
        let (Some(now), node) = (self.now().await?, self.field.node) else { return Ok(None) };
        if let Some(spread) = self.spread_beside(&now).await? {
            return Ok(Some(spread));
        }
        if !dates::ends(&self.value).is_empty() {
            return self.set_date_another_way(typed, &now).await;
        }
        // A field that emptied itself may have acted on the text, which must not happen twice.
        let page_changed = self.action.ask(&self.judged.reading(), TextBeside { node }).await?.page_changed;
        let may_have_acted = now.value.is_empty() && (page_changed || self.private.is_some());
        let is_cut_short = typed.starts_with(&now.value) && self.field.max_length.is_some_and(|most| most > 1);
        if may_have_acted || is_cut_short || self.field.is_multiline() || typed.chars().count() > MOST_SINGLE_KEYS {
            return Ok(None);
        }
        for spelling in respelled(typed, &now.value).into_iter().chain([typed.to_owned()]) {
            let Some(now) = self.type_key_by_key(&spelling).await? else { break };
            if kept(typed, &now.value) != Kept::No {
                return Ok(Some(Expected::Text(typed.to_owned())));
            } else if let Some(spread) = self.spread_beside(&now).await? {
                return Ok(Some(spread));
            }
        }
        Ok(None)
    }

    /// A date field may want Enter, single keys, or a day of its calendar.
    async fn set_date_another_way(&self, typed: &str, now: &Field) -> Result<Option<Expected>> {
        let node = self.field.node;
        let written = dates::written_like(&now.value, &self.value).unwrap_or_else(|| typed.to_owned());
        let is_kept = |now: Option<Field>| now.is_some_and(|now| kept(&written, &now.value) != Kept::No);
        self.replace_steadily(node, &written).await?;
        let has_calendar = self.action.ask(&self.judged.reading(), DescribeCalendar { node }).await?.is_some();
        self.confirm_with_enter().await?;
        self.leave(node).await?;
        if is_kept(self.now().await?) || (!has_calendar && is_kept(self.type_key_by_key(&written).await?)) {
            return Ok(Some(Expected::Text(written)));
        }
        Ok(if has_calendar { self.pick_from_calendar().boxed_local().await.ok() } else { None })
    }

    async fn type_key_by_key(&self, text: &str) -> Result<Option<Field>> {
        self.take_focus(&self.judged, true).await?;
        // A mask may place the caret a moment after the focus comes.
        self.action.settle().await?;
        self.take_focus(&self.judged, true).await?;
        self.press("Backspace").await?;
        // Any edit may hand the focus to the next box.
        self.take_focus(&self.judged, true).await?;
        self.type_keys(text).await?;
        self.action.after_typing(&self.judged, self.private.as_ref()).await?;
        self.leave(self.field.node).await?;
        self.now().await
    }

    /// A page may turn the start of a text into tags or a path, or hand the rest on to the boxes that follow.
    async fn spread_beside(&self, now: &Field) -> Result<Option<Expected>> {
        let beside = self.action.ask(&self.judged.reading(), TextBeside { node: self.field.node }).await?;
        let (wanted, held) = (essence(&self.value), essence(&now.value));
        let place = match (wanted.strip_prefix(&held), wanted.strip_suffix(&held)) {
            _ if held.is_empty() || held == wanted => return Ok(None),
            (Some(rest), _) if essence(&beside.following).starts_with(rest) => "the boxes after it hold the rest",
            (_, Some(start)) if beside.page_changed && essence(&beside.before).ends_with(start) => {
                "the page shows the rest before it"
            }
            _ => return Ok(None),
        };
        Ok(Some(Expected::Seen(format!("Filled {}, which holds {}; {place}.", self.element, self.shown(&now.value)))))
    }

    /// Two inputs in one frame, each of which ends with Enter.
    async fn set_range(&self, end: NodeId, first: &str, last: &str) -> Result<Expected> {
        let held = async |node| Ok(self.action.ask(&self.judged.reading(), DescribeField { node }).await?.value);
        let give = async |values: [&str; 2]| -> Result<[String; 2]> {
            for (node, value) in [self.field.node, end].into_iter().zip(values) {
                self.replace_steadily(node, value).await?;
                self.confirm_with_enter().await?;
            }
            self.leave(end).await?;
            Ok([held(self.field.node).await?, held(end).await?])
        };
        let before: Result<String> = held(end).await;
        let (before, wanted) = ([self.field.value.clone(), before?], [first, last].map(|it| self.as_written_here(it)));
        let now = give([&wanted[0], &wanted[1]]).await?;
        let state = format!("{} to {}", self.shown(&now[0]), self.shown(&now[1]));
        if wanted.iter().zip(&now).all(|(wanted, held)| kept(wanted, held) != Kept::No) {
            return Ok(Expected::Seen(format!("Filled {}, which now holds {state}.", self.element)));
        }
        let is_restored = now == before || give([&before[0], &before[1]]).await? == before;
        Err(self.refused(&format!("it became {state}")).and(super::restore::outcome(is_restored)))
    }
}
