//! Lays the mirrors of a tab out as one list, and decides what of it a person can see.

use std::{collections::hash_map::Entry, rc::Rc};

use tabreins_protocol::Role;

use super::{Document, Embedded, Key, Node, Sight, Tree};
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
    ancestry: Ancestry,
    /// The best that anything inside can be seen.
    at_best: Sight,
}

pub fn join<'a>(documents: &'a [Document<'a>]) -> Tree {
    let mut tree = Tree::default();
    let size: usize = documents.iter().map(|document| document.mirror.size()).sum();
    tree.nodes.reserve(2 * size);
    tree.indexes.reserve(size);
    let top = documents.first().and_then(|top| tree.open(top, top.mirror.root(), None));
    let mut stack: Vec<OpenNode<'a>> = top.into_iter().collect();
    while let Some(open) = stack.last_mut() {
        let place = open.next_child;
        open.next_child += 1;
        let inner = match open.fact.children.get(place) {
            Some(Child::Element(id)) => tree.open(open.document, *id, Some(open)),
            Some(Child::Text(text)) => tree.add_text(open, place, text),
            Some(Child::Generated(texts)) => tree.add_text(open, place, &texts.0),
            None if open.fact.is_frame() && place == open.fact.children.len() => tree.enter_frame(open, documents),
            None => {
                tree.close(open.index);
                stack.pop();
                None
            }
        };
        stack.extend(inner);
    }
    tree
}

impl Tree {
    fn open<'a>(
        &mut self,
        document: &'a Document<'a>,
        id: NodeId,
        parent: Option<&OpenNode<'a>>,
    ) -> Option<OpenNode<'a>> {
        let fact = document.mirror.fact(id)?;
        let index = self.nodes.len();
        let Entry::Vacant(entry) = self.indexes.entry(Key { document: document.key, node: id }) else { return None };
        entry.insert(index as u32);

        let around = parent.map_or(Sight::Seen, |parent| parent.at_best);
        let ancestry = parent.map(|parent| parent.ancestry).unwrap_or_default();
        let role = role_of(fact, ancestry);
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
        let inert = fact.attribute("inert").is_some() || parent.is_some_and(|parent| self.nodes[parent.index].inert);
        let mut node = self.next_node(fact, document, parent.map_or(0, |parent| parent.index));
        (node.role, node.sight, node.inert) = (role, sight, inert);
        self.nodes.push(node);
        self.joined_to_forms.extend(fact.form.map(|_| index));
        Some(OpenNode { index, document, fact, next_child: 0, ancestry: ancestry.inside(fact, role), at_best })
    }

    fn next_node(&self, fact: &Rc<Fact>, document: &Document<'_>, parent: usize) -> Node {
        Node {
            fact: fact.clone(),
            document: document.key,
            child: 0,
            parent: parent as u32,
            end: self.nodes.len() as u32 + 1,
            span: self.text.len() as u32..self.text.len() as u32,
            role: Role::Text,
            sight: Sight::Seen,
            inert: self.nodes.get(parent).is_some_and(|parent| parent.inert),
            pressable: false,
            in_editor: false,
        }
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
        let mut node = self.next_node(fact, parent.document, parent.index);
        (node.child, node.sight) = (place as u32, own.max(parent.at_best));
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

    fn enter_frame<'a>(&mut self, frame: &OpenNode<'a>, documents: &'a [Document<'a>]) -> Option<OpenNode<'a>> {
        match &frame.document.frames.iter().find(|(id, _)| *id == frame.fact.id)?.1 {
            Embedded::Document(key) => {
                let inner = documents.iter().find(|document| document.key == *key)?;
                self.open(inner, inner.mirror.root(), Some(&OpenNode { ancestry: Ancestry::default(), ..*frame }))
            }
            Embedded::Unread(reason) => {
                self.unread_frames.insert(frame.index, reason.clone());
                None
            }
        }
    }

    fn close(&mut self, index: usize) {
        (self.nodes[index].end, self.nodes[index].span.end) = (self.nodes.len() as u32, self.text.len() as u32);
        // A wrapper of no size is seen through what it holds.
        let shows = |child: usize| self.is_seen(child) && (!self.is_text(child) || !self.text_of(child).is_empty());
        if self.nodes[index].sight == Sight::Concealed && self.children(index).any(shows) {
            self.nodes[index].sight = Sight::Seen;
        }
        if is_set_apart(self.fact(index)) {
            words::push_gap(&mut self.text);
        } else if self.has(index, Flag::InlineBox) {
            self.after_inline_box = self.text.len();
        }
    }
}

fn is_set_apart(fact: &Fact) -> bool {
    !fact.has(Flag::Undisplayed) && (fact.has(Flag::Block) || fact.is_frame())
}
