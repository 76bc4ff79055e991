//! A frozen selection of an outline's lines, printed a budget at a time.

mod folding;
mod sparing;

use std::{fmt::Write, ops::Range, rc::Rc};

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::{Role, order::Order};

use crate::{Content, Key, Numbering, Outline, ShownLines, Tree, print::Printed, tokens};

/// A closed select with more options than this lists only the first few and the chosen one.
const OPTIONS_LISTED: usize = 15;
const OPTIONS_SAMPLED: usize = 5;
/// In a navigation with more links than this, addresses would cost more than the rest of the page.
const MENU_LINKS_WITH_ADDRESSES: usize = 30;
const CONFIRMATIONS_TOLD: usize = 3;
const MAX_INDENT: usize = 24;

#[derive(Default)]
pub struct Selection<'a> {
    pub interactive: bool,
    pub depth: Option<usize>,
    pub viewport: Option<&'a InView>,
    pub focused: Option<Key>,
    /// It comes with a navigation or a scroll.
    pub is_unasked: bool,
    /// For the report of a new page: problems come first, and what the last page also had is folded.
    pub after: Option<&'a ShownLines>,
    /// With `after`: only its problems and confirmations, and what is in a dialog or a status.
    pub messages_only: bool,
}

/// What the viewport holds, and how many screens lie beyond it.
#[derive(Default)]
pub struct InView {
    pub elements: FxHashSet<Key>,
    /// Those that only hold something pinned to the viewport.
    pub outside: FxHashSet<Key>,
    pub above: f64,
    pub below: f64,
}

impl InView {
    /// The controls in view that can be used.
    pub fn controls<'a>(&self, tree: &'a Tree) -> impl Iterator<Item = usize> + 'a {
        let shown = self.nodes(tree);
        (0..shown.len())
            .filter(move |at| shown[*at] && tree.is_control(*at) && !tree.nodes[*at].inert && tree.tag(*at) != "option")
    }

    /// For each node, whether it is in view. Text has no box of its own here, so it goes by the elements beside it.
    fn nodes(&self, tree: &Tree) -> Vec<bool> {
        let mut shown = vec![false; tree.nodes.len()];
        let mut waiting: Vec<usize> = Vec::from_iter((!shown.is_empty()).then_some(0));
        while let Some(index) = waiting.pop() {
            shown[index] = true;
            let children: Vec<usize> = tree.children(index).collect();
            let in_view = |child: &usize| !tree.is_text(*child) && self.elements.contains(&tree.key(*child));
            let shows_text = !self.outside.contains(&tree.key(index));
            let is_text_alone = !children.iter().any(|child| in_view(child) && tree.is_seen(*child));
            for (place, child) in children.iter().enumerate() {
                let beside = &children[place.saturating_sub(1)..children.len().min(place + 2)];
                let is_beside_view = beside.iter().any(in_view) || beside.iter().all(|other| tree.is_text(*other));
                shown[*child] = shows_text && tree.is_text(*child) && (is_text_alone || is_beside_view);
            }
            waiting.extend(children.into_iter().filter(in_view));
        }
        shown
    }
}

struct Row {
    line: usize,
    indent: usize,
    /// Another control has the same role and name.
    needs_context: bool,
    with_href: bool,
    /// How many options a select has, when they are not all listed.
    options: usize,
    /// The lines that this row stands for, if it is a fold.
    folded: Vec<usize>,
}

pub struct Snapshot {
    outline: Rc<Outline>,
    rows: Vec<Row>,
    notes: String,
    focused: Option<Key>,
}

/// How many lines were left out, by reason.
#[derive(Default)]
struct LeftOut {
    outside: usize,
    inert: usize,
    deep: usize,
    options: usize,
    addresses: bool,
    row_controls: usize,
}

impl Snapshot {
    pub fn new(outline: Rc<Outline>, selection: &Selection<'_>) -> Snapshot {
        let in_view = selection.viewport.map(|viewport| viewport.nodes(&outline.tree));
        let mut left_out = LeftOut::default();
        let mut problems = FxHashSet::default();
        if selection.after.is_some() {
            problems = outline.problems();
            let confirmations: FxHashSet<usize> = outline.confirmations().take(CONFIRMATIONS_TOLD).collect();
            let is_part = |line: &usize| outline.ancestors(*line).chain([*line]).any(|at| confirmations.contains(&at));
            problems.extend((0..outline.lines.len()).filter(is_part));
        }
        let mut rows = choose_rows(&outline, selection, in_view.as_deref(), &problems, &mut left_out);
        if selection.messages_only {
            sparing::keep_messages(&outline, &mut rows, &problems);
        }
        if selection.is_unasked {
            left_out.row_controls = sparing::drop_row_controls(&outline, &mut rows);
            sparing::drop_repeats(&outline, &mut rows);
        }
        if let Some(shown) = selection.after {
            rows = folding::fold(&outline, rows, shown, &problems, selection.focused);
        }
        decorate(&outline, &mut rows, selection.interactive);
        left_out.addresses =
            selection.is_unasked && sparing::drop_addresses(&outline, &mut rows, selection.after.is_some());
        if let Some(modal) = outline.tree.modal.filter(|modal| outline.tree.descendants(outline.root).contains(modal)) {
            let is_inside = |row: &Row| outline.tree.subtree(modal).contains(&outline.lines[row.line].node);
            let indent = rows.iter().find(|row| is_inside(row)).map_or(0, |row| row.indent);
            rows.iter_mut().filter(|row| is_inside(row)).for_each(|row| row.indent = row.indent.saturating_sub(indent));
            rows.order_by_key(|row| !is_inside(row));
        }
        let notes = if selection.messages_only {
            "(Left out: all but the page's messages. snapshot gives the rest.)\n".to_owned()
        } else {
            notes(&outline, selection, &left_out, &rows)
        };
        Snapshot { outline, rows, notes, focused: selection.focused }
    }

