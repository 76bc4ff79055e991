//! Lays the mirrors of a tab out as one list, and decides what of it a person can see.

use std::{cell::OnceCell, collections::hash_map::Entry, rc::Rc};

use rustc_hash::FxHashMap;
use tabreins_protocol::Role;

use super::{
    AsBuilt, Concern, Document, Embedded, Inherited, Key, Node, Sight, Tree, judge::concern_of, reuse::Earlier,
};
use crate::{
    facts::{Child, Fact, Flag, NodeId},
    roles::{Ancestry, role_of},
    words,
};

/// An element whose children are being added.
struct OpenNode<'a> {
    index: usize,
    document: &'a Document<'a>,
    fact: &'a Rc<Fact>,
    next_child: usize,
    inside: Inherited,
}

struct Builder<'a, 'e> {
    tree: Tree,
    /// Of the elements that were built, and not copied.
    indexes: FxHashMap<Key, u32>,
    earlier: Option<&'a mut Earlier<'e>>,
}

/// With an `earlier` tree, only the elements that were not copied from it have their index noted.
pub(super) fn join<'a>(documents: &'a [Document<'a>], earlier: Option<&mut Earlier<'_>>) -> Tree {
    let mut builder = Builder { tree: Tree::default(), indexes: FxHashMap::default(), earlier };
    if let Some(earlier) = &builder.earlier {
        earlier.reserve(&mut builder.tree);
    } else {
        builder.tree.nodes.reserve_exact(documents.iter().map(|document| document.mirror.nodes()).sum());
        builder.indexes.reserve(documents.iter().map(|document| document.mirror.size()).sum());
    }
    let top = documents.first().and_then(|top| builder.open(top, top.mirror.root(), None));
    let mut stack: Vec<OpenNode<'a>> = top.into_iter().collect();
    while let Some(open) = stack.last_mut() {
        let place = open.next_child;
        open.next_child += 1;
        let inner = match open.fact.children.get(place) {
            Some(Child::Element(id)) => builder.open(open.document, *id, Some(open)),
            Some(Child::Text(text)) => builder.tree.add_text(open, place, text),
            Some(Child::Generated(texts)) => builder.tree.add_text(open, place, &texts.0),
            None if open.fact.is_frame() && place == open.fact.children.len() => builder.enter_frame(open, documents),
            None => {
                builder.tree.close(open.index);
                stack.pop();
                None
            }
        };
        stack.extend(inner);
    }
    let revisions = documents.iter().map(|document| (document.key, document.mirror.revision())).collect();
    Tree { indexes: Rc::new(builder.indexes), revisions, ..builder.tree }
}

impl Builder<'_, '_> {
    /// Returns nothing for an element that was copied with all that is in it, or left out.
    fn open<'a>(
        &mut self,
        document: &'a Document<'a>,
        id: NodeId,
        parent: Option<&OpenNode<'a>>,
    ) -> Option<OpenNode<'a>> {
        let key = Key { document: document.key, node: id };
        if let Some((earlier, parent)) = self.earlier.as_mut().zip(parent)
            && earlier.copy(key, &mut self.tree, parent.index, parent.inside)
        {
            return None;
        }
        let (Some(fact), Entry::Vacant(entry)) = (document.mirror.fact(id), self.indexes.entry(key)) else {
            self.tree.incomplete.extend(parent.map(|parent| parent.index));
            return None;
        };
        entry.insert(self.tree.nodes.len() as u32);
        Some(self.tree.add_element(fact, document, parent))
    }

    fn enter_frame<'a>(&mut self, frame: &OpenNode<'a>, documents: &'a [Document<'a>]) -> Option<OpenNode<'a>> {
        self.tree.incomplete.push(frame.index);
        match &frame.document.frames.iter().find(|(id, _)| *id == frame.fact.id)?.1 {
            Embedded::Document(key) => {
                let inner = documents.iter().find(|document| document.key == *key)?;
                let inside = Inherited { ancestry: Ancestry::default(), ..frame.inside };
                self.open(inner, inner.mirror.root(), Some(&OpenNode { inside, ..*frame }))
            }
            Embedded::Unread(reason) => {
                self.tree.unread_frames.insert(frame.index, reason.clone());
                None
            }
        }
    }
}

