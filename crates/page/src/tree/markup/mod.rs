//! What a person can see of a page, as plain HTML for the reader module: one document with no shadow roots, frames or
//! fields, in which each tag says what the element is shown as.

mod cards;
mod items;
mod tables;
mod tags;

use cards::CardList;
pub use items::{DrawnCell, DrawnItem, ItemPart, List};
use rustc_hash::FxHashMap;
use tabreins_protocol::{Role, order::Order};
use tags::TagContext;

use super::{Key, Tree};
use crate::{facts::Flag, roles::holds_a_value, words};

/// The module's libraries recurse, so deeper elements give only their text.
const MAX_DEPTH: usize = 100;

/// The attributes that only reading needs, which the probe is asked for apart from the facts.
pub type ReadAttributes = FxHashMap<Key, Vec<(String, String)>>;

pub struct Excerpt<'a> {
    /// In the page's order.
    pub roots: &'a [usize],
    pub left_out: &'a [usize],
    pub details: &'a ReadAttributes,
    /// The roots are tables even if they look like layout.
    pub as_tables: bool,
    /// Raised and lowered text gets `sup` and `sub`. Otherwise its characters say so.
    pub keeps_tags: bool,
    /// For a table's cells, which need neither `span` nor blocks of code.
    pub bare: bool,
}

struct OpenTag {
    end: usize,
    closing: String,
    inside: TagContext,
}

struct HtmlWriter<'a> {
    tree: &'a Tree,
    excerpt: &'a Excerpt<'a>,
    /// For each node, how many seen ones come before it.
    seen_before: Vec<u32>,
    /// The same for texts that are code, and for other texts with letters.
    texts_before: Vec<(u32, u32)>,
    html: String,
    open: Vec<OpenTag>,
    depth: usize,
    /// How far the tree's visible text has been passed.
    text_written: usize,
    /// Where in `html` the latest block's content starts, which needs no gap before it.
    block_start: usize,
}

impl Tree {
    pub fn html(&self, excerpt: &Excerpt<'_>) -> String {
        let mut writer = HtmlWriter::new(self, excerpt);
        writer.html += "<!doctype html><body>";
        let mut done = 0;
        for root in excerpt.roots.iter().copied().filter(|root| *root < self.nodes.len()) {
            if root >= done && !self.lineage(root).skip(1).any(|around| self.is_sensitive(around)) {
                writer.html += "<div>";
                writer.subtree(root, TagContext::default());
                writer.html += "</div>";
                done = self.end(root);
            }
        }
        writer.html
    }

    /// What reading these subtrees leaves out, a sentence for each kind.
    pub fn omissions(&self, roots: &[usize]) -> Vec<String> {
        let all = || roots.iter().filter(|root| **root < self.nodes.len()).map(|root| self.subtree(*root));
        let mut reasons: Vec<&str> =
            all().flatten().filter(|index| self.is_seen(*index)).filter_map(|it| self.unread_because(it)).collect();
        reasons.order();
        reasons.dedup();
        let hidden: usize = all().map(|within| self.hidden_texts(within).count()).sum();
        let hidden = (hidden > 0).then(|| format!("Left out: {}.", crate::snapshot::counted(hidden, "hidden text")));
        let excerpt = all().flatten().any(|index| self.has(index, Flag::PartlyDrawn) && self.is_seen(index)).then(|| {
            "Not all the text of an editor or terminal is in the page. With it as `target`, and permission to act, `read` gets the rest.".into()
        });
        reasons.iter().map(|reason| format!("An iframe is not read, {reason}.")).chain(excerpt).chain(hidden).collect()
    }

    /// The canvases under `root` that show something which the page does not also give as text.
    pub fn mute_canvases(&self, root: usize) -> Vec<usize> {
        let editor_has_text = |canvas: usize| {
            let editor = self.lineage(canvas).find(|at| self.has(*at, Flag::Editable));
            editor.is_some_and(|it| {
                self.is_sensitive(it) || !self.fact(it).value.is_empty() || !self.has(it, Flag::PartlyDrawn)
            })
        };
        let is_mute = |index: usize| self.text_of(index).is_empty() && !editor_has_text(index);
        let all = if root < self.nodes.len() { self.subtree(root) } else { 0..0 };
        all.filter(|index| self.tag(*index) == "canvas" && self.is_seen(*index) && is_mute(*index)).collect()
    }

