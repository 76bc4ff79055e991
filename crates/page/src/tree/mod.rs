//! Every node of a tab, across shadow roots and frames, in one list in reading order.

mod build;
mod close_icons;
mod editors;
mod judge;
mod markup;
mod reuse;
mod unchanged;

use std::{cell::OnceCell, ops::Range, rc::Rc};

pub use markup::{DrawnCell, DrawnItem, Excerpt, ItemPart, List, ReadAttributes, code_as_html};
use rustc_hash::FxHashMap;
use tabreins_protocol::Role;
pub(crate) use unchanged::Unchanged;

use crate::{
    Mirror,
    facts::{Child, Fact, Flag, NodeId},
    roles::Ancestry,
};

/// Stands for one document of a tab. The same number is never given to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DocumentKey(pub u32);

/// Names an element for as long as it lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub document: DocumentKey,
    pub node: NodeId,
}

pub struct Document<'a> {
    pub key: DocumentKey,
    pub mirror: &'a Mirror,
    pub frames: &'a [(NodeId, Embedded)],
}

/// What a frame holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Embedded {
    Document(DocumentKey),
    /// It was not read, for this reason.
    Unread(String),
}

/// How well a person can see a node, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sight {
    Seen,
    /// Clipped or moved away, as labels for screen readers are.
    Concealed,
    /// Transparent, or in the colour of its background.
    Disguised,
    Absent,
}

/// What an element takes from those around it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Inherited {
    /// The best that it can be seen.
    at_best: Sight,
    ancestry: Ancestry,
    inert: bool,
}

/// What a node was before the whole tree was judged.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AsBuilt {
    role: Role,
    sight: Sight,
    inert: bool,
}

/// How much the judging of the tree has to do with a node.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Concern {
    None,
    /// A control that is what its role says, whatever is around it.
    PlainControl,
    Judged,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// For text, the parent's.
    pub fact: Rc<Fact>,
    pub document: DocumentKey,
    /// For text, its place among the parent's children.
    child: u32,
    parent: u32,
    /// One past the last descendant.
    end: u32,
    /// Where its visible text lies in that of the tree.
    pub span: Range<u32>,
    pub role: Role,
    pub sight: Sight,
    /// Out of reach behind a modal dialog, or marked `inert`.
    pub inert: bool,
    /// Takes clicks, whatever its role says.
    pub pressable: bool,
    /// Part of how an editor draws the text that is its value.
    pub in_editor: bool,
    /// Of a control, once it has been asked for.
    pub name: OnceCell<Rc<String>>,
    inherited: Inherited,
    as_built: AsBuilt,
    concern: Concern,
}

/// A node is its index. Descendants follow their ancestor without a gap, so a subtree is a range.
#[derive(Default)]
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    indexes: Rc<FxHashMap<Key, u32>>,
    /// The controls, and all other elements that are judged or refer to others, in order. Most nodes are none of these.
    pub(crate) notable: Vec<usize>,
    /// The nodes that judging has changed, here or in the tree that they were copied from.
    revised: Vec<usize>,
    /// The elements whose facts do not tell all that is in them: frames, and those with a child that was left out.
    incomplete: Vec<usize>,
    /// The revision of each document's mirror.
    revisions: Vec<(DocumentKey, u64)>,
    text: String,
    /// While the tree is built: where in `text` the latest inline box ended.
    after_inline_box: usize,
    unread_frames: FxHashMap<usize, String>,
    labelled_controls: FxHashMap<usize, usize>,
    /// The labels that name a field only by standing beside it, by field.
    pub(crate) labels_beside: FxHashMap<usize, usize>,
    /// The open dialogs, topmost last.
    pub(crate) dialogs: Vec<usize>,
    pub(crate) modal: Option<usize>,
}

