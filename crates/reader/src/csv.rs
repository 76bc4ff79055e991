//! Tables as CSV. A cell that spans rows or columns is repeated in each, so that every row stands alone.

use dom_query::NodeRef;
use tabreins_conversion::FirstRows;

use crate::{
    grid::{Grid, Slot},
    text,
};

/// The tables with a blank line between them, and how the first one starts.
pub fn of(tables: &[NodeRef]) -> (String, Option<FirstRows>) {
    let mut first_rows = None;
    let written = tables.iter().map(Grid::of).map(|grid| {
        let records: Vec<String> = grid.rows.iter().map(|row| record(row)).collect();
        let text = records.iter().take(grid.header_rows.max(1)).cloned().collect();
        first_rows.get_or_insert(FirstRows { text, are_header: grid.header_rows > 0 });
        records.concat()
    });
    (written.collect::<Vec<_>>().join("\n"), first_rows)
}

fn record(row: &[Slot<NodeRef>]) -> String {
    let texts = row.iter().map(|slot| slot.cell().map(|cell| text::of_cell(*cell)).unwrap_or_default());
    texts.map(|text| field(text.trim())).collect::<Vec<_>>().join(",") + "\n"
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
