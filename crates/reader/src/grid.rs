//! Lays a table's cells out in a rectangle, by their spans and by the indexes that ARIA grids give.

use std::iter::successors;

use dom_query::NodeRef;
use tabreins_conversion::{Coverage, PartialGrid};

/// Bounds what one cell with a huge span or index can cost.
const MAX_COLUMNS: usize = 500;

/// An element of either HTML tree: the Markdown converter has one of its own.
pub trait HtmlElement: Clone {
    fn is(&self, tag: &str) -> bool;
    fn number(&self, attribute: &str) -> Option<usize>;
    fn inner(&self) -> Vec<Self>;
}

impl HtmlElement for NodeRef<'_> {
    fn is(&self, tag: &str) -> bool {
        self.has_name(tag)
    }

    fn number(&self, attribute: &str) -> Option<usize> {
        self.attr(attribute)?.trim().parse().ok()
    }

    fn inner(&self) -> Vec<Self> {
        self.element_children()
    }
}

impl HtmlElement for htmd::node::Node<'_> {
    fn is(&self, tag: &str) -> bool {
        self.tag_name() == Some(tag)
    }

    fn number(&self, attribute: &str) -> Option<usize> {
        self.attr(attribute)?.trim().parse().ok()
    }

    fn inner(&self) -> Vec<Self> {
        successors(self.first_child(), Self::next_sibling).filter(|node| node.tag_name().is_some()).collect()
    }
}

#[derive(Clone)]
pub enum Slot<E> {
    Empty,
    /// The first column of a cell, in each of its rows.
    First(E),
    Further(E),
}

impl<E> Slot<E> {
    pub fn cell(&self) -> Option<&E> {
        match self {
            Slot::Empty => None,
            Slot::First(cell) | Slot::Further(cell) => Some(cell),
        }
    }

    /// The cell, unless it already stands further left.
    pub fn once(&self) -> Option<&E> {
        self.cell().filter(|_| matches!(self, Slot::First(_)))
    }
}

pub struct Grid<E> {
    pub caption: Option<E>,
    /// All of one length.
    pub rows: Vec<Vec<Slot<E>>>,
    pub header_rows: usize,
    /// How many columns have a cell below the header, which some grids draw whole.
    drawn_columns: usize,
}

impl<E: HtmlElement> Grid<E> {
    pub fn of(table: &E) -> Self {
        let mut parts = table.inner();
        let caption = parts.iter().find(|part| part.is("caption")).cloned();
        parts.retain(|part| !part.is("caption"));
        parts.sort_by_key(|part| (part.is("tfoot"), !part.is("thead")));
        let declared_header = parts.iter().filter(|part| part.is("thead")).map(|head| head.inner().len()).sum();
        let mut groups: Vec<Vec<E>> = parts.iter().map(E::inner).collect();
        let mut rows: Vec<_> = if groups.iter().flatten().all(|row| row.number("aria-rowindex").is_some()) {
            // Scripted grids recycle rows out of order, and keep frozen columns in rows of their own.
            let mut all: Vec<E> = groups.drain(..).flatten().collect();
            all.sort_by_key(|row| row.number("aria-rowindex"));
            let joined = all.chunk_by(|a, b| a.number("aria-rowindex") == b.number("aria-rowindex"));
            lay_out(joined.map(|pieces| pieces.iter().flat_map(E::inner).collect()).collect())
        } else {
            groups.iter().flat_map(|group| lay_out(group.iter().map(E::inner).collect())).collect()
        };
        rows.retain(|row| !row.is_empty());
        let is_header = |row: &&Vec<Slot<E>>| row.iter().filter_map(Slot::cell).all(|cell| cell.is("th"));
        let header_rows = rows.iter().take_while(is_header).count().max(declared_header).min(rows.len());
        let body = if header_rows < rows.len() { &rows[header_rows..] } else { &rows[..] };
        let is_drawn = |column: &usize| body.iter().any(|row| row.get(*column).and_then(Slot::cell).is_some());
        let drawn_columns = (0..body.iter().map(Vec::len).max().unwrap_or(0)).filter(is_drawn).count();
        close_ranks(&mut rows);
        Grid { caption, rows, header_rows, drawn_columns }
    }
}

/// Places the cells of one group of rows. No span reaches past its group.
fn lay_out<E: HtmlElement>(group: Vec<Vec<E>>) -> Vec<Vec<Slot<E>>> {
    let mut rows = vec![Vec::new(); group.len()];
    for (top, cells) in group.iter().enumerate() {
        let mut left = 0;
        for cell in cells {
            left = cell.number("aria-colindex").map_or(left, |index| index.saturating_sub(1).min(MAX_COLUMNS));
            left += rows[top].iter().skip(left).take_while(|slot| !matches!(slot, Slot::Empty)).count();
            let width = cell.number("colspan").unwrap_or(1).min(MAX_COLUMNS.saturating_sub(left)).max(1);
            let height = cell.number("rowspan").map_or(1, |span| if span == 0 { usize::MAX } else { span });
            for row in rows[top..].iter_mut().take(height) {
                row.resize(row.len().max(left + width), Slot::Empty);
                row[left..left + width].fill(Slot::Further(cell.clone()));
                row[left] = Slot::First(cell.clone());
            }
            left += width;
        }
    }
    rows
}

/// Drops the columns in which no cell starts, as `colspan="100"` makes them, and fills short rows.
fn close_ranks<E: HtmlElement>(rows: &mut [Vec<Slot<E>>]) {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let starts = |column: usize| rows.iter().any(|row| row.get(column).and_then(Slot::once).is_some());
    let columns: Vec<usize> = (0..width).filter(|column| starts(*column)).collect();
    for row in rows {
        *row = columns.iter().map(|column| row.get(*column).cloned().unwrap_or(Slot::Empty)).collect();
    }
}

/// What a grid leaves out that draws only the rows or columns in view, by its counts or else by gaps in its indexes.
pub fn partial(table: &NodeRef) -> Option<PartialGrid> {
    let inner = table.descendants();
    let share = |count: &str, index: &str, drawn: usize, slack: usize| {
        let highest = inner.iter().filter_map(|node| node.number(index)).max().unwrap_or(0);
        match table.number(count).filter(|all| *all > 0) {
            Some(all) => (all > drawn).then_some(Coverage { drawn, all: Some(all) }),
            None => (table.attr(count).is_some_and(|all| all.trim() == "-1") || highest > drawn + slack)
                .then_some(Coverage { drawn, all: None }),
        }
    };
    let grid = Grid::of(table);
    // The header may be a table of its own.
    let rows = share("aria-rowcount", "aria-rowindex", grid.rows.len(), usize::from(grid.header_rows == 0));
    let columns = share("aria-colcount", "aria-colindex", grid.drawn_columns, 0);
    (rows.is_some() || columns.is_some()).then_some(PartialGrid { rows, columns })
}