    /// The editor or terminal that draws on this canvas.
    pub fn editor_around(&self, canvas: usize) -> Option<usize> {
        self.lineage(canvas).find(|at| self.has(*at, Flag::PartlyDrawn))
    }

    /// The browser's own text of a selection takes in what is transparent or clipped away, and secret editors.
    pub fn without_hidden(&self, selection: &str) -> String {
        let secret = (0..self.nodes.len()).filter(|it| self.has(*it, Flag::Editable) && self.is_sensitive(*it));
        let hidden = self.hidden_texts(0..self.nodes.len()).map(|index| self.spoken_text(index).trim());
        let unseen = hidden.filter(|text| selection.contains(text) && !self.text.contains(text));
        let unwanted = unseen.chain(secret.map(|editor| self.text_of(editor)));
        unwanted.fold(selection.to_owned(), |selection, text| selection.replace(text, ""))
    }

    /// The text that stands for a field, whose inside is then passed over.
    fn field_text(&self, index: usize) -> Option<String> {
        let (role, tag) = (self.role(index), self.tag(index));
        let is_on = || self.has(index, Flag::Checked) || self.fact(index).attribute_is("aria-checked", "true");
        let has_no_text = || self.text_of(index).is_empty();
        Some(match role {
            _ if !self.is_seen(index) && matches!(tag, "input" | "textarea" | "select") => String::new(),
            _ if self.is_sensitive(index) => if self.value(index).is_empty() { "" } else { "(hidden)" }.into(),
            Role::Checkbox | Role::Radio | Role::Switch if has_no_text() => if is_on() { "☑" } else { "☐" }.into(),
            Role::Button if tag == "input" => self.name(index),
            _ if self.is_code_editor(index) => self.value(index),
            _ if holds_a_value(role) && self.is_seen(index) && (tag == "select" || has_no_text()) => self.value(index),
            _ => return None,
        })
    }
}

impl<'a> HtmlWriter<'a> {
    fn new(tree: &'a Tree, excerpt: &'a Excerpt<'a>) -> Self {
        let (mut seen_before, mut texts_before) = (vec![0], vec![(0, 0)]);
        for index in 0..tree.nodes.len() {
            seen_before.push(seen_before[index] + u32::from(tree.is_seen(index)));
            let text = if tree.is_text(index) { tree.text_of(index) } else { "" };
            let (is_code, (code, prose)) = (!text.is_empty() && tree.fact(index).has(Flag::Code), texts_before[index]);
            let is_prose = !is_code && text.contains(char::is_alphabetic);
            texts_before.push((code + u32::from(is_code), prose + u32::from(is_prose)));
        }
        Self {
            tree,
            excerpt,
            seen_before,
            texts_before,
            html: String::new(),
            open: Vec::new(),
            depth: 0,
            text_written: 0,
            block_start: 0,
        }
    }

    fn subtree(&mut self, root: usize, around: TagContext) {
        self.block_start = self.html.len();
        let mut index = root;
        while index < self.tree.end(root) {
            let around = self.open.last().map_or(around, |open| open.inside);
            index = if self.node(index, around, index == root) { index + 1 } else { self.tree.end(index) };
            while let Some(open) = self.open.pop_if(|open| open.end <= index) {
                self.depth -= usize::from(open.closing.starts_with('<'));
                self.html += &open.closing;
            }
        }
    }

    /// Answers whether the node's children are to follow.
    fn node(&mut self, index: usize, around: TagContext, is_root: bool) -> bool {
        let tree = self.tree;
        if tree.is_text(index) {
            self.text(index, around);
            return false;
        }
        // An empty cell holds its column's place, and a line break has no size.
        let has_place = tree.tag(index) == "br" || around.is_row() && crate::roles::is_cell(tree.role(index));
        let shows = self.seen_before[tree.end(index)] > self.seen_before[index]
            || has_place && !tree.has(index, Flag::Undisplayed);
        if !shows || self.excerpt.left_out.binary_search(&index).is_ok() || tree.is_permalink(index) {
            return false;
        }
        if tree.nodes[index].in_editor && tree.fact(index).attribute_is("aria-hidden", "true") && !is_root {
            return false;
        }
        if let Some(code) = self.code_in(index, around) {
            self.html += &code_as_html(&code);
            return false;
        }
        if let Some(value) = tree.field_text(index).filter(|_| !has_place) {
            let mut shown = String::new();
            words::push_verbatim(&mut shown, &value);
            let tag = if tree.has(index, Flag::Block) { "div" } else { "span" };
            self.html += &format!(" <{tag}>{}</{tag}> ", with_layout(&escaped(&shown)));
            return false;
        }
        let (tag, inside) = tree.shown_as(index, around, is_root && self.excerpt.as_tables);
        let closing = match tag.filter(|tag| self.depth < MAX_DEPTH && !(self.excerpt.bare && *tag == "span")) {
            Some(tag) => self.start_tag(index, tag),
            None if tree.has(index, Flag::Block) && !around.in_listing => " ".into(),
            None => String::new(),
        };
        if tree.tag(index) == "area" {
            self.html += &escaped(&tree.name(index));
        }
        self.depth += usize::from(closing.starts_with('<'));
        self.open.push(OpenTag { end: tree.end(index), closing, inside });
        !tree.is_sensitive(index)
    }

