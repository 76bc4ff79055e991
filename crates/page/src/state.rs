//! The value of a field, and the states printed after an element.

use tabreins_protocol::Role;

use crate::{Tree, facts::Flag, roles::holds_a_value, words};

/// ARIA attributes, the value that sets a state, and the state's word.
const ARIA_STATES: [(&str, &str, &str); 12] = [
    ("aria-checked", "true", "checked"),
    ("aria-checked", "mixed", "mixed"),
    ("aria-selected", "true", "selected"),
    ("aria-pressed", "true", "pressed"),
    ("aria-pressed", "mixed", "mixed"),
    ("aria-expanded", "true", "expanded"),
    ("aria-expanded", "false", "collapsed"),
    ("aria-disabled", "true", "disabled"),
    ("aria-invalid", "true", "invalid"),
    ("aria-busy", "true", "busy"),
    ("aria-sort", "ascending", "ascending"),
    ("aria-sort", "descending", "descending"),
];
const NATIVE_STATES: [(Flag, &str); 5] = [
    (Flag::Checked, "checked"),
    (Flag::Mixed, "mixed"),
    (Flag::Selected, "selected"),
    (Flag::Disabled, "disabled"),
    (Flag::Invalid, "invalid"),
];
const DATE_FORMATS: [(&str, &str); 5] = [
    ("date", "YYYY-MM-DD"),
    ("time", "HH:MM"),
    ("datetime-local", "YYYY-MM-DDTHH:MM"),
    ("month", "YYYY-MM"),
    ("week", "YYYY-Www"),
];
/// Many pages show a state only by a class, such as `active` or `tab--selected`.
const CLASS_STATES: [&str; 6] = ["active", "selected", "checked", "current", "completed", "done"];

impl Tree {
    /// What a field holds, sensitive or not. Empty for anything else.
    pub(crate) fn value(&self, index: usize) -> String {
        let (fact, role) = (self.fact(index), self.role(index));
        if !holds_a_value(role) && !fact.is_input(&["file"]) {
            return String::new();
        }
        if let Some(value) = fact.filled("aria-valuetext").or(fact.filled("aria-valuenow")) {
            return value.strip_suffix(".0").unwrap_or(value).to_owned();
        }
        match &*fact.tag {
            "input" | "textarea" | "progress" | "meter" => fact.value.to_string(),
            tag if tag == "select" || role == Role::Listbox => {
                let is_chosen = |option: &usize| {
                    let by_aria = self.fact(*option).attribute_is("aria-selected", "true");
                    self.role(*option) == Role::Option && (self.has(*option, Flag::Selected) || by_aria)
                };
                let label = |option| self.fact(option).filled("label").unwrap_or(self.text_of(option));
                self.descendants(index).filter(is_chosen).map(label).collect::<Vec<_>>().join(", ")
            }
            _ if role == Role::Combobox => {
                let list =
                    self.descendants(index).find(|inner| matches!(self.role(*inner), Role::Listbox | Role::Option));
                let before_list = (index + 1..list.unwrap_or(self.end(index))).rfind(|inner| self.is_text(*inner));
                before_list.map(|last| words::tidy(self.text_from(index, last))).unwrap_or_default()
            }
            _ if fact.has(Flag::Editable) => self.editor_text(index),
            _ => self.text_of(index).to_owned(),
        }
    }

    pub(crate) fn states(&self, index: usize) -> Vec<&'static str> {
        let fact = self.fact(index);
        let mut states: Vec<_> =
            NATIVE_STATES.iter().filter(|(flag, _)| fact.has(*flag)).map(|(_, word)| *word).collect();
        // The control inside says it.
        states.retain(|state| *state != "disabled" || self.role(index) != Role::ListItem || self.is_control(index));
        if self.is_control(index) && fact.attribute("aria-expanded").is_none() && self.has_closed_submenu(index) {
            states.push("submenu");
        }
        if fact.attributes.is_empty() && &*fact.tag != "summary" {
            return states;
        }
        for (attribute, value, word) in ARIA_STATES {
            if fact.attribute_is(attribute, value) && !states.contains(&word) {
                states.push(word);
            }
        }
        if fact.filled("aria-current").is_some_and(|current| current != "false") {
            states.push("current");
        }
        if let Some(details) =
            self.parent(index).filter(|parent| &*fact.tag == "summary" && self.tag(*parent) == "details")
        {
            states.push(if self.fact(details).attribute("open").is_some() { "expanded" } else { "collapsed" });
        }
        let shows_class = self.is_control(index) || matches!(self.role(index), Role::ListItem | Role::Row);
        if states.is_empty() && shows_class && !holds_a_value(self.role(index)) {
            states.extend(fact.attribute("class").and_then(class_state));
        }
        if fact.attribute("readonly").is_some() || fact.attribute_is("aria-readonly", "true") {
            states.push("readonly");
        }
        states
    }

    /// Whether the control is a menu's entry that says so, or that has a hidden list in it or after it.
    fn has_closed_submenu(&self, index: usize) -> bool {
        let is_entry = |at: &usize| matches!(self.role(*at), Role::ListItem | Role::MenuItem);
        let Some(entry) = self.lineage(index).take(2).find(is_entry).filter(|_| !self.is_field(index)) else {
            return false;
        };
        let is_list = |at: usize| matches!(self.role(at), Role::List | Role::Menu) && self.descendants(at).len() > 1;
        let is_hidden_list = |child: usize| !self.is_seen(child) && self.subtree(child).take(4).any(is_list);
        let after = self.children(entry).filter(|child| *child > index && !self.is_text(*child));
        self.role(index) == Role::MenuItem && self.fact(index).filled("aria-haspopup").is_some_and(|it| it != "false")
            || after.take_while(|child| !self.is_control(*child)).any(is_hidden_list)
    }

    /// What a date or time field is, and the form in which it takes a value.
    pub(crate) fn date_format(&self, index: usize) -> Option<(&'static str, &'static str)> {
        DATE_FORMATS.into_iter().find(|(kind, _)| self.fact(index).is_input(&[kind]))
    }
}

fn class_state(classes: &str) -> Option<&'static str> {
    let plain = classes.split_whitespace().filter(|class| !class.contains(':') && !class.contains("not-"));
    let mut last_words = plain.filter_map(|class| class.rsplit(['-', '_']).next());
    last_words.find_map(|word| CLASS_STATES.into_iter().find(|state| *state == word))
}
