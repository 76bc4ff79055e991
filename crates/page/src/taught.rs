//! What a page says about the input of a person who is showing a task.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use tabreins_protocol::Role;

use crate::{Tree, facts::Flag, items::is_item, words};

const LEVELS_CLIMBED: usize = 8;
/// A menu or a row is smaller than this.
const HOVERED_NODES: usize = 400;

/// What a press on an element can be for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressed {
    Control,
    /// Mostly to type there.
    Field,
    /// A canvas, a map or a slider, where the place matters.
    Surface,
    /// Text or empty space.
    Plain,
}

impl Tree {
    /// The element that a press on this node means.
    pub fn meant_by_press(&self, index: usize) -> (usize, Pressed) {
        let editor = self.lineage(index).find(|at| self.has(*at, Flag::Editable));
        let control = self.control_around(index).filter(|at| editor.is_none_or(|editor| *at > editor));
        match control.or(editor) {
            _ if editor.is_none() && self.tag(index) == "canvas" => (index, Pressed::Surface),
            Some(at) if self.role(at) == Role::Slider => (at, Pressed::Surface),
            Some(at) if self.is_typed_into(at) || self.tag(at) == "select" => (at, Pressed::Field),
            Some(at) => (at, Pressed::Control),
            None => (index, Pressed::Plain),
        }
    }

    fn is_typed_into(&self, index: usize) -> bool {
        let is_input = matches!(self.tag(index), "input" | "textarea") && crate::roles::holds_a_value(self.role(index));
        is_input || self.has(index, Flag::Editable)
    }

    pub fn is_within(&self, index: usize, outer: usize) -> bool {
        self.subtree(outer).contains(&index)
    }

    /// An editor's text, and whether that is all of it.
    pub fn editor_content(&self, index: usize) -> (String, bool) {
        (self.value(index), !self.has(index, Flag::PartlyDrawn))
    }

    /// The same for two moments between which nothing has opened, closed or been chosen.
    pub fn digest_of_controls(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for index in
            (0..self.nodes.len()).filter(|at| self.is_control(*at) || self.is_seen(*at) && is_item(self.role(*at)))
        {
            let mut states = self.states(index);
            // Leaving a field brings these about.
            states.retain(|state| !matches!(*state, "invalid" | "disabled" | "busy"));
            let name = if self.is_control(index) { words::without_numbers(&self.name(index)) } else { String::new() };
            (self.role(index), name, states).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// The menu entry or row that shows this element while the pointer is over it, if it was hidden `before`.
    pub fn hovered_for(&self, index: usize, before: &Tree) -> Option<usize> {
        let was_seen = |at: usize| before.index_of(self.key(at)).is_some_and(|at| before.is_seen(at));
        let mut around =
            self.lineage(index).take(LEVELS_CLIMBED).take_while(|at| self.subtree(*at).len() < HOVERED_NODES);
        let owner = around.find(|at| {
            was_seen(*at)
                && !self.text_of(*at).is_empty()
                && self.subtree(*at).any(|it| self.is_text(it) && was_seen(it))
        });
        let owner =
            owner.filter(|owner| !was_seen(index) && !matches!(self.tag(*owner), "body" | "html" | "main" | "form"))?;
        let was_hidden_there = before.index_of(self.key(index)).is_some() || is_item(self.role(owner));
        let label =
            self.subtree(owner).find(|at| self.is_text(*at) && was_seen(*at) && words::has_words(self.text_of(*at)))?;
        let label = self.index_of(self.key(label)).filter(|_| was_hidden_there)?;
        Some(self.control_around(label).filter(|control| *control >= owner).unwrap_or(label))
    }
}
