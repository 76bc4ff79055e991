//! The report of changes: a diff in words, cut to a budget with what matters most kept.

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::{
    Part, Role,
    outcome::Change,
    quote::{quoted, shortened},
};

use crate::{
    Content, Key, Line, Numbering, Outline,
    diff::{Edit, diff},
    print::Printed,
    roles::is_dialog,
    tokens,
};

const MAX_TOKENS: usize = 950;
/// So many changes of each kind are told before any kind takes the rest of the budget.
const OF_EACH_KIND: usize = 6;
const REMOVED_NAME_CHARS: usize = 80;
const FORMER_NAME_CHARS: usize = 40;

/// In the order in which they get the budget.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum ChangeKind {
    /// In a dialog, an alert or a status.
    Announced,
    Altered,
    Added,
    Moved,
    Removed,
    /// The same control with a new ref.
    Redrawn,
    /// Under a line that was itself removed.
    RemovedWithin,
}

struct ChangeReport<'a> {
    old: &'a Outline,
    new: &'a Outline,
    added: FxHashSet<usize>,
    removed: FxHashSet<usize>,
    moved: FxHashSet<usize>,
}

/// What changed. `focused` is an element that the focus moved to by itself.
pub fn changes(old: &Outline, new: &Outline, focused: Option<Key>, numbering: &mut Numbering<'_>) -> Part {
    let mut edits = diff(&old.lines, &new.lines);
    let (added, removed, moved) = Default::default();
    let mut report = ChangeReport { old, new, added, removed, moved };
    let mut edited = FxHashSet::default();
    for edit in &edits {
        match *edit {
            Edit::Removed { from } => report.removed.insert(from),
            Edit::Added { to, .. } => report.added.insert(to) && edited.insert(to),
            Edit::Moved { to, .. } => report.moved.insert(to) && edited.insert(to),
            Edit::Altered { to, .. } => edited.insert(to),
        };
    }
    let mut kinds: Vec<Option<ChangeKind>> = edits.iter().map(|edit| report.kind(edit, numbering)).collect();
    let is_changed = !edits.is_empty();
    for (to, line) in new.lines.iter().enumerate().filter(|(to, line)| line.has_ref && !edited.contains(to)) {
        if is_changed && numbering.table.is_outdated(&new.tree, line.node) {
            edits.push(Edit::Added { to, line });
            kinds.push(Some(ChangeKind::Redrawn));
        }
    }

    let mut told_of_kind: FxHashMap<ChangeKind, usize> = FxHashMap::default();
    let mut ranked = Vec::new();
    for (place, kind) in kinds.iter().enumerate().filter_map(|(place, kind)| Some((place, (*kind)?))) {
        let told = told_of_kind.entry(kind).or_default();
        *told += 1;
        // What went with a removed line is worth a few lines at most.
        if kind != ChangeKind::RemovedWithin || *told <= OF_EACH_KIND {
            ranked.push((*told > OF_EACH_KIND || kind > ChangeKind::Removed, kind, place));
        }
    }
    ranked.sort_unstable();

    let mut spent = 0;
    let mut told: Vec<(usize, Change)> = Vec::new();
    for (_, kind, place) in &ranked {
        let change = report.tell(&edits[*place], *kind, numbering);
        spent += tokens::estimate(&change.to_string());
        if spent > MAX_TOKENS {
            break;
        }
        told.push((*place, change));
    }
    told.sort_unstable_by_key(|(place, _)| *place);
    let omitted = ranked.len() - told.len();
    let mut lines: Vec<Change> = told.into_iter().map(|(_, change)| change).collect();
    if let Some(line) = new.lines.iter().find(|line| line.has_ref && Some(line.id.0) == focused) {
        tell_focus(&mut lines, line, numbering.reference(&new.tree, line.node));
    }
    Part::Changes { lines, omitted }
}

fn tell_focus(changes: &mut Vec<Change>, line: &Line, reference: tabreins_protocol::Ref) {
    let printed = Printed::new(&line.content, Some(reference)).to_string();
    let told = changes.iter_mut().find_map(|change| match change {
        Change::Added(text) | Change::Altered(text) if text.trim_start().starts_with(&printed) => Some(text),
        _ => None,
    });
    match told {
        Some(text) => *text += " (focused)",
        None => changes.push(Change::Altered(printed + " (focused)")),
    }
}

