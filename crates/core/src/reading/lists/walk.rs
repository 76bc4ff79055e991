//! Going through a list from its start to its end, in steps as long as it draws.

use std::{collections::BTreeSet, rc::Rc, time::Duration};

use tabreins_page::{ItemPart, List};
use tabreins_protocol::{ErrorCode, ToolError, limits::LIST_ROWS, wire::Progress};

use super::{
    gathered::{Gathered, Item, Screen},
    screens::{Patience, ScrolledList, Stop},
};
use crate::{Result, frame::Point, probe::ListStop};

/// The share of a call's time that is kept for converting and sending the rows.
const TIME_KEPT: f64 = 0.15;
const MOST_VIEWS_ACROSS: usize = 200;
const LOWEST: f64 = 1e9;

pub struct Walked {
    pub gathered: Gathered,
    /// Why rows are missing, as a sentence.
    pub cut: Option<String>,
}

/// How to see all of a row.
struct Across {
    /// The fewest places that showed all columns.
    lefts: Vec<f64>,
    /// Empty unless the grid numbers its cells and draws only some.
    columns: BTreeSet<i64>,
}

impl Across {
    fn is_partial(&self, item: &Item) -> bool {
        item.part == ItemPart::Body
            && item.index.is_some()
            && self.columns.iter().any(|it| !item.cells.contains_key(it))
    }

    /// A grid may draw rows beyond its pane at only some of the places across. Such a row is read once it is in view.
    fn drop_partial_rows(&self, stop: &mut Stop) {
        let pane = stop.at.pane;
        let is_in_view = |item: &Item| item.bottom() > pane.y && item.area.y < pane.y + pane.height;
        if !self.columns.is_empty() {
            Rc::make_mut(&mut stop.screen).0.retain(|item| is_in_view(item) || !self.is_partial(item));
        }
    }
}

impl ListStop {
    /// Frozen columns cover a part of the pane, so a step of its whole width could pass a column over.
    fn steps_across(self) -> impl Iterator<Item = f64> {
        let step = (self.pane.width / 3.0).max(self.range.x / MOST_VIEWS_ACROSS as f64);
        (0..=(self.range.x / step).ceil() as usize).map(move |count| self.range.x.min(count as f64 * step))
    }

    fn is_at_end(&self) -> bool {
        self.pane.y + 1.0 >= self.range.y
    }
}

