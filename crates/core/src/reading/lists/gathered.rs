//! Putting the screens of a list together, so that each row is there once and has all its columns.

use std::collections::BTreeMap;

use tabreins_page::{DrawnCell, ItemPart};
use tabreins_protocol::order::Order;

use crate::frame::Rect;

/// Boxes this near each other are in one place.
const SAME_PLACE_PX: f64 = 3.0;
/// So many of the last rows are looked for in the next screen, and so many are then compared.
const ANCHORS: usize = 3;
const COMPARED: usize = 20;
/// Headers and footers that have no index are numbered from here.
const UNINDEXED: usize = 1 << 30;

/// A row or a card.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub part: ItemPart,
    pub index: Option<usize>,
    pub area: Rect,
    /// By `aria-colindex`, else by the left edge or by counting.
    pub cells: BTreeMap<i64, DrawnCell>,
}

impl Item {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.values().map(|cell| cell.text.as_str())
    }

    /// It is blank, or stands in for a row that is on its way.
    pub fn lacks_content(&self) -> bool {
        self.cells.values().all(|cell| cell.lacks_content || cell.text.is_empty())
    }

    pub fn bottom(&self) -> f64 {
        self.area.y + self.area.height
    }

    fn is_level_with(&self, other: &Item) -> bool {
        (self.area.y - other.area.y).abs() <= SAME_PLACE_PX
    }

    fn is_same_row(&self, other: &Item) -> bool {
        self.part == other.part && self.index == other.index && (self.index.is_some() || self.is_level_with(other))
    }

    fn take_cells(&mut self, from: Item) {
        self.area = from.area;
        for (column, cell) in from.cells {
            if !cell.lacks_content || self.cells.get(&column).is_none_or(|known| known.lacks_content) {
                self.cells.insert(column, cell);
            }
        }
    }
}

/// The items that are drawn at one height, in reading order.
#[derive(Clone, Default)]
pub struct Screen(pub Vec<Item>);

impl Screen {
    /// Adds what the same rows show further to the side. A grid may also keep its frozen columns in rows of their own.
    pub fn widen(&mut self, items: impl IntoIterator<Item = Item>) {
        let (mut next, mut highest) = (0, self.0.iter().map(|item| item.index).max().flatten());
        for item in items {
            // Rows mostly come in the same order again, so the search starts after the last one.
            let (before, after) = (0..next, next..self.0.len());
            let is_below = || self.0.last().is_some_and(|last| item.area.y > last.bottom() - 1.0);
            let is_past_all = if item.index.is_some() { item.index > highest } else { is_below() };
            highest = highest.max(item.index);
            match after.chain(before.rev().take_while(|_| !is_past_all)).find(|at| self.0[*at].is_same_row(&item)) {
                Some(at) => {
                    self.0[at].take_cells(item);
                    next = at + 1;
                }
                None => {
                    self.0.push(item);
                    next = self.0.len();
                }
            }
        }
    }

    pub fn body(&self) -> impl Iterator<Item = &Item> + Clone {
        self.0.iter().filter(|item| item.part == ItemPart::Body)
    }

    pub fn shows_same_as(&self, other: &Screen) -> bool {
        self.body().flat_map(Item::texts).eq(other.body().flat_map(Item::texts))
    }

    /// The body without the rows that a grid keeps far from the others, such as the focused one.
    pub fn run_at(&self, pane: Rect) -> Vec<&Item> {
        let mut body: Vec<&Item> = self.body().filter(|it| it.index.is_some() || !it.lacks_content()).collect();
        body.order_by_key(|item| (item.index, (item.area.y / SAME_PLACE_PX) as i64, item.area.x as i64));
        let follows = |a: &&Item, b: &&Item| a.index.zip(b.index).is_none_or(|(a, b)| b == a + 1);
        let in_view =
            |run: &[&Item]| run.iter().filter(|it| it.bottom() > pane.y && it.area.y < pane.y + pane.height).count();
        body.chunk_by(follows).max_by_key(|run| (in_view(run), run.len())).unwrap_or_default().to_vec()
    }
}

