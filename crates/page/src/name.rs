//! Accessible names, after the accname specification, less text that was hidden to deceive.

use std::rc::Rc;

use tabreins_protocol::Role;

use crate::{
    Tree,
    facts::{Fact, Flag},
    roles::{holds_a_value, is_named_by_content},
    tree::Sight,
    words,
};

const MAX_NAME_BYTES: usize = 2_000;
/// Keeps the names of nested elements from costing the square of their depth.
const MAX_NODES_READ: usize = 12_000;
const MAX_REFERENCE_DEPTH: u8 = 3;

/// The computation of one name.
struct Naming<'a> {
    tree: &'a Tree,
    /// The element being named.
    subject: usize,
    /// The worst sight that text may have.
    worst: Sight,
    /// Elements already spoken for through `aria-labelledby`.
    referred: Vec<usize>,
    nodes_left: usize,
}

/// How the computation came to the node at hand.
#[derive(Clone, Copy, Default)]
struct Path {
    through_labelledby: bool,
    with_hidden: bool,
    depth: u8,
}

impl Tree {
    pub fn name(&self, index: usize) -> String {
        Rc::unwrap_or_clone(self.shared_name(index))
    }

    /// A control's name is kept, since each search by name reads all of them.
    pub(crate) fn shared_name(&self, index: usize) -> Rc<String> {
        let work_out = || Rc::new(self.work_out_name(index));
        if self.is_control(index) { self.nodes[index].name.get_or_init(work_out).clone() } else { work_out() }
    }

    fn work_out_name(&self, index: usize) -> String {
        // A dropdown's button often has the role of the menu that it opens.
        let opens_menu = self.role(index) == Role::Menu && self.nodes[index].pressable;
        if opens_menu || matches!(self.role(index), Role::Clickable | Role::Draggable) {
            return self.name_of_roleless(index);
        }
        if !self.role(index).is_control() {
            return self.name_with(index, Sight::Seen, false);
        }
        let name = self.name_with(index, Sight::Concealed, false);
        // A label in transparent text still names a button that has nothing else.
        if name.is_empty() && self.nodes[index].sight < Sight::Absent {
            self.name_with(index, Sight::Disguised, false)
        } else {
            name
        }
    }

    /// An element with no role may be a whole card, so its first block of text names it.
    fn name_of_roleless(&self, index: usize) -> String {
        let given = self.given_name(index);
        // A box that took the name of its menu's first entry would be clicked for it, in the middle.
        let first = if self.role(index) != Role::Draggable && self.starts_with_menu(index) {
            self.texts_and_controls(index).find(|inner| self.is_text(*inner))
        } else {
            let mut texts = self.descendants(index).take(MAX_NODES_READ).filter(|inner| self.is_text(*inner));
            texts.find(|text| !self.text_of(*text).is_empty())
        };
        let Some(first) = first.filter(|_| given.is_empty()) else {
            return self.name_with(index, Sight::Concealed, false);
        };
        let block = self.lineage(first).find(|at| *at == index || self.has(*at, Flag::Block)).unwrap_or(index);
        let ends_block = |inner: &usize| self.has(*inner, Flag::Block) || self.is_control(*inner);
        let after = (first..self.end(block)).find(ends_block).unwrap_or(self.end(block));
        words::tidy(&self.marked_text(first, (first..after).rfind(|inner| self.is_text(*inner)).unwrap_or(first)))
    }

    /// The name that a hidden element would have if it were shown.
    pub(crate) fn name_if_shown(&self, index: usize) -> String {
        self.name_with(index, Sight::Absent, true)
    }

    /// The name that the page gives by other means than the element's content.
    pub(crate) fn given_name(&self, index: usize) -> String {
        let mut naming = Naming::of(self, index, Sight::Concealed);
        trimmed(naming.given(index, Path::default()).unwrap_or_default())
    }

    fn name_with(&self, index: usize, worst: Sight, with_hidden: bool) -> String {
        let (fact, path) = (self.fact(index), Path { with_hidden, ..Path::default() });
        let mut naming = Naming::of(self, index, worst);
        let name = naming.given(index, path).or_else(|| {
            let content = is_named_by_content(self.role(index)).then(|| naming.content(self.descendants(index), path));
            content.map(|content| content.trim().to_owned()).filter(|content| !content.is_empty())
        });
        let last_resorts = ["title", "placeholder", "aria-placeholder"];
        trimmed(
            name.or_else(|| last_resorts.iter().find_map(|key| fact.filled(key)).map(str::to_owned))
                .unwrap_or_default(),
        )
    }
}

fn trimmed(name: String) -> String {
    let mut collapsed = String::with_capacity(name.len());
    words::push_collapsed(&mut collapsed, &name, |character| character.is_ascii_whitespace());
    collapsed.truncate(collapsed.trim_ascii_end().len());
    collapsed
}

impl<'a> Naming<'a> {
    fn of(tree: &'a Tree, subject: usize, worst: Sight) -> Self {
        Naming { tree, subject, worst, referred: Vec::new(), nodes_left: MAX_NODES_READ }
    }

