//! What takes the whole tree to decide: controls that have no role, controls behind styled labels, and modal dialogs.

use tabreins_protocol::{Role, order::Order};

use super::{Concern, Node, Sight, Tree};
use crate::{
    facts::{Fact, Flag},
    roles::is_dialog,
};

/// An element with a listener and more text than this is listening for its descendants, and is no button.
const LISTENER_TEXT_BYTES: usize = 200;
const THUMB_TEXT_BYTES: usize = 40;
const ENTRIES_OF_A_LIST: usize = 3;
const MENU_ENTRY_BYTES: usize = 40;
const POINTER_TEXT_BYTES: usize = 2_000;

/// Every element that a rule here starts from must be `Judged`, since no other is looked at.
pub(super) fn concern_of(fact: &Fact, role: Role) -> Concern {
    use Role::*;
    let has_any = |flags: &[Flag]| flags.iter().any(|flag| fact.has(*flag));
    let refers = !(fact.labels.is_empty() && fact.labelled_by.is_empty() && fact.described_by.is_empty());
    match role {
        _ if refers || fact.form.is_some() || &*fact.tag == "input" => Concern::Judged,
        _ if has_any(&[Flag::Editable, Flag::DrawnEditor]) => Concern::Judged,
        Button | Link => Concern::PlainControl,
        Alert | AlertDialog | Dialog | List | RowGroup => Concern::Judged,
        GridCell | ListItem if fact.attribute("tabindex").is_some() => Concern::Judged,
        _ if role.is_control() || has_any(&[Flag::Pointer, Flag::Listening, Flag::Grabbable]) => Concern::Judged,
        _ => Concern::None,
    }
}

impl Node {
    /// All that judging decides about a node and that its line depends on.
    pub(super) fn judgement(&self) -> (Role, Sight, bool, bool) {
        (self.role, self.sight, self.pressable, self.in_editor)
    }
}

impl Tree {
    pub(super) fn judge(&mut self) {
        let judged: Vec<usize> = self.judged().collect();
        self.reveal_restyled_controls(&judged);
        self.find_editor_parts(&judged);
        self.find_labels_beside(&judged);
        self.find_pressables();
        self.note_pressables();
        self.find_close_icons();
        self.note_pressables();
        self.find_dialogs(&judged);
    }

    /// The node, for judging to change.
    pub(super) fn revise(&mut self, index: usize) -> &mut Node {
        self.revised.push(index);
        &mut self.nodes[index]
    }

    fn note_pressables(&mut self) {
        let is_new = |at: &usize| self.nodes[*at].pressable && self.notable.binary_search(at).is_err();
        let new: Vec<usize> = self.revised.iter().copied().filter(is_new).collect();
        if !new.is_empty() {
            self.notable.extend(new);
            self.notable.order();
            self.notable.dedup();
        }
    }

    /// The control that a `label` element stands for.
    pub(crate) fn labelled_control(&self, label: usize) -> Option<usize> {
        self.labelled_controls.get(&label).copied()
    }

    fn reveal_restyled_controls(&mut self, judged: &[usize]) {
        for &index in judged {
            if self.is_stand_in_input(index) || self.is_slider_in_thumb(index) {
                self.revise(index).sight = Sight::Seen;
            }
            if self.fact(index).labels.is_empty() {
                continue;
            }
            let labels: Vec<usize> = self.referred(index, &self.fact(index).labels).collect();
            let is_pressed_by_label = self.fact(index).is_input(&["checkbox", "radio", "file"]);
            if is_pressed_by_label && labels.iter().any(|label| self.is_seen(*label)) {
                self.revise(index).sight = Sight::Seen;
            }
            if self.is_seen(index) {
                self.labelled_controls.extend(labels.into_iter().map(|label| (label, index)));
            }
        }
    }

    fn find_labels_beside(&mut self, judged: &[usize]) {
        for &field in judged {
            if let Some(label) =
                (self.is_field(field) && self.is_seen(field)).then(|| self.find_label_beside(field)).flatten()
            {
                self.labels_beside.insert(field, label);
                self.labelled_controls.insert(label, field);
            }
        }
    }

    /// Custom selects draw their own box, and keep the focus in an input that cannot be seen.
    fn is_stand_in_input(&self, index: usize) -> bool {
        self.role(index) == Role::Combobox
            && self.tag(index) == "input"
            && self.nodes[index].sight < Sight::Absent
            && self.lineage(index).skip(1).take(3).any(|at| {
                let is_drawn = !self.text_of(at).is_empty() || self.has(at, Flag::Pointer);
                self.is_seen(at) && is_drawn && self.text_of(at).len() <= LISTENER_TEXT_BYTES
            })
            && self.parent(index).is_some_and(|parent| {
                let is_own_box =
                    self.has(parent, Flag::Transparent) && self.children(parent).all(|at| !self.is_text(at));
                self.nodes[parent].sight <= Sight::Concealed || is_own_box
            })
    }