#[derive(Default)]
pub struct Gathered {
    /// The header and the footer.
    edges: Screen,
    by_index: BTreeMap<usize, Item>,
    /// The rows of a list that has no indexes.
    in_order: Vec<Item>,
    /// The index up to which no row was passed over.
    reached: usize,
}

impl Gathered {
    pub fn len(&self) -> usize {
        self.by_index.len() + self.in_order.len()
    }

    /// Whether no row can lie between those gathered and this run.
    pub fn meets(&self, run: &[&Item]) -> bool {
        match run.first().map(|first| first.index) {
            None => false,
            Some(Some(first)) => first <= self.reached + 1,
            Some(None) => self.start_of(run).is_some(),
        }
    }

    /// Answers whether the list went on.
    pub fn add(&mut self, screen: &Screen, pane: Rect) -> bool {
        let (run, before) = (screen.run_at(pane), (self.len(), self.reached));
        // They stay in view as the list moves, so only their order tells them apart.
        let edges = (UNINDEXED..).zip(screen.0.iter().filter(|item| item.part != ItemPart::Body));
        self.edges.widen(edges.map(|(place, item)| Item { index: item.index.or(Some(place)), ..item.clone() }));
        if run.first().is_some_and(|first| first.index.is_none()) {
            let passed = || self.in_order.partition_point(|it| it.area.y + it.area.height / 2.0 < run[0].area.y);
            let start = self.start_of(&run).unwrap_or_else(passed);
            self.in_order.truncate(start);
            self.in_order.extend(run.iter().map(|item| (*item).clone()));
        }
        for (index, item) in screen.body().filter_map(|item| Some((item.index?, item.clone()))) {
            let known = self.by_index.entry(index).or_insert_with(|| Item { index: Some(index), ..Item::default() });
            // One cell may have stood in for the whole row.
            known.cells.retain(|_, cell| !cell.lacks_content || item.lacks_content());
            known.take_cells(item);
        }
        self.reached = self.reached.max(run.last().and_then(|last| last.index).unwrap_or(0));
        self.len() > before.0 || self.reached > before.1
    }

    /// Where among the gathered rows this run starts. Texts tell it, since a list may shift as it measures its rows.
    /// Places tell it among equal rows, and among those whose figures keep changing.
    fn start_of(&self, run: &[&Item]) -> Option<usize> {
        let last = self.in_order.iter().enumerate().rev().take(ANCHORS);
        let pairs =
            last.flat_map(|(old, known)| run.iter().enumerate().map(move |(new, item)| (old, known, new, *item)));
        let distance =
            |known: &Item, item: &Item| (known.area.y - item.area.y).abs() + (known.area.x - item.area.x).abs();
        let agrees = |old: usize, new: usize| {
            let compared = self.in_order[..=old].iter().rev().zip(run[..=new].iter().rev()).take(COMPARED);
            compared.map(|(a, b)| if a.texts().eq(b.texts()) { 1 } else { -1 }).sum::<i32>() > 0
        };
        let mut alike: Vec<_> = pairs.clone().filter(|(_, known, _, item)| known.texts().eq(item.texts())).collect();
        alike.order_by_key(|(_, known, _, item)| distance(known, item) as i64);
        let by_text = alike.into_iter().find(|(old, _, new, _)| agrees(*old, *new));
        let by_place = || pairs.clone().find(|(_, known, _, item)| distance(known, item) <= SAME_PLACE_PX);
        by_text.or_else(by_place).map(|(old, _, new, _)| old.saturating_sub(new))
    }

    pub fn body(&self) -> impl Iterator<Item = &Item> {
        self.by_index.values().chain(&self.in_order)
    }

