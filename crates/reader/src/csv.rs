//! Tables as CSV. A cell that spans rows or columns is repeated in each, so that every row stands alone.

use dom_query::NodeRef;
use tabreins_conversion::{Converted, FirstRows, RowFacts};

use crate::{
    grid::{Grid, HtmlElement, Slot},
    text,
};

/// Writes the tables with a blank line between them.
pub fn write(tables: &[NodeRef], converted: &mut Converted) {
    let written = tables.iter().map(Grid::of).map(|grid| {
        let records: Vec<String> = grid.rows.iter().map(|row| record(row)).collect();
        let text = records.iter().take(grid.header_rows.max(1)).cloned().collect();
        converted.first_rows.get_or_insert(FirstRows { text, are_header: grid.header_rows > 0 });
        if tables.len() == 1 {
            converted.rows = grid.rows.iter().map(|row| about(row)).collect();
        }
        records.concat()
    });
    converted.text = written.collect::<Vec<_>>().join("\n");
}

fn about(row: &[Slot<NodeRef>]) -> RowFacts {
    // A cell further left may reach down from an earlier row.
    let element = row.iter().rev().find_map(Slot::once).and_then(NodeRef::parent);
    let is_footer = element.and_then(|row| row.parent()).is_some_and(|group| group.has_name("tfoot"));
    let is_one_cell = row.len() > 1 && row.iter().filter_map(Slot::once).count() == 1;
    RowFacts { index: element.and_then(|row| row.number("aria-rowindex")), is_remark: is_footer || is_one_cell }
}

fn record(row: &[Slot<NodeRef>]) -> String {
    line(row.iter().map(|slot| slot.cell().map(|cell| text::of_cell(*cell)).unwrap_or_default()))
}

pub fn line(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    texts.into_iter().map(|text| field(text.as_ref().trim())).collect::<Vec<_>>().join(",") + "\n"
}

fn field(text: &str) -> String {
    let text = if may_run_as_formula(text) { format!("'{text}") } else { text.to_owned() };
    // Some locales open CSV with the semicolon as the separator.
    if text.contains([',', ';', '"', '\n', '\t']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

/// A signed amount such as `-1,200.50`, `-$3` or `+4%` computes nothing, and stays a number.
fn may_run_as_formula(text: &str) -> bool {
    let is_amount = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,%$€£¥".contains(c));
    text.starts_with(['=', '@', '＝', '＠'])
        || text.strip_prefix(['+', '-', '＋', '－']).is_some_and(|rest| !is_amount(rest))
}
