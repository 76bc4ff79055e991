//! The report of changes: a diff in words, cut to a budget with what matters most kept.

mod moves;
mod runs;
mod ticking;
mod unlisted;
mod wording;

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::{Part, Role, TextPattern, order::Order, outcome::Change};

use crate::{
    Key, Line, Numbering, Outline,
    diff::Edit,
    observed::Observed,
    print::Printed,
    roles::{is_announcing, is_cell},
    tokens,
};

const MAX_TOKENS: usize = 950;
/// So many changes of each kind are told before any kind takes the rest of the budget.
const OF_EACH_KIND: usize = 6;
/// What is told of the lines under a removed one that has no name of its own.
const LINES_OF_A_NAMELESS: usize = 2;

/// What is known about the time between two outlines, besides how they differ.
#[derive(Default)]
pub struct Meanwhile<'a> {
    /// An element that the focus moved to by itself.
    pub focused: Option<Key>,
    pub observations: &'a [(Key, Observed)],
    /// The text that the agent waited for.
    pub awaited: Option<&'a TextPattern>,
    /// The values that it gave to `fill`.
    pub given: &'a [String],
    pub detail: Detail,
}

/// Which changes are wanted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    #[default]
    All,
    /// Not those of style, selection and the like, which no line shows.
    Lines,
    /// Problems, confirmations, the awaited text, and what is in a dialog or a status. The rest is counted.
    Messages,
}

/// In the order in which they get the budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ChangeKind {
    /// An alert, an invalid field or what is said about one.
    Problem,
    Awaited,
    /// In a dialog or a status.
    Announced,
    Altered,
    Added,
    Moved,
    Removed,
    /// The same control with a new ref.
    Redrawn,
}

/// An edit that is worth a line.
struct Entry<'a> {
    edit: Edit<'a>,
    kind: ChangeKind,
    /// It is the last of so many like it that are not told singly.
    stands_for: usize,
}

struct ChangeReport<'a> {
    old: &'a Outline,
    new: &'a Outline,
    meanwhile: &'a Meanwhile<'a>,
    added: FxHashSet<usize>,
    removed: FxHashSet<usize>,
    /// Each moved line's new place, with its old one.
    moved: FxHashMap<usize, usize>,
    problems: FxHashSet<usize>,
    added_links: usize,
}

pub fn changes(old: &Outline, new: &Outline, meanwhile: &Meanwhile<'_>, numbering: &mut Numbering<'_>) -> Part {
    let mut edits = moves::edits(old, new, meanwhile.observations);
    let ticks = ticking::take_ticks(&mut edits, old, new, meanwhile.observations);
    let report = ChangeReport::new(old, new, meanwhile, &edits);
    let entries = runs::fold(report.entries(&edits, numbering), old, new);
    let (mut lines, omitted) = report.within_budget(&entries, numbering);

    if meanwhile.detail != Detail::Lines {
        let unlisted = unlisted::changes(old, new, meanwhile, !lines.is_empty() || omitted > 0, numbering);
        lines.extend(unlisted.into_iter().map(Change::Altered));
    }
    if let Some(line) = meanwhile.focused.and_then(|key| new.lines.iter().find(|it| it.has_ref && it.id.0 == key)) {
        tell_focus(&mut lines, line, numbering.reference(&new.tree, line.node));
    }
    if lines.is_empty() && omitted == 0 && ticks.any() {
        return Part::Note(ticks.as_only_change());
    }
    lines.extend(ticks.beside_others().map(Change::Altered));
    Part::Changes { lines, omitted }
}

/// Whether a report tells of nothing but what the page does by itself.
pub fn is_empty(report: &Part) -> bool {
    matches!(report, Part::Note(_)) || matches!(report, Part::Changes { lines, omitted: 0 } if lines.is_empty())
}

fn tell_focus(changes: &mut Vec<Change>, line: &Line, reference: tabreins_protocol::Ref) {
    let marker = format!("[{reference}]");
    let printed = Printed::new(&line.content, Some(reference)).to_string();
    let start = &printed[..printed.rfind(&marker).map_or(printed.len(), |at| at + marker.len())];
    let told = changes.iter_mut().find_map(|change| match change {
        Change::Added(text) | Change::Altered(text) if text.trim_start().starts_with(start) => Some(text),
        _ => None,
    });
    match told {
        Some(text) => *text += " (focused)",
        None => changes.push(Change::Altered(printed + " (focused)")),
    }
}

