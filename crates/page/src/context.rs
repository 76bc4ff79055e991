//! The few words that tell a node from its namesakes. None are better than those of another row.

use tabreins_protocol::{Role, quote::shortened};

use crate::{
    Tree,
    items::{Item, NODES_READ, is_item},
    words,
};

const LEVELS_CLIMBED: usize = 40;
/// How far to either side of a node its namesakes and headings are looked for.
const REACH: usize = 4 * NODES_READ;
const CONTEXT_CHARS: usize = 60;

impl Item<'_> {
    pub(crate) fn context(&self) -> String {
        brief(&self.labels.join(" "))
    }
}

fn brief(text: &str) -> String {
    shortened(&words::tidy(text), CONTEXT_CHARS)
}

/// A node among those near it that have the same role and name.
struct Namesakes<'a> {
    tree: &'a Tree,
    index: usize,
    name: String,
    /// In reading order, without the node itself.
    others: Vec<usize>,
}

impl Tree {
    pub(crate) fn context(&self, index: usize) -> Option<String> {
        let namesakes = Namesakes::of(self, index);
        namesakes.row().map(|item| item.context()).or_else(|| namesakes.section().as_deref().map(brief))
    }

    /// The row or card that a node is in. With `only_to_tell_apart`, nothing for a node that has no namesake.
    pub(crate) fn row_of(&self, index: usize, only_to_tell_apart: bool) -> Option<Item<'_>> {
        Some(Namesakes::of(self, index)).filter(|it| !only_to_tell_apart || !it.others.is_empty())?.row()
    }
}

impl<'a> Namesakes<'a> {
    fn of(tree: &'a Tree, index: usize) -> Self {
        let name = tree.line_name(index);
        let is_named_otherwise = tree.is_control(index) && name != tree.text_of(index);
        let is_namesake = |other: &usize| {
            *other != index
                && tree.role(*other) == tree.role(index)
                && tree.is_seen(*other)
                && (tree.text_of(*other) == tree.text_of(index) || is_named_otherwise)
                && tree.line_name(*other) == name
                && (!name.is_empty() || !tree.is_control(index) || tree.hint(*other) == tree.hint(index))
        };
        let near = index.saturating_sub(REACH)..tree.nodes.len().min(index + REACH);
        let is_apart = |other: &usize| !tree.subtree(*other).contains(&index) && !tree.subtree(index).contains(other);
        let others = near.filter(is_namesake).filter(is_apart).collect();
        Namesakes { tree, index, name, others }
    }

    fn within(&self, node: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.others.iter().copied().filter(move |other| self.tree.subtree(node).contains(other))
    }

    /// Whether the node is closer to a namesake than to this one.
    fn is_anothers(&self, node: usize) -> bool {
        let apart = self.tree.lineage(node).take_while(|at| !self.tree.subtree(*at).contains(&self.index)).last();
        apart.is_some_and(|apart| self.within(apart).next().is_some())
    }