    /// Custom sliders draw their own thumb, and keep the value in a clipped input inside it.
    fn is_slider_in_thumb(&self, index: usize) -> bool {
        self.fact(index).is_input(&["range"])
            && self.nodes[index].sight < Sight::Absent
            && self.lineage(index).skip(1).take(2).any(|at| {
                self.is_seen(at) && !self.has(at, Flag::BoxClipped) && self.text_of(at).len() <= THUMB_TEXT_BYTES
            })
    }

    fn find_pressables(&mut self) {
        // Inner elements come first, so that the outer ones know whether they hold a control.
        let mut next_control = usize::MAX;
        for (place, is_covered) in self.inside_controls().into_iter().enumerate().rev() {
            let index = self.notable[place];
            let may_be = !is_covered && self.nodes[index].concern == Concern::Judged;
            let inner = Some(next_control).filter(|control| *control < self.end(index));
            let entries = if may_be && inner.is_none() { self.delegated_entries(index) } else { Vec::new() };
            if let Some(first) = entries.first() {
                next_control = *first;
                entries.into_iter().for_each(|entry| self.make_pressable(entry));
            } else if may_be && self.takes_clicks(index, inner) {
                self.make_pressable(index);
            }
            if self.is_control(index) {
                next_control = index;
            }
        }
    }

    pub(super) fn make_pressable(&mut self, index: usize) {
        let grabbed = self.has(index, Flag::Grabbable) && !self.has(index, Flag::Pointer);
        let node = self.revise(index);
        node.pressable = true;
        if matches!(node.role, Role::Generic | Role::Paragraph | Role::Code) {
            node.role = match &*node.fact.tag {
                _ if grabbed => Role::Draggable,
                "a" => Role::Link,
                _ => Role::Clickable,
            };
        }
    }

    /// The entries of a list that listens on their behalf.
    fn delegated_entries(&self, list: usize) -> Vec<usize> {
        let is_list = matches!(self.role(list), Role::List | Role::RowGroup);
        let is_wrapper = |at: &usize| {
            self.role(*at) == Role::Generic && self.tag(*at) != "body" && self.text_of(*at) == self.text_of(list)
        };
        let wrappers = self.lineage(list).skip(1).take(if is_list { 2 } else { 0 }).take_while(is_wrapper);
        let listens = self.has(list, Flag::Listening) || self.has(list, Flag::Pointer) || { wrappers }
            .any(|at| self.has(at, Flag::Pointer));
        if !listens || self.role(list).is_control() || matches!(self.tag(list), "html" | "body") {
            return Vec::new();
        }
        let entries: Vec<usize> =
            self.children(list).filter(|child| self.is_seen(*child) && !self.text_of(*child).is_empty()).collect();
        let looks = |entry: usize| {
            (self.tag(entry), self.fact(entry).attribute("class").and_then(|class| class.split(' ').next()))
        };
        let is_entry = |entry: &usize| {
            let is_boxed = self.has(*entry, Flag::Block) || self.has(*entry, Flag::InlineBox);
            is_boxed
                && self.text_of(*entry).len() <= LISTENER_TEXT_BYTES
                && (is_list || looks(*entry) == looks(entries[0]))
        };
        let are_alike = (is_list || entries.len() >= ENTRIES_OF_A_LIST) && entries.iter().all(is_entry);
        // The lines of a card are alike too, but there a title comes with figures or sentences.
        let is_menu_entry = |entry: &usize| {
            let text = self.text_of(*entry);
            self.has(*entry, Flag::Block)
                && text.len() <= MENU_ENTRY_BYTES
                && !text.contains(|c: char| c.is_numeric() || ".,".contains(c))
        };
        let is_card = || self.has(list, Flag::Pointer) && !entries.iter().all(is_menu_entry);
        if are_alike && (is_list || !is_card()) { entries } else { Vec::new() }
    }

    /// Whether the first two things that a box says are controls of one kind, side by side.
    pub(crate) fn starts_with_menu(&self, index: usize) -> bool {
        let mut worded = self.texts_and_controls(index);
        let (Some(first), Some(second)) = (worded.next(), worded.next()) else { return false };
        let holders = |at: usize| self.lineage(at).skip(1).take(2).map(|holder| (self.tag(holder), holder));
        !self.is_text(first)
            && self.role(first) == self.role(second)
            && holders(first).zip(holders(second)).any(|(one, other)| one == other)
            && holders(first).zip(holders(second)).all(|(one, other)| one.0 == other.0)
    }

