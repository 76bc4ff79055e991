//! One node as one line. All page text passes through `quoted`, so none can start a line or end its string.

use std::fmt::{self, Display, Formatter};

use tabreins_protocol::{
    Ref, Role,
    quote::{one_line, quoted, shortened},
};

use crate::{Content, Numbering, ShownValue, Tree, words};

const HREF_CHARS: usize = 60;
const LABEL_CHARS: usize = 80;

pub(crate) struct Printed<'a> {
    pub content: &'a Content,
    pub reference: Option<Ref>,
    pub with_value: bool,
    pub with_href: bool,
    pub context: Option<String>,
}

impl<'a> Printed<'a> {
    pub fn new(content: &'a Content, reference: Option<Ref>) -> Self {
        Printed { content, reference, with_value: true, with_href: true, context: None }
    }
}

impl Display for Printed<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Content { role, name, hint, value, date_format, href, level, required, states } = self.content;
        role.fmt(f)?;
        if !name.is_empty() {
            write!(f, " {}", quoted(name))?;
        }
        self.reference.iter().try_for_each(|reference| write!(f, " [{reference}]"))?;
        if !hint.is_empty() {
            write!(f, " hint={}", quoted(hint))?;
        }
        match value {
            ShownValue::Shown(value) if self.with_value => write!(f, " value={}", quoted(value))?,
            ShownValue::Hidden(_) => f.write_str(" value=(hidden)")?,
            ShownValue::Unread(reason) => write!(f, " (not read, {})", one_line(reason))?,
            _ => {}
        }
        date_format.iter().try_for_each(|(kind, format)| write!(f, " type={kind} format={format}"))?;
        if *level > 0 {
            write!(f, " level={level}")?;
        }
        if let Some(address) = short_address(href).filter(|_| self.with_href) {
            write!(f, " href={}", quoted(&address))?;
        }
        if *required {
            f.write_str(" required")?;
        }
        states.iter().try_for_each(|state| write!(f, " ({state})"))?;
        self.context.iter().try_for_each(|context| write!(f, " in={}", quoted(context)))
    }
}

/// The part of an address that tells a reader where it leads. A place on the same page tells nothing.
fn short_address(href: &str) -> Option<String> {
    if href.is_empty() || href.starts_with('#') && !href.contains('/') || href.starts_with("javascript:") {
        return None;
    }
    Some(match href.find(['?', '#']).filter(|end| href.len() > HREF_CHARS && *end < HREF_CHARS) {
        Some(end) => format!("{}…", &href[..=end]),
        None => shortened(href, HREF_CHARS),
    })
}

impl Tree {
    /// The role and name by which an element is known in a message.
    pub fn label(&self, index: usize) -> (Role, String) {
        let (role, name) = (self.role(index), self.name(index));
        let text = self.text_of(index);
        let is_plain = matches!(role, Role::Generic | Role::Paragraph | Role::Code | Role::Text);
        let is_read =
            is_plain || matches!(role, Role::Alert | Role::AlertDialog | Role::Dialog | Role::ListItem | Role::Status);
        match role {
            // What a pane holds changes, and would make each result name it anew.
            _ if is_plain && self.is_scroll_pane(index) => (Role::Scrollable, name),
            Role::Row if self.given_name(index).is_empty() => (role, self.line_name(index)),
            _ if name.is_empty() && is_read && !text.is_empty() && !self.is_sensitive(index) => {
                (if is_plain { Role::Text } else { role }, words::tidy(&shortened(text, LABEL_CHARS)))
            }
            _ => (role, name),
        }
    }

    /// An element with its ref and enough around it to choose it by.
    pub(crate) fn introduce(&self, index: usize, numbering: &mut Numbering<'_>) -> String {
        let (role, name) = self.label(index);
        let content = Content { name: shortened(&name, LABEL_CHARS), ..self.content(index, role) };
        let printed = Printed::new(&content, Some(numbering.reference(self, index)));
        Printed { context: self.context(index), with_value: false, ..printed }.to_string()
    }
}
