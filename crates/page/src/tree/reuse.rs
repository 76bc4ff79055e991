//! Copies from an earlier tree each box in which no fact has changed, so that only the rest is built.

use std::rc::Rc;

use tabreins_protocol::order::Order;

use super::{Document, DocumentKey, Inherited, Key, Node, Tree, build::is_set_apart};
use crate::words;

/// Room for the nodes and the text that a change adds, so that neither list has to be moved.
const SPARE_ROOM: usize = 2_000;

/// A run of nodes that is at `from` in the earlier tree and at `to` in the new one.
#[derive(Clone, Copy)]
pub(super) struct Copied {
    pub from: usize,
    pub to: usize,
    pub count: usize,
}

pub(super) struct Earlier<'a> {
    tree: &'a Tree,
    /// For each node, whether it must not be copied.
    is_outdated: Vec<bool>,
    /// Those whose changes are known.
    documents: Vec<DocumentKey>,
    /// In the new order.
    copied: Vec<Copied>,
}

impl<'a> Earlier<'a> {
    pub fn new(tree: &'a Tree, documents: &[Document<'_>]) -> Self {
        let is_outdated = vec![false; tree.nodes.len()];
        let mut earlier = Earlier { tree, is_outdated, documents: Vec::new(), copied: Vec::new() };
        tree.incomplete.iter().for_each(|index| earlier.outdate(*index));
        for &Document { key: document, mirror, .. } in documents {
            let revision = tree.revisions.iter().find(|(known, _)| *known == document);
            let Some(changed) = revision.and_then(|(_, revision)| mirror.changed_since(*revision)) else { continue };
            earlier.documents.push(document);
            for index in changed.iter().filter_map(|node| tree.index_of(Key { document, node: *node })) {
                earlier.outdate(index);
            }
        }
        earlier
    }

    fn outdate(&mut self, index: usize) {
        for at in self.tree.lineage(index) {
            if std::mem::replace(&mut self.is_outdated[at], true) {
                break;
            }
        }
    }

    pub fn reserve(&self, new: &mut Tree) {
        new.nodes.reserve_exact(self.tree.nodes.len() + SPARE_ROOM);
        new.text.reserve_exact(self.tree.text.len() + SPARE_ROOM);
        new.notable.reserve_exact(self.tree.notable.len() + SPARE_ROOM);
    }

    /// Adds the element to `new` under `parent`, if building it there would give the same. Answers whether it did.
    pub fn copy(&mut self, key: Key, new: &mut Tree, parent: usize, inherited: Inherited) -> bool {
        let old = self.tree;
        let known = old.index_of(key).filter(|from| *from > 0 && !self.is_outdated[*from]);
        let Some(from) = known.filter(|_| self.documents.contains(&key.document)) else { return false };
        let (root, to) = (&old.nodes[from], new.nodes.len());
        let (start, end) = (root.span.start as usize, root.span.end as usize);
        // What follows a gap does not depend on the text before it.
        let is_between_gaps = || start == end && ends_in_gap(&old.text[..start]) && ends_in_gap(&new.text);
        let is_set_apart = is_set_apart(&root.fact);
        let is_alike = root.inherited == inherited && old.tag(root.parent as usize) == new.tag(parent);
        if !is_alike || !(is_set_apart || is_between_gaps()) {
            return false;
        }
        // An element that is listed twice is built the second time, which `finish` notices.
        self.is_outdated[from] = true;

        words::push_gap(&mut new.text);
        let (shift, text_shift) = (to.wrapping_sub(from) as u32, new.text.len().wrapping_sub(start) as u32);
        new.text += &old.text[start..end];
        words::push_gap(&mut new.text);
        for node in &old.nodes[old.subtree(from)] {
            let built = node.as_built;
            if node.judgement() != (built.role, built.sight, false, false) {
                new.revised.push(new.nodes.len());
            }
            new.push(Node {
                parent: node.parent.wrapping_add(shift),
                end: node.end.wrapping_add(shift),
                span: node.span.start.wrapping_add(text_shift)..node.span.end.wrapping_add(text_shift),
                role: built.role,
                sight: built.sight,
                inert: built.inert,
                pressable: false,
                in_editor: false,
                ..node.clone()
            });
        }
        new.nodes[to].parent = parent as u32;
        self.note_copied(Copied { from, to, count: new.nodes.len() - to }, new);
        true
    }

    fn note_copied(&mut self, run: Copied, new: &Tree) {
        // The white space between two boxes is built anew, and need not part their runs.
        let joins = |last: &&mut Copied| {
            let between = run.to - (last.to + last.count);
            let is_text = |tree: &Tree, end: usize| between == 0 || between == 1 && tree.is_text(end - 1);
            run.from == last.from + last.count + between && is_text(self.tree, run.from) && is_text(new, run.to)
        };
        match self.copied.last_mut().filter(joins) {
            Some(last) => last.count = run.to + run.count - last.to,
            None => self.copied.push(run),
        }
    }

    /// Gives the copied elements their indexes. Nothing if some element is now in the tree twice.
    pub fn finish(self, new: &mut Tree) -> Option<Vec<Copied>> {
        let (old, mut runs) = (self.tree, self.copied.clone());
        runs.order_by_key(|run| run.from);
        let moved = |from: usize| {
            let run = runs[runs.partition_point(|run| run.from <= from).checked_sub(1)?];
            (from < run.from + run.count).then(|| run.to + (from - run.from))
        };
        let built = std::mem::take(&mut new.indexes);
        let overlap = runs.windows(2).any(|pair| pair[0].from + pair[0].count > pair[1].from);
        if overlap || built.keys().any(|key| old.index_of(*key).and_then(moved).is_some()) {
            return None;
        }
        let elements_between = |(start, end): (usize, usize)| (start..end).filter(|at| !old.is_text(*at)).count();
        let starts = std::iter::once(0).chain(runs.iter().map(|run| run.from + run.count));
        let gaps = starts.zip(runs.iter().map(|run| run.from).chain([old.nodes.len()]));
        let none_moved = runs.iter().all(|run| run.from == run.to)
            && built.iter().all(|(key, index)| old.indexes.get(key) == Some(index))
            && gaps.map(elements_between).sum::<usize>() == built.len();
        new.indexes = old.indexes.clone();
        if !none_moved {
            let indexes = Rc::make_mut(&mut new.indexes);
            indexes.retain(|_, index| moved(*index as usize).map(|to| *index = to as u32).is_some());
            indexes.extend(built.iter());
        }
        Some(self.copied)
    }
}

fn ends_in_gap(text: &str) -> bool {
    text.is_empty() || text.ends_with([' ', '\n'])
}
