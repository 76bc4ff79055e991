//! Editors of code, whose value stands for all that they draw.

use tabreins_protocol::Role;

use super::Tree;
use crate::{facts::Flag, roles::is_dialog};

impl Tree {
    /// It takes a line at a time, and what it shows is not its value.
    fn is_terminal(&self, index: usize) -> bool {
        self.has(index, Flag::DrawnEditor) && self.fact(index).attribute_is("aria-multiline", "false")
    }

    pub(crate) fn is_code_editor(&self, index: usize) -> bool {
        self.has(index, Flag::Editable)
            && (self.has(index, Flag::DrawnEditor) || self.has(index, Flag::Code))
            && !self.is_terminal(index)
    }

    /// As much of an editor's text as is in the page.
    pub(crate) fn editor_text(&self, index: usize) -> String {
        let fact = self.fact(index);
        if fact.has(Flag::DrawnEditor) || !fact.value.is_empty() {
            fact.value.to_string()
        } else {
            self.lines_in(self.descendants(index))
        }
    }

    /// The editor that this node is, or wraps and nothing more, if only the editor itself can tell its exact text.
    pub fn editor_to_ask(&self, root: usize) -> Option<usize> {
        let knows_more = |at: &usize| {
            self.is_seen(*at)
                && (self.has(*at, Flag::PartlyDrawn) || self.has(*at, Flag::DrawnEditor) && !self.is_terminal(*at))
        };
        let editor = self.subtree(root).find(knows_more)?;
        let is_elsewhere = |at: usize| {
            !self.subtree(editor).contains(&at)
                && !self.nodes[at].in_editor
                && (self.is_code_editor(at) || self.is_text(at) && !self.text_of(at).is_empty())
        };
        (!self.is_sensitive(editor) && !self.subtree(root).any(is_elsewhere)).then_some(editor)
    }

    /// Marks the lines, numbers, cursors and scroll bars. Suggestions, messages and buttons still speak for themselves.
    pub(super) fn find_editor_parts(&mut self, judged: &[usize]) {
        for &editor in judged {
            let is_drawn_terminal = || self.is_terminal(editor) && self.has(editor, Flag::PartlyDrawn);
            if !self.is_code_editor(editor) && !is_drawn_terminal() {
                continue;
            }
            let is_gutter = |before: &usize| {
                self.fact(*before).attribute_is("aria-hidden", "true")
                    && !self.is_text(*before)
                    && !self.text_of(*before).contains(char::is_alphabetic)
            };
            let gutter = self.earlier_siblings(editor).next().filter(is_gutter);
            for part in gutter.map_or(0..0, |gutter| self.subtree(gutter)) {
                self.revise(part).in_editor = true;
            }
            let mut part = editor + 1;
            while part < self.end(editor) {
                let role = self.role(part);
                let speaks = role.is_control()
                    || is_dialog(role)
                    || matches!(role, Role::Alert | Role::Menu | Role::Status | Role::Tooltip);
                self.revise(part).in_editor = !speaks || !self.is_seen(part);
                part = if self.nodes[part].in_editor { part + 1 } else { self.end(part) };
            }
        }
    }
}
