//! Which control an input works.

use std::hash::{Hash, Hasher};

use tabreins_protocol::{Role, guards::Risk, quote::shortened};

use super::{
    Control, FieldKind,
    phrases::Words,
    surroundings::{NAME_CHARS, NODES_SEARCHED, has_price},
    vocabulary::MESSAGE,
};
use crate::{
    Tree,
    facts::Flag,
    roles::is_dialog,
    words::{self, tidy},
};

const TEXT_OF_A_CONTROL: usize = 60;
/// A longer list holds countries or names, and no actions.
const OPTIONS_JUDGED: usize = 40;
const MOST_PRICES: usize = 50;

/// What is done to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Press,
    Space,
    Enter,
    ShiftEnter,
    /// Enter with Control or Command, which sends from any field.
    SendKeys,
    DeleteKey,
    AccessKey(char),
    /// The node's form is submitted.
    Submit,
    /// The option at this place in a `select` is chosen.
    Choose(usize),
    /// A key that may choose any option of a `select`.
    Step,
}

pub struct Worked {
    /// The control, or else the node that took the input.
    pub index: usize,
    pub control: Control,
}

impl Tree {
    /// The risky control that the input would work, if it works one.
    pub fn risky_control(&self, index: usize, trigger: Trigger) -> Option<(Worked, Risk)> {
        let worked = self.control_worked_by(index, trigger)?;
        let risk = worked.control.risk()?;
        Some((worked, risk))
    }

    pub fn control_worked_by(&self, index: usize, trigger: Trigger) -> Option<Worked> {
        let is_typed_into = self.lineage(index).any(|at| self.has(at, Flag::Editable)) || self.takes_text(index);
        let active = self.referred(index, self.fact(index).active.as_slice()).next();
        match trigger {
            Trigger::Press => self.pressed(index),
            Trigger::Space | Trigger::DeleteKey if is_typed_into => None,
            Trigger::Space => self.pressed(active.unwrap_or(index)).filter(|it| self.is_control(it.index)),
            Trigger::DeleteKey => Some(self.unnamed(index, "Delete")),
            Trigger::AccessKey(key) => {
                let has_key =
                    |at: &usize| !self.is_text(*at) && self.fact(*at).attribute_is("accesskey", &key.to_string());
                (0..self.nodes.len()).find(has_key).map(|at| self.worked(at))
            }
            Trigger::Choose(place) => {
                let option = self.descendants(index).filter(|at| self.tag(*at) == "option").nth(place)?;
                let control = Control { also_called: tidy(&self.name_if_shown(option)), ..self.by_itself(index) };
                Some(Worked { index, control: self.with_surroundings(index, control) })
            }
            Trigger::Step if self.tag(index) != "select" => None,
            Trigger::Step => {
                let options = self.descendants(index).filter(|at| self.tag(*at) == "option").take(OPTIONS_JUDGED);
                let mut choices = (0..options.count()).filter_map(|at| self.risky_control(index, Trigger::Choose(at)));
                choices.next().map(|(worked, _)| worked)
            }
            // Links and buttons take it for a plain Enter.
            Trigger::SendKeys if self.is_control(index) && !self.is_field(index) => {
                let own = self.pressed(index).filter(|it| it.control.risk().is_some());
                own.or_else(|| self.default_control(index, true))
            }
            Trigger::Submit | Trigger::SendKeys => self.default_control(index, true),
            Trigger::ShiftEnter if self.is_multiline(index) => None,
            Trigger::ShiftEnter => self.control_worked_by(index, Trigger::Enter),
            Trigger::Enter if active.is_some_and(|at| self.is_seen(at)) => self.pressed(active?),
            Trigger::Enter if self.is_multiline(index) => self.chat_box(index),
            Trigger::Enter if self.is_control(index) && !self.is_field(index) => self.pressed(index),
            Trigger::Enter if self.is_field(index) => {
                let own = self.pressed(index).filter(|it| it.control.risk().is_some());
                own.or_else(|| self.default_control(index, false))
            }
            // A dialog or a menu that has the focus hands Enter to one of its own.
            Trigger::Enter => {
                let is_layer = |at: &usize| is_dialog(self.role(*at)) || self.role(*at) == Role::Menu;
                self.risky_controls_in(self.lineage(index).find(is_layer).or(self.modal)?).next()
            }
        }
    }

    /// Every control that a click works, each with all that the page shows around it.
    pub fn pressable_controls(&self) -> impl Iterator<Item = Control> {
        let is_entered =
            |at: usize| self.is_field(at) && self.kind_of(at) != FieldKind::Toggle || self.tag(at) == "option";
        let controls =
            (0..self.nodes.len()).filter(move |at| self.is_control(*at) && !self.nodes[*at].inert && !is_entered(*at));
        controls.map(|at| self.with_surroundings(at, self.by_itself(at)))
    }

    /// Whether a press on this node may land on another control than the node's own.
    pub fn holds_controls(&self, index: usize) -> bool {
        let is_frame = |at: usize| !self.is_text(at) && self.fact(at).is_frame();
        is_frame(index) || self.descendants(index).any(|at| self.is_control(at) || is_frame(at))
    }

    /// Whether the node is the one risky control of a dialog.
    pub fn is_sole_risk_of_dialog(&self, index: usize) -> bool {
        self.dialog_around(index).is_some_and(|dialog| self.risky_controls_in(dialog).all(|it| it.index == index))
    }