    pub fn lines(&self) -> usize {
        self.rows.len()
    }

    /// The lines from `start` that fit the budget, and where the next page starts. A page holds at least one line.
    pub fn page(&self, start: usize, max_tokens: usize, numbering: &mut Numbering<'_>) -> (String, Option<usize>) {
        let notes = if start == 0 { self.notes.as_str() } else { "" };
        let mut spent: usize = notes.lines().map(tokens::estimate).sum();
        let mut text = String::new();
        for (place, row) in self.rows.iter().enumerate().skip(start) {
            let line = self.print(row, numbering);
            spent += tokens::estimate(&line);
            if spent > max_tokens && place > start {
                return (text + notes, Some(place));
            }
            text += &line;
            text.push('\n');
        }
        (text + notes, None)
    }

    /// Notes that the agent has been given these rows.
    pub fn note_shown(&self, rows: Range<usize>, shown: &mut ShownLines) {
        let is_current = shown.is_of(&self.outline);
        // A cursor can outlive its page.
        for row in self.rows[rows].iter().filter(|_| is_current) {
            row.folded.iter().chain([&row.line]).for_each(|line| shown.add(&self.outline, *line));
        }
    }

    fn print(&self, row: &Row, numbering: &mut Numbering<'_>) -> String {
        if !row.folded.is_empty() {
            let is_first = self.rows.iter().find(|row| !row.folded.is_empty()).is_some_and(|it| it.line == row.line);
            return " ".repeat(row.indent.min(MAX_INDENT)) + &folding::describe(&self.outline, &row.folded, is_first);
        }
        let (tree, line) = (&self.outline.tree, &self.outline.lines[row.line]);
        let printed = Printed {
            with_href: row.with_href,
            with_value: !(tree.tag(line.node) == "select" || line.content.role == Role::Listbox),
            context: row.needs_context.then(|| tree.context(line.node)).flatten(),
            ..Printed::new(&line.content, line.has_ref.then(|| numbering.reference(tree, line.node)))
        };
        let mut text = format!("{:indent$}{printed}", "", indent = row.indent.min(MAX_INDENT));
        if row.options > 0 {
            let _ = write!(text, " options={}", row.options);
        }
        if line.has_ref && self.focused == Some(line.id.0) {
            text += " (focused)";
        }
        text
    }
}

fn choose_rows(
    outline: &Outline,
    selection: &Selection<'_>,
    in_view: Option<&[bool]>,
    problems: &FxHashSet<usize>,
    left_out: &mut LeftOut,
) -> Vec<Row> {
    let tree = &outline.tree;
    let mut option_counts: FxHashMap<usize, usize> = FxHashMap::default();
    for select in (0..outline.lines.len()).filter_map(|line| outline.select_of(line)) {
        *option_counts.entry(select).or_default() += 1;
    }
    option_counts.retain(|select, count| *count > OPTIONS_LISTED && outline.lines[*select].node != outline.root);

    let mut rows = Vec::new();
    // The indent of what is listed under each line.
    let mut inner_indents = vec![0; outline.lines.len()];
    for (index, line) in outline.lines.iter().enumerate() {
        let indent = line.parent.map_or(0, |parent| inner_indents[parent]);
        let select = outline.select_of(index);
        let placed = &outline.lines[select.unwrap_or(index)];
        let is_sampled_out =
            select.is_some_and(|select| option_counts.contains_key(&select) && index > select + OPTIONS_SAMPLED);
        let groups_controls = line.content.role == Role::Group && !line.content.name.is_empty();
        inner_indents[index] = indent;
        match () {
            () if selection.interactive && !(placed.has_ref || groups_controls) => {}
            () if tree.nodes[line.node].inert && !tree.nodes[outline.root].inert => left_out.inert += 1,
            () if in_view.is_some_and(|shown| !shown[placed.node..=placed.last].contains(&true))
                && !problems.contains(&index) =>
            {
                left_out.outside += 1
            }
            () if selection.depth.is_some_and(|depth| indent >= depth.max(1)) => left_out.deep += 1,
            () if is_sampled_out && !line.content.states.contains(&"selected") => left_out.options += 1,
            () => {
                inner_indents[index] += 1;
                let options = option_counts.get(&index).copied().unwrap_or(0);
                rows.push(Row {
                    line: index,
                    indent,
                    needs_context: false,
                    with_href: true,
                    options,
                    folded: Vec::new(),
                });
            }
        }
    }
    rows
}