impl Tree {
    fn add_element<'a>(
        &mut self,
        fact: &'a Rc<Fact>,
        document: &'a Document<'a>,
        parent: Option<&OpenNode<'a>>,
    ) -> OpenNode<'a> {
        let at_the_top = Inherited { at_best: Sight::Seen, ancestry: Ancestry::default(), inert: false };
        let from_above = parent.map_or(at_the_top, |parent| parent.inside);
        let (index, around, role) = (self.nodes.len(), from_above.at_best, role_of(fact, from_above.ancestry));
        let inherited = if fact.has(Flag::Transparent) { around.max(Sight::Disguised) } else { around };
        let own = match () {
            () if fact.has(Flag::Undisplayed) || fact.has(Flag::Invisible) => Sight::Absent,
            () if fact.has(Flag::BoxClipped) => Sight::Concealed,
            () => Sight::Seen,
        };
        // Sites lay a transparent native control over a drawing of their own.
        let is_select = &*fact.tag == "select" && !fact.attribute_is("tabindex", "-1");
        let is_overlay = own == Sight::Seen && (is_select || fact.is_input(&["checkbox", "radio", "file", "range"]));
        let sight = if is_overlay { around } else { own.max(inherited) };
        let at_best = if fact.is_frame() || matches!(&*fact.tag, "select" | "canvas") { sight } else { inherited };

        if is_set_apart(fact) || (fact.has(Flag::InlineBox) && self.text.ends_with(char::is_alphanumeric)) {
            words::push_gap(&mut self.text);
        }
        let inert = from_above.inert || fact.attribute("inert").is_some();
        let as_built = AsBuilt { role, sight, inert };
        let mut node = self.next_node(fact, document, parent.map_or(0, |parent| parent.index), from_above, as_built);
        node.concern = concern_of(fact, role);
        self.push(node);
        let inside = Inherited { at_best, ancestry: from_above.ancestry.inside(fact, role), inert };
        OpenNode { index, document, fact, next_child: 0, inside }
    }

    fn next_node(
        &self,
        fact: &Rc<Fact>,
        document: &Document<'_>,
        parent: usize,
        inherited: Inherited,
        as_built: AsBuilt,
    ) -> Node {
        Node {
            fact: fact.clone(),
            document: document.key,
            child: 0,
            parent: parent as u32,
            end: self.nodes.len() as u32 + 1,
            span: self.text.len() as u32..self.text.len() as u32,
            role: as_built.role,
            sight: as_built.sight,
            inert: as_built.inert,
            pressable: false,
            in_editor: false,
            name: OnceCell::new(),
            inherited,
            as_built,
            concern: Concern::None,
        }
    }

    pub(super) fn push(&mut self, node: Node) {
        if node.concern != Concern::None {
            self.notable.push(self.nodes.len());
        }
        self.nodes.push(node);
    }

    /// Returns nothing to open, as text has no children.
    fn add_text<'a>(&mut self, parent: &OpenNode<'a>, place: usize, text: &str) -> Option<OpenNode<'a>> {
        let fact = parent.fact;
        let own = match () {
            () if fact.has(Flag::Undisplayed) || fact.has(Flag::Invisible) => Sight::Absent,
            // White space parts words even when its element has no size.
            () if text.trim().is_empty() => Sight::Seen,
            () if fact.has(Flag::Camouflaged) => Sight::Disguised,
            () if fact.has(Flag::TextClipped) => Sight::Concealed,
            () => Sight::Seen,
        };
        // A box in a line is a word of its own, but a comma after it stays close.
        if self.after_inline_box == self.text.len() && !text.starts_with(['.', ',', ';', ':', '!', '?', ')', '’', '\''])
        {
            words::push_gap(&mut self.text);
        }
        let as_built = AsBuilt { role: Role::Text, sight: own.max(parent.inside.at_best), inert: parent.inside.inert };
        let mut node = self.next_node(fact, parent.document, parent.index, parent.inside, as_built);
        node.child = place as u32;
        // A closed select shows one option, and its line says which.
        let is_folded_away = &*fact.tag == "option" && !fact.has(Flag::Selected);
        match node.sight {
            Sight::Seen if is_folded_away => {}
            Sight::Seen if fact.has(Flag::Preformatted) => words::push_verbatim(&mut self.text, text),
            Sight::Seen => words::push_collapsed(&mut self.text, text, char::is_whitespace),
            _ => {}
        }
        node.span.end = self.text.len() as u32;
        self.nodes.push(node);
        None
    }

    fn close(&mut self, index: usize) {
        (self.nodes[index].end, self.nodes[index].span.end) = (self.nodes.len() as u32, self.text.len() as u32);
        // A wrapper of no size is seen through what it holds.
        let shows = |child: usize| self.is_seen(child) && (!self.is_text(child) || !self.text_of(child).is_empty());
        if self.nodes[index].sight == Sight::Concealed && self.children(index).any(shows) {
            (self.nodes[index].sight, self.nodes[index].as_built.sight) = (Sight::Seen, Sight::Seen);
        }
        if is_set_apart(self.fact(index)) {
            words::push_gap(&mut self.text);
        } else if self.has(index, Flag::InlineBox) {
            self.after_inline_box = self.text.len();
        }
    }
}

pub(super) fn is_set_apart(fact: &Fact) -> bool {
    !fact.has(Flag::Undisplayed) && (fact.has(Flag::Block) || fact.is_frame())
}