impl ChangeReport<'_> {
    /// Nothing for an edit that a reader would not notice, or that another line tells.
    fn kind(&self, edit: &Edit<'_>, numbering: &Numbering<'_>) -> Option<ChangeKind> {
        let is_announced = |to: usize| {
            let mut roles = std::iter::once(to).chain(self.new.ancestors(to)).map(|at| self.new.lines[at].content.role);
            roles.any(|role| is_dialog(role) || matches!(role, Role::Alert | Role::Status))
        };
        match *edit {
            Edit::Removed { from }
                if self.old.lines[from].parent.is_some_and(|parent| self.removed.contains(&parent)) =>
            {
                Some(ChangeKind::RemovedWithin)
            }
            Edit::Removed { .. } => Some(ChangeKind::Removed),
            Edit::Added { to, .. } => Some(if is_announced(to) { ChangeKind::Announced } else { ChangeKind::Added }),
            Edit::Moved { line, .. } if !line.parent.is_some_and(|parent| self.moved.contains(&parent)) => {
                Some(ChangeKind::Moved)
            }
            Edit::Altered { from, to, line } | Edit::Moved { from, to, line } => {
                let before = &self.old.lines[from];
                if before.content == line.content {
                    let had_ref = numbering.table.existing(before.id.0).is_some();
                    let has_new_ref = before.id != line.id || numbering.table.is_outdated(&self.new.tree, line.node);
                    return (line.has_ref && had_ref && has_new_ref).then_some(ChangeKind::Redrawn);
                }
                // The select's own line gives its new value.
                let is_choice = self.new.select_of(to).is_some() && before.content.name == line.content.name;
                (!is_choice).then(|| if is_announced(to) { ChangeKind::Announced } else { ChangeKind::Altered })
            }
        }
    }

    fn tell(&self, edit: &Edit<'_>, kind: ChangeKind, numbering: &mut Numbering<'_>) -> Change {
        match *edit {
            Edit::Removed { from } => {
                let line = &self.old.lines[from];
                let content = Content::new(line.content.role, shortened(&line.content.name, REMOVED_NAME_CHARS));
                let reference = numbering.table.existing(line.id.0).filter(|_| line.has_ref);
                Change::Removed(indent(self.old, from, &self.removed) + &Printed::new(&content, reference).to_string())
            }
            Edit::Added { to, .. } | Edit::Altered { to, .. } | Edit::Moved { to, .. }
                if kind == ChangeKind::Redrawn =>
            {
                Change::Altered(self.print(to, true, numbering) + " (new ref)")
            }
            Edit::Added { to, .. } => {
                let indent = indent(self.new, to, &self.added);
                Change::Added(format!("{indent}{}", self.print(to, indent.is_empty(), numbering)))
            }
            Edit::Altered { from, to, .. } => Change::Altered(self.print(to, true, numbering) + &self.former(from, to)),
            Edit::Moved { from, to, line } => {
                let above = self.new.lines[..to]
                    .iter()
                    .rev()
                    .find(|above| above.depth <= line.depth && !above.content.name.is_empty());
                let place = above.map_or("to the top".to_owned(), |above| {
                    format!("after {}", quoted(&shortened(&above.content.name, FORMER_NAME_CHARS)))
                });
                Change::Altered(format!(
                    "{}{} (moved {place})",
                    self.print(to, false, numbering),
                    self.former(from, to)
                ))
            }
        }
    }

    fn print(&self, to: usize, with_context: bool, numbering: &mut Numbering<'_>) -> String {
        let (tree, line) = (&self.new.tree, &self.new.lines[to]);
        let item = tree.item_of(line.node).filter(|item| with_context && item.index != line.node);
        let is_told = |label: &&str| line.content.name.contains(label);
        let context = item.filter(|item| !item.labels.iter().any(is_told)).and_then(|_| tree.context(line.node));
        Printed { context, ..Printed::new(&line.content, line.has_ref.then(|| numbering.reference(tree, line.node))) }
            .to_string()
    }

    /// What an altered line no longer says, where its absence would be easy to miss.
    fn former(&self, from: usize, to: usize) -> String {
        let (old, new) = (&self.old.lines[from].content, &self.new.lines[to].content);
        let mut remarks = String::new();
        for (state, opposite) in
            [("checked", " (unchecked)"), ("disabled", " (enabled)"), ("selected", " (unselected)")]
        {
            if old.states.contains(&state) && !new.states.contains(&state) {
                remarks += opposite;
            }
        }
        if old.value != new.value && new.value == crate::ShownValue::Empty {
            remarks += " value=\"\"";
        }
        let was = shortened(&old.name, FORMER_NAME_CHARS);
        if !was.is_empty() && was != shortened(&new.name, FORMER_NAME_CHARS) {
            remarks += &format!(" was={}", quoted(&was));
        }
        remarks
    }
}

/// One space for each line above this one that is part of the same change.
fn indent(outline: &Outline, line: usize, changed: &FxHashSet<usize>) -> String {
    " ".repeat(outline.ancestors(line).take(12).take_while(|above| changed.contains(above)).count())
}