impl<'a> ChangeReport<'a> {
    fn new(old: &'a Outline, new: &'a Outline, meanwhile: &'a Meanwhile<'a>, edits: &[Edit<'_>]) -> Self {
        let (added, removed, moved) = Default::default();
        let problems = new.problems_among(edits.iter().filter_map(Edit::to));
        let mut report = ChangeReport { old, new, meanwhile, added, removed, moved, problems, added_links: 0 };
        for edit in edits {
            match *edit {
                Edit::Removed { from } => drop(report.removed.insert(from)),
                Edit::Added { to, .. } => drop(report.added.insert(to)),
                Edit::Moved { from, to, .. } => drop(report.moved.insert(to, from)),
                Edit::Altered { .. } => {}
            }
        }
        report.added_links = report.added.iter().filter(|to| new.lines[**to].content.role == Role::Link).count();
        report
    }

    fn entries(&self, edits: &[Edit<'a>], numbering: &Numbering<'_>) -> Vec<Entry<'a>> {
        let entry = |edit, kind| Entry { edit, kind, stands_for: 1 };
        let mut entries: Vec<Entry<'a>> =
            edits.iter().filter_map(|edit| Some(entry(*edit, self.kind(edit, numbering)?))).collect();
        let edited: FxHashSet<usize> = edits.iter().filter_map(Edit::to).collect();
        let others = self.new.lines.iter().enumerate().take(if edits.is_empty() { 0 } else { usize::MAX });
        for (to, line) in others
            .filter(|(to, line)| line.has_ref && numbering.table.existing(line.id.0).is_some() && !edited.contains(to))
        {
            // One that was outdated before has been counted in an earlier report.
            let was_outdated =
                || self.old.tree.index_of(line.id.0).is_some_and(|at| numbering.table.is_outdated(&self.old.tree, at));
            if numbering.table.is_outdated(&self.new.tree, line.node) && !was_outdated() {
                entries.push(entry(Edit::Added { to, line }, ChangeKind::Redrawn));
            }
        }
        entries
    }

    /// Nothing for an edit that a reader would not notice, or that another line tells.
    fn kind(&self, edit: &Edit<'_>, numbering: &Numbering<'_>) -> Option<ChangeKind> {
        let unless_urgent = |to: usize, kind: ChangeKind| {
            let mut roles = std::iter::once(to).chain(self.new.ancestors(to)).map(|at| self.new.lines[at].content.role);
            match () {
                () if self.problems.contains(&to) => ChangeKind::Problem,
                () if self.meanwhile.awaited.is_some_and(|text| text.matches(&self.new.lines[to].content.name)) => {
                    ChangeKind::Awaited
                }
                () if roles.any(is_announcing) => ChangeKind::Announced,
                () => kind,
            }
        };
        match *edit {
            Edit::Removed { from } => self.is_missed(from).then_some(ChangeKind::Removed),
            Edit::Added { to, .. } if self.is_told_within(to) => None,
            Edit::Added { to, .. } => Some(unless_urgent(to, ChangeKind::Added)),
            Edit::Moved { to, .. } if self.leads_a_move(to) => Some(ChangeKind::Moved),
            Edit::Altered { from, to, line } | Edit::Moved { from, to, line } => {
                let before = &self.old.lines[from];
                if before.content == line.content {
                    let had_ref = numbering.table.existing(before.id.0).is_some();
                    let has_new_ref = before.id != line.id || numbering.table.is_outdated(&self.new.tree, line.node);
                    return (line.has_ref && had_ref && has_new_ref).then_some(ChangeKind::Redrawn);
                }
                // The select's own line gives its new value.
                let is_choice = self.new.select_of(to).is_some() && before.content.name == line.content.name;
                (!is_choice).then(|| unless_urgent(to, ChangeKind::Altered))
            }
        }
    }

    /// Whether this is a cell around a control that says the same.
    fn is_told_within(&self, to: usize) -> bool {
        let cell = &self.new.lines[to];
        let inner =
            self.new.lines.get(to + 1).filter(|inner| inner.parent == Some(to) && self.added.contains(&(to + 1)));
        let says_the_same =
            |inner: &Line| inner.content.name == cell.content.name && inner.content.states == cell.content.states;
        is_cell(cell.content.role) && !cell.has_ref && inner.is_some_and(says_the_same)
    }

    /// What went with a removed line goes unsaid, unless it is needed to tell which line that was.
    fn is_missed(&self, from: usize) -> bool {
        let outermost = self.old.ancestors(from).filter(|above| self.removed.contains(above)).last();
        outermost.is_none_or(|outermost| {
            self.old.lines[outermost].content.name.is_empty() && from - outermost <= LINES_OF_A_NAMELESS
        })
    }

    /// The lines, problems first and otherwise in reading order, and how many changes had no room.
    fn within_budget(&self, entries: &[Entry<'_>], numbering: &mut Numbering<'_>) -> (Vec<Change>, usize) {
        let mut told_of_kind: FxHashMap<ChangeKind, usize> = FxHashMap::default();
        let mut ranked = Vec::new();
        let confirmations: Option<FxHashSet<usize>> =
            (self.meanwhile.detail == Detail::Messages).then(|| self.new.confirmations().collect());
        let is_wanted = |entry: &Entry<'_>| {
            let confirms = |lines: &FxHashSet<usize>| entry.edit.to().is_some_and(|to| lines.contains(&to));
            entry.kind <= ChangeKind::Announced || confirmations.as_ref().is_none_or(confirms)
        };
        for (place, entry) in entries.iter().enumerate().filter(|(_, entry)| is_wanted(entry)) {
            let told = told_of_kind.entry(entry.kind).or_default();
            *told += 1;
            let can_wait = *told > OF_EACH_KIND && entry.stands_for == 1 || entry.kind == ChangeKind::Redrawn;
            ranked.push((can_wait, entry.kind, place));
        }
        ranked.order();

        let mut spent = 0;
        let mut told = Vec::new();
        for (_, kind, place) in &ranked {
            let change = self.tell(&entries[*place], numbering);
            spent += tokens::estimate(&change.to_string());
            if spent > MAX_TOKENS {
                break;
            }
            told.push((*kind != ChangeKind::Problem, *place, change));
        }
        let told_of: usize = told.iter().map(|(_, place, _)| entries[*place].stands_for).sum();
        let omitted = entries.iter().map(|entry| entry.stands_for).sum::<usize>() - told_of;
        told.order_by_key(|(is_later, place, _)| (*is_later, *place));
        (told.into_iter().map(|(.., change)| change).collect(), omitted)
    }
}
