//! Finding a run of like cards, such as results, products or mail, in a page that has no table for them.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};
use tabreins_protocol::Role;

use super::ReadAttributes;
use crate::{Key, Tree, facts::Flag, words};

/// More text than this makes an item weigh no more, so that many records outweigh a few parts of a layout.
pub(super) const WEIGHED_BYTES: usize = 200;
const SHAPE_NODES: usize = 80;
/// So many siblings are compared to find the typical one.
const SAMPLE: usize = 9;
/// The same list may go on in other rows or chunks, this many levels further out.
const WRAPPER_LEVELS: usize = 3;

/// What the elements inside an item are: their tags and classes.
#[derive(Clone, Default)]
struct Shape(FxHashSet<u64>);

impl Shape {
    /// From 0 to 1.
    fn likeness(&self, other: &Shape) -> f64 {
        2.0 * self.0.intersection(&other.0).count() as f64 / (self.0.len() + other.0.len()) as f64
    }
}

/// Enough to find a list's cards again after it was scrolled.
#[derive(Clone)]
pub struct CardList {
    /// The parent of the cards that were found first.
    parent: Key,
    /// It holds all the cards, at the end of this path of tags.
    holder: Key,
    path: Vec<Box<str>>,
    shape: Shape,
    least_likeness: f64,
    /// Text between two groups of cards, such as a heading, does not part them.
    joins_groups: bool,
}

/// The cards of a list at one moment.
#[derive(Default)]
pub struct DrawnCards {
    pub cards: Vec<usize>,
    /// Things with text that stand between the cards and are unlike them.
    pub unlike: usize,
    /// Like cards in the groups beside this one.
    pub elsewhere: usize,
}

/// Like children of one parent.
struct Run {
    parent: usize,
    items: Vec<usize>,
    shape: Shape,
    least_likeness: f64,
}

struct CardFinder<'a> {
    tree: &'a Tree,
    details: &'a ReadAttributes,
}

impl Tree {
    /// The weightiest list under `root`, or the one that it is in, with its weight.
    pub fn card_list(&self, root: usize, details: &ReadAttributes) -> Option<(CardList, usize)> {
        let finder = CardFinder { tree: self, details };
        let around = || self.lineage(root).skip(1).filter_map(|it| finder.run_in(it)).find(|run| run.holds(self, root));
        let inside = finder.weightiest(root);
        let is_one_card = self.is_item_by_role(root) && inside.as_ref().is_none_or(|run| !finder.fills(run, root));
        let (mut run, bound) = match inside {
            Some(run) if !is_one_card => (run, root),
            inside => around().map(|run| (run, 0)).or(inside.map(|run| (run, root)))?,
        };
        let weight = finder.weight(&run);
        while let Some(inner) = finder.cards_inside(&run) {
            run = inner;
        }
        let outer: Vec<usize> = self.lineage(run.parent).take(1 + WRAPPER_LEVELS).filter(|it| *it >= bound).collect();
        let (holder, wrappers) = outer.split_last()?;
        let path = wrappers.iter().rev().chain(run.items.first()).map(|at| self.tag(*at).into()).collect();
        let Run { parent, shape, least_likeness, .. } = run;
        let (parent, holder) = (self.key(parent), self.key(*holder));
        Some((CardList { parent, holder, path, shape, least_likeness, joins_groups: bound > 0 }, weight))
    }

    /// Nothing if the list has left the page.
    pub fn cards_of(&self, list: &CardList, details: &ReadAttributes) -> Option<DrawnCards> {
        let finder = CardFinder { tree: self, details };
        let mut places = vec![self.index_of(list.holder)?];
        for tag in &list.path {
            places = places.iter().flat_map(|at| self.children(*at)).filter(|at| self.tag(*at) == &**tag).collect();
        }
        let first_parent = self.index_of(list.parent);
        places.retain(|at| {
            let least =
                if self.parent(*at) == first_parent { list.least_likeness } else { list.least_likeness.max(0.5) };
            finder.may_be_card(*at) && finder.shape(*at).likeness(&list.shape) >= least
        });
        let go_together = |a: &usize, b: &usize| {
            list.joins_groups || self.parent(*a) == self.parent(*b) || !self.has_words_between(*a, *b)
        };
        let has_first = |group: &[usize]| group.iter().any(|at| self.parent(*at) == first_parent);
        let cards =
            places.chunk_by(go_together).max_by_key(|group| (has_first(group), group.len())).unwrap_or_default();
        let is_parted =
            |pair: &&[usize]| self.parent(pair[0]) == self.parent(pair[1]) && self.has_words_between(pair[0], pair[1]);
        let unlike = cards.windows(2).filter(is_parted).count();
        Some(DrawnCards { cards: cards.to_vec(), unlike, elsewhere: places.len() - cards.len() })
    }