    fn row(&self) -> Option<Item<'a>> {
        let tree = self.tree;
        let item = tree.item_labelled(self.index, true, |text| !self.is_anothers(text))?;
        // An item that holds several and has no like is their section, and not the row of one.
        let holds_all = !self.others.is_empty() && self.within(item.index).count() == self.others.len();
        // The panes of an application are boxes side by side with icons in them too.
        let is_repeated = || {
            let has_namesake = tree.parent(item.index).is_some_and(|list| self.within(list).next().is_some());
            tree.subtree(item.index).len() <= 2 * NODES_READ && (has_namesake || !tree.text_of(self.index).is_empty())
        };
        (item.index != self.index && !holds_all && (is_item(tree.role(item.index)) || is_repeated())).then_some(item)
    }

    /// What names the widest part of the page that holds no namesake.
    fn section(&self) -> Option<String> {
        let tree = self.tree;
        let mut own = self.index;
        for at in tree.lineage(self.index).skip(1).take(LEVELS_CLIMBED) {
            if self.within(at).next().is_some() {
                let inside = self.texts_in(own).next().map(|text| tree.text_of(text).to_owned());
                return inside.or_else(|| self.title_among_others(at, own));
            }
            let name = Some(tree.given_name(at)).filter(|name| !name.is_empty());
            if let Some(title) = name.or_else(|| self.title_in(at, own)) {
                return Some(title);
            }
            own = at;
        }
        None
    }

    fn is_telling(&self, node: usize) -> bool {
        let text = self.tree.text_of(node);
        !text.is_empty() && !words::same(text, &self.name) && !self.tree.subtree(self.index).contains(&node)
    }

    /// The texts of a small part of the page, but for those of its controls.
    fn texts_in(&self, node: usize) -> impl Iterator<Item = usize> {
        let tree = self.tree;
        let names_a_control =
            |text: usize| tree.lineage(text).take(3).any(|at| tree.is_control(at) || tree.tag(at) == "label");
        let is_small = tree.subtree(node).len() <= NODES_READ;
        tree.labels_in(node).filter(move |text| is_small && !names_a_control(*text) && self.is_telling(*text))
    }

    /// The last heading in `around` before the node, or else its first text. `own` is its child that holds the node.
    fn title_in(&self, around: usize, own: usize) -> Option<String> {
        let tree = self.tree;
        // A part with controls of its own is another row or section, and what it says is about those.
        let is_elsewhere = |node: &usize| {
            let part = tree.lineage(*node).find(|at| tree.parent(*at) == Some(around)).filter(|part| *part != own);
            let mut inner = part.into_iter().flat_map(|part| tree.descendants(part)).take(REACH);
            inner.any(|inner| tree.is_control(inner) && !tree.subtree(*node).contains(&inner))
        };
        // What is in `own` was judged on the way up.
        let heading = (around..own).rev().take(REACH).find(|at| self.is_heading(*at));
        let texts = self.texts_in(around).filter(|text| *text < own);
        let title = heading.into_iter().chain(texts).find(|at| self.is_telling(*at) && !is_elsewhere(at));
        title.map(|at| tree.text_of(at).to_owned())
    }

    fn is_heading(&self, node: usize) -> bool {
        self.tree.role(node) == Role::Heading && self.tree.is_seen(node)
    }

    /// Where namesakes stand side by side with their titles, a title counts only if each has one of its kind before it.
    fn title_among_others(&self, around: usize, own: usize) -> Option<String> {
        let tree = self.tree;
        let parts: Vec<usize> = tree.children(around).filter(|part| part.abs_diff(own) <= 2 * REACH).collect();
        let holds_one = |part: &usize| *part == own || self.within(*part).next().is_some();
        let place = parts.iter().filter(|part| holds_one(part)).position(|part| *part == own)?;
        let stretches: Vec<&[usize]> = parts.split(holds_one).collect();
        let (after_all, before_each) = stretches.split_last()?;
        let heading = |stretch: &[usize]| {
            stretch.iter().rev().find_map(|part| tree.subtree(*part).take(NODES_READ).find(|at| self.is_heading(*at)))
        };
        let text = |stretch: &[usize]| {
            let own_text = |part: usize| (tree.is_text(part) && words::has_words(tree.text_of(part))).then_some(part);
            stretch.iter().rev().find_map(|part| own_text(*part).or_else(|| self.texts_in(*part).next()))
        };
        let kind = |title: Option<usize>| title.map(|title| &tree.fact(title).tag);
        let title = [&heading as &dyn Fn(&[usize]) -> Option<usize>, &text].into_iter().enumerate().find_map(
            |(way, title_of)| {
                let title = title_of(before_each[place]).filter(|title| self.is_telling(*title))?;
                let is_alike = |stretch: &&[usize]| kind(title_of(stretch)) == kind(Some(title));
                // Text after the last one may be that one's, and then each text here is that of the one before.
                let may_follow = way > 0 && is_alike(after_all);
                let is_led = is_alike(&before_each[0]) && before_each.get(place + 1).is_none_or(is_alike);
                (is_led && !may_follow && self.within(own).next().is_none()).then_some(title)
            },
        );
        title.map(|title| tree.text_of(title).to_owned())
    }
}
