//! One page of a list as it was read, and how it stands to the page before.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use tabreins_conversion::{Converted, Coverage};
use tabreins_page::{
    listing::{Listing, says_loading},
    words::has_words,
};

/// A list that grows may change a counter and lose its button.
const LINES_LOST_IN_GROWTH: usize = 2;

#[derive(Clone, Default)]
pub(super) struct Sheet {
    pub is_table: bool,
    pub header: String,
    /// A table's rows, or a text's lines.
    pub lines: Vec<SheetRow>,
    /// Of a grid that has more rows than it draws.
    pub share: Option<Coverage>,
    pub listing: Listing,
    pub address: String,
}

#[derive(Clone)]
pub(super) struct SheetRow {
    /// With its line break, and the blank lines after it.
    pub text: String,
    pub index: Option<usize>,
    /// It is no footer, message or placeholder.
    pub is_record: bool,
}

/// Where in its list a page says that it is.
#[derive(Clone, Default, PartialEq)]
pub(super) struct ListSpot {
    pub address: String,
    pub numbers: Vec<u32>,
}

impl Sheet {
    pub fn new(converted: &Converted, listing: Listing, address: String) -> Self {
        let is_table = !converted.rows.is_empty();
        let header = converted.first_rows.as_ref().filter(|rows| is_table && rows.are_header);
        let header_rows = header.map_or(0, |header| split(&header.text, true).len());
        let mut texts = split(&converted.text, is_table);
        let header = texts.drain(..header_rows.min(texts.len())).collect();
        let lines = (header_rows..).zip(texts).map(|(place, text)| {
            let row = converted.rows.get(place).copied().unwrap_or_default();
            let is_placeholder = text.split(',').all(|cell| !has_words(cell) || says_loading(cell.trim()));
            SheetRow { index: row.index, is_record: !row.is_remark && !is_placeholder, text }
        });
        let share = converted.partial_grids.iter().find_map(|grid| grid.rows);
        Self { is_table, header, lines: lines.collect(), share, listing, address }
    }

    pub fn records(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(|line| line.is_record).map(|line| line.text.trim_end())
    }

    pub fn len(&self) -> usize {
        self.records().count()
    }

    pub fn is_empty(&self) -> bool {
        self.records().next().is_none()
    }

    pub fn empty_cells(&self) -> usize {
        self.records().flat_map(|record| record.split(',')).filter(|cell| !has_words(cell)).count()
    }

    /// The address without what differs between the pages of one list.
    pub fn route(&self) -> String {
        self.address.split(['?', '#']).next().unwrap_or_default().replace(char::is_numeric, "")
    }

    pub fn position(&self) -> ListSpot {
        ListSpot { address: self.address.clone(), numbers: self.listing.numbers.clone() }
    }

    /// Equal for pages that hold the same. A text that is mostly a list is known by that, and not by a clock beside it.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let items = || self.listing.items.iter().map(|(_, text)| text);
        let (listed, all) = (items().map(String::len).sum::<usize>(), self.records().map(str::len).sum::<usize>());
        if !self.is_table && (all / 3..=all).contains(&listed) && listed > 0 {
            items().for_each(|item| item.hash(&mut hasher));
        } else {
            self.records().for_each(|record| record.hash(&mut hasher));
            self.lines.iter().filter(|_| self.share.is_some()).for_each(|line| line.index.hash(&mut hasher));
        }
        hasher.finish()
    }

    /// Whether its items are other elements than those of `before`.
    pub fn is_redrawn_since(&self, before: &Sheet) -> bool {
        !self.listing.items.iter().map(|(key, _)| key).eq(before.listing.items.iter().map(|(key, _)| key))
    }

    /// For each line, whether `before` had it. Each line of `before` answers for one.
    pub fn kept_from(&self, before: &Sheet) -> Vec<bool> {
        let mut left: HashMap<&str, usize> = HashMap::new();
        before.lines.iter().for_each(|line| *left.entry(line.text.trim_end()).or_default() += 1);
        let mut take = |text: &str| left.get_mut(text).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        self.lines.iter().map(|line| take(line.text.trim_end())).collect()
    }

    pub fn records_kept_from(&self, before: &Sheet) -> usize {
        self.lines.iter().zip(self.kept_from(before)).filter(|(line, kept)| line.is_record && *kept).count()
    }

    /// Whether it is `before` and more, as after "Load more".
    pub fn has_grown_from(&self, before: &Sheet) -> bool {
        let kept = self.records_kept_from(before);
        let is_longer =
            self.len() > before.len() || !self.is_table && self.listing.items.len() > before.listing.items.len();
        is_longer
            && kept > 0
            && before.len() - kept.min(before.len()) <= if self.is_table { 0 } else { LINES_LOST_IN_GROWTH }
    }

    /// How many of its first lines were the last of `before`, and have only moved up. Two pages may also meet in equal
    /// rows, so unless the list was scrolled, they must be the same elements.
    pub fn overlap_with(&self, before: &Sheet, was_scrolled: bool) -> usize {
        let (now, then) = (&self.listing.items, &before.listing.items);
        let moved_up = |(place, item): &(usize, _)| then.iter().skip(place + 1).any(|earlier| earlier == *item);
        let most =
            if was_scrolled { usize::MAX } else { now.iter().enumerate().rev().skip(1).filter(moved_up).count() };
        let (now, then): (Vec<&str>, Vec<&str>) = (self.records().collect(), before.records().collect());
        (1..=most.min(now.len())).rev().find(|count| then.ends_with(&now[..*count])).unwrap_or(0)
    }

    /// Whether a table that marks no header starts with one all the same, going by the first page and this one.
    pub fn repeats_header_of(&self, first: &Sheet) -> bool {
        let digits = |record: &str| record.split(',').map(|cell| cell.contains(char::is_numeric)).collect::<Vec<_>>();
        let mut records = first.records();
        let (Some(top), Some(next)) = (records.next(), records.next()) else { return false };
        let looks_like_data = top == next || digits(top).contains(&true) && digits(top) == digits(next);
        self.is_table && self.header.is_empty() && self.records().next() == Some(top) && !looks_like_data
    }
}

/// CSV's records, in which quotes may hold a line break, or a text's lines.
fn split(text: &str, is_csv: bool) -> Vec<String> {
    let (mut pieces, mut in_quotes) = (Vec::<String>::new(), false);
    for line in text.split_inclusive('\n') {
        match pieces.last_mut().filter(|_| in_quotes || !is_csv && line.trim().is_empty()) {
            Some(last) => last.push_str(line),
            None => pieces.push(line.to_owned()),
        }
        in_quotes ^= is_csv && line.matches('"').count() % 2 == 1;
    }
    pieces
}
