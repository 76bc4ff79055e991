//! Dates and times with a box for each number. A box ignores its selection, and builds its number from single keys.

use tabreins_protocol::order::Order;

use super::{
    Expected, ReadyField,
    dates::{self, Moment, Unit},
    restore,
};
use crate::{
    Result,
    probe::{DescribeField, FieldPart},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Number(Unit),
    HourOfTwelve,
    /// AM or PM, in any language.
    HalfOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Empty,
    Number(u32),
    Afternoon(bool),
}

/// Tells each part by its largest value and its neighbours, which holds in every language, or else by its label.
fn segments_of(parts: &[FieldPart]) -> Option<Vec<Segment>> {
    let max = |at: usize| parts.get(at).and_then(|part| part.max).map(|max| max as u32);
    let by_words = |part: &FieldPart| {
        let hint = part.hint.to_lowercase();
        let words = [
            (["am/pm", "meridiem"], Segment::HalfOfDay),
            (["year", "yy"], Segment::Number(Unit::Year)),
            (["minute", "min"], Segment::Number(Unit::Minute)),
            (["month", "mm"], Segment::Number(Unit::Month)),
            (["day", "dd"], Segment::Number(Unit::Day)),
            (["hour", "hh"], Segment::Number(Unit::Hour)),
        ];
        let says = |word: &&str| hint.split([' ', ',', '-', '_']).any(|it| it.starts_with(word));
        words.into_iter().find(|(words, _)| words.iter().any(says)).map(|(_, segment)| segment)
    };
    let segment = |at: usize| match (max(at), at.checked_sub(1).and_then(max)) {
        (Some(1000..), _) => Some(Segment::Number(Unit::Year)),
        (Some(11 | 12), _) if max(at + 1) == Some(59) => Some(Segment::HourOfTwelve),
        (Some(12), Some(59))
            if parts[at].text.contains(char::is_alphabetic) && max(at + 1).is_none_or(|it| it <= 12) =>
        {
            Some(Segment::HalfOfDay)
        }
        (Some(12), _) => Some(Segment::Number(Unit::Month)),
        (Some(28..=31), _) => Some(Segment::Number(Unit::Day)),
        (Some(23 | 24), _) => Some(Segment::Number(Unit::Hour)),
        (Some(59), Some(59)) => Some(Segment::Number(Unit::Second)),
        (Some(59), _) => Some(Segment::Number(Unit::Minute)),
        (Some(1), _) | (None, Some(59)) => Some(Segment::HalfOfDay),
        _ => by_words(&parts[at]),
    };
    (0..parts.len()).map(segment).collect()
}

impl Segment {
    fn content_for(self, moment: &Moment) -> Option<Content> {
        let hour = moment.get(Unit::Hour);
        match self {
            Self::Number(Unit::Second) => hour.map(|_| Content::Number(moment.get(Unit::Second).unwrap_or(0))),
            Self::Number(unit) => moment.get(unit).map(Content::Number),
            Self::HourOfTwelve => hour.map(|hour| Content::Number((hour + 11) % 12 + 1)),
            Self::HalfOfDay => hour.map(|hour| Content::Afternoon(hour >= 12)),
        }
    }
}

/// What a person reads in a part. A month in words has its number from ARIA.
fn content_of(part: &FieldPart, segment: Option<Segment>) -> Content {
    let number = part.number.as_ref().and_then(|number| number.parse::<u32>().ok());
    let is_blank = !part.text.contains(char::is_alphanumeric);
    match (segment, part.text.to_lowercase().replace(['.', ' '], "").as_str()) {
        (Some(Segment::HalfOfDay), half @ ("am" | "pm")) => Content::Afternoon(half == "pm"),
        _ if is_blank => Content::Empty,
        (Some(Segment::HalfOfDay), _) => number.map_or(Content::Empty, |number| Content::Afternoon(number > 0)),
        _ => part.text.parse().ok().or(number).map_or(Content::Empty, Content::Number),
    }
}

/// What each part must hold for these moments. A segment that comes again begins the second one.
fn plan(segments: &[Segment], moments: &[Moment]) -> Option<Vec<Option<Content>>> {
    let turn = |at: usize| segments[..at].iter().filter(|earlier| **earlier == segments[at]).count();
    let contents: Vec<_> = (0..segments.len()).map(|at| segments[at].content_for(moments.get(turn(at))?)).collect();
    let fits = (0..segments.len()).map(turn).max()? + 1 == moments.len() && contents.iter().any(Option::is_some);
    fits.then_some(contents)
}

