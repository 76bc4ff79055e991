//! Which lines moved, and where they landed.

use std::ops::Range;

use rustc_hash::FxHashSet;
use tabreins_protocol::{
    Role,
    quote::{quoted, shortened},
};

use super::{ChangeReport, wording::BRIEF_NAME_CHARS};
use crate::{
    Key, Outline, Tree,
    diff::{Edit, diff_around},
    observed::Observed,
    words,
};

const LEVELS_CLIMBED: usize = 8;
/// More are a list that was sorted.
const MOVES_CHECKED: usize = 3;
const NODES_READ: usize = 200;

/// When two things trade places, either can be said to have moved. It is the one that got a new parent, or the input.
pub fn edits<'a>(old: &Outline, new: &'a Outline, observations: &[(Key, Observed)]) -> Vec<Edit<'a>> {
    if std::ptr::eq(old, new) {
        return Vec::new();
    }
    let rehomed = observations.iter().filter(|(key, what)| *what == Observed::Added && is_rehomed(old, new, *key));
    let rehomed: Vec<Key> = rehomed.map(|(key, _)| *key).collect();
    let touched = observations.iter().rfind(|(_, what)| *what == Observed::Touched).map(|(key, _)| *key);
    let lead = rehomed.iter().copied().chain(touched).find_map(|key| first_line_around(old, key));
    let mut edits = Vec::new();
    let all = diff_around(&old.lines, &new.lines, lead);
    let are_few = all.iter().filter(|edit| matches!(edit, Edit::Moved { .. })).count() <= MOVES_CHECKED;
    for edit in all {
        match edit {
            // That two elements have no name does not make them one.
            Edit::Moved { from, to, line }
                if line.has_ref && line.content.name.is_empty() && old.lines[from].id != line.id =>
            {
                edits.extend([Edit::Removed { from }, Edit::Added { to, line }]);
            }
            Edit::Moved { from, to, line }
                if are_few && old.lines[from].id == line.id && has_stayed(old, new, line.id.0) =>
            {
                edits.push(Edit::Altered { from, to, line });
            }
            edit => edits.push(edit),
        }
    }

    // From the end of one list to the start of the next, a thing moves although no line passes another.
    let edited: FxHashSet<usize> = edits.iter().filter_map(Edit::to).collect();
    for key in rehomed {
        let (Some(from), Some(to)) = (first_line_in(old, key), first_line_in(new, key)) else { continue };
        let lists = |outline: &Outline| list_name(&outline.tree, outline.tree.index_of(key)?);
        if !edited.contains(&to) && old.lines[from].content == new.lines[to].content && lists(old) != lists(new) {
            edits.push(Edit::Moved { from, to, line: &new.lines[to] });
        }
    }
    edits
}

/// A line also changes its place when a state, and with it a line, passes from one of its neighbours to another.
fn has_stayed(old: &Outline, new: &Outline, key: Key) -> bool {
    let place = |tree: &Tree| -> Option<Vec<(Key, Option<Key>)>> {
        let before = |at: usize| {
            let earlier = tree.children(tree.parent(at)?).take_while(|other| *other < at);
            earlier.filter(|other| !tree.is_text(*other)).last().map(|other| tree.key(other))
        };
        Some(tree.lineage(tree.index_of(key)?).take(LEVELS_CLIMBED).map(|at| (tree.key(at), before(at))).collect())
    };
    place(&old.tree).is_some_and(|before| Some(before) == place(&new.tree))
}

fn is_rehomed(old: &Outline, new: &Outline, key: Key) -> bool {
    let parent = |tree: &Tree| Some(tree.key(tree.parent(tree.index_of(key)?)?));
    parent(&old.tree).zip(parent(&new.tree)).is_some_and(|(before, now)| before != now)
}

fn first_line_within(outline: &Outline, nodes: Range<usize>) -> Option<usize> {
    outline.lines.iter().position(|line| nodes.contains(&line.node))
}

fn first_line_in(outline: &Outline, key: Key) -> Option<usize> {
    first_line_within(outline, outline.tree.subtree(outline.tree.index_of(key)?))
}

/// A handle has no line of its own.
fn first_line_around(outline: &Outline, key: Key) -> Option<usize> {
    let mut around = outline.tree.lineage(outline.tree.index_of(key)?).take(LEVELS_CLIMBED);
    around.find_map(|at| first_line_within(outline, outline.tree.subtree(at)))
}

