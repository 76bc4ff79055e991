//! What the page shows around a control: its form, its dialog, and the text before it.

use tabreins_protocol::{Role, quote::shortened};

use super::{Control, Field, FieldKind, phrases::Words, vocabulary::CARD};
use crate::{
    Tree,
    facts::Flag,
    roles::is_dialog,
    sensitive::is_card_number,
    words::{self, tidy},
};

/// A part of the page with more nodes than this is no form of its own.
const NODES_OF_A_GROUP: usize = 300;
const LEVELS_TO_A_QUESTION: usize = 5;
const MOST_FIELDS: usize = 200;
const PROSE_CHARS: usize = 600;
const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '￥', '₩', '円', '원'];
pub(super) const NODES_SEARCHED: usize = 3_000;
pub(super) const NAME_CHARS: usize = 150;

pub(super) fn has_price(text: &str) -> bool {
    text.contains(CURRENCIES) && text.contains(|c: char| c.is_ascii_digit())
}

impl Tree {
    pub(super) fn with_surroundings(&self, index: usize, control: Control) -> Control {
        let (dialog, scope) = (self.dialog_around(index), self.scope_of(index));
        let field = |at: usize| {
            let (kind, is_on) = (self.kind_of(at), || self.states(at).contains(&"checked"));
            let value = match kind {
                FieldKind::Toggle => if is_on() { "✓" } else { "" }.to_owned(),
                _ if self.is_sensitive(at) && !self.value(at).is_empty() => "••••".to_owned(),
                _ => self.value(at),
            };
            Field { kind, name: self.field_name(at), value }
        };
        let heading = self.heading_for(index, dialog);
        let given = dialog.map(|dialog| tidy(&self.given_name(dialog))).filter(|name| !name.is_empty());
        let start = dialog.or(heading).or(scope).unwrap_or(index).max(index.saturating_sub(NODES_SEARCHED));
        let end = dialog.map_or(index, |dialog| self.end(dialog));
        Control {
            in_dialog: dialog.is_some(),
            page: self.main_heading(),
            is_beside_price: self.is_beside_price(index),
            title: shortened(&given.or(heading.map(|at| tidy(self.text_of(at)))).unwrap_or_default(), NAME_CHARS),
            prose: self.prose(start..end.max(start), heading),
            question: if dialog.is_none() { self.question_before(index) } else { String::new() },
            fields: scope.into_iter().flat_map(|scope| self.fields_of(scope)).map(field).collect(),
            ..control
        }
    }

    fn main_heading(&self) -> String {
        let first = (0..self.nodes.len()).take(NODES_SEARCHED).find(|at| self.tag(*at) == "h1" && self.is_seen(*at));
        first.map(|at| shortened(&tidy(self.text_of(at)), NAME_CHARS)).unwrap_or_default()
    }

    /// In the least part of the page that says more than its buttons do.
    fn is_beside_price(&self, index: usize) -> bool {
        let mut around = self.lineage(index).skip(1).take_while(|at| self.subtree(*at).len() <= NODES_OF_A_GROUP);
        around.find(|at| !self.prose(self.subtree(*at), None).is_empty()).is_some_and(|at| has_price(self.text_of(at)))
    }

    pub(super) fn dialog_around(&self, index: usize) -> Option<usize> {
        self.lineage(index).find(|at| is_dialog(self.role(*at)))
    }

    /// The form that a field or button belongs to, by its `form` attribute or by standing in it.
    pub fn form_of(&self, index: usize) -> Option<usize> {
        self.referred(index, self.fact(index).form.as_slice()).next().or_else(|| self.form_around(index))
    }

    /// Its form or dialog, or else the least part of the page that holds it, a field and a button.
    pub(super) fn scope_of(&self, index: usize) -> Option<usize> {
        let has = |at: usize, test: &dyn Fn(usize) -> bool| self.subtree(at).any(|it| self.is_control(it) && test(it));
        let small = || self.lineage(index).take_while(|at| self.subtree(*at).len() <= NODES_OF_A_GROUP);
        let is_group = |at: &usize| has(*at, &|it| self.is_field(it)) && has(*at, &|it| !self.is_field(it));
        let own = || Some(index).filter(|at| self.is_field(*at));
        self.form_of(index).or_else(|| self.dialog_around(index)).or_else(|| small().find(is_group)).or_else(own)
    }

    /// The members of a form, wherever they stand, or whatever lies in another scope.
    fn members_of(&self, scope: usize) -> impl Iterator<Item = usize> {
        let joined = self.judged().filter(move |at| self.fact(*at).form.is_some() && self.form_of(*at) == Some(scope));
        let (before, after): (Vec<_>, Vec<_>) =
            joined.filter(|at| !self.subtree(scope).contains(at)).partition(|at| *at < scope);
        let stays = move |at: &usize| {
            !self.is_text(*at)
                && (self.fact(*at).form.is_none() || self.tag(scope) != "form" || self.form_of(*at) == Some(scope))
        };
        before.into_iter().chain(self.subtree(scope).filter(stays)).chain(after)
    }

