//! Scrolling a list to one place, and reading what it draws there once that is complete.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    time::Duration,
};

use tabreins_page::{DrawnItem, ItemPart, List, ReadAttributes, Tree};
use tabreins_protocol::{ErrorCode, ToolError};

use super::gathered::{Item, Screen};
use crate::{
    Result,
    frame::{Point, Rect},
    gate::{Permitted, Read},
    probe::{AwaitList, Details, ListStop, MeasureList, ScrollList},
    reading::Reader,
    view::{Look, LookSpec},
};

const WAIT_SLICE: Duration = Duration::from_millis(700);
const PAUSE: Duration = Duration::from_millis(80);
/// For rows that say that they are loading, and for requests.
const LOADING_TIME: Duration = Duration::from_secs(12);
/// A timer that the scroll set may bring rows, or may only hide a scroll bar.
const TIMER_TIME: Duration = Duration::from_millis(2500);
/// A page that was redrawn under so many readings in a row changes all the time, and is taken as it comes.
const MOST_REDRAWS: usize = 4;
/// The left edges of one column's cells differ by less.
const SAME_EDGE_PX: i64 = 4;

/// A list at one place.
#[derive(Clone)]
pub struct Stop {
    pub at: ListStop,
    pub screen: Rc<Screen>,
    /// How many things on the page say that they are loading.
    pub loading_signs: usize,
}

/// How sure a reading must be that nothing more is coming.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// It waits only if the rows look unfinished.
    Little,
    /// It waits for all that the scroll set going, as at a list's end.
    Much,
}

pub struct ScrolledList<'a> {
    pub reader: &'a Reader<'a>,
    pub pass: Permitted<Read>,
    pub list: List,
    /// As the page had before it was scrolled.
    pub loading_signs: usize,
    /// The left edges of the columns so far, once cells are told apart by those.
    pub edges: RefCell<Option<Vec<i64>>>,
    pub redraws: Cell<usize>,
    /// Spares a long plain table from being read at every place.
    pub unchanged: RefCell<Option<(Rc<Tree>, Stop)>>,
}

pub fn list_gone() -> ToolError {
    ErrorCode::StaleRef.with("the list left the page while it was scrolled through. Read it again.")
}