impl ScrolledList<'_> {
    /// Nothing if scrolling brings nothing that the page did not have.
    pub async fn walk(&self, start: ListStop) -> Result<Option<Walked>> {
        let time_kept = self.reader.call.remaining().mul_f64(TIME_KEPT);
        let first = self.read(start).await?;
        let draws_columns = self.draws_columns(&first).await?;
        if !draws_columns && !self.draws_rows(&first).await? {
            return Ok(None);
        }
        let (mut stop, has_start) = self.back_to_start(time_kept).await?;
        let across = match draws_columns {
            true => self.views_across(&mut stop).await?,
            false => Across { lefts: vec![stop.at.pane.x], columns: BTreeSet::new() },
        };
        across.drop_partial_rows(&mut stop);
        let (mut gathered, first_range, mut since) = (Gathered::default(), stop.at.range.y, 0);
        let mut went_on = gathered.add(&stop.screen, stop.at.pane);
        let mut cut = (!has_start).then(|| "The list keeps loading earlier rows, so its start is missing.".to_owned());
        loop {
            if gathered.len() > LIST_ROWS {
                cut = Some("Only the first 20,000 rows are read. Filter or sort the list for the others.".into());
                break;
            } else if self.reader.call.remaining() <= time_kept {
                // A list that grows may have no end, and so no whole.
                if stop.at.range.y < 1.5 * first_range && !stop.at.is_at_end() {
                    return Err(out_of_time(&gathered, stop.at));
                }
                cut =
                    Some(format!("The list goes on after these {} rows; `timeout_ms` allows longer.", gathered.len()));
                break;
            }
            let was_at_end = stop.at.is_at_end();
            since = if went_on { self.last_request() } else { since };
            let next = self.next_screen(&stop, &across, &gathered, went_on).await?;
            went_on = gathered.add(&next.screen, next.at.pane);
            let is_stuck = next.at.pane.y <= stop.at.pane.y && (was_at_end == next.at.is_at_end());
            if !went_on && (is_stuck || next.at.is_at_end() && !was_at_end && next.screen.shows_same_as(&stop.screen)) {
                cut = cut.or(self.doubt(&next, since));
                break;
            }
            stop = next;
            let done = gathered.len() as u32;
            self.reader.call.report(Progress::Step { done, total: None, message: format!("Read {done} rows") });
        }
        Ok(Some(Walked { gathered, cut }))
    }

    fn last_request(&self) -> u32 {
        self.reader.tab.journal.read().logs.last_number()
    }

    /// Why a list that does not go on may not be at its end.
    fn doubt(&self, stop: &Stop, since: u32) -> Option<String> {
        let failed = self.reader.failed_request(Some(since)).map(|request| format!("The request for {request} failed"));
        let running = stop.at.awaits_request.then(|| "A request was still running".to_owned());
        failed.or(running).map(|cause| format!("{cause} at the list's end, so rows may be missing."))
    }

    /// Whether the rows show other cells when they are scrolled to a side.
    async fn draws_columns(&self, first: &Stop) -> Result<bool> {
        let ListStop { pane, range, .. } = first.at;
        if range.x < 1.0 || matches!(self.list, List::Cards(_)) {
            return Ok(false);
        }
        let to = Point { x: if pane.x < range.x / 2.0 { range.x } else { 0.0 }, y: pane.y };
        let other = self.stop_at(to, Patience::Little, Some(&first.screen)).await?;
        let (before, after) = (first.screen.0.iter(), other.screen.0.iter());
        let differs = before.flat_map(Item::texts).ne(after.flat_map(Item::texts))
            || columns_of(&first.screen) != columns_of(&other.screen);
        let has_indexes = first.screen.body().flat_map(|item| item.cells.values()).any(|cell| cell.index.is_some());
        if differs && !has_indexes {
            self.edges.replace(Some(Vec::new()));
            self.unchanged.take();
        }
        Ok(differs)
    }

    /// Whether the list has other rows at its end, at the page's end or at its start.
    async fn draws_rows(&self, first: &Stop) -> Result<bool> {
        let ListStop { pane, range, .. } = first.at;
        let last = first.screen.run_at(pane).last().map_or(range.y, |last| last.bottom() - pane.height / 2.0);
        let (mut tried, since) = (vec![pane.y], self.last_request());
        for y in [last.clamp(0.0, range.y), range.y, 0.0] {
            if tried.iter().all(|earlier| (earlier - y).abs() >= 1.0) {
                tried.push(y);
                let other = self.stop_at(Point { x: pane.x, y }, Patience::Much, None).await?;
                let places = |stop: &Stop| stop.screen.body().map(|it| (it.index, it.area.y as i64 / 8)).last();
                if !other.screen.shows_same_as(&first.screen)
                    || places(&other) != places(first)
                    || self.doubt(&other, since).is_some()
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A chat loads earlier messages each time that its top is reached. Answers whether that came to an end.
    async fn back_to_start(&self, time_kept: Duration) -> Result<(Stop, bool)> {
        loop {
            let stop = self.stop_at(Point { x: 0.0, y: 0.0 }, Patience::Much, None).await?;
            let is_there = stop.at.pane.y < 1.0;
            if is_there || self.reader.call.remaining() <= 4 * time_kept {
                return Ok((stop, is_there));
            }
        }
    }

    /// Fills `stop` with all its columns.
    async fn views_across(&self, stop: &mut Stop) -> Result<Across> {
        let pane = stop.at.pane;
        let (mut views, mut before) = (vec![(0.0, columns_of(&stop.screen))], stop.screen.clone());
        for x in stop.at.steps_across().skip(1) {
            let view = self.stop_at(Point { x, y: pane.y }, Patience::Little, Some(&before)).await?.screen;
            views.push((x, columns_of(&view)));
            Rc::make_mut(&mut stop.screen).widen(view.0.iter().cloned());
            before = view;
        }
        let (mut missing, mut lefts) = (columns_of(&stop.screen), Vec::new());
        while let Some(&leftmost) = missing.first() {
            let with_it = views.iter().filter(|(_, columns)| columns.contains(&leftmost));
            let Some((x, columns)) = with_it.max_by_key(|(_, it)| it.intersection(&missing).count()) else { break };
            missing.retain(|column| !columns.contains(column));
            lefts.push(*x);
        }
        let columns = if self.edges.borrow().is_none() { columns_of(&stop.screen) } else { BTreeSet::new() };
        Ok(Across { lefts: if lefts.is_empty() { vec![0.0] } else { lefts }, columns })
    }

    /// Tries the longest step that may still meet the gathered rows, and then shorter ones.
    async fn next_screen(&self, from: &Stop, across: &Across, gathered: &Gathered, went_on: bool) -> Result<Stop> {
        let (pane, run) = (from.at.pane, from.screen.run_at(from.at.pane));
        let short = pane.y + pane.height / 2.0;
        let mut tries = match (run.first(), run.last()) {
            (Some(first), Some(last)) if last.area.height > 0.0 => {
                let to_last = last.area.y - last.area.height / 2.0;
                // A list that recycles its rows draws some above its pane too.
                let above = if run.len() < gathered.len() { (pane.y - first.area.y).max(0.0) } else { 0.0 };
                vec![to_last + above, to_last, to_last - pane.height / 2.0]
            }
            _ => vec![pane.y + 0.8 * pane.height],
        };
        // What loads more rows may stand far below them.
        if !went_on && run.last().is_some_and(|last| last.bottom() < pane.y + pane.height) {
            tries.insert(0, LOWEST);
        }
        tries.retain(|y| *y > short);
        tries.dedup_by(|a, b| a.min(from.at.range.y) == b.min(from.at.range.y));
        // Going on from the side where the last screen ended lets a grid keep its columns.
        let mut lefts = across.lefts.clone();
        if lefts.last().is_some_and(|last| (last - pane.x).abs() < 1.0) {
            lefts.reverse();
        }
        let mut tries = tries.into_iter();
        loop {
            let y = tries.next();
            let to = Point { x: lefts[0], y: y.unwrap_or(short) };
            let patience = if from.at.is_at_end() || y == Some(LOWEST) { Patience::Much } else { Patience::Little };
            if from.at.is_at_end() {
                // Some lists load more only as they come to their end, and not while they stand there.
                self.stop_at(Point { y: pane.y - pane.height / 4.0, ..to }, Patience::Little, None).await?;
            }
            let mut stop = self.stop_at(to, patience, Some(&from.screen)).await?;
            let will_do = |stop: &Stop| {
                let run = stop.screen.run_at(stop.at.pane);
                y.is_none() || gathered.meets(&run) || run.is_empty() && y == Some(LOWEST)
            };
            if will_do(&stop) {
                self.complete_rows(&mut stop, &lefts[1..], across).await?;
                if will_do(&stop) {
                    return Ok(stop);
                }
            }
        }
    }

    /// Which columns a grid draws at one place can depend on how it came there, so cells that are still missing are sought.
    async fn complete_rows(&self, stop: &mut Stop, lefts: &[f64], across: &Across) -> Result<()> {
        let mut before = stop.screen.clone();
        for (count, x) in lefts.iter().copied().chain(stop.at.steps_across()).enumerate() {
            if count >= lefts.len() {
                across.drop_partial_rows(stop);
                if !stop.screen.0.iter().any(|item| across.is_partial(item)) {
                    break;
                }
            }
            let view = self.stop_at(Point { x, y: stop.at.pane.y }, Patience::Little, Some(&before)).await?;
            Rc::make_mut(&mut stop.screen).widen(view.screen.0.iter().cloned());
            (stop.at, before) = (view.at, view.screen);
        }
        across.drop_partial_rows(stop);
        Ok(())
    }
}

fn columns_of(screen: &Screen) -> BTreeSet<i64> {
    screen.body().flat_map(|item| &item.cells).filter(|(_, cell)| !cell.lacks_content).map(|(at, _)| *at).collect()
}

fn out_of_time(gathered: &Gathered, at: ListStop) -> ToolError {
    let share = (100.0 * (at.pane.y + at.pane.height) / (at.range.y + at.pane.height)).floor();
    ErrorCode::Timeout.with(format!(
        "time ran out after {} rows, about {share}% of the list. Allow longer with `timeout_ms`, or filter the list.",
        gathered.len()
    ))
}
