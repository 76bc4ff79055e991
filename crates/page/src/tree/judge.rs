//! What takes the whole tree to decide: controls that have no role, controls behind styled labels, and modal dialogs.

use tabreins_protocol::Role;

use super::{Sight, Tree};
use crate::{facts::Flag, roles::is_dialog};

/// An element with a listener and more text than this is listening for its descendants, and is no button.
const LISTENER_TEXT_BYTES: usize = 200;
const POINTER_TEXT_BYTES: usize = 2_000;

impl Tree {
    pub(super) fn judge(&mut self) {
        self.reveal_labelled_controls();
        self.find_pressables();
        self.find_dialogs();
    }

    /// The control that a `label` element stands for.
    pub(crate) fn labelled_control(&self, label: usize) -> Option<usize> {
        self.labelled_controls.get(&label).copied()
    }

    fn reveal_labelled_controls(&mut self) {
        for index in 0..self.nodes.len() {
            if self.is_text(index) || self.fact(index).labels.is_empty() {
                continue;
            }
            let labels: Vec<usize> = self.referred(index, &self.fact(index).labels).collect();
            let is_pressed_by_label = self.fact(index).is_input(&["checkbox", "radio", "file"]);
            if is_pressed_by_label && labels.iter().any(|label| self.is_seen(*label)) {
                self.nodes[index].sight = Sight::Seen;
            }
            if self.is_seen(index) {
                self.labelled_controls.extend(labels.into_iter().map(|label| (label, index)));
            }
        }
    }

    fn find_pressables(&mut self) {
        // Inner elements come first, so that the outer ones know whether they hold a control.
        let mut next_control = usize::MAX;
        let covered = self.inside_controls();
        for index in (0..self.nodes.len()).rev() {
            let inner = Some(next_control).filter(|control| *control < self.end(index));
            if !covered[index] && self.takes_clicks(index, inner) {
                let grabbed = self.has(index, Flag::Grabbable) && !self.has(index, Flag::Pointer);
                let node = &mut self.nodes[index];
                node.pressable = true;
                if matches!(node.role, Role::Generic | Role::Paragraph | Role::Code) {
                    node.role = match &*node.fact.tag {
                        _ if grabbed => Role::Draggable,
                        "a" => Role::Link,
                        _ => Role::Clickable,
                    };
                }
            }
            if self.is_control(index) {
                next_control = index;
            }
        }
    }

    /// For each node, whether it is part of a control or of a control's label.
    fn inside_controls(&self) -> Vec<bool> {
        let mut inside = vec![false; self.nodes.len()];
        for index in 1..self.nodes.len() {
            let parent = self.nodes[index].parent as usize;
            let role = self.role(parent);
            let is_whole =
                role.is_control() && !matches!(role, Role::Listbox | Role::Combobox | Role::TreeItem | Role::Tab);
            inside[index] = inside[parent] || is_whole || self.labelled_control(index).is_some();
        }
        inside
    }

    fn takes_clicks(&self, index: usize, inner_control: Option<usize>) -> bool {
        let role = self.role(index);
        if self.is_text(index)
            || role.is_control()
            || !self.is_seen(index)
            || matches!(self.tag(index), "html" | "body")
        {
            return false;
        }
        let (fact, text) = (self.fact(index), self.text_of(index));
        let invites = fact.has(Flag::Pointer) || fact.has(Flag::Grabbable);
        let is_focusable_cell = role == Role::GridCell && fact.attribute("tabindex").is_some();
        match inner_control {
            Some(control) => invites && text.len() <= POINTER_TEXT_BYTES && text != self.text_of(control),
            None if invites => text.len() <= POINTER_TEXT_BYTES,
            None => {
                is_focusable_cell
                    || (fact.has(Flag::Listening) && text.len() <= LISTENER_TEXT_BYTES && !text.contains('\n'))
            }
        }
    }

    fn find_dialogs(&mut self) {
        let is_open = |index: &usize| is_dialog(self.role(*index)) && self.is_seen(*index);
        let mut dialogs: Vec<usize> = (0..self.nodes.len()).filter(is_open).collect();
        let is_modal = |dialog: usize| self.has(dialog, Flag::Modal) || self.has(dialog, Flag::Backdrop);
        let is_on_top =
            |dialog: usize| self.lineage(dialog).chain(self.children(dialog)).any(|at| self.has(at, Flag::OnTop));
        dialogs.sort_by_key(|dialog| (is_modal(*dialog), self.has(*dialog, Flag::Modal), is_on_top(*dialog)));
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
