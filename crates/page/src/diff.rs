//! The edits that turn one outline into another.

use std::{collections::VecDeque, hash::Hash};

use rustc_hash::{FxHashMap, FxHashSet};
use tabreins_protocol::order::Order;

use crate::Line;

/// Texts this short, such as counts, repeat by chance.
const TELLING_BYTES: usize = 4;

/// `from` is a place in the old lines and `to` one in the new. Lines that no edit names keep their order.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    Removed {
        from: usize,
    },
    Added {
        to: usize,
        line: &'a Line,
    },
    /// In the same place, but with other content, at another depth, or drawn by another element.
    Altered {
        from: usize,
        to: usize,
        line: &'a Line,
    },
    Moved {
        from: usize,
        to: usize,
        line: &'a Line,
    },
}

impl Edit<'_> {
    /// Its place in the new lines.
    pub(crate) fn to(&self) -> Option<usize> {
        match *self {
            Edit::Removed { .. } => None,
            Edit::Added { to, .. } | Edit::Altered { to, .. } | Edit::Moved { to, .. } => Some(to),
        }
    }
}

pub fn is_same(old: &Line, new: &Line) -> bool {
    old.id == new.id && old.depth == new.depth && old.content == new.content
}

/// The edits in reading order.
pub fn diff<'a>(old: &[Line], new: &'a [Line]) -> Vec<Edit<'a>> {
    diff_around(old, new, None)
}

/// If the old line `lead` has passed others, it is the one that moved, however much that takes along.
pub(crate) fn diff_around<'a>(old: &[Line], new: &'a [Line], lead: Option<usize>) -> Vec<Edit<'a>> {
    let same = |(old, new): &(&Line, &Line)| is_same(old, new);
    let start = old.iter().zip(new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let mut pairing = LinePairs {
        old_left: (start..old.len() - end).collect(),
        new_left: (start..new.len() - end).collect(),
        pairs: Vec::new(),
    };

    // Elements are reused for other content and content is drawn again by other elements, so both are evidence.
    let (old_ids, new_ids): (FxHashSet<_>, FxHashSet<_>) = (
        pairing.old_left.iter().map(|at| old[*at].id).collect(),
        pairing.new_left.iter().map(|at| new[*at].id).collect(),
    );
    let by_content = |line: &Line| {
        line.has_ref
            || line.content.name.len() >= TELLING_BYTES
            || !old_ids.contains(&line.id)
            || !new_ids.contains(&line.id)
    };
    pairing.by(old, new, |lines, at| Some((lines[at].id, &lines[at].content, setting(lines, at))));
    pairing.by(old, new, |lines, at| by_content(&lines[at]).then(|| (&lines[at].content, setting(lines, at))));
    pairing.by(old, new, |lines, at| Some(lines[at].id));

    let LinePairs { old_left, new_left, mut pairs } = pairing;
    pairs.order_by_key(|(_, to)| *to);
    let lead = pairs.iter().position(|(from, _)| Some(*from) == lead);
    let passed = lead.and_then(|lead| {
        let nearest_first = (0..lead).rev().chain(lead..pairs.len());
        nearest_first.map(|other| pairs[other]).find(|other| cross(*other, pairs[lead]))
    });
    let in_order = longest_rising(&pairs, |pair| passed.is_none_or(|passed| !cross(pair, passed)));
    let mut edits: Vec<(usize, Edit<'a>)> = Vec::new();
    let kept: Vec<(usize, usize)> =
        pairs.iter().zip(&in_order).filter(|(_, kept)| **kept).map(|(pair, _)| *pair).collect();
    for from in old_left {
        let before = kept.partition_point(|(kept_from, _)| *kept_from < from).checked_sub(1);
        edits.push((before.map_or(start, |before| kept[before].1 + 1), Edit::Removed { from }));
    }
    edits.extend(new_left.into_iter().map(|to| (to, Edit::Added { to, line: &new[to] })));
    for ((from, to), in_order) in pairs.into_iter().zip(in_order) {
        if !in_order {
            edits.push((to, Edit::Moved { from, to, line: &new[to] }));
        } else if !is_same(&old[from], &new[to]) {
            edits.push((to, Edit::Altered { from, to, line: &new[to] }));
        }
    }
    edits.order_by_key(|(place, _)| *place);
    edits.into_iter().map(|(_, edit)| edit).collect()
}

/// What tells a control from its namesakes: the nearest text before it.
fn setting(lines: &[Line], at: usize) -> &str {
    let mut before = lines[..at].iter().rev().take(8).filter(|_| lines[at].has_ref);
    let parent = lines[at]
        .parent
        .map(|parent| &lines[parent])
        .filter(|parent| lines[at].has_ref && !parent.content.name.is_empty());
    let is_item = |parent: &&Line| {
        matches!(parent.content.role, tabreins_protocol::Role::Row | tabreins_protocol::Role::ListItem)
    };
    parent.filter(is_item).or_else(|| before.find(|line| !line.has_ref)).map_or("", |line| &line.content.name)
}

struct LinePairs {
    old_left: Vec<usize>,
    new_left: Vec<usize>,
    pairs: Vec<(usize, usize)>,
}

impl LinePairs {
    /// Pairs, in order, the lines that are left and have the same key.
    fn by<'a, K: Hash + Eq>(&mut self, old: &'a [Line], new: &'a [Line], key: impl Fn(&'a [Line], usize) -> Option<K>) {
        let mut waiting: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for from in &self.old_left {
            if let Some(key) = key(old, *from) {
                waiting.entry(key).or_default().push_back(*from);
            }
        }
        let mut taken = FxHashSet::default();
        self.new_left.retain(|to| {
            let from = key(new, *to).and_then(|key| waiting.get_mut(&key)?.pop_front());
            self.pairs.extend(from.map(|from| (from, *to)));
            taken.extend(from);
            from.is_none()
        });
        self.old_left.retain(|from| !taken.contains(from));
    }
}

/// Whether two lines have changed their order.
fn cross(one: (usize, usize), other: (usize, usize)) -> bool {
    (one.0 < other.0) != (one.1 < other.1)
}

/// Marks the most pairs whose old places rise, of those that may stay. The others have moved.
fn longest_rising(pairs: &[(usize, usize)], may_stay: impl Fn((usize, usize)) -> bool) -> Vec<bool> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; pairs.len()];
    for (index, (from, _)) in pairs.iter().enumerate().filter(|(_, pair)| may_stay(**pair)) {
        let length = tails.partition_point(|tail| pairs[*tail].0 < *from);
        previous[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut rising = vec![false; pairs.len()];
    std::iter::successors(tails.last().copied(), |index| previous[*index]).for_each(|index| rising[index] = true);
    rising
}