impl ChangeReport<'_> {
    /// Whether the line came along with the one before it, as part of one thing.
    fn follows(&self, to: usize) -> bool {
        let (line, from) = (&self.new.lines[to], self.moved.get(&to));
        let before = to.checked_sub(1).and_then(|before| self.moved.get(&before));
        let is_item = |at: usize| matches!(self.new.lines[at].content.role, Role::ListItem | Role::Row);
        line.parent.is_some_and(|parent| self.moved.contains_key(&parent))
            || !is_item(to) && from.zip(before).is_some_and(|(from, before)| *from == before + 1)
    }

    pub(super) fn leads_a_move(&self, to: usize) -> bool {
        !self.follows(to)
    }

    /// The list, if that is another, and the place in it.
    pub(super) fn landing(&self, to: usize) -> String {
        let count = 1
            + (to + 1..self.new.lines.len())
                .take_while(|next| self.moved.contains_key(next) && self.follows(*next))
                .count();
        let thing = thing_of(self.new, to, count);
        let origin = self.moved.get(&to).map(|from| thing_of(self.old, *from, count));
        let tree = &self.new.tree;
        let list = list_name(tree, thing).filter(|name| {
            origin.and_then(|origin| list_name(&self.old.tree, origin)).is_none_or(|former| former != *name)
        });
        let earlier =
            tree.parent(thing).into_iter().flat_map(|parent| tree.children(parent)).take_while(|at| *at < thing);
        let above = earlier.filter(|at| !tree.text_of(*at).is_empty()).last().filter(|at| !is_title(tree, *at, thing));
        let above = above.map(|above| {
            let mut lines = self.new.lines.iter().filter(|line| tree.subtree(above).contains(&line.node));
            let name = lines.find(|line| words::has_words(&line.content.name)).map(|line| line.content.name.as_str());
            name.map_or_else(|| "one that has no name".to_owned(), brief)
        });
        match (list.as_deref().map(brief), above) {
            (Some(list), Some(above)) => format!("to {list}, after {above}"),
            (Some(list), None) => format!("to the top of {list}"),
            (None, Some(above)) => format!("after {above}"),
            (None, None) => "to the top".to_owned(),
        }
    }
}

fn brief(text: &str) -> String {
    quoted(&shortened(&words::tidy(text), BRIEF_NAME_CHARS))
}

/// The outermost element that starts with the first of these lines, and holds no line beyond them.
fn thing_of(outline: &Outline, first: usize, count: usize) -> usize {
    let (tree, node) = (&outline.tree, outline.lines[first].node);
    let beside = [first.checked_sub(1), Some(first + count)].map(|at| Some(outline.lines.get(at?)?.node));
    let is_alone = |at: &usize| !beside.iter().flatten().any(|other| tree.subtree(*at).contains(other));
    tree.lineage(node).take(LEVELS_CLIMBED).take_while(is_alone).last().unwrap_or(node)
}

/// Whether `other` heads the list that `thing` is in, rather than being another thing in it.
fn is_title(tree: &Tree, other: usize, thing: usize) -> bool {
    let has_heading = |at: usize| tree.subtree(at).take(NODES_READ).any(|inner| tree.role(inner) == Role::Heading);
    let is_first = || tree.parent(other).is_some_and(|parent| tree.text_of(parent).starts_with(tree.text_of(other)));
    let looks = |at: usize| {
        (
            tree.tag(at),
            tree.role(at),
            tree.children(at).find(|inner| !tree.is_text(*inner)).map(|inner| tree.tag(inner)),
        )
    };
    has_heading(other) && !has_heading(thing) || is_first() && looks(other) != looks(thing)
}

/// The name of the nearest thing around that has one, or the title that it starts with.
fn list_name(tree: &Tree, thing: usize) -> Option<String> {
    let lineage: Vec<usize> = tree.lineage(thing).take(LEVELS_CLIMBED).collect();
    lineage.windows(2).find_map(|pair| {
        let [inner, outer] = [pair[0], pair[1]];
        Some(tree.given_name(outer)).filter(|name| !name.is_empty()).or_else(|| {
            let earlier = tree.children(outer).take_while(|at| *at < inner).filter(|at| !tree.text_of(*at).is_empty());
            let titles =
                earlier.filter(|at| is_title(tree, *at, thing) || inner != thing && tree.role(*at) == Role::Heading);
            let title = titles.last()?;
            let is_typed =
                |at: &usize| tree.lineage(*at).take_while(|at| *at >= title).any(|at| tree.role(at) == Role::Textbox);
            let mut texts = tree.subtree(title).take(NODES_READ).filter(|at| tree.is_text(*at) && !is_typed(at));
            texts.find(|at| words::has_letters(tree.text_of(*at))).map(|at| tree.text_of(at).to_owned())
        })
    })
}
