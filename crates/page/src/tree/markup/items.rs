//! The rows or cards of a list, each apart, so that those of many screens can be put together.

use tabreins_protocol::Role;

use super::{CardList, Excerpt, HtmlWriter, ReadAttributes, cards::WEIGHED_BYTES, tags::TagContext};
use crate::{Key, Tree, listing::says_loading, roles::is_cell};

/// A table with a header is more likely what is meant than a list of the same size, even when it has no rows.
const HEADER_WEIGHT: usize = 500;

#[derive(Clone)]
pub enum List {
    Table(Key),
    Cards(CardList),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ItemPart {
    Header,
    #[default]
    Body,
    Footer,
}

/// A row, or a card.
#[derive(Clone, Debug, Default)]
pub struct DrawnItem {
    pub key: Key,
    pub part: ItemPart,
    /// Its `aria-rowindex`.
    pub index: Option<usize>,
    /// A card is one cell.
    pub cells: Vec<DrawnCell>,
}

#[derive(Clone, Debug, Default)]
pub struct DrawnCell {
    pub key: Key,
    /// Its `aria-colindex`.
    pub index: Option<usize>,
    pub text: String,
    /// It is clipped away, or says that it is loading.
    pub lacks_content: bool,
    pub html: String,
}

impl Tree {
    /// The table or run of cards that `root` is, holds or is a part of. Of several, the largest.
    pub fn largest_list(&self, root: usize, details: &ReadAttributes) -> Option<List> {
        let table = self.largest_table(&self.tables_at(root));
        let cards = self.card_list(root, details);
        let is_inside = |inner: usize| self.descendants(root).contains(&inner);
        match (table, cards) {
            (Some((table, weight)), Some((cards, of_cards))) => {
                let holds_cards = self.cards_of(&cards, details)?.cards.first().is_some_and(|it| is_inside(*it));
                let prefers_cards = holds_cards && table != root && (of_cards > weight || !is_inside(table));
                Some(if prefers_cards { List::Cards(cards) } else { List::Table(self.key(table)) })
            }
            (table, cards) => table.map(|(it, _)| List::Table(self.key(it))).or(cards.map(|(it, _)| List::Cards(it))),
        }
    }

    /// With its weight.
    pub fn largest_table(&self, tables: &[usize]) -> Option<(usize, usize)> {
        let weight = |table: usize| {
            let rows = self.own_rows(table);
            let has_header = rows.first().is_some_and(|row| self.is_header_row(*row));
            let text: usize = rows.iter().map(|row| self.text_of(*row).len().min(WEIGHED_BYTES)).sum();
            // Only some of a grid's rows are drawn, and the rows under a header may be in the next table.
            let weight = match () {
                () if self.lineage(table).any(|at| self.is_furniture(at)) => text / 10,
                () if self.header_table_before(table).is_some() => 2 * (text + HEADER_WEIGHT),
                () if has_header => 2 * text + HEADER_WEIGHT,
                () => text,
            };
            (table, weight)
        };
        tables.iter().rev().map(|table| weight(*table)).max_by_key(|(_, weight)| *weight)
    }

    /// Tables whose rows scroll under a fixed header often have that in a table of its own.
    pub fn header_table_before(&self, table: usize) -> Option<usize> {
        let first = *self.own_rows(table).iter().find(|row| !self.text_of(**row).is_empty())?;
        let last_text = (0..table).rev().find(|at| self.is_text(*at) && !self.text_of(*at).is_empty())?;
        let before = self.lineage(last_text).find(|at| self.is_table(*at)).filter(|it| self.end(*it) <= table)?;
        let is_header = self.own_rows(before).iter().all(|row| self.is_header_row(*row));
        (is_header && !self.is_header_row(first)).then_some(before)
    }

    /// Whether scripts draw this table, so that it may have more rows than are in the page.
    pub fn is_scripted_table(&self, table: usize) -> bool {
        self.tag(table) != "table" || self.role(table) != Role::Table
    }