impl Tree {
    /// Joins the documents, of which the first is the top one.
    pub fn new(documents: &[Document<'_>]) -> Tree {
        let mut tree = build::join(documents, None);
        tree.judge();
        tree
    }

    /// The same tree as [`Tree::new`] gives, made by copying from this earlier one what has not changed.
    pub(crate) fn after(&self, documents: &[Document<'_>]) -> (Tree, Unchanged) {
        let mut earlier = reuse::Earlier::new(self, documents);
        let mut tree = build::join(documents, Some(&mut earlier));
        let Some(copied) = earlier.finish(&mut tree) else { return (Tree::new(documents), Unchanged::default()) };
        tree.judge();
        let unchanged = Unchanged::between(self, &mut tree, copied);
        (tree, unchanged)
    }

    /// Those of [`Tree::notable`] that are in a range.
    pub(crate) fn notable_in(&self, range: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let [start, end] = [range.start, range.end].map(|bound| self.notable.partition_point(|at| *at < bound));
        self.notable[start..end.max(start)].iter().copied()
    }

    /// The notable elements that are more than plain links and buttons.
    pub(crate) fn judged(&self) -> impl Iterator<Item = usize> {
        self.notable.iter().copied().filter(|at| self.nodes[*at].concern == Concern::Judged)
    }

    pub fn index_of(&self, key: Key) -> Option<usize> {
        self.indexes.get(&key).map(|index| *index as usize)
    }

    /// For text, the key of its element.
    pub fn key(&self, index: usize) -> Key {
        Key { document: self.nodes[index].document, node: self.nodes[index].fact.id }
    }

    pub fn role(&self, index: usize) -> Role {
        self.nodes[index].role
    }

    pub fn is_seen(&self, index: usize) -> bool {
        self.nodes[index].sight == Sight::Seen
    }

    /// Whether a person can see the node and press it, type into it or pick it.
    pub fn is_control(&self, index: usize) -> bool {
        self.is_seen(index) && (self.role(index).is_control() || self.nodes[index].pressable)
    }

    /// All the text that a person can see.
    pub fn visible_text(&self) -> &str {
        &self.text
    }

    /// The text that a person can see in a node.
    pub fn text_of(&self, index: usize) -> &str {
        self.text_from(index, index)
    }

    /// The visible text from the start of one node to the end of another.
    pub(crate) fn text_from(&self, first: usize, last: usize) -> &str {
        self.text[self.nodes[first].span.start as usize..self.nodes[last].span.end as usize].trim()
    }

    pub(crate) fn fact(&self, index: usize) -> &Fact {
        &self.nodes[index].fact
    }

    pub(crate) fn is_text(&self, index: usize) -> bool {
        self.role(index) == Role::Text
    }

    /// Whether this is an element with that flag.
    pub(crate) fn has(&self, index: usize, flag: Flag) -> bool {
        !self.is_text(index) && self.fact(index).has(flag)
    }

    /// The tag of an element; empty for text.
    pub(crate) fn tag(&self, index: usize) -> &str {
        if self.is_text(index) { "" } else { &self.fact(index).tag }
    }

    /// What a text node gives to a name, seen or not.
    pub(crate) fn spoken_text(&self, index: usize) -> &str {
        match self.fact(index).children.get(self.nodes[index].child as usize) {
            Some(Child::Text(text)) => text,
            Some(Child::Generated(texts)) => &texts.1,
            _ => "",
        }
    }

    /// Whether this is the text of `::before` or `::after`.
    pub(crate) fn is_generated(&self, index: usize) -> bool {
        matches!(self.fact(index).children.get(self.nodes[index].child as usize), Some(Child::Generated(_)))
    }

    /// The `label` elements of a field.
    pub(crate) fn labels_of(&self, index: usize) -> impl Iterator<Item = usize> {
        self.referred(index, &self.fact(index).labels).chain(self.labels_beside.get(&index).copied())
    }

    pub(crate) fn unread_because(&self, index: usize) -> Option<&str> {
        self.unread_frames.get(&index).map(String::as_str)
    }

    pub(crate) fn end(&self, index: usize) -> usize {
        self.nodes[index].end as usize
    }

    pub(crate) fn subtree(&self, index: usize) -> Range<usize> {
        index..self.end(index)
    }

    pub(crate) fn descendants(&self, index: usize) -> Range<usize> {
        index + 1..self.end(index)
    }

    pub(crate) fn parent(&self, index: usize) -> Option<usize> {
        (index > 0).then(|| self.nodes[index].parent as usize)
    }

    /// The node itself, then its ancestors.
    pub(crate) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.parent(*index))
    }

    pub(crate) fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.end(index);
        let first = Some(index + 1).filter(|first| *first < end);
        std::iter::successors(first, move |child| Some(self.end(*child)).filter(|next| *next < end))
    }

    /// Nearest first.
    pub(crate) fn earlier_siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let before = |at: &usize| {
            let parent = self.parent(*at)?;
            self.lineage(at - 1).take_while(|inner| *inner > parent).last()
        };
        std::iter::successors(Some(index), before).skip(1)
    }

    /// The elements that `index` refers to by these numbers.
    pub(crate) fn referred<'a>(&'a self, index: usize, ids: &'a [NodeId]) -> impl Iterator<Item = usize> + 'a {
        let document = self.nodes[index].document;
        ids.iter().filter_map(move |node| self.index_of(Key { document, node: *node }))
    }

    /// The texts in a subtree that a person cannot see.
    pub(crate) fn hidden_texts(&self, within: Range<usize>) -> impl Iterator<Item = usize> {
        within.filter(|index| {
            let is_tooltip = || &*self.fact(*index).tag == "title";
            self.is_text(*index)
                && !self.is_seen(*index)
                && !self.nodes[*index].in_editor
                && !is_tooltip()
                && crate::words::has_words(self.spoken_text(*index))
        })
    }

    pub(crate) fn form_around(&self, index: usize) -> Option<usize> {
        self.lineage(index).find(|outer| self.tag(*outer) == "form")
    }

    /// The control that a click on this node works.
    pub fn control_around(&self, index: usize) -> Option<usize> {
        self.lineage(index).find_map(|at| if self.is_control(at) { Some(at) } else { self.labelled_control(at) })
    }

    /// The nearest node, from this one up, that means something to a person: a control, else a dialog, else any with a role.
    pub fn meaningful(&self, index: usize) -> usize {
        let dialog = || {
            let around = self.dialogs.iter().rfind(|dialog| self.subtree(**dialog).contains(&index));
            // A backdrop stands for its dialog.
            around
                .copied()
                .or(self.modal.filter(|modal| self.subtree(index).contains(modal) || self.text_of(index).is_empty()))
        };
        let telling =
            || self.lineage(index).find(|at| self.role(*at) != Role::Generic || !self.text_of(*at).is_empty());
        self.control_around(index)
            .or_else(dialog)
            .or_else(|| telling().filter(|at| self.tag(*at) != "body" && *at > 0))
            .unwrap_or(index)
    }
}
