//! Giving a long text out in pages, all from one capture.

use tabreins_page::tokens::estimate;
use tabreins_protocol::{
    ErrorCode, Part, Ref,
    passage::passage,
    quote::{one_line, quoted, shortened},
};

use super::{Viewer, parse_cursor};
use crate::Result;

/// What the heading and the cursor's line may take of a budget.
const FRAMING_TOKENS: usize = 80;
const FROZEN_KEPT: usize = 3;

/// A text that was cut, under a number from the session's supply of refs.
pub(super) struct Frozen {
    number: u32,
    text: String,
}

impl Viewer {
    /// The notes go with the first page, which may be the only one that is read.
    pub(crate) fn first_page(&self, text: &str, notes: &[String], max_tokens: usize) -> Part {
        let notes: String = notes.iter().map(|note| format!("\n({})", one_line(note))).collect();
        let end = page_end(text, max_tokens.saturating_sub(estimate(&notes)));
        let cursor = (end < text.len()).then(|| format!("c{}-{end}", self.freeze_text(text)));
        let shown = if text.trim().is_empty() { "(No text is shown.)".into() } else { passage(&text[..end]) };
        Part::Lines { text: shown + &notes, cursor }
    }

    pub(crate) fn next_page(&self, cursor: &str, max_tokens: usize) -> Result<Part> {
        let view = self.view.borrow();
        let found = parse_cursor(cursor).and_then(|(Ref(number), start)| {
            let frozen = view.texts.iter().find(|frozen| frozen.number == number)?;
            Some((number, start, frozen.text.get(start..).filter(|rest| !rest.is_empty())?))
        });
        let (number, start, rest) = found.ok_or_else(|| {
            let (cursor, kept) = (quoted(&shortened(cursor, 40)), format!("its last {FROZEN_KEPT} cut readings"));
            ErrorCode::InvalidArgument
                .with(format!("the cursor {cursor} is unknown or has expired. A tab keeps {kept}; read it anew."))
        })?;
        let end = page_end(rest, max_tokens);
        let cursor = (end < rest.len()).then(|| format!("c{number}-{}", start + end));
        Ok(Part::Lines { text: passage(&rest[..end]), cursor })
    }

    fn freeze_text(&self, text: &str) -> u32 {
        let Ref(number) = self.refs.borrow_mut().issue(self.tab.id);
        let texts = &mut self.view.borrow_mut().texts;
        texts.drain(..texts.len().saturating_sub(FROZEN_KEPT - 1));
        texts.push(Frozen { number, text: text.into() });
        number
    }
}

/// How many bytes of `text` fit: whole lines, or words or characters of a line that is longer than a page. Never none.
fn page_end(text: &str, max_tokens: usize) -> usize {
    let budget = max_tokens.saturating_sub(FRAMING_TOKENS).max(max_tokens / 2);
    let mut room = budget;
    let mut fits = |line: &&str| {
        let cost = if line.trim().is_empty() { 0 } else { estimate(&passage(line)) };
        room.checked_sub(cost).map(|left| room = left).is_some()
    };
    let lines: usize = text.split_inclusive('\n').take_while(&mut fits).map(str::len).sum();
    if lines == text.len() || room < budget / 2 {
        return lines;
    }
    let line = text[lines..].lines().next().unwrap_or_default();
    // No token is longer than this many characters.
    let ends: Vec<usize> =
        line.char_indices().take(room.max(1).saturating_mul(8)).map(|(at, c)| at + c.len_utf8()).collect();
    let fitting = ends.partition_point(|end| estimate(&passage(&line[..*end])) <= room);
    let end = ends.get(fitting.saturating_sub(1)).copied().unwrap_or_default();
    lines + line[..end].rfind(' ').filter(|space| *space > end / 2).map_or(end, |space| space + 1)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

        #[test]
        fn every_page_moves_on_and_keeps_to_its_budget(text in "[a-c0-9 é中😀\n]{1,900}", max_tokens in 0_usize..200) {
            let mut rest = text.as_str();
            while !rest.is_empty() {
                let (page, after) = rest.split_at(page_end(rest, max_tokens));
                prop_assert!(!page.is_empty());
                let cost: usize = page.lines().filter(|line| !line.trim().is_empty()).map(estimate).sum();
                prop_assert!(cost <= max_tokens.max(8), "{cost} tokens");
                rest = after;
            }
        }
    }
}