    /// The rows of a `table` element.
    pub fn rows_as_html(&self, most: usize) -> String {
        let of = |part| self.edges.0.iter().filter(move |item| item.part == part);
        let mut columns: Vec<i64> =
            self.edges.0.iter().chain(self.body()).flat_map(|it| it.cells.keys().copied()).collect();
        columns.order();
        columns.dedup();
        let has_indexes = !self.by_index.is_empty();
        // Cells that were told apart by their edges have no spans that could be trusted to place them.
        let is_by_edge = columns.last().is_some_and(|last| *last >= columns.len() as i64);
        let mut html = String::new();
        let mut push = |group: &str, items: &mut dyn Iterator<Item = &Item>| {
            html += &format!("<{group}>");
            for item in items {
                html += &item
                    .index
                    .filter(|index| has_indexes && *index < UNINDEXED)
                    .map_or("<tr>".into(), |it| format!("<tr aria-rowindex={it}>"));
                for (column, cell) in &item.cells {
                    let (tag, rest) = cell.html.split_at("<td".len());
                    let place = columns.binary_search(column).ok().filter(|_| is_by_edge && cell.index.is_none());
                    html.extend([
                        tag,
                        &place.map(|place| format!(" aria-colindex={}", place + 1)).unwrap_or_default(),
                        rest,
                    ]);
                }
            }
            html += &format!("</{group}>");
        };
        push("thead", &mut of(ItemPart::Header));
        push("tbody", &mut self.body().take(most));
        push("tfoot", &mut of(ItemPart::Footer));
        html
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const HEIGHT: f64 = 20.0;

    fn item(text: &str, y: f64) -> Item {
        let cell = DrawnCell { text: text.into(), html: "<td>".into(), ..DrawnCell::default() };
        Item { area: Rect { x: 0.0, y, width: 100.0, height: HEIGHT }, cells: [(0, cell)].into(), ..Item::default() }
    }

    /// Goes through the rows in screens of eight that overlap. `drawn` gives a row's text and shift in each screen.
    fn gathered(count: usize, step: usize, drawn: impl Fn(usize, usize) -> (String, f64)) -> Vec<String> {
        let mut all = Gathered::default();
        for start in (0..count).step_by(step) {
            let rows = (start..count.min(start + 8)).map(|row| (row, drawn(row, start)));
            let screen = Screen(rows.map(|(row, (text, shift))| item(&text, row as f64 * HEIGHT + shift)).collect());
            assert!(start == 0 || all.meets(&screen.run_at(Rect::default())));
            all.add(&screen, Rect::default());
        }
        all.body().flat_map(Item::texts).map(String::from).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Default::default() })]

        #[test]
        fn equal_rows_are_all_kept_and_none_twice(rows in prop::collection::vec("[ab]", 1..60), step in 1_usize..8) {
            prop_assert_eq!(&gathered(rows.len(), step, |row, _| (rows[row].clone(), 0.0)), &rows);
        }

        #[test]
        fn a_list_may_shift_as_it_is_measured(count in 1_usize..60, step in 1_usize..8, shift in -30.0..30.0) {
            let rows: Vec<String> = (0..count).map(|row| row.to_string()).collect();
            prop_assert_eq!(&gathered(count, step, |row, start| (rows[row].clone(), shift * start as f64)), &rows);
        }

        #[test]
        fn rows_whose_figures_change_are_known_by_their_places(count in 1_usize..60, step in 1_usize..8) {
            prop_assert_eq!(gathered(count, step, |row, start| (format!("{row} at {start}"), 0.0)).len(), count);
        }
    }

    #[test]
    fn a_screen_beyond_the_gathered_rows_does_not_meet_them() {
        let mut all = Gathered::default();
        all.add(&Screen(vec![item("a", 0.0), item("b", HEIGHT)]), Rect::default());
        assert!(!all.meets(&[&item("f", 5.0 * HEIGHT)]));
    }
}
