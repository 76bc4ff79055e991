//! The tag and attributes that say what an element is shown as.

use tabreins_protocol::Role;

use crate::{Tree, facts::Flag, roles::is_cell, words};

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];
const KEPT_TAGS: [&str; 17] = [
    "p",
    "ul",
    "ol",
    "li",
    "dl",
    "dt",
    "dd",
    "blockquote",
    "pre",
    "br",
    "hr",
    "figure",
    "figcaption",
    "section",
    "header",
    "footer",
    "time",
];

#[derive(Clone, Copy, Default)]
pub struct TagContext {
    pub in_listing: bool,
    in_link: bool,
    in_paragraph: bool,
    table: TablePart,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum TablePart {
    #[default]
    Outside,
    Table,
    Row,
    Cell,
}

impl TagContext {
    pub fn in_row() -> Self {
        Self { table: TablePart::Row, ..Self::default() }
    }

    pub fn is_row(self) -> bool {
        self.table == TablePart::Row
    }

    pub fn takes_listing(self) -> bool {
        !self.in_listing && matches!(self.table, TablePart::Outside | TablePart::Cell)
    }
}

pub fn is_inline(tag: &str) -> bool {
    matches!(tag, "a" | "strong" | "em" | "code" | "time" | "button" | "img")
}

impl Tree {
    /// The element's tag, if it needs one, and the context of its children.
    pub(super) fn shown_as(&self, index: usize, around: TagContext, is_table: bool) -> (Option<&str>, TagContext) {
        let (role, own) = (self.role(index), self.tag(index));
        let part = |table| TagContext { table, ..around };
        match around.table {
            TablePart::Outside if is_table || !around.in_listing && self.is_data_table(index) => {
                (Some("table"), part(TablePart::Table))
            }
            TablePart::Table if role == Role::Row => (Some("tr"), part(TablePart::Row)),
            TablePart::Table if role == Role::Caption => (Some("caption"), part(TablePart::Cell)),
            TablePart::Table => (Some(own).filter(|own| matches!(*own, "thead" | "tbody" | "tfoot")), around),
            TablePart::Row if role == Role::ColumnHeader => (Some("th"), part(TablePart::Cell)),
            TablePart::Row if is_cell(role) => (Some("td"), part(TablePart::Cell)),
            TablePart::Row => (None, around),
            TablePart::Outside | TablePart::Cell => {
                let tag = self.flow_tag(index, around);
                let inside = TagContext {
                    in_listing: around.in_listing || tag == Some("pre"),
                    in_link: around.in_link || tag == Some("a"),
                    in_paragraph: around.in_paragraph || tag == Some("p"),
                    ..around
                };
                (tag, inside)
            }
        }
    }

    fn flow_tag(&self, index: usize, around: TagContext) -> Option<&str> {
        let (fact, own) = (self.fact(index), self.tag(index));
        let is_block = fact.has(Flag::Block) || fact.is_frame();
        Some(match (self.role(index), own) {
            (Role::Heading, _) => {
                let level = fact.attribute("aria-level").or(own.strip_prefix('h')).and_then(|it| it.parse().ok());
                HEADINGS[level.unwrap_or(2_usize).clamp(1, HEADINGS.len()) - 1]
            }
            (Role::Link, _) if !around.in_link => "a",
            (Role::Img, _) if self.text_of(index).is_empty() => {
                return (self.is_seen(index) && self.picture_name(index).is_some()).then_some("img");
            }
            (Role::Button, _) if own != "summary" => "button",
            (Role::Main, _) => "main",
            (Role::Navigation, _) => "nav",
            (Role::Complementary, _) => "aside",
            (Role::Article, _) => "article",
            (Role::List, _) if own != "ol" => "ul",
            (Role::ListItem, _) => "li",
            (_, "b" | "strong") => "strong",
            (_, "i" | "em") => "em",
            (_, "code" | "kbd" | "samp" | "tt") => "code",
            (_, "pre") if around.in_listing => "div",
            (_, own) if KEPT_TAGS.contains(&own) => own,
            // A parser would end the paragraph at a `div`.
            _ if is_block && !around.in_paragraph => "div",
            _ => "span",
        })
    }

    fn picture_name(&self, index: usize) -> Option<&str> {
        self.fact(index).filled("alt").or(self.fact(index).filled("aria-label"))
    }

    pub(super) fn markup_attributes(&self, index: usize, tag: &str) -> Vec<(&'static str, &str)> {
        use Role::*;
        let role = self.role(index);
        match role {
            Img if tag == "img" => Vec::from_iter(self.picture_name(index).map(|name| ("alt", name))),
            AlertDialog | Banner | ContentInfo | Dialog | Form | Menu | MenuBar | Search | Toolbar => {
                vec![("role", role.as_str())]
            }
            _ => Vec::new(),
        }
    }

    /// The `#` or `¶` beside a heading.
    pub(super) fn is_permalink(&self, index: usize) -> bool {
        self.fact(index).attribute("href").is_some_and(|href| href.starts_with('#'))
            && !self.text_of(index).is_empty()
            && !words::has_words(self.text_of(index))
    }
}
