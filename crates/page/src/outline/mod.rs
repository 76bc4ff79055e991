//! The tree boiled down to one line for each thing that a person would read or press.

mod describe;
mod reuse;
mod sentences;

use std::rc::Rc;

use reuse::{Block, Earlier};
use rustc_hash::FxHashMap;
use tabreins_protocol::Role;

use crate::{Document, Key, Tree, facts::Flag, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Content {
    pub role: Role,
    pub name: String,
    /// A guess at the purpose of a control that has no name.
    pub hint: String,
    pub value: ShownValue,
    /// The type of a date or time field, and the form of its value.
    pub date_format: Option<(&'static str, &'static str)>,
    pub href: String,
    pub level: u8,
    pub required: bool,
    pub states: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ShownValue {
    Empty,
    Shown(String),
    /// A sensitive value, with a digest that tells only whether it changed.
    Hidden(u64),
    /// Why a frame was not read.
    Unread(String),
}

#[derive(Clone, Debug)]
pub struct Line {
    /// The element, and for text its number among that element's lines, from 1.
    pub id: (Key, u32),
    pub depth: usize,
    pub content: Rc<Content>,
    pub(crate) node: usize,
    /// The last node of a run of text.
    pub(crate) last: usize,
    pub(crate) parent: Option<usize>,
    pub(crate) has_ref: bool,
}

pub struct Outline {
    pub tree: Rc<Tree>,
    pub lines: Vec<Line>,
    pub(crate) root: usize,
    /// The blocks whose lines a later outline may copy, in order.
    blocks: Vec<Block>,
}

/// The state of one pass over the tree.
struct OutlineWriter<'a> {
    tree: &'a Tree,
    lines: Vec<Line>,
    /// The blocks being written, each with its line if it has one.
    open: Vec<(usize, Option<usize>)>,
    /// The lines among those.
    parents: Vec<usize>,
    /// The texts and links since the last break.
    run: Vec<usize>,
    text_lines: FxHashMap<Key, u32>,
    /// Labels and captions, each with the control whose name already says its text.
    spoken: FxHashMap<usize, usize>,
    /// The innermost of those being written, with that name.
    label: Option<(usize, String)>,
    blocks: Vec<Block>,
    earlier: Option<Earlier<'a>>,
}

impl Outline {
    pub fn new(tree: Rc<Tree>) -> Outline {
        Outline::under(tree, 0)
    }

    /// The outline of one element alone.
    pub fn under(tree: Rc<Tree>, root: usize) -> Outline {
        let (lines, blocks) = OutlineWriter::new(&tree, root, None).write(root);
        Outline { root, blocks, ..Outline::of_lines(tree, lines) }
    }

    /// The same outline as a new one of these documents. Only what has changed since this one is worked out.
    pub fn after(&self, documents: &[Document<'_>]) -> Outline {
        let (tree, unchanged) = self.tree.after(documents);
        let (lines, blocks) = OutlineWriter::new(&tree, 0, Some(Earlier::new(self, unchanged))).write(0);
        Outline { blocks, ..Outline::of_lines(Rc::new(tree), lines) }
    }

    /// Gives each line its parent.
    pub(crate) fn of_lines(tree: Rc<Tree>, mut lines: Vec<Line>) -> Outline {
        let mut parents: Vec<usize> = Vec::new();
        for (index, line) in lines.iter_mut().enumerate() {
            parents.truncate(line.depth);
            line.parent = parents.last().copied();
            parents.push(index);
        }
        Outline { tree, lines, root: 0, blocks: Vec::new() }
    }

    /// The lines above a line, nearest first.
    pub(crate) fn ancestors(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines[line].parent, |line| self.lines[*line].parent)
    }

    /// The native `select` that an option's line belongs to.
    pub(crate) fn select_of(&self, line: usize) -> Option<usize> {
        let tag = |line: usize| self.tree.tag(self.lines[line].node);
        self.ancestors(line).take(2).find(|above| matches!(tag(line), "option" | "optgroup") && tag(*above) == "select")
    }
}

impl<'a> OutlineWriter<'a> {
    fn new(tree: &'a Tree, root: usize, earlier: Option<Earlier<'a>>) -> Self {
        let (open, parents, run, text_lines, spoken, label) = Default::default();
        let (lines, blocks) = earlier.as_ref().map(Earlier::room).unwrap_or_default();
        let mut writer = OutlineWriter { tree, lines, open, parents, run, text_lines, spoken, label, blocks, earlier };
        if !tree.nodes.is_empty() {
            writer.spoken = tree.spoken_labels(root);
        }
        writer
    }

    fn write(mut self, root: usize) -> (Vec<Line>, Vec<Block>) {
        let tree = self.tree;
        let mut index = root;
        while index < tree.nodes.len() && index < tree.end(root) {
            self.close_before(index);
            index = self.visit(index);
        }
        self.close_before(index);
        self.flush();
        (self.lines, self.blocks)
    }

    /// Writes what a node starts, and returns the node to visit next.
    fn visit(&mut self, index: usize) -> usize {
        let tree = self.tree;
        if tree.nodes[index].in_editor {
            return index + 1;
        } else if tree.is_text(index) || self.is_inline_link(index) {
            if !tree.text_of(index).is_empty() {
                self.run.push(index);
            }
            return tree.end(index);
        }
        let is_block = tree.has(index, Flag::Block) && !tree.has(index, Flag::Undisplayed);
        if is_block {
            self.flush();
            if self.copy_or_note(index) {
                return tree.end(index);
            }
        }
        let content = tree.is_seen(index).then(|| tree.describe(index)).flatten();
        let named = self.spoken.get(&index).copied();
        if content.is_some() || named.is_some() || is_block {
            self.flush();
            let line = content.map(|content| self.push(index, content, self.parents.len()));
            self.open.push((index, line));
            self.parents.extend(line);
            if let Some(control) = named {
                self.label = Some((index, tree.line_name(control)));
            }
        }
        if tree.is_sensitive_editor(index) { tree.end(index) } else { index + 1 }
    }

    fn push(&mut self, node: usize, content: Content, depth: usize) -> usize {
        let (id, has_ref) = ((self.tree.key(node), 0), self.tree.deserves_ref(node, content.role));
        self.lines.push(Line { id, depth, content: Rc::new(content), node, last: node, parent: None, has_ref });
        self.lines.len() - 1
    }

    fn close_before(&mut self, index: usize) {
        while let Some(&(element, line)) = self.open.last().filter(|(element, _)| self.tree.end(*element) <= index) {
            self.flush();
            self.open.pop();
            self.label.take_if(|(label, _)| *label == element);
            if let Some(line) = line {
                self.parents.pop();
                self.drop_if_idle(line);
            }
        }
    }

    /// Removes a finished line that adds nothing: an empty container, or an item around one thing.
    fn drop_if_idle(&mut self, line: usize) {
        let Line { content, has_ref, node, depth, .. } = &self.lines[line];
        let inner = self.lines.len() - line - 1;
        let says_nothing = content.name.is_empty() && content.states.is_empty();
        let idle = match content.role {
            _ if *has_ref => false,
            Role::Img => inner == 0 && (says_nothing || self.is_said_above(&content.name)),
            Role::Heading if self.is_name_of_control(&content.name) => true,
            Role::Heading | Role::Row => {
                inner == 0 && !words::has_words(&content.name) && self.tree.text_of(*node).is_empty()
            }
            Role::ListItem => says_nothing && self.lines[line..].iter().skip(2).all(|inner| inner.depth > depth + 1),
            role if describe::takes_first_text(role) => says_nothing && inner == 0,
            Role::Meter | Role::Option | Role::ProgressBar => false,
            _ => inner == 0 && (content.name.is_empty() || self.tree.text_of(*node).is_empty()),
        };
        if idle {
            self.lines.remove(line);
            self.lines[line..].iter_mut().for_each(|inner| inner.depth -= 1);
        }
    }

    fn control_above(&self) -> Option<&Content> {
        self.parents.last().map(|line| &*self.lines[*line].content).filter(|content| content.role.is_control())
    }

    fn is_name_of_control(&self, text: &str) -> bool {
        !text.is_empty() && self.control_above().is_some_and(|control| words::contains(&control.name, text))
    }

    /// Whether the line being written under already says this text.
    fn is_said_above(&self, text: &str) -> bool {
        let says = |line: &Line| match &line.content.value {
            ShownValue::Shown(value) if words::contains(value, text) => true,
            _ if describe::covers_its_text(line.content.role) => words::contains(&line.content.name, text),
            _ => words::same(&line.content.name, text),
        };
        let in_label = self.label.as_ref().is_some_and(|(_, name)| words::contains(name, text));
        in_label || self.parents.iter().rev().take(2).any(|line| says(&self.lines[*line]))
    }
}
