//! The role of an element, after HTML-AAM.

use tabreins_protocol::Role;

use crate::facts::{Fact, Flag};

/// What an element's ancestors mean for its role.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ancestry {
    in_section: bool,
    /// The role of the nearest table.
    table: Option<Role>,
}

impl Ancestry {
    pub fn inside(mut self, fact: &Fact, role: Role) -> Ancestry {
        self.in_section |= matches!(&*fact.tag, "article" | "aside" | "main" | "nav" | "section") || role == Role::Main;
        if &*fact.tag == "table" {
            self.table = Some(role);
        }
        self
    }
}

pub fn role_of(fact: &Fact, ancestry: Ancestry) -> Role {
    let native = native_role(fact, ancestry);
    let written = fact.attribute("role").unwrap_or_default().to_ascii_lowercase();
    let role = written.split_whitespace().find_map(|word| match word {
        // What takes focus cannot be made decoration.
        "none" | "presentation" => Some(if native.is_control() { native } else { Role::Generic }),
        "image" => Some(Role::Img),
        "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => Some(Role::Link),
        "audio" | "canvas" | "clickable" | "draggable" | "iframe" | "scrollable" | "text" | "video" => None,
        _ => Role::named(word),
    });
    match role.unwrap_or(native) {
        _ if fact.is_frame() => Role::Iframe,
        role if fact.has(Flag::Editable) && !role.is_control() => Role::Textbox,
        role => role,
    }
}

fn native_role(fact: &Fact, ancestry: Ancestry) -> Role {
    let labelled =
        fact.filled("aria-label").is_some() || !fact.labelled_by.is_empty() || fact.filled("title").is_some();
    let in_grid = matches!(ancestry.table, Some(Role::Grid | Role::TreeGrid));
    match &*fact.tag {
        "tr" | "td" | "th" if ancestry.table == Some(Role::Generic) => Role::Generic,
        "a" | "area" if fact.attribute("href").is_some() => Role::Link,
        "article" => Role::Article,
        "aside" => Role::Complementary,
        "audio" => Role::Audio,
        "blockquote" => Role::Blockquote,
        "button" | "summary" => Role::Button,
        "canvas" => Role::Canvas,
        "caption" => Role::Caption,
        "code" | "pre" => Role::Code,
        "dd" => Role::Definition,
        "details" | "fieldset" | "optgroup" => Role::Group,
        "dialog" => Role::Dialog,
        "dt" => Role::Term,
        "figure" => Role::Figure,
        "footer" if !ancestry.in_section => Role::ContentInfo,
        "form" => Role::Form,
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading,
        "header" if !ancestry.in_section => Role::Banner,
        "hr" => Role::Separator,
        "img" if fact.attribute("alt") != Some("") || labelled => Role::Img,
        "input" => input_role(fact),
        "li" if fact.filled("aria-haspopup").is_some_and(|popup| popup != "false") => Role::MenuItem,
        "li" => Role::ListItem,
        "main" => Role::Main,
        "math" => Role::Math,
        "menu" | "ol" | "ul" => Role::List,
        "meter" => Role::Meter,
        "nav" => Role::Navigation,
        "option" => Role::Option,
        "output" => Role::Status,
        "p" => Role::Paragraph,
        "progress" => Role::ProgressBar,
        "search" => Role::Search,
        "section" if labelled => Role::Region,
        "select" if shows_several_options(fact) => Role::Listbox,
        "select" => Role::Combobox,
        "svg" => Role::Img,
        "table" => Role::Table,
        "tbody" | "tfoot" | "thead" => Role::RowGroup,
        "td" if in_grid => Role::GridCell,
        "td" => Role::Cell,
        "textarea" => Role::Textbox,
        "th" if fact.attribute_is("scope", "row") => Role::RowHeader,
        "th" => Role::ColumnHeader,
        "tr" => Role::Row,
        "video" => Role::Video,
        _ => Role::Generic,
    }
}

fn shows_several_options(select: &Fact) -> bool {
    let size = select.attribute("size").and_then(|size| size.trim().parse::<u32>().ok());
    size.map_or(select.attribute("multiple").is_some(), |size| size > 1)
}

fn input_role(input: &Fact) -> Role {
    match input.attribute("type").unwrap_or_default().to_ascii_lowercase().as_str() {
        "button" | "file" | "image" | "reset" | "submit" => Role::Button,
        "checkbox" => Role::Checkbox,
        "hidden" => Role::Generic,
        "radio" => Role::Radio,
        "range" => Role::Slider,
        _ if input.attribute("list").is_some() => Role::Combobox,
        "number" => Role::SpinButton,
        "search" => Role::Searchbox,
        _ => Role::Textbox,
    }
}

/// Whether the text inside an element of this role is its name.
pub fn is_named_by_content(role: Role) -> bool {
    use Role::*;
    is_cell(role) || matches!(role, Heading | Row | Tooltip) || (role.is_control() && !holds_a_value(role))
}

pub fn holds_a_value(role: Role) -> bool {
    use Role::*;
    matches!(role, Combobox | Listbox | Meter | ProgressBar | ScrollBar | Searchbox | Slider | SpinButton | Textbox)
}

pub fn is_cell(role: Role) -> bool {
    matches!(role, Role::Cell | Role::ColumnHeader | Role::GridCell | Role::RowHeader)
}

/// What appears in one of these is addressed to the person.
pub fn is_announcing(role: Role) -> bool {
    is_dialog(role) || role == Role::Status
}

pub fn is_dialog(role: Role) -> bool {
    matches!(role, Role::Dialog | Role::AlertDialog)
}
