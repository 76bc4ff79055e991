//! Plain text: a blank line between paragraphs, a line for each list item, and tabs between a row's cells.

use dom_query::NodeRef;

use crate::grid::{Grid, Slot};

const PARAGRAPHS: [&str; 13] =
    ["p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "table", "hr", "figure", "article"];
const INLINE: [&str; 11] = ["a", "span", "strong", "em", "code", "del", "sub", "sup", "img", "button", "time"];

/// Stands at each end of struck-out words until the text is whole. Pages' own text has no private-use characters.
const STRIKE: &str = "\u{e000}";

/// An old price must not read as the price.
pub fn struck_out(text: &str) -> String {
    let words = text.trim();
    if words.is_empty() { text.to_owned() } else { text.replacen(words, &format!("{STRIKE}{words}{STRIKE}"), 1) }
}

/// Joins struck-out pieces that touch, and turns back the no-break spaces that stand for indentation.
pub fn finished(text: &str) -> String {
    text.replace(&STRIKE.repeat(2), "").replace(STRIKE, "~~").replace('\u{a0}', " ")
}

pub fn is_block(node: NodeRef) -> bool {
    node.node_name().is_some_and(|name| !INLINE.contains(&&*name))
}

pub fn of(root: NodeRef) -> String {
    of_all(&root.children())
}

pub fn of_all(siblings: &[NodeRef]) -> String {
    let mut writer = TextWriter::default();
    writer.nodes(siblings);
    finished(&writer.text)
}

/// A cell that shows only a picture, such as a tick, says what that stands for.
pub fn of_cell(cell: NodeRef) -> String {
    let text = of(cell).replace("\n\n", "\n");
    let pictures = || cell.descendants_it().filter_map(|node| Some(node.attr("alt")?.to_string())).collect::<Vec<_>>();
    if text.is_empty() { pictures().join(" ") } else { text }
}

#[derive(Default)]
struct TextWriter {
    text: String,
    /// What parts the next words from those before. Of several, the widest holds.
    gap: Gap,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
    Paragraph,
}

impl TextWriter {
    fn nodes(&mut self, nodes: &[NodeRef]) {
        for &node in nodes {
            let name = node.node_name().unwrap_or_default();
            let gap = match &*name {
                "br" if self.gap == Gap::Line => Gap::Paragraph,
                name if PARAGRAPHS.contains(&name) => Gap::Paragraph,
                _ if is_block(node) => Gap::Line,
                _ => Gap::None,
            };
            self.part(gap);
            match &*name {
                "" => self.words(&node.text()),
                "del" if node.first_element_child().is_none() => self.words(&struck_out(&node.text())),
                "del" => self.write(&struck_out(&of(node))),
                "pre" => self.write(&node.text()),
                "table" => self.table(node),
                _ => self.nodes(&node.children()),
            }
            self.part(gap);
        }
    }

    fn table(&mut self, table: NodeRef) {
        let grid = Grid::of(&table);
        self.write(&grid.caption.map(of).unwrap_or_default());
        for row in grid.rows {
            let shown = |slot: &Slot<NodeRef>| slot.once().map(|cell| of_cell(*cell)).unwrap_or_default();
            self.part(Gap::Line);
            self.write(row.iter().map(shown).collect::<Vec<_>>().join("\t").replace('\n', " ").trim_end());
        }
    }

    fn words(&mut self, text: &str) {
        for (place, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            self.part(if place > 0 { Gap::Space } else { Gap::None });
            self.write(word);
        }
    }

    fn part(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }

    fn write(&mut self, text: &str) {
        if !text.is_empty() {
            let gap = ["", " ", "\n", "\n\n"][std::mem::take(&mut self.gap) as usize];
            self.text.extend([if self.text.is_empty() { "" } else { gap }, text]);
        }
    }
}