    /// The name from references, attributes and labels. Inside another element's name, a field gives its value instead.
    fn given(&mut self, index: usize, path: Path) -> Option<String> {
        let (tree, fact) = (self.tree, self.tree.fact(index));
        let deeper = Path { depth: path.depth + 1, ..path };
        let may_refer = path.depth < MAX_REFERENCE_DEPTH;
        if may_refer && !path.through_labelledby && !tree.labels_beside.contains_key(&index) {
            let labels = tree.referred(index, &fact.labelled_by);
            if let Some(name) = self.joined(labels, Path { through_labelledby: true, ..deeper }) {
                return Some(name);
            }
        }
        if index != self.subject && holds_a_value(tree.role(index)) {
            return Some(if tree.is_sensitive(index) { String::new() } else { tree.value(index) });
        }
        if let Some(label) = fact.filled("aria-label") {
            return Some(label.to_owned());
        }
        if may_refer
            && index == self.subject
            && let Some(name) = self.joined(tree.labels_of(index), deeper)
        {
            return Some(name);
        }
        let caption_tag = match &*fact.tag {
            "fieldset" => "legend",
            "table" => "caption",
            "svg" => "title",
            _ => return native_label(fact).map(str::to_owned),
        };
        let caption = tree.children(index).find(|child| tree.tag(*child) == caption_tag && may_refer);
        self.joined(caption.into_iter(), Path { with_hidden: path.with_hidden || caption_tag == "title", ..deeper })
    }

    fn joined(&mut self, labels: impl Iterator<Item = usize>, path: Path) -> Option<String> {
        let mut name = String::new();
        for label in labels {
            if path.depth == 1 && path.through_labelledby && self.referred.contains(&label) {
                continue;
            }
            let is_hidden = self.tree.nodes[label].sight == Sight::Absent || is_aria_hidden(self.tree.fact(label));
            let with_hidden = path.with_hidden || (is_hidden && path.through_labelledby);
            // A label may be for screen readers only, whatever it labels.
            let worst = self.worst;
            self.worst = worst.max(Sight::Concealed);
            name += &self.content(self.tree.subtree(label), Path { with_hidden, ..path });
            name.push(' ');
            self.worst = worst;
            if path.through_labelledby {
                self.referred.push(label);
            }
        }
        Some(name).filter(|name| !name.trim_ascii().is_empty())
    }

    fn content(&mut self, nodes: std::ops::Range<usize>, path: Path) -> String {
        let tree = self.tree;
        let mut name = String::new();
        // Elements whose content is being read, each with the length of the name at its start.
        let mut open: Vec<(usize, usize)> = Vec::new();
        let mut index = nodes.start;
        loop {
            let done = index >= nodes.end || name.len() > MAX_NAME_BYTES || self.nodes_left == 0;
            while let Some((element, start)) = open.pop_if(|(element, _)| done || tree.end(*element) <= index) {
                if name.get(start..).is_some_and(|content| content.trim().is_empty())
                    && let Some(title) = tree.fact(element).filled("title")
                {
                    name += &format!(" {title} ");
                }
                push_gap_around(&mut name, tree.fact(element));
            }
            if done {
                return name;
            }
            self.nodes_left -= 1;
            let (fact, sight) = (tree.fact(index), tree.nodes[index].sight);
            let counts = path.with_hidden || sight <= self.worst;
            if tree.is_text(index) {
                tree.push_marked(&mut name, index, if counts { tree.spoken_text(index) } else { "" });
            } else if self.is_left_out(index, path) {
                index = tree.end(index);
                continue;
            } else if let Some(given) = self.given_within(index, path) {
                name += &format!(" {given} ");
                index = tree.end(index);
                continue;
            } else if path.with_hidden || sight != Sight::Absent {
                push_gap_around(&mut name, fact);
                open.push((index, name.len()));
            }
            index += 1;
        }
    }

    fn given_within(&mut self, index: usize, path: Path) -> Option<String> {
        // An image that failed to load has no size, and is still what its link is about.
        let counts = path.with_hidden || self.tree.nodes[index].sight <= self.worst.max(Sight::Concealed);
        let is_decoration = self.tree.tag(index) == "img" && self.tree.role(index) == Role::Generic;
        if counts && !is_decoration { self.given(index, path) } else { None }
    }

    fn is_left_out(&self, index: usize, path: Path) -> bool {
        let (tree, fact) = (self.tree, self.tree.fact(index));
        let is_hidden = !path.with_hidden && (fact.has(Flag::Undisplayed) || is_aria_hidden(fact));
        let was_referred = self.referred.contains(&index) && fact.labelled_by.is_empty();
        let is_repeat = !path.through_labelledby && (index == self.subject || was_referred);
        // The items under a tree item or a menu item are not part of its name.
        let is_sublist = path.depth == 0
            && matches!(tree.role(index), Role::Menu | Role::Group | Role::Tree)
            && matches!(tree.role(self.subject), Role::TreeItem | Role::MenuItem);
        is_hidden || is_repeat || is_sublist || fact.is_frame()
    }
}

fn is_aria_hidden(fact: &Fact) -> bool {
    fact.attribute_is("aria-hidden", "true")
}

fn push_gap_around(name: &mut String, fact: &Fact) {
    if fact.has(Flag::Block) || fact.has(Flag::InlineBox) {
        name.push(' ');
    }
}

fn native_label(fact: &Fact) -> Option<&str> {
    let value = Some(&*fact.value).filter(|value| !value.is_empty());
    match &*fact.tag {
        "img" | "area" => fact.filled("alt"),
        "option" | "optgroup" => fact.filled("label"),
        _ if fact.is_input(&["image"]) => fact.filled("alt").or(value).or(fact.filled("title")).or(Some("Submit")),
        _ if fact.is_input(&["submit"]) => value.or(Some("Submit")),
        _ if fact.is_input(&["reset"]) => value.or(Some("Reset")),
        _ if fact.is_input(&["button"]) => value,
        _ if fact.is_input(&["file"]) => fact.filled("title").or(Some("Choose File")),
        _ => None,
    }
}
