//! What kind of field an element is, from how the probe finds it built and from the value that it is to take.

use tabreins_protocol::{ErrorCode, ToolError};

use super::{dates, matching::several};
use crate::{Result, action::disabled, probe::Field, view::Element};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    /// Holds a document of its own: code or rich text.
    Editor,
    Select,
    /// Offers options that the page draws itself, on a click or for typed text. A group of radios is one too.
    Picker,
    Toggle,
    Radio,
    /// The browser's own date, time, range or colour, which takes no typing.
    Formatted,
    Slider,
    /// A date or time with a box for each number.
    Segments,
    /// A date that only its calendar sets.
    Calendar,
    File,
    NoField,
}

impl Field {
    pub(super) fn kind(&self, element: &Element, value: &str) -> FieldKind {
        let has_list = self.role == "combobox"
            || matches!(self.popup.as_str(), "listbox" | "menu" | "tree" | "true")
            || matches!(self.autocomplete.as_str(), "list" | "both");
        let is_input = matches!(self.tag.as_str(), "input" | "textarea");
        let ends = dates::ends(value);
        let is_date = !ends.is_empty() && ends.iter().all(|(_, end)| end.date().is_some());
        let opens_calendar = self.popup == "dialog" || self.popup == "grid";
        match (self.input_type.as_str(), self.role.as_str()) {
            _ if self.tag == "select" => FieldKind::Select,
            ("file", _) => FieldKind::File,
            ("radio", _) | (_, "radio" | "menuitemradio") => FieldKind::Radio,
            ("checkbox", _) | (_, "checkbox" | "switch" | "menuitemcheckbox") => FieldKind::Toggle,
            ("range", _) if self.clipped => FieldKind::Slider,
            ("date" | "time" | "datetime-local" | "month" | "week" | "range" | "color", _) => FieldKind::Formatted,
            _ if self.parts.iter().any(|part| part.is_thumb) => FieldKind::Slider,
            _ if self.parts.len() > 1 && (!ends.is_empty() || !is_input) => FieldKind::Segments,
            (_, "spinbutton") if self.editable => FieldKind::Segments,
            (_, "slider" | "spinbutton") if !is_input => FieldKind::Slider,
            _ if is_date && !self.takes_typing() && (opens_calendar || is_input && !has_list) => FieldKind::Calendar,
            ("button" | "submit" | "reset" | "image" | "hidden", _) if !has_list => FieldKind::NoField,
            // An editor offers completions too, but keeps what is typed.
            _ if self.editable && self.role != "combobox" => FieldKind::Editor,
            _ if self.takes_typing() && self.after_tags && several(value).is_some() => FieldKind::Picker,
            _ if self.takes_typing() && (!has_list || !ends.is_empty() && opens_calendar) => FieldKind::Text,
            _ if has_list || opens_calendar || is_input && self.pointer => FieldKind::Picker,
            _ if is_input => FieldKind::Text,
            _ if matches!(element.role.as_str(), "listbox" | "radiogroup" | "group" | "tree") => FieldKind::Picker,
            _ => FieldKind::NoField,
        }
    }

    pub(super) fn takes_typing(&self) -> bool {
        (matches!(self.tag.as_str(), "input" | "textarea") || self.editable)
            && !self.read_only
            && self.input_type != "button"
    }

    pub fn is_multiline(&self) -> bool {
        self.editable || self.tag == "textarea"
    }

    /// Whether any text is a right value here, whatever is suggested. Selects give their own input this type too.
    pub fn is_search(&self) -> bool {
        self.in_search || (self.role != "combobox" && (self.input_type == "search" || self.role == "searchbox"))
    }

    /// A field that is read-only to keys may still be set from its popup.
    pub fn check_writable(&self, element: &Element, value: &str) -> Result<()> {
        if self.disabled {
            Err(disabled(element))
        } else if self.read_only && !matches!(self.kind(element, value), FieldKind::Picker | FieldKind::Calendar) {
            Err(read_only(element))
        } else {
            Ok(())
        }
    }
}

pub(super) fn read_only(element: &Element) -> ToolError {
    ErrorCode::ReadOnly
        .with(format!("{element} is read-only, so it was left as it is. See what the page offers to change it."))
}