impl ScrolledList<'_> {
    /// `before` is what the list showed last. To show just that again, it has not yet drawn anew or it is at its end.
    pub async fn stop_at(&self, to: Point, patience: Patience, before: Option<&Screen>) -> Result<Stop> {
        let (reader, clock) = (self.reader, self.reader.call.clock());
        let (started, mut at) = (clock.now(), reader.ask(&self.pass, ScrollList { to }).await?);
        let limit_ms = WAIT_SLICE.as_millis() as u32;
        let mut has_waited = patience == Patience::Much;
        if has_waited {
            at = reader.ask(&self.pass, AwaitList { limit_ms }).await?;
        }
        loop {
            let stop = self.read(at).await?;
            let (waited, run) = (clock.now() - started, stop.screen.run_at(at.pane));
            let body = run.iter();
            let is_same = before.is_some_and(|before| stop.screen.shows_same_as(before));
            let widest = body.clone().map(|item| item.cells.len()).max();
            let is_ragged = body.clone().any(|item| item.index.is_some() && Some(item.cells.len()) < widest);
            let is_blank = body.clone().any(|item| item.lacks_content()) || widest.is_none();
            let is_in_doubt = is_same || is_blank || patience == Patience::Much;
            let is_loading = stop.loading_signs > self.loading_signs || at.awaits_request && is_in_doubt;
            if is_loading
                && waited >= LOADING_TIME
                && (is_blank || at.awaits_request && stop.loading_signs > self.loading_signs)
            {
                return Err(
                    ErrorCode::Timeout.with("the list was still loading rows after 12 s, so it was not read whole.")
                );
            }
            let goes_on = is_loading && waited < LOADING_TIME
                || is_in_doubt && at.awaits_timer && waited < TIMER_TIME
                || !has_waited && (is_in_doubt || is_ragged || at.awaits_request);
            if !goes_on {
                return Ok(stop);
            } else if std::mem::replace(&mut has_waited, true) {
                clock.sleep(PAUSE).await;
            }
            at = reader.ask(&self.pass, AwaitList { limit_ms }).await?;
        }
    }

    /// Texts, indexes and boxes are asked for one after the other, so a row that is recycled in between would be mixed up.
    pub async fn read(&self, at: ListStop) -> Result<Stop> {
        loop {
            let look = self.reader.look(LookSpec::CHANGES).await?.whole()?;
            let is_unchanged = |(tree, _): &&(Rc<Tree>, Stop)| !at.was_redrawn && Rc::ptr_eq(tree, look.tree());
            if let Some((_, stop)) = self.unchanged.borrow().as_ref().filter(is_unchanged) {
                return Ok(Stop { at, ..stop.clone() });
            }
            let items = look.tree().drawn_items(&self.list, &self.details(&look).await?).ok_or_else(list_gone)?;
            let by_edge = self.edges.borrow().is_some();
            let cells = items.iter().flat_map(|item| &item.cells).filter(|_| by_edge).map(|cell| cell.key.node);
            let nodes = items.iter().map(|item| item.key.node).chain(cells).collect();
            let measured = self.reader.ask(&self.pass, MeasureList { nodes }).await?;
            if measured.redrawn && self.redraws.get() < MOST_REDRAWS {
                self.redraws.set(self.redraws.get() + 1);
                continue;
            } else if !measured.redrawn {
                self.redraws.set(0);
            }
            let (of_items, of_cells) = measured.boxes.split_at(items.len());
            let (mut of_cells, mut counts) = (of_cells.iter(), HashMap::new());
            let items = items.into_iter().zip(of_items).map(|(item, area)| {
                // The cells of a row that is drawn in pieces are counted on.
                let count = counts.entry(item.index).or_insert(0);
                let first = *count;
                *count += item.index.map_or(0, |_| item.cells.len() as i64);
                self.placed(item, *area, first, &mut of_cells)
            });
            let mut screen = Screen::default();
            match self.list {
                List::Table(_) => screen.widen(with_indexes_for_all_or_none(items.collect())),
                List::Cards(_) => screen.0.extend(items),
            }
            let stop = Stop { at, screen: screen.into(), loading_signs: look.tree().listing(&[]).loading_signs };
            self.unchanged.replace((!at.was_redrawn).then(|| (look.tree().clone(), stop.clone())));
            return Ok(stop);
        }
    }

    async fn details(&self, look: &Look) -> Result<ReadAttributes> {
        self.reader
            .details(look, if matches!(self.list, List::Table(_)) { Details::Table } else { Details::Cards })
            .await
    }

    fn placed<'r>(&self, item: DrawnItem, area: Rect, first: i64, boxes: &mut impl Iterator<Item = &'r Rect>) -> Item {
        let mut edges = self.edges.borrow_mut();
        let cells = (first..).zip(item.cells).filter_map(|(count, cell)| {
            let column = match (cell.index, edges.as_mut().zip(boxes.next())) {
                (Some(index), _) => index as i64,
                // A blank cell may only hold the room of the columns that are not drawn.
                (None, Some(_)) if cell.text.is_empty() && !cell.html.contains("<img") => return None,
                (None, Some((edges, area))) => {
                    let known = edges.iter().copied().find(|edge| (edge - area.x as i64).abs() < SAME_EDGE_PX);
                    known.unwrap_or_else(|| *edges.push_mut(area.x as i64))
                }
                (None, None) => count,
            };
            Some((column, cell))
        });
        Item { part: item.part, index: item.index, area, cells: cells.collect() }
    }
}

/// Among rows with indexes, one without is a spacer or a message.
fn with_indexes_for_all_or_none(mut items: Vec<Item>) -> Vec<Item> {
    let body = || items.iter().filter(|item| item.part == ItemPart::Body && !item.lacks_content());
    if 2 * body().filter(|item| item.index.is_some()).count() > body().count() {
        items.retain(|item| item.index.is_some() || item.part != ItemPart::Body);
    } else if body().next().is_some() {
        items.iter_mut().for_each(|item| item.index = None);
    }
    items
}