    /// The outermost controls with text in a box, and the texts outside them.
    pub(crate) fn texts_and_controls(&self, index: usize) -> impl Iterator<Item = usize> {
        let end = self.end(index);
        let next =
            move |at: &usize| Some(if self.is_control(*at) { self.end(*at) } else { at + 1 }).filter(|at| *at < end);
        let all = std::iter::successors(Some(index + 1).filter(|at| *at < end), next);
        all.filter(|at| (self.is_text(*at) || self.is_control(*at)) && !self.text_of(*at).is_empty())
    }

    /// For each notable node, whether it is part of a control or of a control's label.
    fn inside_controls(&self) -> Vec<bool> {
        let mut labels: Vec<usize> = self.labelled_controls.keys().copied().filter(|label| *label > 0).collect();
        labels.order();
        let (mut labels, mut until) = (labels.into_iter().peekable(), 0);
        let is_inside = |&index: &usize| {
            while let Some(label) = labels.next_if(|label| *label <= index) {
                until = until.max(self.end(label));
            }
            let (is_inside, role) = (index < until, self.role(index));
            if role.is_control() && !matches!(role, Role::Listbox | Role::Combobox | Role::TreeItem | Role::Tab) {
                until = until.max(self.end(index));
            }
            is_inside
        };
        self.notable.iter().map(is_inside).collect()
    }

    fn takes_clicks(&self, index: usize, inner_control: Option<usize>) -> bool {
        let role = self.role(index);
        if role.is_control()
            || !self.is_seen(index)
            || self.nodes[index].in_editor
            || matches!(self.tag(index), "html" | "body")
        {
            return false;
        }
        let (fact, text) = (self.fact(index), self.text_of(index));
        let invites = fact.has(Flag::Pointer) || fact.has(Flag::Grabbable);
        // The cells inside a canvas have no place for a pointer to go to.
        let is_focusable_item = matches!(role, Role::GridCell | Role::ListItem)
            && fact.attribute("tabindex").is_some()
            && !self.lineage(index).take(6).any(|at| self.tag(at) == "canvas");
        let is_only_a_menu = || {
            fact.has(Flag::Pointer)
                && self.starts_with_menu(index)
                && !self.texts_and_controls(index).any(|at| self.is_text(at))
        };
        match inner_control {
            Some(control) => {
                invites && text.len() <= POINTER_TEXT_BYTES && text != self.text_of(control) && !is_only_a_menu()
            }
            None if invites => text.len() <= POINTER_TEXT_BYTES,
            None => {
                is_focusable_item
                    || (fact.has(Flag::Listening) && text.len() <= LISTENER_TEXT_BYTES && !text.contains('\n'))
            }
        }
    }

    fn find_dialogs(&mut self, judged: &[usize]) {
        let is_open = |index: &usize| is_dialog(self.role(*index)) && self.is_seen(*index);
        let mut dialogs: Vec<usize> = judged.iter().copied().filter(is_open).collect();
        let is_modal = |dialog: usize| self.has(dialog, Flag::Modal) || self.has(dialog, Flag::Backdrop);
        let is_on_top =
            |dialog: usize| self.lineage(dialog).chain(self.children(dialog)).any(|at| self.has(at, Flag::OnTop));
        dialogs.order_by_key(|dialog| (is_modal(*dialog), self.has(*dialog, Flag::Modal), is_on_top(*dialog)));
        let modals: Vec<usize> = dialogs.iter().rev().copied().filter(|dialog| is_modal(*dialog)).collect();

        // Each document has at most one dialog that shuts the rest of it off.
        let mut settled = Vec::new();
        for modal in modals {
            let document = self.nodes[modal].document;
            if !settled.contains(&document) && !self.nodes[modal].inert {
                settled.push(document);
                self.shut_off_around(modal);
                self.modal = self.modal.or(Some(modal));
            }
        }
        self.dialogs = dialogs;
    }

    fn shut_off_around(&mut self, modal: usize) {
        let document = self.nodes[modal].document;
        let root = self.lineage(modal).take_while(|at| self.nodes[*at].document == document).last().unwrap_or(modal);
        let is_native = self.has(modal, Flag::Modal);
        let mut index = root;
        while index < self.end(root) {
            let holds_modal = self.subtree(index).contains(&modal);
            // Scripted dialogs put their menus and toasts elsewhere in the document, above the backdrop.
            let floats = !is_native && !holds_modal && self.has(index, Flag::OnTop);
            if index == modal || floats {
                index = self.end(index);
            } else {
                self.nodes[index].inert |= !holds_modal;
                index += 1;
            }
        }
    }
}
