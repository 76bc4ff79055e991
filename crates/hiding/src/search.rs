//! Finding one value in a text. Encoders disagree about which characters to escape, so it is sought one character at
//! a time, each in any of its spellings.

use std::ops::Range;

use tabreins_protocol::order::Order;

use crate::escapes::{ends_in_escape, opens_escape, readings};

/// From this many characters on, no ordinary text matches a value by chance, however it is spaced.
const UNMISTAKABLE: usize = 12;
/// The least of a value that is hidden where a text was cut through it.
const TELLING_PART: usize = 4;
const CUT: char = '…';
const LONGEST_GAP: usize = 8;

/// What separates the groups of a formatted value. In an address, `+` is a space.
pub fn is_gap(character: char) -> bool {
    character.is_whitespace() || matches!(character, '-' | '+' | '\u{2010}'..='\u{2015}' | '\u{200b}')
}

/// The characters that count: no gaps, and one case.
pub fn essence(value: &str) -> String {
    value.chars().filter(|character| !is_gap(*character)).map(folded).collect()
}

/// Whether it could be a word of a page's own text.
pub fn is_plain_word(value: &str) -> bool {
    let word = value.trim();
    word.chars().count() < UNMISTAKABLE && word.trim_end_matches(is_gap).chars().all(char::is_alphabetic)
}

fn folded(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

#[derive(Clone)]
pub struct Search {
    /// In lower case.
    characters: Vec<char>,
    /// How many gaps may be added.
    new_gaps: usize,
    /// A few digits are not found inside a longer number.
    is_number: bool,
    /// A word is found only as it was typed, or all in one case. Empty for any other value.
    word_forms: Vec<String>,
}

/// How far one reading of the text has matched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PartialMatch {
    at: usize,
    new_gaps: usize,
}

impl Search {
    pub fn new(value: &str) -> Self {
        let (value, essence) = (value.trim(), essence(value));
        let length = essence.chars().count();
        let is_number = length < UNMISTAKABLE && essence.chars().all(|character| character.is_ascii_digit());
        let new_gaps = match length {
            UNMISTAKABLE.. => length,
            _ if is_number => length / 3,
            _ => 0,
        };
        let forms = [value.to_owned(), value.to_lowercase(), value.to_uppercase()];
        let word_forms = if is_plain_word(value) && value.is_ascii() { forms.into() } else { Vec::new() };
        Self { characters: value.chars().map(folded).collect(), new_gaps, is_number, word_forms }
    }

    /// The value in any letter case, even if it is a word.
    pub fn in_any_case(self) -> Self {
        Self { word_forms: Vec::new(), ..self }
    }

    /// Every place where the text holds the whole value.
    pub fn within(&self, text: &str) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for (start, character) in text.char_indices() {
            if !self.may_start(character, text.as_bytes().get(start + 1))
                || found.last().is_some_and(|last| start < last.end)
            {
                continue;
            }
            let end = self.follow(&self.characters, text, start, |_, _| {});
            found.extend(end.map(|end| start..end).filter(|range| self.stands_alone(text, range)));
        }
        found
    }

    /// The starts and ends of the value that a cut has left beside its ellipsis.
    pub fn around_cuts(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (cut, _) in text.match_indices(CUT) {
            // Escapes make a value's start some times as long as the value.
            let mut starts = text[..cut].char_indices().rev().take(self.characters.len() * 6).map(|(start, _)| start);
            let reaches_cut = |start: &usize| {
                let mut reaches = false;
                if text[*start..].starts_with(|first| self.may_start(first, None)) {
                    self.follow(&self.characters, &text[..cut], *start, |matched, at| {
                        reaches |= matched >= TELLING_PART && is_broken_escape(&text[at..cut]);
                    });
                }
                reaches
            };
            found.extend(starts.by_ref().filter(reaches_cut).last().map(|start| start..cut));

            let after = cut + CUT.len_utf8();
            let mut ends = (1..=self.characters.len().saturating_sub(TELLING_PART)).map(|at| &self.characters[at..]);
            let starts_alike = |end: &&[char]| readings(&text[after..]).any(|(first, _)| folded(first) == end[0]);
            let end = ends.by_ref().filter(starts_alike).find_map(|end| self.follow(end, text, after, |_, _| {}));
            found.extend(end.map(|end| after..end));
        }
        found
    }

    /// A quick look at the first two characters, which rules out nearly every place.
    fn may_start(&self, first: char, next: Option<&u8>) -> bool {
        let [wanted, later @ ..] = &self.characters[..] else { return false };
        if !first.is_ascii_alphanumeric() {
            return opens_escape(first) || folded(first) == *wanted;
        }
        let second_differs = next.zip(later.first()).is_some_and(|(next, second)| {
            next.is_ascii_alphanumeric() && !is_gap(*second) && char::from(next.to_ascii_lowercase()) != *second
        });
        first.to_ascii_lowercase() == *wanted && !second_differs
    }

    /// Where the longest spelling of `characters` from `start` ends. `note` hears of each step on the way.
    fn follow(
        &self,
        characters: &[char],
        text: &str,
        start: usize,
        mut note: impl FnMut(usize, usize),
    ) -> Option<usize> {
        let (mut now, mut next) = (vec![PartialMatch { at: start, new_gaps: 0 }], Vec::new());
        for (place, wanted) in characters.iter().enumerate() {
            let is_inside = place > 0 && place + 1 < characters.len();
            for progress in now.drain(..) {
                let mut read = |at: usize, new_gaps: usize| {
                    let alike = readings(&text[at..]).filter(|(character, _)| folded(*character) == *wanted);
                    next.extend(alike.map(|(_, length)| PartialMatch { at: at + length, new_gaps }));
                };
                read(progress.at, progress.new_gaps);
                if is_inside && is_gap(*wanted) {
                    // Its own gaps may have been taken out, or written otherwise.
                    next.push(progress);
                    next.extend(gap_ends(text, progress.at).map(|at| PartialMatch { at, ..progress }));
                } else if place > 0 && progress.new_gaps < self.new_gaps {
                    gap_ends(text, progress.at).for_each(|at| read(at, progress.new_gaps + 1));
                }
            }
            next.order();
            next.dedup_by_key(|progress| progress.at);
            next.iter().for_each(|progress| note(place + 1, progress.at));
            std::mem::swap(&mut now, &mut next);
            if now.is_empty() {
                return None;
            }
        }
        now.last().map(|progress| progress.at)
    }

    fn stands_alone(&self, text: &str, range: &Range<usize>) -> bool {
        let (before, written, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
        let is_digit = |character: char| character.is_ascii_digit();
        let in_number = after.starts_with(is_digit) || before.ends_with(is_digit) && !ends_in_escape(before);
        let is_other_case = !self.word_forms.is_empty()
            && !written.contains(opens_escape)
            && !self.word_forms.iter().any(|form| form == written);
        !(self.is_number && in_number || is_other_case)
    }
}

/// Where the run of gaps at `start` ends, after each of them.
fn gap_ends(text: &str, start: usize) -> impl Iterator<Item = usize> {
    let after_gap =
        move |at: &usize| readings(&text[*at..]).find(|(character, _)| is_gap(*character)).map(|(_, size)| at + size);
    std::iter::successors(after_gap(&start), after_gap).take(LONGEST_GAP)
}

/// Nothing, or what a cut has left of an escape.
fn is_broken_escape(rest: &str) -> bool {
    rest.is_empty() || rest.len() < "%F0%9F%98%80".len() && rest.starts_with(opens_escape)
}
