//! Repeated items, such as rows and cards: what tells one from the next, and when one has been recycled.

use serde::{Deserialize, Serialize};
use tabreins_protocol::Role;

use crate::{
    Key, Tree,
    facts::{Flag, NodeId},
    roles::is_cell,
    words::{self, has_letters},
};

const LEVELS_CLIMBED: usize = 10;
pub(crate) const NODES_READ: usize = 120;
/// So many alike in a row are a list, whatever they say.
const SIBLINGS_OF_A_LIST: usize = 4;

pub(crate) struct Item<'a> {
    pub index: usize,
    /// Its first texts that its neighbour does not share.
    pub labels: Vec<&'a str>,
}

/// What an element was about when it got its ref.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Anchor {
    item: NodeId,
    pub labels: Vec<String>,
}

impl Tree {
    /// The row, list item or card that a node belongs to.
    pub(crate) fn item_of(&self, index: usize) -> Option<Item<'_>> {
        self.item_labelled(index, false, |_| true)
    }

    /// With `by_numbers`, a plain box that shows only a number is an item too.
    pub(crate) fn item_labelled(
        &self,
        index: usize,
        by_numbers: bool,
        may_label: impl Fn(usize) -> bool,
    ) -> Option<Item<'_>> {
        let in_document = |at: &usize| self.nodes[*at].document == self.nodes[index].document;
        self.lineage(index).take(LEVELS_CLIMBED).take_while(in_document).find_map(|at| {
            let is_declared = is_item(self.role(at));
            if !is_declared && (at == index || is_cell(self.role(at))) {
                return None;
            }
            let mut alike = self.neighbours(at).filter(|other| self.tag(*other) == self.tag(at));
            let neighbour = alike.find(|other| is_declared || self.holds_twin(*other, index));
            if !is_declared && neighbour.is_none() {
                return None;
            }
            let shared: Vec<&str> =
                neighbour.into_iter().flat_map(|other| self.labels_in(other)).map(|text| self.text_of(text)).collect();
            let is_own = |text: &usize| at != index && self.subtree(index).contains(text);
            let texts =
                self.labels_in(at).filter(|text| !is_own(text) && may_label(*text)).map(|text| self.text_of(text));
            let mut telling = texts.filter(|text| !shared.contains(text));
            let mut labels = vec![telling.next()?];
            // A number alone may be a position, or a count that the control itself changes.
            if !has_letters(labels[0]) {
                labels.extend(telling.find(|text| has_letters(text)));
            }
            (is_declared || by_numbers || labels.iter().any(|label| has_letters(label)))
                .then_some(Item { index: at, labels })
        })
    }

    /// The texts in an item that are not those of its buttons and fields.
    pub(crate) fn labels_in(&self, item: usize) -> impl Iterator<Item = usize> {
        let is_operated = move |at: usize| {
            at != item
                && matches!(self.role(at), Role::Button | Role::Combobox | Role::Listbox | Role::Menu | Role::Textbox)
        };
        self.descendants(item).take(NODES_READ).filter(move |inner| {
            self.is_text(*inner)
                && words::has_words(self.text_of(*inner))
                && !self.lineage(*inner).take_while(|at| *at >= item).any(is_operated)
        })
    }

    /// The elements on either side.
    fn neighbours(&self, index: usize) -> impl Iterator<Item = usize> {
        let before = |at: &usize| {
            let parent = self.parent(*at)?;
            self.lineage(at - 1).take(NODES_READ).find(|inner| *inner > parent && self.parent(*inner) == Some(parent))
        };
        let is_element = |at: &usize| !self.is_text(*at) && self.is_seen(*at);
        let previous = std::iter::successors(Some(index), before).skip(1).take(3).find(is_element);
        self.later_siblings(index).take(3).find(is_element).into_iter().chain(previous)
    }

    fn later_siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.parent(index).map_or(0, |parent| self.end(parent));
        std::iter::successors(Some(index), move |at| Some(self.end(*at)).filter(|next| *next < end)).skip(1)
    }

    /// Whether `container` holds a control like this one, but for any numbers in it.
    fn holds_twin(&self, container: usize, control: usize) -> bool {
        let letters = |index: usize| self.text_of(index).chars().filter(|character| character.is_alphabetic());
        let is_twin = |inner: usize| self.role(inner) == self.role(control) && letters(inner).eq(letters(control));
        self.subtree(container).take(NODES_READ).any(is_twin)
    }

    /// Whether the element is an entry of a list that has nothing to go by but its own text.
    fn is_bare_entry(&self, index: usize) -> bool {
        let text = self.text_of(index);
        let mut wrappers = self.lineage(index).take(LEVELS_CLIMBED).take_while(|at| self.text_of(*at) == text);
        let is_entry = |at: usize| {
            let mut alike = self.neighbours(at).filter(|other| self.tag(*other) == self.tag(at));
            let is_numbered = alike.any(|other| self.text_of(other) != text && self.holds_twin(other, index));
            let is_one_of_many = || {
                let siblings =
                    self.parent(at).into_iter().flat_map(|parent| self.children(parent)).take(4 * SIBLINGS_OF_A_LIST);
                siblings.filter(|other| self.tag(*other) == self.tag(at) && self.has(*other, Flag::Block)).count()
                    >= SIBLINGS_OF_A_LIST
            };
            // A button's text is often its state, as with Play and Pause.
            is_numbered
                || (matches!(self.role(index), Role::Clickable | Role::Draggable | Role::Link) && is_one_of_many())
        };
        !text.is_empty() && !crate::roles::holds_a_value(self.role(index)) && wrappers.any(is_entry)
    }

    pub(crate) fn anchor(&self, index: usize) -> Option<Anchor> {
        let item = self.item_of(index).or_else(|| {
            let first = self.labels_in(index).next().filter(|_| self.is_bare_entry(index))?;
            Some(Item { index, labels: vec![self.text_of(first)] })
        })?;
        Some(Anchor { item: self.key(item.index).node, labels: item.labels.into_iter().map(str::to_owned).collect() })
    }

    /// Whether the element's item has stopped showing what it showed.
    pub(crate) fn is_recycled(&self, index: usize, anchor: &Anchor) -> bool {
        let item = self
            .index_of(Key { node: anchor.item, ..self.key(index) })
            .filter(|item| self.subtree(*item).contains(&index) && self.is_seen(*item));
        item.is_some_and(|item| {
            let still_shows =
                |label: &String| self.descendants(item).take(4 * NODES_READ).any(|inner| self.text_of(inner) == label);
            !anchor.labels.iter().all(still_shows)
        })
    }
}

pub(crate) fn is_item(role: Role) -> bool {
    matches!(role, Role::Article | Role::ListItem | Role::Option | Role::Row | Role::TreeItem)
}
