//! One change as one line.

use tabreins_protocol::{
    Role,
    outcome::Change,
    quote::{quoted, shortened},
};

use super::{ChangeKind, ChangeReport, Entry};
use crate::{Content, Numbering, Outline, ShownValue, diff::Edit, print::Printed, snapshot::counted};

const REMOVED_NAME_CHARS: usize = 60;
pub const BRIEF_NAME_CHARS: usize = 40;
const VALUE_BYTES_REPEATED: usize = 120;
/// The agent knows the rest of a value that it gave.
const GIVEN_VALUE_CHARS: usize = 60;
const MAX_INDENT: usize = 12;
/// More new links than this are a menu or a page, and their addresses cost more than their names.
const LINKS_WITH_ADDRESSES: usize = 4;

impl ChangeReport<'_> {
    pub(super) fn tell(&self, entry: &Entry<'_>, numbering: &mut Numbering<'_>) -> Change {
        if entry.stands_for > 1 {
            return self.tell_run(entry);
        }
        match entry.edit {
            Edit::Removed { from } => {
                let line = &self.old.lines[from];
                let mut content = Content::new(line.content.role, shortened(&line.content.name, REMOVED_NAME_CHARS));
                content.hint.clone_from(&line.content.hint);
                let reference = numbering.table.existing(line.id.0).filter(|_| line.has_ref);
                let indent = indent(self.old, from, |above| self.removed.contains(above));
                Change::Removed(indent + &Printed::new(&content, reference).to_string())
            }
            Edit::Added { to, .. } | Edit::Altered { to, .. } | Edit::Moved { to, .. }
                if entry.kind == ChangeKind::Redrawn =>
            {
                let printed = Printed { with_href: false, ..self.printed(to, true, numbering) };
                Change::Altered(format!("{printed} (new ref)"))
            }
            Edit::Added { to, .. } => {
                let indent = self.indent_of_added(to);
                let printed = self.printed(to, indent.is_empty(), numbering);
                let with_href =
                    self.added_links <= LINKS_WITH_ADDRESSES || !printed.content.is_named_link_within_site();
                Change::Added(format!("{indent}{}", Printed { with_href, ..printed }))
            }
            Edit::Altered { from, to, .. } | Edit::Moved { from, to, .. } => {
                let (old, new) = (&self.old.lines[from].content, &self.new.lines[to].content);
                let is_move = entry.kind == ChangeKind::Moved;
                let (content, which_lines) = as_altered(old, new, self.meanwhile.given);
                let printed = Printed { content: &content, ..self.printed(to, !is_move, numbering) };
                let place = if is_move { format!(" (moved {})", self.landing(to)) } else { String::new() };
                Change::Altered(format!("{printed}{which_lines}{}{place}", former(old, new)))
            }
        }
    }

    fn tell_run(&self, Entry { edit, kind, stands_for: count }: &Entry<'_>) -> Change {
        let brief = |content: &Content| {
            Printed::new(&Content::new(content.role, shortened(&content.name, BRIEF_NAME_CHARS)), None).to_string()
        };
        let more = |what: &str, last: &Content| format!("… and {count} more{what}, up to {}", brief(last));
        match (*edit, kind) {
            (Edit::Removed { from }, _) => Change::Removed(more("", &self.old.lines[from].content)),
            (Edit::Added { line, .. } | Edit::Altered { line, .. } | Edit::Moved { line, .. }, ChangeKind::Redrawn) => {
                Change::Altered(more(" with new refs", &line.content))
            }
            (Edit::Added { to, line }, _) => {
                let inner = self.new.lines[to + 1..].iter().take_while(|inner| inner.depth > line.depth).last();
                let last = inner.filter(|_| line.content.name.is_empty()).unwrap_or(line);
                Change::Added(self.indent_of_added(to) + &more(" alike", &last.content))
            }
            (Edit::Moved { line, .. }, ChangeKind::Moved) => Change::Altered(more(" moved", &line.content)),
            (Edit::Altered { line, .. } | Edit::Moved { line, .. }, _) => {
                Change::Altered(more(" alike", &line.content))
            }
        }
    }

    /// A problem is told ahead of what is around it, so it is not indented under that.
    fn indent_of_added(&self, to: usize) -> String {
        let is_problem = self.problems.contains(&to);
        indent(self.new, to, |above| self.added.contains(above) && self.problems.contains(above) == is_problem)
    }

    fn printed(&self, to: usize, with_context: bool, numbering: &mut Numbering<'_>) -> Printed<'_> {
        let (tree, line) = (&self.new.tree, &self.new.lines[to]);
        let is_in_row = self.new.ancestors(to).any(|above| self.new.lines[above].content.role == Role::Row);
        let item = with_context.then(|| tree.row_of(line.node, line.has_ref && !is_in_row)).flatten();
        let is_told = |label: &&str| line.content.name.contains(label);
        let context = item.filter(|item| !item.labels.iter().any(is_told)).map(|item| item.context());
        Printed { context, ..Printed::new(&line.content, line.has_ref.then(|| numbering.reference(tree, line.node))) }
    }
}

/// A line without what is the same as before and does not name it. Of a long value, that leaves the lines that differ.
fn as_altered(old: &Content, new: &Content, given: &[String]) -> (Content, String) {
    let mut content = Content { required: new.required && !old.required, ..new.clone() };
    if old.href == new.href {
        content.href.clear();
    }
    if let ShownValue::Shown(value) = &mut content.value
        && given.iter().any(|given| given.trim_end() == value)
    {
        *value = shortened(value, GIVEN_VALUE_CHARS);
        return (content, String::new());
    }
    let (ShownValue::Shown(before), ShownValue::Shown(now)) = (&old.value, &new.value) else {
        return (content, String::new());
    };
    let (earlier, later): (Vec<&str>, Vec<&str>) = (before.lines().collect(), now.lines().collect());
    let start = earlier.iter().zip(&later).take_while(|(a, b)| a == b).count();
    let end = earlier[start..].iter().rev().zip(later[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let differing = later[start..later.len() - end].join("\n");
    if now.len() - differing.len() < VALUE_BYTES_REPEATED {
        return (content, String::new());
    }
    content.value = if before == now { ShownValue::Empty } else { ShownValue::Shown(differing) };
    let between = format!(" (between the same first {} and last {})", start, counted(end, "line"));
    (content, if before == now { String::new() } else { between })
}

/// What an altered line no longer says, where its absence would be easy to miss.
fn former(old: &Content, new: &Content) -> String {
    let mut remarks = String::new();
    for (state, opposite) in [("checked", " (unchecked)"), ("disabled", " (enabled)"), ("selected", " (unselected)")] {
        if old.states.contains(&state) && !new.states.contains(&state) {
            remarks += opposite;
        }
    }
    if old.value != new.value && new.value == ShownValue::Empty {
        remarks += " value=\"\"";
    }
    let was = shortened(&old.name, BRIEF_NAME_CHARS);
    if !was.is_empty() && was != shortened(&new.name, BRIEF_NAME_CHARS) {
        remarks += &format!(" was={}", quoted(&was));
    }
    remarks
}

/// One space for each line above this one that is part of the same change.
fn indent(outline: &Outline, line: usize, is_part: impl FnMut(&usize) -> bool) -> String {
    " ".repeat(outline.ancestors(line).take(MAX_INDENT).take_while(is_part).count())
}

impl Content {
    /// The name of such a link says where it leads, so its address can be spared.
    pub(crate) fn is_named_link_within_site(&self) -> bool {
        self.href.starts_with('/') && !self.name.is_empty()
    }
}
