//! What one read step has gathered over the rounds, and what it makes of each further page.
//!
//! A page that holds the same as an earlier one may be a real page or a repeat. It is held back until the list shows
//! which: a new page after it, or a Next that is used up, makes it real.

use std::collections::HashSet;

use tabreins_protocol::{ErrorCode, ToolError};

use super::{
    sheet::{ListSpot, Sheet, SheetRow},
    turn::TurnWatch,
};
use crate::Result;

/// So many pages in a row may repeat earlier ones before the list counts as going nowhere.
const MOST_HELD: usize = 3;

#[derive(Default)]
pub(crate) struct Collector {
    /// The rounds scroll, so one page may overlap the next.
    pub scrolls: bool,
    /// Of the latest read, for the batch to take.
    pub verdict: Option<Verdict>,
    /// So a later page that has no table is not yet there, whichever other list it shows.
    pub has_read_table: bool,
    pub(super) after_request: Option<u32>,
    pub(super) last: Option<Sheet>,
    /// How many records the last page brought.
    pub(super) last_added: usize,
    /// Every page so far, by its digest.
    seen: Vec<(u64, ListSpot)>,
    /// The rows of a partly drawn grid, by their indexes.
    indexed: HashSet<(usize, String)>,
    held: Vec<SeenRows>,
    /// The pages overlap, so one that brings nothing is no page.
    overlaps: bool,
    /// The first row is a header that the page does not mark.
    has_bare_header: bool,
    was_empty: bool,
    rows: usize,
    pages: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// So the pages that were held back are real too.
    New,
    HeldBack,
    Empty,
    /// With the reason.
    Ended(String),
}

/// Why the rounds are over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// What turns the page is disabled or gone.
    NoNext,
    /// By the collector's own verdict.
    NothingNew,
    /// `repeat` is used up.
    Limit,
}

struct SeenRows {
    rows: usize,
    sign: Sign,
}

/// What speaks for a page that holds the same as an earlier one.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Redrawn,
    Address,
    /// Such as the page's number.
    OtherText,
    /// It differs from the page just before.
    Turned,
}

impl Collector {
    pub fn new(scrolls: bool) -> Self {
        Self { scrolls, ..Self::default() }
    }

    pub(super) fn is_unused(&self) -> bool {
        self.last.is_none()
    }

    pub(super) fn pages_read(&self) -> usize {
        self.seen.len()
    }

    /// As in "8 rows from 4 pages". A header is no row.
    pub fn total(&self) -> String {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let noun = if self.last.as_ref().is_none_or(|last| last.is_table) { "row" } else { "line" };
        format!("{} from {}", counted(self.rows, noun), counted(self.pages, "page"))
    }

    /// Answers with the text to add, if there is any.
    pub(super) fn take(&mut self, sheet: Sheet, watch: &TurnWatch) -> Result<Option<String>> {
        let is_same = self.last.as_ref().is_some_and(|last| last.digest() == sheet.digest());
        let last_with_list = self.last.as_ref().filter(|last| !last.listing.items.is_empty());
        let lost_list = last_with_list.filter(|_| sheet.listing.items.is_empty());
        let brings_nothing = is_same || sheet.is_empty() || lost_list.is_some();
        if let Some(request) = watch.failed_request.as_ref().filter(|_| brings_nothing) {
            return Err(ErrorCode::NavigationFailed
                .with(format!("no new page came, and the request for {request} failed. Rows may be missing.")));
        }
        if lost_list.is_some_and(|last| last.route() != sheet.route()) {
            return Err(ErrorCode::NavigationFailed
                .with("the tab has left the list for another page, such as a sign-in. Rows may be missing."));
        }
        if sheet.is_empty() && !self.is_unused() {
            let is_second = std::mem::replace(&mut self.was_empty, true);
            self.verdict =
                Some(if is_second { Verdict::Ended("the page shows no more rows.".into()) } else { Verdict::Empty });
            return Ok(None);
        }
        if std::mem::take(&mut self.was_empty) && !is_same {
            return Err(ErrorCode::Timeout.with(
                "the page before this one showed no rows, so rows may be missing. Go back to it, and add a `wait` step.",
            ));
        }
        let lines = self.fresh_lines(&sheet)?;
        let added = lines.iter().filter(|line| line.is_record).count();
        let (rows, text) = (lines.len(), lines.iter().fold(sheet.header.clone(), |text, line| text + &line.text));
        let is_known = self.seen.iter().any(|(digest, _)| *digest == sheet.digest());
        let verdict = match () {
            () if self.overlaps && (added == 0 || is_known) => {
                Verdict::Ended("the list did not grow any further.".into())
            }
            () if is_known => self.judge_repeat(&sheet, rows, watch)?,
            () => {
                self.keep_held();
                (self.rows, self.pages) = (self.rows + rows, self.pages + 1);
                Verdict::New
            }
        };
        let has_ended = matches!(self.verdict.insert(verdict), Verdict::Ended(_));
        if !has_ended {
            self.seen.push((sheet.digest(), sheet.position()));
            (self.last, self.last_added) = (Some(sheet), added);
        }
        Ok((!has_ended).then_some(text))
    }