/// Gives context to controls that look alike, and each address only once.
fn decorate(outline: &Outline, rows: &mut [Row], interactive: bool) {
    let tree = &outline.tree;
    let mut namesakes: FxHashMap<(Role, &str, &str), usize> = FxHashMap::default();
    for line in outline.lines.iter().filter(|line| line.has_ref) {
        *namesakes.entry((line.content.role, &line.content.name, &line.content.hint)).or_default() += 1;
    }
    let menu_of = |line: usize| {
        let mut above =
            outline.ancestors(line).take(MAX_INDENT).filter(|_| outline.lines[line].content.role == Role::Link);
        above.find(|above| {
            outline.lines[*above].content.role == Role::Navigation && outline.lines[*above].node != outline.root
        })
    };
    let mut menu_sizes: FxHashMap<usize, usize> = FxHashMap::default();
    (0..outline.lines.len()).filter_map(menu_of).for_each(|menu| *menu_sizes.entry(menu).or_default() += 1);
    let mut addresses = FxHashSet::default();
    for row in rows {
        let line = &outline.lines[row.line];
        let content = &line.content;
        let is_link = content.role == Role::Link;
        let is_new_address = !is_link || addresses.insert((&content.name, &content.href));
        let in_code = is_link && tree.lineage(line.node).take(4).any(|at| tree.role(at) == Role::Code);
        let in_long_menu = menu_of(row.line).is_some_and(|menu| menu_sizes[&menu] > MENU_LINKS_WITH_ADDRESSES);
        row.with_href = is_new_address && !in_code && !in_long_menu;

        let parent = line.parent.map(|parent| &*outline.lines[parent].content);
        let is_item = |parent: &Content| {
            matches!(parent.role, Role::Row | Role::ListItem)
                || matches!(parent.role, Role::Clickable | Role::Draggable) && !parent.name.is_empty()
        };
        let is_placed = !interactive && (is_link || parent.is_some_and(is_item));
        let has_namesake = namesakes
            .get(&(content.role, content.name.as_str(), content.hint.as_str()))
            .is_some_and(|count| *count > 1);
        let leads_elsewhere = !is_link || is_new_address || content.href.starts_with('#');
        row.needs_context = line.has_ref && has_namesake && !is_placed && leads_elsewhere;
    }
}

fn notes(outline: &Outline, selection: &Selection<'_>, left_out: &LeftOut, rows: &[Row]) -> String {
    let tree = &outline.tree;
    let mut notes = Vec::new();
    if rows.is_empty() {
        notes.push(if selection.interactive { "No controls here." } else { "Nothing to see here." }.to_owned());
    }
    if left_out.inert > 0 {
        let cause = if tree.modal.is_some() { "behind the modal dialog" } else { "that are inert" };
        notes.push(format!("Left out: {} {cause}.", counted(left_out.inert, "line")));
    }
    if let Some(viewport) = selection.viewport.filter(|_| tree.modal.is_none() || left_out.outside > 0) {
        let sides =
            [(viewport.above, "above"), (viewport.below, "below")].into_iter().filter(|(screens, _)| *screens >= 0.05);
        let lines = (left_out.outside > 0).then(|| counted(left_out.outside, "more line"));
        let beyond: Vec<String> =
            lines.into_iter().chain(sides.map(|(screens, side)| format!("{screens:.1} screens {side}"))).collect();
        if !beyond.is_empty() {
            let advice = if selection.after.is_none() { " Scroll, or use scope=page or find." } else { "" };
            notes.push(format!("Outside the viewport: {}.{advice}", beyond.join(", ")));
        }
    }
    if left_out.deep > 0 {
        notes.push(format!("Left out: {}. Raise depth, or give a target.", counted(left_out.deep, "deeper line")));
    }
    if left_out.options > 0 {
        notes.push(format!(
            "Left out: {}. fill takes any, and the list as a target shows all.",
            counted(left_out.options, "option")
        ));
    }
    if left_out.row_controls > 0 {
        notes.push("Later rows have links like the first: row \"…\" >> link.".to_owned());
    }
    if left_out.addresses && selection.after.is_none() {
        notes.push("Left out: hrefs, which find gives.".to_owned());
    }
    if rows.iter().any(|row| outline.lines[row.line].content.states.contains(&"excerpt")) {
        notes.push("An excerpt is part of the text. read with that target gives all of it.".to_owned());
    }
    let hidden = if tree.nodes.is_empty() { 0 } else { tree.hidden_texts(tree.subtree(outline.root)).count() };
    if hidden > 0 && !selection.interactive && selection.after.is_none() {
        notes.push(format!("Left out: {}.", counted(hidden, "hidden text")));
    }
    notes.iter().map(|note| format!("({note})\n")).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
