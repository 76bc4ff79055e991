//! Folds runs of like changes into their first few and a count.

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::Role;

use super::{ChangeKind, Entry};
use crate::{Line, Outline, ShownValue, diff::Edit, words};

#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    /// Lines that stood together, by the first of them.
    Removed(usize),
    /// Under one line, and the same but for their numbers.
    Added(Option<usize>, Role, String),
    /// Rows of numbered buttons, as in a calendar that opens while a date is typed.
    Weeks(Option<usize>),
    Renumbered(Role, String),
    /// From some states to others.
    Switched(Role, &'a [&'static str], &'a [&'static str]),
    Moved,
    Redrawn,
}

impl Likeness<'_> {
    /// From how many a run is folded, and how many are told first. The more news a line holds, the later it folds.
    fn limits(&self) -> (usize, usize) {
        match self {
            Likeness::Removed(_) | Likeness::Switched(..) => (5, 2),
            Likeness::Redrawn | Likeness::Weeks(_) => (3, 1),
            Likeness::Moved => (9, 4),
            Likeness::Renumbered(..) => (13, 4),
            // A month of days is still told whole.
            Likeness::Added(..) => (46, 8),
        }
    }
}

pub(super) fn fold<'a>(mut entries: Vec<Entry<'a>>, old: &Outline, new: &Outline) -> Vec<Entry<'a>> {
    let mut runs: FxHashMap<Likeness<'_>, Vec<usize>> = FxHashMap::default();
    let has_typed = entries.iter().any(|entry| {
        matches!(entry.edit, Edit::Altered { from, line, .. } if old.lines[from].content.value != line.content.value)
    });
    let mut removal: Option<(usize, usize)> = None;
    for (place, entry) in entries.iter().enumerate() {
        let likeness = match entry.edit {
            Edit::Removed { from } => {
                let (first, last) = removal.filter(|(_, last)| is_next(old, *last, from)).unwrap_or((from, from));
                let is_inner = old.ancestors(from).any(|above| above == last);
                removal = Some((first, if is_inner { last } else { from }));
                (!is_inner).then_some(Likeness::Removed(first))
            }
            Edit::Added { to, line } if has_typed && is_week(new, to) => Some(Likeness::Weeks(line.parent)),
            _ => likeness(entry, old),
        };
        likeness.into_iter().for_each(|likeness| runs.entry(likeness).or_default().push(place));
    }

    let (mut dropped, mut folded_old, mut folded_new) =
        (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for (likeness, places) in runs {
        let (least, told) = likeness.limits();
        let Some((last, others)) = places.get(told..).filter(|_| places.len() >= least).and_then(<[_]>::split_last)
        else {
            continue;
        };
        for place in &places[told..] {
            match (entries[*place].edit, &likeness) {
                (Edit::Removed { from }, _) => drop(folded_old.insert(from)),
                (Edit::Added { to, .. }, Likeness::Added(..) | Likeness::Weeks(_)) => drop(folded_new.insert(to)),
                _ => {}
            }
        }
        entries[*last].stands_for = others.len() + 1;
        dropped.extend(others.iter().copied());
    }
    let is_under_folded = |entry: &Entry<'_>| match entry.edit {
        Edit::Removed { from } => old.ancestors(from).any(|above| folded_old.contains(&above)),
        Edit::Added { to, .. } if entry.kind != ChangeKind::Problem && !folded_new.is_empty() => {
            new.ancestors(to).any(|above| folded_new.contains(&above))
        }
        _ => false,
    };
    let kept =
        entries.into_iter().enumerate().filter(|(place, entry)| !dropped.contains(place) && !is_under_folded(entry));
    kept.map(|(_, entry)| entry).collect()
}

/// Whether only what is under the line `last` lies between it and `next`.
fn is_next(outline: &Outline, last: usize, next: usize) -> bool {
    last < next && outline.lines[last + 1..next].iter().all(|line| line.depth > outline.lines[last].depth)
}

fn is_week(outline: &Outline, row: usize) -> bool {
    let line = &outline.lines[row];
    let cells = || outline.lines[row + 1..].iter().take_while(|inner| inner.depth > line.depth);
    let is_day = |cell: &Line| cell.content.value == ShownValue::Empty && cell.content.name.contains(char::is_numeric);
    line.content.role == Role::Row && line.content.name.is_empty() && cells().next().is_some() && cells().all(is_day)
}

fn likeness<'a>(entry: &Entry<'a>, old: &'a Outline) -> Option<Likeness<'a>> {
    match (entry.kind, entry.edit) {
        (ChangeKind::Problem, _) | (_, Edit::Removed { .. }) => None,
        (ChangeKind::Redrawn, _) => Some(Likeness::Redrawn),
        (ChangeKind::Moved, _) => Some(Likeness::Moved),
        (_, Edit::Added { line, .. }) => Some(words::without_numbers(&line.content.name))
            .filter(|wording| words::has_letters(wording) && *wording != line.content.name)
            .map(|wording| Likeness::Added(line.parent, line.content.role, wording)),
        (_, Edit::Altered { from, line, .. } | Edit::Moved { from, line, .. }) => {
            let (before, now) = (&old.lines[from].content, &line.content);
            let wording = words::without_numbers(&now.name);
            match () {
                () if before.value != now.value => None,
                () if before.name == now.name => Some(Likeness::Switched(now.role, &before.states, &now.states)),
                () => {
                    (wording == words::without_numbers(&before.name)).then_some(Likeness::Renumbered(now.role, wording))
                }
            }
        }
    }
}