    /// A frame counts if it says that it takes a card. In a long list, only what is ticked does.
    pub(super) fn fields_of(&self, scope: usize) -> impl Iterator<Item = usize> {
        let counts = |at: &usize| {
            let is_unticked_row = || {
                self.kind_of(*at) == FieldKind::Toggle
                    && self.tag(self.parent(*at).unwrap_or(0)) == "td"
                    && !self.has(*at, Flag::Checked)
            };
            self.is_seen(*at)
                && (self.is_field(*at) && !is_unticked_row()
                    || self.fact(*at).is_frame() && self.kind_of(*at) == FieldKind::Card)
        };
        self.members_of(scope).filter(counts).take(MOST_FIELDS)
    }

    pub(super) fn is_submit_button(&self, index: usize) -> bool {
        let fact = self.fact(index);
        fact.is_input(&["submit", "image"])
            || self.tag(index) == "button"
                && !fact.attribute_is("type", "button")
                && !fact.attribute_is("type", "reset")
    }

    pub(super) fn submit_button_of(&self, form: usize) -> Option<usize> {
        self.members_of(form).find(|at| self.is_submit_button(*at))
    }

    pub(super) fn takes_text(&self, index: usize) -> bool {
        let is_drawn_select = self.role(index) == Role::Combobox && self.tag(index) != "input";
        matches!(self.role(index), Role::Textbox | Role::Searchbox | Role::SpinButton | Role::Combobox)
            && !is_drawn_select
            || matches!(self.tag(index), "textarea")
    }

    pub fn is_multiline(&self, index: usize) -> bool {
        self.tag(index) == "textarea" || self.lineage(index).any(|at| self.has(at, Flag::Editable))
    }

    pub(super) fn field_name(&self, index: usize) -> String {
        let name = Some(tidy(&self.name(index))).filter(|name| !name.is_empty());
        let row = || self.row_of(index, false).filter(|_| !self.takes_text(index)).map(|row| row.context());
        shortened(&name.or_else(row).unwrap_or_else(|| self.hint(index)), NAME_CHARS)
    }

    pub(super) fn kind_of(&self, index: usize) -> FieldKind {
        let fact = self.fact(index);
        let is_card = || {
            let written = ["autocomplete", "name", "id"].into_iter().filter_map(|key| fact.attribute(key));
            let names = written.map(|it| words::split(it).join(" ")).chain([self.name(index)]);
            is_card_number(&fact.value) || { names }.any(|name| CARD.is_in(&Words::of(&name)))
        };
        match self.role(index) {
            Role::Checkbox | Role::Radio | Role::Switch | Role::MenuItemCheckbox | Role::MenuItemRadio => {
                FieldKind::Toggle
            }
            Role::Searchbox => FieldKind::Search,
            Role::Combobox | Role::Listbox | Role::Slider => FieldKind::Choice,
            _ if is_card() => FieldKind::Card,
            _ if self.is_sensitive(index) => FieldKind::Secret,
            _ if self.is_multiline(index) => FieldKind::Lines,
            _ if self.lineage(index).any(|at| self.role(at) == Role::Search) => FieldKind::Search,
            _ => FieldKind::Line,
        }
    }

    /// A dialog's first heading, or else the last before the node that is not another section's.
    fn heading_for(&self, index: usize, dialog: Option<usize>) -> Option<usize> {
        let is_heading = |at: &usize| self.role(*at) == Role::Heading && self.is_seen(*at);
        if let Some(dialog) = dialog {
            return self.descendants(dialog).take(NODES_SEARCHED).find(is_heading);
        }
        let is_over = |at: &usize| self.lineage(*at).skip(1).take(2).any(|outer| self.subtree(outer).contains(&index));
        (0..index).rev().take(NODES_SEARCHED).filter(is_heading).find(is_over)
    }

    /// The nearest paragraph with a question in it, if no other button stands between it and this one's row of buttons.
    fn question_before(&self, index: usize) -> String {
        let own = self.lineage(index).take(2).last().unwrap_or(index);
        let outer = self.lineage(index).take(LEVELS_TO_A_QUESTION + 1).last().unwrap_or(index);
        let before = (outer..index).rev().take(NODES_SEARCHED);
        let mut near = before.take_while(|at| *at > own || !(self.role(*at) == Role::Button && self.is_seen(*at)));
        let asking = near.find(|at| self.is_text(*at) && self.text_of(*at).contains(['?', '？']));
        let block = asking.and_then(|text| self.lineage(text).find(|at| self.has(*at, Flag::Block)));
        block.map(|block| self.prose(block..self.end(block).min(index), None)).unwrap_or_default()
    }

    /// The text among these nodes that is no heading's, control's or label's.
    fn prose(&self, nodes: std::ops::Range<usize>, heading: Option<usize>) -> String {
        let (mut prose, mut at) = (String::new(), nodes.start);
        while at < nodes.end && prose.len() < PROSE_CHARS {
            let is_named = self.is_control(at) && self.role(at) != Role::Link || self.labelled_control(at).is_some();
            if Some(at) == heading || is_named && self.end(at) <= nodes.end {
                at = self.end(at);
                continue;
            }
            if self.is_text(at) {
                prose.extend([self.text_of(at), " "]);
            }
            at += 1;
        }
        shortened(&tidy(&prose), PROSE_CHARS)
    }
}