    fn has_words_between(&self, earlier: usize, later: usize) -> bool {
        words::has_words(&self.text[self.nodes[earlier].span.end as usize..self.nodes[later].span.start as usize])
    }

    fn is_item_by_role(&self, index: usize) -> bool {
        matches!(self.role(index), Role::ListItem | Role::Article | Role::Option | Role::TreeItem)
    }

    /// Menus and the like, which are no list of records unless they are asked for.
    pub(super) fn is_furniture(&self, index: usize) -> bool {
        use Role::*;
        matches!(self.role(index), Navigation | Banner | ContentInfo | Menu | MenuBar | Toolbar | TabList)
    }
}

impl Run {
    fn holds(&self, tree: &Tree, index: usize) -> bool {
        self.items.iter().any(|item| tree.subtree(*item).contains(&index))
    }
}

impl CardFinder<'_> {
    fn weightiest(&self, root: usize) -> Option<Run> {
        let (tree, mut index, mut runs) = (self.tree, root, Vec::new());
        while index < tree.nodes.len() && index < tree.end(root) {
            let is_closed = tree.text_of(index).is_empty()
                || tree.is_sensitive(index)
                || tree.is_code_editor(index)
                || index > root
                    && (tree.is_furniture(index) || tree.tag(index) == "select" || tree.is_data_table(index));
            runs.extend((!is_closed).then(|| self.run_in(index)).flatten());
            index = if is_closed { tree.end(index) } else { index + 1 };
        }
        runs.into_iter().rev().max_by_key(|run| self.weight(run))
    }

    fn run_in(&self, parent: usize) -> Option<Run> {
        let tree = self.tree;
        let children: Vec<usize> = tree.children(parent).filter(|child| self.may_be_card(*child)).collect();
        if children.len() < 2 && !children.first().is_some_and(|only| tree.is_item_by_role(*only)) {
            return None;
        }
        let sample: Vec<(usize, Shape)> =
            children.iter().step_by(children.len().div_ceil(SAMPLE)).map(|it| (*it, self.shape(*it))).collect();
        let support = |(one, shape): &&(usize, Shape)| {
            let same_tag = sample.iter().filter(|(other, _)| tree.tag(*other) == tree.tag(*one));
            (100.0 * same_tag.map(|(_, other)| shape.likeness(other)).sum::<f64>()) as usize
        };
        let (typical, shape) = sample.iter().rev().max_by_key(support)?.clone();
        let least_likeness = match children.len() {
            _ if tree.is_item_by_role(typical) => 0.2,
            2 => 0.7,
            _ => 0.5,
        };
        let is_like =
            |it: &usize| tree.tag(*it) == tree.tag(typical) && self.shape(*it).likeness(&shape) >= least_likeness;
        let items: Vec<usize> = children.into_iter().filter(is_like).collect();
        (items.len() > 1 || tree.is_item_by_role(typical)).then_some(Run { parent, items, shape, least_likeness })
    }

    fn may_be_card(&self, index: usize) -> bool {
        use Role::*;
        let tree = self.tree;
        let is_boxed = || tree.has(index, Flag::Block) || tree.has(index, Flag::InlineBox) || self.fields(index) > 1;
        let is_prose = || {
            matches!(tree.role(index), Paragraph | Code) && self.fields(index) < 2
                || tree.role(index) == Paragraph && !self.has_class(index)
        };
        !matches!(tree.role(index), Text | Heading | Main | Term | Definition | Cell | Complementary)
            && !tree.is_furniture(index)
            && words::has_words(tree.text_of(index))
            && !crate::listing::says_loading(tree.text_of(index))
            && (tree.is_item_by_role(index) || is_boxed() && !is_prose())
    }

    /// How many separate texts it shows, counted among its first nodes.
    fn fields(&self, index: usize) -> usize {
        let tree = self.tree;
        tree.descendants(index)
            .take(SHAPE_NODES)
            .filter(|at| tree.is_text(*at) && !tree.text_of(*at).is_empty())
            .count()
    }

    fn classes(&self, index: usize) -> impl Iterator<Item = &str> {
        let attributes = self.details.get(&self.tree.key(index)).into_iter().flatten();
        attributes.filter(|(name, _)| name == "class").flat_map(|(_, classes)| classes.split_whitespace())
    }

    fn has_class(&self, index: usize) -> bool {
        self.classes(index).next().is_some()
    }

    fn shape(&self, item: usize) -> Shape {
        let (tree, mut shape) = (self.tree, Shape::default());
        fn hashed(feature: impl Hash) -> u64 {
            FxBuildHasher.hash_one(feature)
        }
        for at in tree.subtree(item).take(SHAPE_NODES).filter(|at| !tree.is_text(*at) && tree.is_seen(*at)) {
            let outer = tree.parent(at).filter(|_| at > item).map(|parent| tree.tag(parent));
            shape.0.insert(hashed((outer, tree.tag(at))));
            // Later classes tell of states, and numbers of one item alone.
            shape.0.extend(self.classes(at).next().map(|class| hashed((at == item, words::without_numbers(class)))));
        }
        shape.0.insert(0);
        shape
    }

    fn weight(&self, run: &Run) -> usize {
        let of_item = |item: &usize| {
            let weight = self.tree.text_of(*item).len().min(WEIGHED_BYTES);
            if self.fields(*item) > 1 { weight } else { weight.div_ceil(2) }
        };
        let is_doubtful = run.items.len() < 4 && !self.tree.is_item_by_role(run.items[0]);
        let is_beside = self.tree.lineage(run.parent).any(|at| self.tree.role(at) == Role::Complementary);
        run.items.iter().map(of_item).sum::<usize>() / if is_doubtful { 2 } else { 1 } / if is_beside { 4 } else { 1 }
    }

    fn fills(&self, run: &Run, outer: usize) -> bool {
        let text = |at: &usize| self.tree.text_of(*at).len();
        run.items.len() > 1 && 4 * run.items.iter().map(|item| text(item) + 1).sum::<usize>() >= 3 * text(&outer)
    }

    /// The real cards, if this run's items are only rows, chunks or sections of those.
    fn cards_inside(&self, run: &Run) -> Option<Run> {
        let tree = self.tree;
        let fullest = *run.items.iter().rev().max_by_key(|item| tree.text_of(**item).len())?;
        let inner = self.weightiest(fullest).filter(|inner| self.fills(inner, fullest))?;
        let is_card = |item: &usize| {
            let has = |role| tree.subtree(*item).take(SHAPE_NODES).any(|at| tree.role(at) == role);
            let fields = self.fields(*item);
            fields > 2
                || fields == 2
                    && (has(Role::Heading) || has(Role::Img) || has(Role::Link) || self.is_unlabelled(&inner, run))
        };
        let is_item_itself = tree.is_item_by_role(fullest) && !tree.is_item_by_role(inner.items[0]);
        let are_cards = inner.items.len() >= 8 && self.is_unlabelled(&inner, run) || inner.items.iter().all(is_card);
        (are_cards && (!is_item_itself || inner.items.iter().all(|it| self.fields(*it) > 2))).then_some(inner)
    }

    /// The lines of one card start with labels, which the other cards have too.
    fn is_unlabelled(&self, inner: &Run, outer: &Run) -> bool {
        let tree = self.tree;
        let texts = |item: usize| tree.descendants(item).filter(|at| tree.is_text(*at)).map(|at| tree.text_of(at));
        let Some(start) = texts(inner.items[0]).find(|text| !text.is_empty()) else { return false };
        let others = outer
            .items
            .iter()
            .filter(|item| !inner.holds(tree, **item) && !tree.subtree(**item).contains(&inner.parent));
        inner.items.len() > 2 && !others.take(SAMPLE).any(|item| texts(*item).any(|text| text == start))
    }
}