    /// The text of an editor of code, or of a block of nothing but code.
    fn code_in(&self, index: usize, around: TagContext) -> Option<String> {
        let tree = self.tree;
        let (before, after) = (self.texts_before[index], self.texts_before[tree.end(index)]);
        let is_only_code = tree.has(index, Flag::Block) && after.0 > before.0 && after.1 == before.1;
        let is_code_field = tree.is_code_editor(index)
            || tree.tag(index) == "textarea" && tree.has(index, Flag::Code) && tree.fact(index).value.contains('\n');
        match () {
            () if !around.takes_listing() || self.excerpt.bare || !tree.is_seen(index) => None,
            () if is_code_field && !tree.is_sensitive(index) => Some(tree.value(index)).filter(|code| !code.is_empty()),
            () => is_only_code.then(|| tree.code_block(index)).flatten(),
        }
    }

    /// Answers with what closes it.
    fn start_tag(&mut self, index: usize, tag: &str) -> String {
        let tree = self.tree;
        let is_own_line = tags::is_inline(tag) && tree.has(index, Flag::Block);
        let starts_block = is_own_line || !tags::is_inline(tag) || self.block_start == self.html.len();
        self.html.extend([if is_own_line { "<div><" } else { "<" }, tag]);
        let details = self.excerpt.details.get(&tree.key(index)).into_iter().flatten();
        let details = details.map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in tree.markup_attributes(index, tag).into_iter().chain(details) {
            self.html.extend([" ", name, "=\"", &escaped(value), "\""]);
        }
        self.html.push('>');
        if starts_block && tag != "img" {
            self.block_start = self.html.len();
        }
        let end_tag = if matches!(tag, "br" | "hr" | "img") { String::new() } else { format!("</{tag}>") };
        end_tag + if is_own_line { "</div>" } else { "" }
    }

    fn text(&mut self, index: usize, around: TagContext) {
        let span = &self.tree.nodes[index].span;
        let (start, end) = (span.start as usize, span.end as usize);
        if start == end {
            return;
        }
        // The tree parts words where boxes do.
        if start > std::mem::replace(&mut self.text_written, end)
            && !around.in_listing
            && self.block_start != self.html.len()
        {
            words::push_gap(&mut self.html);
        }
        let (fact, text) = (self.tree.fact(index), &self.tree.text[start..end]);
        if around.in_listing {
            // A listing loses its tags.
            let mut marked = String::new();
            self.tree.push_marked(&mut marked, index, text);
            self.html += &escaped(&marked);
            return;
        }
        let keeps_tags = self.excerpt.keeps_tags;
        let mut html = if keeps_tags { escaped(text) } else { escaped(&self.tree.shifted(index, text)) };
        if fact.has(Flag::Preformatted) {
            html = with_layout(&html);
        }
        for (flag, tag) in [(Flag::Raised, "sup"), (Flag::Lowered, "sub"), (Flag::Struck, "del")] {
            if fact.has(flag) && (keeps_tags || tag == "del") && !text.trim().is_empty() {
                html = format!("<{tag}>{html}</{tag}>");
            }
        }
        self.html += &html;
    }
}

pub fn code_as_html(code: &str) -> String {
    // A parser drops a line break that comes first.
    format!("<pre>\n{}</pre>", escaped(code))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// Line breaks and indentation, in a form that HTML keeps.
fn with_layout(text: &str) -> String {
    text.replace('\n', "<br>").replace("  ", "\u{a0}\u{a0}")
}