impl ReadyField<'_> {
    pub(super) async fn set_segments(&self) -> Result<Expected> {
        let (parts, segments) = (&self.field.parts, segments_of(&self.field.parts));
        let segment = |at: usize| segments.as_ref().map(|segments| segments[at]);
        let wanted = self.contents_wanted(segments.as_deref())?;
        let read = |parts: &[FieldPart]| -> Vec<Content> {
            parts.iter().take(wanted.len()).enumerate().map(|(at, part)| content_of(part, segment(at))).collect()
        };
        // The year and the month decide which days there are.
        let mut order: Vec<usize> = (0..parts.len()).collect();
        order.order_by_key(|&at| segment(at));
        let give = async |contents: &[Option<Content>]| -> Result<Vec<FieldPart>> {
            let mut last = None;
            for (at, content) in order.iter().filter_map(|&at| Some((at, (*contents.get(at)?)?))) {
                self.set_part(at, segment(at), content).await?;
                last = Some(at);
            }
            self.close_calendar().await?;
            // A part that is full hands the focus to the next.
            let focused = self.action.focus(false).await?.1.filter(|node| parts.iter().any(|part| part.node == *node));
            if let Some(node) = focused.or(last.map(|at| parts[at].node)) {
                self.leave(node).await?;
            }
            self.parts_now().await
        };
        let now = give(&wanted).await?;
        let shown = self.shown(&now.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(" "));
        let held = read(&now);
        if held.len() == wanted.len()
            && wanted.iter().zip(&held).all(|(wanted, held)| wanted.is_none_or(|it| it == *held))
        {
            return Ok(Expected::Seen(format!("Filled {}, which now shows {shown}.", self.element)));
        }
        let before = read(parts);
        let changed: Vec<_> =
            before.iter().zip(&held).map(|(before, held)| (before != held).then_some(*before)).collect();
        let is_restored = read(&give(&changed).await?) == before;
        Err(self.refused(&format!("it became {shown}")).and(restore::outcome(is_restored)))
    }

    /// For each part, what it is to hold, or nothing if it stays as it is.
    fn contents_wanted(&self, segments: Option<&[Segment]>) -> Result<Vec<Option<Content>>> {
        let (parts, value) = (&self.field.parts, self.value.trim());
        let moments: Vec<Moment> = dates::ends(value).into_iter().map(|(_, moment)| moment).collect();
        if let Some(own) = parts.iter().position(|part| part.node == self.field.node).filter(|_| moments.is_empty()) {
            let content = match (value.to_lowercase().as_str(), value.parse::<u32>()) {
                ("", _) => Content::Empty,
                (half @ ("am" | "pm"), _) => Content::Afternoon(half == "pm"),
                (_, Ok(number)) => Content::Number(number),
                _ => return Err(self.unfit("Give this part's number, or the whole date like 2026-03-31.")),
            };
            return Ok((0..parts.len()).map(|at| (at == own).then_some(content)).collect());
        }
        let segments = segments.ok_or_else(|| self.unfit("It holds several fields: target each of them."))?;
        if value.is_empty() {
            return Ok(segments.iter().map(|it| (*it != Segment::HalfOfDay).then_some(Content::Empty)).collect());
        }
        plan(segments, &moments).ok_or_else(|| {
            let count = |unit| segments.iter().filter(|it| **it == Segment::Number(unit)).count();
            let example = match (count(Unit::Year), count(Unit::Minute)) {
                (0, _) => "14:30",
                (_, 0) => "2026-03-31",
                _ => "2026-03-31T14:30",
            };
            let ends = count(Unit::Year).max(count(Unit::Minute)).max(1);
            self.unfit(&format!("Write a real date or time like {}.", vec![example; ends].join("/")))
        })
    }

    async fn parts_now(&self) -> Result<Vec<FieldPart>> {
        Ok(self.action.ask(&self.judged.reading(), DescribeField { node: self.field.node }).await?.parts)
    }

    async fn set_part(&self, at: usize, segment: Option<Segment>, content: Content) -> Result<()> {
        let part = &self.field.parts[at];
        let digits = if segment == Some(Segment::Number(Unit::Year)) { 4 } else { 2 };
        self.focus_on(&self.judged, part.node, true).await?;
        match content {
            Content::Number(number) if segment.is_none() => self.type_keys(&number.to_string()).await,
            Content::Number(number) => self.type_keys(&format!("{number:0digits$}")).await,
            Content::Empty | Content::Afternoon(_) => {
                // Each of these keys may be the one that does it, and one more would undo it or leave the part.
                let keys: &[&str] = match content {
                    Content::Afternoon(true) => &["p", "ArrowUp", "ArrowUp"],
                    Content::Afternoon(false) => &["a", "ArrowUp", "ArrowUp"],
                    _ => &["Backspace"; 4],
                };
                for key in keys {
                    self.press(key).await?;
                    if self.parts_now().await?.get(at).is_none_or(|now| content_of(now, segment) == content) {
                        break;
                    }
                    self.focus_on(&self.judged, part.node, true).await?;
                }
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn planned(maxima: &[u32], value: &str) -> Option<Vec<Option<Content>>> {
        let part = |max: &u32| FieldPart {
            node: Default::default(),
            is_thumb: false,
            text: String::new(),
            number: None,
            max: Some(f64::from(*max)),
            hint: String::new(),
        };
        let moments: Vec<_> = dates::ends(value).into_iter().map(|(_, moment)| moment).collect();
        plan(&segments_of(&maxima.iter().map(part).collect::<Vec<_>>())?, &moments)
    }

    #[test]
    fn parts_are_told_apart_without_their_names() {
        let numbers = |all: &[u32]| all.iter().map(|it| Some(Content::Number(*it))).collect::<Vec<_>>();
        let with_time = [numbers(&[3, 9, 2031, 12, 30]), vec![Some(Content::Afternoon(false))]].concat();
        assert_eq!(planned(&[12, 31, 9999, 12, 59, 1], "2031-03-09T00:30"), Some(with_time));
        let range = [31, 12, 9999, 31, 12, 9999];
        assert_eq!(planned(&range, "2031-03-09/2031-04-02"), Some(numbers(&[9, 3, 2031, 2, 4, 2031])));
        assert_eq!([planned(&range, "2031-03-09"), planned(&[23, 59], "2031-03-09")], [None, None]);
    }
}
