//! Which elements get a line, and what it says.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use tabreins_protocol::{Role, quote::shortened};

use super::{Content, ShownValue};
use crate::{
    Tree,
    facts::Flag,
    roles::{holds_a_value, is_cell, is_dialog},
    words,
};

/// A longer name is cut, and the text inside the element is listed under it.
pub const CONTROL_NAME_CHARS: usize = 150;
const NAME_CHARS: usize = 600;
const VALUE_CHARS: usize = 1_000;
/// No lines are listed under an editor of code, so its value holds more.
const CODE_CHARS: usize = 2_400;
/// A row with more than this is a page's layout, and not a record.
const ROW_BYTES: usize = 600;
const ROW_NODES: usize = 400;

/// Roles that say little alone, and take the text that they start with onto their own line.
pub fn takes_first_text(role: Role) -> bool {
    matches!(role, Role::Alert | Role::ListItem | Role::Status | Role::Timer | Role::Tooltip)
}

/// Roles whose name stands for the text inside them.
pub fn covers_its_text(role: Role) -> bool {
    role.is_control() || is_cell(role) || matches!(role, Role::Heading | Role::Row)
}

impl Content {
    pub fn new(role: Role, name: String) -> Content {
        let (hint, href, level, required, states) = Default::default();
        Content { role, name, hint, value: ShownValue::Empty, date_format: None, href, level, required, states }
    }
}

impl Tree {
    /// The line of a visible element, unless it is a mere wrapper.
    pub(super) fn describe(&self, index: usize) -> Option<Content> {
        use Role::*;
        let (role, fact) = (self.role(index), self.fact(index));
        let is_named = || fact.filled("aria-label").is_some() || !fact.labelled_by.is_empty();
        let has_line = match role {
            _ if self.is_control(index) => true,
            Generic | List | Paragraph | Code | Document | Application if self.is_scroll_pane(index) => {
                return Some(self.content(index, Scrollable));
            }
            Blockquote | Caption | Code | Definition | Document | Generic | Math | Paragraph | RowGroup | ScrollBar
            | Separator | Term => false,
            Group => is_named() || matches!(&*fact.tag, "fieldset" | "optgroup"),
            Application | Feed | Figure | List | Note => is_named(),
            role if is_cell(role) => !self.states(index).is_empty(),
            _ => true,
        };
        has_line.then(|| self.content(index, role))
    }

    pub(crate) fn is_scroll_pane(&self, index: usize) -> bool {
        self.has(index, Flag::Scrolls) && self.tag(index) != "body"
    }

    pub(crate) fn content(&self, index: usize, role: Role) -> Content {
        let fact = self.fact(index);
        let mut content = Content::new(role, self.line_name(index));
        let is_named_later = takes_first_text(role) && !self.text_of(index).is_empty();
        if content.name.is_empty() && self.is_control(index) && !is_named_later {
            content.hint = self.hint(index);
        }
        content.value = self.shown_value(index);
        content.date_format = self.date_format(index);
        content.states = self.states(index);
        let is_cut = |value: &str| self.is_code_editor(index) && value.chars().count() >= CODE_CHARS;
        if fact.has(Flag::PartlyDrawn) || matches!(&content.value, ShownValue::Shown(value) if is_cut(value)) {
            content.states.push("excerpt");
        }
        content.required = fact.attribute("required").is_some() || fact.attribute_is("aria-required", "true");
        if role == Role::Link {
            content.href = fact.attribute("href").unwrap_or_default().to_owned();
        } else if role == Role::Heading {
            let level = fact.attribute("aria-level").or(fact.tag.strip_prefix('h'));
            content.level = level.and_then(|level| level.parse().ok()).unwrap_or(2);
        }
        content
    }

    /// The name as a line gives it.
    pub(crate) fn line_name(&self, index: usize) -> String {
        let role = self.role(index);
        let name = match role {
            Role::Row => return shortened(&self.row_text(index), NAME_CHARS),
            Role::Tooltip => self.given_name(index),
            _ => self.name(index),
        };
        shortened(&words::tidy(&name), if role.is_control() { CONTROL_NAME_CHARS } else { NAME_CHARS })
    }

    /// The cells of a row, less the buttons and fields that are listed under it.
    pub(crate) fn row_text(&self, row: usize) -> String {
        let is_structure = |inner: usize| matches!(self.role(inner), Role::Row | Role::Table) && self.is_seen(inner);
        if self.text_of(row).len() > ROW_BYTES
            || self.subtree(row).len() > ROW_NODES
            || self.descendants(row).any(is_structure)
        {
            return String::new();
        }
        let mut text = String::new();
        let (mut index, mut cells) = (row + 1, 0);
        let mut start = None;
        while index <= self.end(row) {
            let at_end = index == self.end(row);
            let is_cell = !at_end && is_cell(self.role(index)) && self.is_seen(index);
            let is_listed = !at_end
                && self.is_control(index)
                && !matches!(self.role(index), Role::Link | Role::Clickable)
                && !is_cell;
            if at_end || is_cell || is_listed {
                if let Some((first, last)) = start.take() {
                    text.extend([self.indentation(first, last), words::tidy(&self.marked_text(first, last))]);
                }
                words::push_gap(&mut text);
                text += if is_cell && cells > 0 { "| " } else { "" };
                cells += usize::from(is_cell);
            } else if self.is_text(index) {
                start = Some((start.map_or(index, |(first, _)| first), index));
            }
            index = if is_listed { self.end(index) } else { index + 1 };
        }
        text.trim_end_matches([' ', '|']).to_owned()
    }

    fn shown_value(&self, index: usize) -> ShownValue {
        if let Some(reason) = self.unread_because(index) {
            return ShownValue::Unread(reason.to_owned());
        }
        match self.value(index) {
            value if value.is_empty() => ShownValue::Empty,
            value if self.is_sensitive(index) => ShownValue::Hidden(FxBuildHasher.hash_one(value)),
            value if self.is_code_editor(index) => ShownValue::Shown(shortened(&value, CODE_CHARS)),
            value => ShownValue::Shown(shortened(&value, VALUE_CHARS)),
        }
    }

    pub(super) fn is_sensitive_editor(&self, index: usize) -> bool {
        self.has(index, Flag::Editable) && self.is_sensitive(index)
    }

    pub(super) fn deserves_ref(&self, index: usize, role: Role) -> bool {
        let is_surface = matches!(role, Role::Audio | Role::Canvas | Role::Iframe | Role::RadioGroup | Role::Video);
        (self.is_control(index) && self.tag(index) != "option")
            || is_surface
            || is_dialog(role)
            || self.is_scroll_pane(index)
    }

    /// The labels of the visible fields under `root`, each with its field.
    pub(super) fn spoken_labels(&self, root: usize) -> FxHashMap<usize, usize> {
        let mut spoken = FxHashMap::default();
        for index in self.judged().filter(|index| self.subtree(root).contains(index) && self.is_control(*index)) {
            let fact = self.fact(index);
            let is_field = holds_a_value(self.role(index))
                || matches!(self.role(index), Role::Checkbox | Role::Radio | Role::Switch);
            let by_reference = if is_field { &*fact.labelled_by } else { &[] };
            for label in self.labels_of(index).chain(self.referred(index, by_reference)) {
                spoken.insert(label, index);
            }
        }
        spoken
    }
}