    /// The sheet's lines, less those that only remain from the page before.
    fn fresh_lines<'a>(&mut self, sheet: &'a Sheet) -> Result<Vec<&'a SheetRow>> {
        let mut lines: Vec<&SheetRow> = sheet.lines.iter().collect();
        let is_indexed = sheet.share.is_some() || !self.indexed.is_empty();
        if is_indexed && lines.iter().any(|line| line.index.is_some()) {
            self.overlaps = true;
            lines.retain(|line| line.index.is_none_or(|index| self.indexed.insert((index, line.text.clone()))));
            return Ok(lines);
        }
        let Some(last) = &self.last else { return Ok(lines) };
        let (kept, is_same) = (sheet.records_kept_from(last), sheet.digest() == last.digest());
        if sheet.has_grown_from(last) || self.overlaps && is_same {
            self.overlaps = true;
            return Ok(lines
                .into_iter()
                .zip(sheet.kept_from(last))
                .filter(|(_, kept)| !kept)
                .map(|(line, _)| line)
                .collect());
        }
        let overlap = sheet.overlap_with(last, self.scrolls);
        if overlap > 0 {
            self.overlaps = true;
            let mut passed = 0;
            lines.retain(|line| {
                let is_past = passed >= overlap;
                passed += usize::from(line.is_record);
                is_past
            });
        } else if sheet.is_table && sheet.len() > last.len() && kept > 1 && 2 * kept > last.len() {
            return Err(ErrorCode::Ambiguous.with(
                "the list grew and some of its earlier rows changed, so it is unclear which are new. Load all of it \
                 first, and then `read` once.",
            ));
        } else if sheet.repeats_header_of(last) && (self.has_bare_header || self.seen.len() == 1 && !is_same) {
            self.rows -= usize::from(!std::mem::replace(&mut self.has_bare_header, true));
            lines.remove(lines.iter().position(|line| line.is_record).unwrap_or(0));
        }
        Ok(lines)
    }

    fn judge_repeat(&mut self, sheet: &Sheet, rows: usize, watch: &TurnWatch) -> Result<Verdict> {
        let (Some(last), digest, position) = (&self.last, sheet.digest(), sheet.position()) else {
            return Ok(Verdict::New);
        };
        let stays = || {
            let waited = watch.patience.as_secs();
            Verdict::Ended(format!("the page showed nothing new, and had up to {waited} s to do so."))
        };
        let says_position = self.seen.len() > 1 && self.seen.windows(2).all(|pair| pair[0].1 != pair[1].1);
        let sign = match () {
            () if digest != last.digest() && says_position && self.seen.contains(&(digest, position.clone())) => {
                return Ok(Verdict::Ended("the list came round to a page that was already read.".into()));
            }
            () if digest != last.digest() => Sign::Turned,
            () if !watch.is_restless() && position.numbers != last.listing.numbers => Sign::OtherText,
            () if !sheet.records().eq(last.records()) => Sign::OtherText,
            () if position.address != last.address => Sign::Address,
            () if sheet.is_redrawn_since(last) && (!says_position || watch.is_restless()) => Sign::Redrawn,
            () if self.held.iter().all(|held| held.sign == Sign::Turned) => {
                self.keep_held();
                return Ok(stays());
            }
            () if self.held.iter().all(|held| held.sign == Sign::Redrawn) => {
                self.held.clear();
                return Ok(stays());
            }
            () => return Err(self.undecided()),
        };
        if self.held.len() < MOST_HELD {
            self.held.push(SeenRows { rows, sign });
            return Ok(Verdict::HeldBack);
        }
        let first_held = self.seen[self.seen.len() - MOST_HELD].0;
        let is_cycle = first_held == self.seen[0].0 && self.held.iter().all(|held| held.sign == Sign::Turned);
        if !is_cycle && self.held.iter().any(|held| matches!(held.sign, Sign::OtherText | Sign::Turned)) {
            return Err(self.undecided());
        }
        self.held.clear();
        Ok(Verdict::Ended(format!("the last {} rounds only repeated what was read, and are left out.", MOST_HELD + 1)))
    }

    /// Whether the pages that are still held back belong in the result is told by [`Self::pages_kept`] afterwards.
    pub fn close(&mut self, ending: Ending) -> Result<()> {
        let only = |sign| self.held.iter().all(|held| held.sign == sign);
        match ending {
            // One more press that redraws the rows and uses Next up may also have found that there are no more.
            Ending::NoNext if self.held.len() > 1 || !only(Sign::Redrawn) => self.keep_held(),
            Ending::Limit if only(Sign::Redrawn) => self.held.clear(),
            _ if self.held.is_empty() => {}
            _ => return Err(self.undecided()),
        }
        let Some(last) = self.last.as_ref().filter(|last| last.is_table && ending != Ending::Limit) else {
            return Ok(());
        };
        // Grids differ in whether they count their header.
        match last.share.and_then(|share| share.all).filter(|all| self.rows + last.header.lines().count() < *all) {
            Some(all) => Err(ErrorCode::Unsupported.with(format!(
                "the grid says that it has {all} rows, and only {} came into view. Start at its top, and take smaller steps.",
                self.rows
            ))),
            None => Ok(()),
        }
    }

    /// How many pages belong in the result so far. They are the first ones that gave a text.
    pub fn pages_kept(&self) -> usize {
        self.pages
    }

    fn keep_held(&mut self) {
        self.pages += self.held.len();
        self.rows += self.held.drain(..).map(|held| held.rows).sum::<usize>();
    }

    fn undecided(&self) -> ToolError {
        ErrorCode::Ambiguous.with(format!(
            "the last pages hold the same as earlier ones, and nothing tells whether they are real or repeats. They are \
             left out ({} in all). Look at the page, and `read` with `append` what is missing.",
            self.held.len()
        ))
    }
}
