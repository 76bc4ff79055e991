//! What a snapshot that nobody asked for can do without, because its other lines say as much.

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::Role;

use super::Row;
use crate::{Content, Outline, ShownValue, roles::is_announcing};

/// A page with no more links within its site than this keeps their addresses.
const LINKS_WITH_ADDRESSES: usize = 12;
/// A table with no more rows than this lists the controls of each.
const ROWS_WITH_CONTROLS: usize = 8;
/// Of a longer one, so many rows show what the others hold.
const SAMPLE_ROWS: usize = 2;
/// These only picture what a button does. A tick or a star may be its state.
const SIGNS: [&str; 10] = ["«", "»", "‹", "›", "×", "✕", "☰", "⋮", "⋯", "▾"];

/// Answers whether any were dropped. A report does without them however few they are.
pub(super) fn drop_addresses(outline: &Outline, rows: &mut [Row], is_report: bool) -> bool {
    let mut addresses: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
    for Content { name, href, .. } in outline.lines.iter().map(|line| &*line.content).filter(|it| !it.href.is_empty()) {
        addresses.entry(name).or_default().insert(href);
    }
    let is_spare = |row: &&mut Row| {
        let content = &outline.lines[row.line].content;
        let is_in_row = outline.ancestors(row.line).any(|above| outline.lines[above].content.role == Role::Row);
        // Nothing else tells two links of one name apart.
        let is_known_by_name = || is_in_row || addresses.get(content.name.as_str()).is_some_and(|all| all.len() == 1);
        row.with_href && content.is_named_link_within_site() && is_known_by_name()
    };
    let mut spare: Vec<&mut Row> = rows.iter_mut().filter(is_spare).collect();
    let are_dropped = spare.len() > if is_report { 0 } else { LINKS_WITH_ADDRESSES };
    spare.iter_mut().for_each(|row| row.with_href = !are_dropped);
    are_dropped
}

/// Drops the links and checkboxes of a long table that are named after a cell of their row, and answers how many.
pub(super) fn drop_row_controls(outline: &Outline, rows: &mut Vec<Row>) -> usize {
    let repeated_row = |row: &Row| {
        let line = &outline.lines[row.line];
        let parent = line.parent.filter(|parent| outline.lines[*parent].content.role == Role::Row)?;
        let Content { role, name, value, states, .. } = &*line.content;
        let mut cells = outline.lines[parent].content.name.split('|').map(str::trim).filter(|cell| !cell.is_empty());
        let repeats = match role {
            Role::Link => cells.any(|cell| cell == name),
            Role::Checkbox => cells.any(|cell| name.ends_with(cell)),
            _ => false,
        };
        let is_leaf = outline.lines.get(row.line + 1).is_none_or(|next| next.parent != Some(row.line));
        (repeats && is_leaf && states.is_empty() && *value == ShownValue::Empty).then_some(parent)
    };
    let mut tables: FxHashMap<Option<usize>, Vec<usize>> = FxHashMap::default();
    for parent in rows.iter().filter_map(repeated_row) {
        let table = tables.entry(outline.lines[parent].parent).or_default();
        if table.last() != Some(&parent) {
            table.push(parent);
        }
    }
    let long = tables.into_values().filter(|table| table.len() > ROWS_WITH_CONTROLS);
    let bare: FxHashSet<usize> = long.flat_map(|table| table.into_iter().skip(SAMPLE_ROWS)).collect();
    let before = rows.len();
    rows.retain(|row| repeated_row(row).is_none_or(|parent| !bare.contains(&parent)));
    before - rows.len()
}

/// Drops the pictures and subheadings that only repeat the line next to them, and the sign on a control that has a name.
pub(super) fn drop_repeats(outline: &Outline, rows: &mut Vec<Row>) {
    rows.retain(|row| {
        let (line, next) = (&outline.lines[row.line], outline.lines.get(row.line + 1));
        let Content { role, name, level, states, .. } = &*line.content;
        let parent = line.parent.map(|parent| &*outline.lines[parent].content);
        let says_it = |other: &Content| other.name == *name;
        let repeats = match role {
            Role::Img => {
                parent.is_some_and(says_it) || next.is_some_and(|it| it.depth == line.depth && says_it(&it.content))
            }
            Role::Heading => *level > 1 && parent.is_some_and(says_it),
            Role::Text => {
                SIGNS.contains(&name.as_str())
                    && parent.is_some_and(|it| it.role == Role::Button && !it.name.is_empty())
            }
            _ => false,
        };
        !repeats || line.has_ref || !states.is_empty() || next.is_some_and(|next| next.depth > line.depth)
    });
}

/// Keeps `problems`, and what is in a dialog or a status.
pub(super) fn keep_messages(outline: &Outline, rows: &mut Vec<Row>, problems: &FxHashSet<usize>) {
    let is_message = |line: &usize| {
        problems.contains(line)
            || outline.ancestors(*line).chain([*line]).any(|at| is_announcing(outline.lines[at].content.role))
    };
    rows.retain(|row| is_message(&row.line));
    rows.iter_mut().for_each(|row| row.indent = outline.ancestors(row.line).filter(is_message).count());
}