    /// An item far from the list's header, and a cell of it far from frozen columns. Those move with all that scrolls.
    pub fn middle_of(&self, list: &List, details: &ReadAttributes) -> Option<(Key, Key)> {
        let mut items = self.item_nodes(list, details)?;
        let most = items.iter().filter(|row| !self.is_header_row(**row)).map(|row| self.own_cells(*row).len()).max()?;
        items.retain(|item| !self.is_header_row(*item) && self.own_cells(*item).len() == most);
        let (item, cells) = items.get(items.len() / 2).map(|item| (*item, self.own_cells(*item)))?;
        Some((self.key(item), self.key(cells.get(most / 2).copied().unwrap_or(item))))
    }

    /// The list's rows or cards, in the page's order. Nothing if it has left the page.
    fn item_nodes(&self, list: &List, details: &ReadAttributes) -> Option<Vec<usize>> {
        match list {
            List::Table(table) => Some(self.own_rows(self.index_of(*table)?)),
            List::Cards(cards) => Some(self.cards_of(cards, details)?.cards),
        }
    }

    pub fn drawn_items(&self, list: &List, details: &ReadAttributes) -> Option<Vec<DrawnItem>> {
        let is_table = matches!(list, List::Table(_));
        let excerpt =
            Excerpt { roots: &[], left_out: &[], details, as_tables: false, keeps_tags: false, bare: is_table };
        let mut writer = HtmlWriter::new(self, &excerpt);
        let number = |at: usize, name: &str| {
            details.get(&self.key(at))?.iter().find(|(key, _)| key == name)?.1.trim().parse().ok()
        };
        let mut cell = |at: usize| {
            writer.subtree(at, if is_table { TagContext::in_row() } else { TagContext::default() });
            let text = self.text_of(at).to_owned();
            let is_clipped = || text.is_empty() && self.subtree(at).any(|inner| self.is_clipped(inner));
            let (lacks_content, html) = (is_clipped() || says_loading(&text), std::mem::take(&mut writer.html));
            DrawnCell { key: self.key(at), index: number(at, "aria-colindex"), text, lacks_content, html }
        };
        let items = self.item_nodes(list, details)?.into_iter().map(|item| {
            let group = self.parent(item).map(|group| self.tag(group));
            let part = match group {
                _ if !is_table => ItemPart::Body,
                Some("tfoot") => ItemPart::Footer,
                _ if group == Some("thead") || self.tag(item) != "tr" && self.is_header_row(item) => ItemPart::Header,
                _ => ItemPart::Body,
            };
            let cells = if is_table { self.own_cells(item) } else { vec![item] };
            let cells = cells.into_iter().map(&mut cell).filter(|cell| !cell.html.is_empty()).collect();
            DrawnItem { key: self.key(item), part, index: number(item, "aria-rowindex").filter(|_| is_table), cells }
        });
        Some(items.filter(|item| !item.cells.is_empty()).collect())
    }

    fn is_clipped(&self, index: usize) -> bool {
        self.nodes[index].sight == crate::tree::Sight::Concealed
    }

    fn own_rows(&self, table: usize) -> Vec<usize> {
        let mut rows = self.outermost(table, |inner| self.role(inner) == Role::Row);
        rows.retain(|row| self.subtree(*row).any(|inner| self.is_seen(inner)));
        rows
    }

    fn own_cells(&self, row: usize) -> Vec<usize> {
        self.outermost(row, |inner| is_cell(self.role(inner)))
    }

    fn is_header_row(&self, row: usize) -> bool {
        let cells = self.own_cells(row);
        let is_header = |cell: &usize| self.role(*cell) == Role::ColumnHeader;
        cells.iter().any(is_header) && cells.iter().all(|cell| is_header(cell) || self.text_of(*cell).is_empty())
    }
}
