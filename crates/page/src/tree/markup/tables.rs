//! Telling tables of data from those that lay a page out.

use tabreins_protocol::Role;

use crate::{Tree, roles::is_cell};

/// Without a header, a table that has a longer cell holds paragraphs and not records.
const CELL_BYTES: usize = 600;
const CELL_BYTES_UNDER_HEADER: usize = 5_000;

impl Tree {
    /// The tables that a request for this node's CSV means: itself, those inside it, or the one around it.
    pub fn tables_at(&self, root: usize) -> Vec<usize> {
        if root >= self.nodes.len() {
            return Vec::new();
        } else if self.is_table(root) {
            return vec![root];
        }
        let is_innermost = |index| self.is_table(index) && !self.descendants(index).any(|inner| self.is_table(inner));
        let around = || Vec::from_iter(self.lineage(root).find(|index| self.is_table(*index)));
        let found = [self.outermost(root, |index| self.is_data_table(index)), self.outermost(root, is_innermost)];
        found.into_iter().find(|tables| !tables.is_empty()).unwrap_or_else(around)
    }

    /// A table's first row, to tell it from others by.
    pub fn first_row(&self, table: usize) -> String {
        self.rows(table).next().map(|row| self.row_text(row)).unwrap_or_default()
    }

    pub(super) fn is_data_table(&self, index: usize) -> bool {
        if !self.is_table(index) {
            return false;
        }
        let cells = self.outermost(index, |inner| is_cell(self.role(inner)));
        let is_layout = |cell: &usize| {
            self.text_of(*cell).len() > CELL_BYTES || self.descendants(*cell).any(|inner| self.is_table(inner))
        };
        let rows = self.rows(index).count();
        self.tag(index) != "table"
            || cells.iter().any(|cell| self.role(*cell) == Role::ColumnHeader)
                && cells.iter().all(|cell| self.text_of(*cell).len() <= CELL_BYTES_UNDER_HEADER)
            || rows > 1 && cells.len() > rows && !cells.iter().any(is_layout)
    }

    pub(super) fn is_table(&self, index: usize) -> bool {
        matches!(self.role(index), Role::Table | Role::Grid | Role::TreeGrid)
            && self.is_seen(index)
            && self.rows(index).next().is_some()
    }

    fn rows(&self, table: usize) -> impl Iterator<Item = usize> {
        self.descendants(table).filter(|index| self.role(*index) == Role::Row && self.is_seen(*index))
    }

    pub(super) fn outermost(&self, root: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut found, mut index) = (Vec::new(), root + 1);
        while index < self.end(root) {
            let is_wanted = wanted(index);
            found.extend(is_wanted.then_some(index));
            index = if is_wanted { self.end(index) } else { index + 1 };
        }
        found
    }
}
