//! What kind of field an element is, from the probe's facts.

use tabreins_protocol::ErrorCode;

use crate::{Result, action::disabled, probe::Field, view::Element};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    /// Holds a document of its own: code or rich text.
    Editor,
    /// Takes typing and offers options for it.
    Autocomplete,
    Select,
    /// A list drawn by the page, or a group of radios.
    Picker,
    Toggle,
    Radio,
    /// A date, time, range or colour, which takes no typing.
    Formatted,
    Slider,
    File,
    NoField,
}

impl Field {
    pub(super) fn kind(&self, element: &Element) -> FieldKind {
        let has_list = self.role == "combobox"
            || matches!(self.popup.as_str(), "listbox" | "menu" | "true")
            || matches!(self.autocomplete.as_str(), "list" | "both");
        let takes_typing = matches!(self.tag.as_str(), "input" | "textarea") || self.editable;
        match (self.input_type.as_str(), self.role.as_str()) {
            _ if self.tag == "select" => FieldKind::Select,
            ("file", _) => FieldKind::File,
            ("radio", _) | (_, "radio" | "menuitemradio") => FieldKind::Radio,
            ("checkbox", _) | (_, "checkbox" | "switch" | "menuitemcheckbox") => FieldKind::Toggle,
            ("date" | "time" | "datetime-local" | "month" | "week" | "range" | "color", _) => FieldKind::Formatted,
            ("button" | "submit" | "reset" | "image" | "hidden", _) if !has_list => FieldKind::NoField,
            // An editor offers completions too, and a date field opens a calendar, but both keep what is typed.
            _ if takes_typing && (!has_list || self.popup == "dialog" || self.role == "textbox" && self.editable) => {
                if self.editable {
                    FieldKind::Editor
                } else {
                    FieldKind::Text
                }
            }
            _ if takes_typing && !self.read_only && self.input_type != "button" => FieldKind::Autocomplete,
            (_, "slider" | "spinbutton") => FieldKind::Slider,
            _ if has_list || matches!(element.role.as_str(), "listbox" | "radiogroup" | "group") => FieldKind::Picker,
            _ => FieldKind::NoField,
        }
    }

    pub fn is_multiline(&self) -> bool {
        self.editable || self.tag == "textarea"
    }

    /// Whether any text is a right value here, whatever is suggested.
    pub fn is_search(&self) -> bool {
        self.in_search || self.input_type == "search" || self.role == "searchbox"
    }

    pub fn check_writable(&self, element: &Element) -> Result<()> {
        if self.disabled {
            Err(disabled(element))
        } else if self.read_only && self.kind(element) != FieldKind::Picker {
            Err(ErrorCode::ReadOnly.with(format!(
                "{element} is read-only, so it was left as it is. See what the page offers to change it."
            )))
        } else {
            Ok(())
        }
    }
}