    /// The dialog or row that tells the person which control this is.
    pub fn where_is(&self, worked: &Worked) -> String {
        let Control { in_dialog, title, prose, question, .. } = &worked.control;
        if !question.is_empty() && !worked.control.says_what_it_does() {
            return question.clone();
        }
        let row = || self.row_of(worked.index, false).map(|row| row.context());
        if *in_dialog { tidy(&format!("{title} {prose}")) } else { row().unwrap_or_else(|| title.clone()) }
    }

    /// Adds what a question about the control does not spell out: hidden values and, for a payment, the page's prices.
    pub fn hash_unsaid(&self, worked: &Worked, risk: Risk, hasher: &mut impl Hasher) {
        for field in self.scope_of(worked.index).into_iter().flat_map(|scope| self.fields_of(scope)) {
            self.value(field).hash(hasher);
        }
        if risk == Risk::Pay {
            self.visible_text()
                .lines()
                .filter(|line| has_price(line))
                .take(MOST_PRICES)
                .for_each(|line| line.hash(hasher));
        }
    }

    /// Text with no role may have a listener further up.
    fn pressed(&self, index: usize) -> Option<Worked> {
        let is_short_text = |at: &usize| (1..=TEXT_OF_A_CONTROL).contains(&self.text_of(*at).len());
        let button =
            || self.lineage(index).find(|at| matches!(self.role(*at), Role::Button | Role::Link | Role::MenuItem));
        match self.control_around(index).or_else(button) {
            Some(control) => Some(self.worked(control)),
            None => Some(index).filter(is_short_text).filter(|at| self.role(*at) != Role::Heading).map(|at| {
                let control =
                    Control { role: Role::Text.to_string(), name: tidy(self.text_of(at)), ..Control::default() };
                self.worked_as(at, control)
            }),
        }
    }

    /// What Enter in a field sets off: its form's first button, or else a risky one that the page's script may press.
    fn default_control(&self, field: usize, is_meant_to_send: bool) -> Option<Worked> {
        let scope = self.scope_of(field)?;
        let is_form = self.tag(scope) == "form";
        if let Some(button) = is_form.then(|| self.submit_button_of(scope)).flatten() {
            return Some(self.worked(button));
        }
        if !is_meant_to_send && (self.kind_of(field) == FieldKind::Search || self.value(field).is_empty() && !is_form) {
            return None;
        }
        // A row's Delete is not what Enter in the row's field does.
        let is_likely = |it: &Worked| it.control.in_dialog || it.control.risk() != Some(Risk::Delete);
        self.risky_controls_in(scope).find(is_likely).or_else(|| Some(self.unnamed(field, "")))
    }

    /// Enter sends from a box that stands alone, and starts a new line in one that is part of a longer form.
    fn chat_box(&self, index: usize) -> Option<Worked> {
        let field = self.lineage(index).find(|at| self.is_field(*at))?;
        let scope = self.scope_of(field)?;
        let is_alone = self.fields_of(scope).all(|other| other == field || !self.takes_text(other));
        let sends = || self.risky_controls_in(scope).find(|it| it.control.risk() == Some(Risk::Send));
        let is_message = MESSAGE.is_in(&Words::of(&self.field_name(field)));
        (is_alone && !self.value(field).is_empty())
            .then(|| sends().or_else(|| is_message.then(|| self.unnamed(field, ""))))?
    }

    fn risky_controls_in(&self, scope: usize) -> impl Iterator<Item = Worked> {
        let controls =
            self.descendants(scope).take(NODES_SEARCHED).filter(|at| self.is_control(*at) && !self.is_field(*at));
        controls.map(|at| self.worked(at)).filter(|it| it.control.risk().is_some())
    }

    /// For input that acts as a button would, where the page draws none.
    fn unnamed(&self, index: usize, name: &str) -> Worked {
        let control =
            Control { role: Role::Button.to_string(), name: name.into(), submits: true, ..Control::default() };
        Worked { index, control: self.with_surroundings(index, control) }
    }

    /// Most controls are settled by their names, and then their surroundings are not read.
    fn worked(&self, index: usize) -> Worked {
        self.worked_as(index, self.by_itself(index))
    }

    fn worked_as(&self, index: usize, control: Control) -> Worked {
        let control = if control.may_be_risky() { self.with_surroundings(index, control) } else { control };
        Worked { index, control }
    }

    fn by_itself(&self, index: usize) -> Control {
        let (fact, role) = (self.fact(index), self.role(index));
        let name = tidy(&if self.is_seen(index) { self.name(index) } else { self.name_if_shown(index) });
        let (name, text) = (shortened(&name, NAME_CHARS), self.text_of(index));
        let also_called = match () {
            () if self.is_field(index) => String::new(),
            // A cross or an emoji names the control, and its tooltip says what it does.
            () if !words::has_letters(&name) => fact.filled("title").map_or_else(|| self.hint(index), tidy),
            () if text.len() <= TEXT_OF_A_CONTROL && !words::same(text, &name) => tidy(text),
            () => String::new(),
        };
        let address = fact.filled("href").filter(|href| !href.starts_with('#') && !href.starts_with("javascript:"));
        let form = self.form_of(index);
        Control {
            role: role.to_string(),
            name: if name.is_empty() && self.is_field(index) { self.field_name(index) } else { name },
            also_called,
            address: address.unwrap_or_default().into(),
            opens_menu: self.tag(index) == "summary"
                || role == Role::Clickable && self.holds_controls(index)
                || ["true", "menu", "listbox"].iter().any(|kind| fact.attribute_is("aria-haspopup", kind)),
            submits: form.is_some() && self.is_submit_button(index),
            awaits_submit: !self.is_submit_button(index)
                && form.is_some_and(|form| self.submit_button_of(form).is_some()),
            ..Control::default()
        }
    }
}
