//! Rows as objects that all have the same keys.

use std::collections::HashSet;

use dom_query::NodeRef;
use serde_json::{Map, Value};

use crate::{
    csv,
    grid::{Grid, Slot},
    text,
};

/// What a box to tick reads as, which names no column.
pub const TICK_BOXES: [&str; 2] = ["☐", "☑"];

#[derive(Default)]
pub struct Records {
    /// Each key with its value in every row.
    columns: Vec<(String, Vec<String>)>,
    keys: HashSet<String>,
}

type Row<'a> = Vec<Slot<NodeRef<'a>>>;

impl Records {
    /// A key that is taken gets a number. Answers with the key as it stands.
    pub fn add(&mut self, key: &str, values: Vec<String>) -> String {
        let mut numbered = std::iter::once(key.to_owned()).chain((2..).map(|number| format!("{key} {number}")));
        let key = numbered.find(|key| !self.keys.contains(key)).unwrap_or_default();
        self.keys.insert(key.clone());
        self.columns.push((key.clone(), values));
        key
    }

    pub fn add_unless_empty(&mut self, key: &str, values: Vec<String>) {
        if values.iter().any(|value| !value.is_empty()) {
            self.add(key, values);
        }
    }

    fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = (&String, &String)>> {
        let count = self.columns.first().map_or(0, |(_, values)| values.len());
        (0..count).map(|row| self.columns.iter().map(move |(key, values)| (key, &values[row])))
    }

    pub fn json(&self) -> String {
        let objects = self.rows().map(|row| row.map(|(key, value)| (key.clone(), Value::from(&**value))));
        let lines: Vec<String> = objects.map(|object| Value::from(Map::from_iter(object)).to_string()).collect();
        if lines.is_empty() { "[]".to_owned() } else { format!("[\n{}\n]", lines.join(",\n")) }
    }

    /// The header, and a line for each row.
    pub fn csv(&self) -> (String, Vec<String>) {
        let rows = self.rows().map(|row| csv::line(row.map(|(_, value)| value)));
        (csv::line(self.columns.iter().map(|(key, _)| key)), rows.collect())
    }

    /// The last table has the rows. One before it has only their header.
    pub fn of_table(tables: &[NodeRef], notes: &mut Vec<String>) -> Self {
        let mut grids = tables.iter().rev().map(Grid::of);
        let Some(Grid { rows, header_rows, .. }) = grids.next() else { return Self::default() };
        let has_blank_corner = header_rows == 0 && rows.first().is_some_and(is_header_but_for_blanks);
        let mut header_rows = header_rows + usize::from(has_blank_corner);
        // The heading of the first group of rows is made of `th` too.
        while header_rows > 1 && spans_all(&rows[header_rows - 1]) {
            header_rows -= 1;
        }
        let (header, body) = rows.split_at(header_rows);
        let borrowed = grids.next().map(|grid| grid.rows);
        let header = borrowed.as_deref().unwrap_or(header);
        let header_texts: Vec<Vec<String>> = header.iter().map(texts).collect();

        let (mut kept, mut group, mut remarks) = (Vec::new(), String::new(), 0);
        let has_groups = body.first().is_some_and(spans_all) && !body.iter().all(spans_all);
        for row in body {
            let (values, links): (Vec<String>, Vec<String>) = (texts(row), row.iter().map(link).collect());
            let first = row.iter().find_map(Slot::once);
            let is_footer = first.is_some_and(|cell| cell.ancestors_it(Some(2)).any(|it| it.has_name("tfoot")));
            let is_heading = first.is_some_and(|cell| cell.has_name("th"));
            if values.iter().chain(&links).all(String::is_empty) || is_heading && header_texts.contains(&values) {
                continue;
            } else if spans_all(row) && !is_footer && (has_groups || is_heading) {
                group.clone_from(&values[0]);
            } else if is_footer || spans_all(row) {
                remarks += 1;
            } else {
                kept.push((values, links, group.clone()));
            }
        }
        if remarks > 0 {
            let rows = if remarks == 1 { "1 row that is".to_owned() } else { format!("{remarks} rows that are") };
            notes.push(format!("Left out: {rows} a footer or one cell across the table; csv has all."));
        }

        let mut records = Self::default();
        for column in 0..rows.first().map_or(0, Vec::len) {
            let values = kept.iter_mut().map(|(values, ..)| std::mem::take(&mut values[column])).collect();
            let key = records.add(&key_of(header, column), values);
            let links = kept.iter_mut().map(|(_, links, _)| std::mem::take(&mut links[column]));
            records.add_unless_empty(&format!("{key} url"), links.collect());
        }
        records.add_unless_empty("group", kept.into_iter().map(|(.., group)| group).collect());
        records
    }
}

fn texts(row: &Row) -> Vec<String> {
    row.iter().map(|slot| slot.cell().map(|cell| text::of_cell(*cell).trim().to_owned()).unwrap_or_default()).collect()
}

fn link(slot: &Slot<NodeRef>) -> String {
    slot.cell().and_then(first_link).unwrap_or_default()
}

pub fn first_link(element: &NodeRef) -> Option<String> {
    std::iter::once(*element).chain(element.descendants_it()).find_map(|it| it.attr("href")).map(String::from)
}

fn spans_all(row: &Row) -> bool {
    row.len() > 1 && row[1..].iter().all(|slot| matches!(slot, Slot::Further(_)))
}

fn is_header_but_for_blanks(row: &Row) -> bool {
    let (headers, others): (Vec<&NodeRef>, Vec<_>) =
        row.iter().filter_map(Slot::once).partition(|it| it.has_name("th"));
    headers.len() > others.len() && others.iter().all(|cell| text::of_cell(**cell).is_empty())
}

/// The headers above a column, outermost first. One that spans the whole table is its title.
fn key_of(header: &[Row], column: usize) -> String {
    let cells =
        header.iter().filter(|row| header.len() == 1 || !spans_all(row)).filter_map(|row| row.get(column)?.cell());
    let mut parts: Vec<String> = cells.map(|cell| on_one_line(&text::of_cell(*cell))).collect();
    parts.retain(|part| !part.is_empty() && !TICK_BOXES.contains(&&**part));
    parts.dedup();
    if parts.is_empty() { format!("column {}", column + 1) } else { parts.join(" / ") }
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
