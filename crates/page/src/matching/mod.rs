//! Finds the one element that a target names, or says why there is none.

mod closeness;
mod stable;

use std::ops::Range;

use closeness::{Closeness, Purpose};
use tabreins_protocol::{ErrorCode, Role, Target, ToolError, order::Order, target::TargetStep};

use crate::{Numbering, Outline, Tree, find};

const MATCHES_LISTED: usize = 12;
const NEAR_MATCHES_LISTED: usize = 5;
/// How far from a text its row may reach, in `text=Mug >> button "Delete"`.
const LEVELS_WIDENED: usize = 8;

/// The nodes of the steps that the tree cannot answer by itself: refs and CSS selectors.
pub type GivenNodes<'a> = [(&'a TargetStep, Vec<usize>)];

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Required,
    Preferred,
}

struct TargetSearch<'a> {
    tree: &'a Tree,
    given: &'a GivenNodes<'a>,
    with_hidden: bool,
}

impl Outline {
    pub fn locate(
        &self,
        target: &Target,
        given: &GivenNodes<'_>,
        visibility: Visibility,
        numbering: &mut Numbering<'_>,
    ) -> Result<usize, ToolError> {
        let tree = &*self.tree;
        let mut found = TargetSearch { tree, given, with_hidden: false }.run(target);
        if found.is_empty() {
            found = TargetSearch { tree, given, with_hidden: true }.run(target);
            if !found.is_empty() && visibility == Visibility::Required {
                let advice = "Open, hover over or scroll to whatever shows it first.";
                return Err(ErrorCode::NotVisible.with(format!("{target} is on the page but hidden. {advice}")));
            }
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(self.not_found(target, given, numbering)),
            _ => {
                let listed =
                    found.iter().take(MATCHES_LISTED).map(|index| format!("\n{}", tree.introduce(*index, numbering)));
                let mut message = format!(
                    "{target} matches {} elements. Use one's ref, or put its row before it with >>.",
                    found.len()
                );
                message.extend(listed);
                if found.len() > MATCHES_LISTED {
                    message += &format!("\n(and {} more)", found.len() - MATCHES_LISTED);
                }
                Err(ErrorCode::Ambiguous.with(message))
            }
        }
    }

    fn not_found(&self, target: &Target, given: &GivenNodes<'_>, numbering: &mut Numbering<'_>) -> ToolError {
        let search = TargetSearch { tree: &self.tree, given, with_hidden: false };
        let missing_outer =
            target.outer().iter().find(|step| search.outer_matches(step, &search.everywhere()).0.is_empty());
        let query = match missing_outer.unwrap_or(target.last()) {
            TargetStep::Role { role, name } => format!("{} {role}", name.as_deref().unwrap_or_default()),
            TargetStep::Text(text) => text.clone(),
            TargetStep::Css(_) | TargetStep::Ref(_) => String::new(),
        };
        let near = find::ranked(self, &query);
        let near: String = near
            .iter()
            .take(NEAR_MATCHES_LISTED)
            .map(|line| format!("\n{}", find::introduce(self, *line, &query, numbering)))
            .collect();
        let subject = missing_outer.map_or_else(|| target.to_string(), TargetStep::to_string);
        let advice =
            if near.is_empty() { "Take a snapshot, or use `find`." } else { "A name must match whole. Near matches:" };
        ErrorCode::NotFound.with(format!("nothing on the page matches {subject}. {advice}{near}"))
    }
}

impl TargetSearch<'_> {
    fn everywhere(&self) -> Vec<Range<usize>> {
        std::iter::once(0..self.tree.nodes.len()).collect()
    }

    fn run(&self, target: &Target) -> Vec<usize> {
        let mut around: Option<(Vec<usize>, bool)> = None;
        for (place, step) in target.steps().enumerate() {
            let is_last = place == target.outer().len();
            let within = |scopes: &[Range<usize>]| {
                if is_last {
                    (self.matches(step, scopes, Purpose::Element), false)
                } else {
                    self.outer_matches(step, scopes)
                }
            };
            around = Some(match &around {
                None => within(&self.everywhere()),
                Some((texts, true)) => self.widened(texts, within),
                Some((outer, false)) => {
                    within(&outer.iter().map(|index| self.tree.descendants(*index)).collect::<Vec<_>>())
                }
            });
        }
        around.map(|(found, _)| found).unwrap_or_default()
    }

    /// The matches of a step that has another inside it, and whether they are mere texts to search outwards from.
    fn outer_matches(&self, step: &TargetStep, scopes: &[Range<usize>]) -> (Vec<usize>, bool) {
        let tree = self.tree;
        match step {
            // Rows are often plain boxes.
            TargetStep::Role { role: role @ (Role::Row | Role::ListItem), name: Some(name) }
                if !(0..tree.nodes.len()).any(|index| tree.role(index) == *role && tree.is_seen(index)) =>
            {
                (self.matches(&TargetStep::Text(name.clone()), scopes, Purpose::Container), true)
            }
            _ => (self.matches(step, scopes, Purpose::Container), matches!(step, TargetStep::Text(_))),
        }
    }

    /// The matches nearest to each text, unless they belong to another row than the text does.
    fn widened(&self, texts: &[usize], within: impl Fn(&[Range<usize>]) -> (Vec<usize>, bool)) -> (Vec<usize>, bool) {
        let tree = self.tree;
        let (mut found, mut are_texts) = (Vec::new(), false);
        for text in texts.iter().take(4 * MATCHES_LISTED) {
            let limit = tree.item_of(tree.index_of(tree.key(*text)).unwrap_or(*text)).map_or(0, |item| item.index);
            let ancestors = tree.lineage(*text).take(LEVELS_WIDENED).take_while(|at| *at >= limit);
            if let Some((mut inner, inner_are_texts)) =
                ancestors.map(|at| within(&[tree.subtree(at)])).find(|(inner, _)| !inner.is_empty())
            {
                inner.retain(|index| tree.item_of(*index).is_none_or(|item| tree.subtree(item.index).contains(text)));
                found.extend(inner);
                are_texts = inner_are_texts;
            }
        }
        found.order();
        found.dedup();
        (found, are_texts)
    }

    /// The closest matches of one step. What a modal dialog shuts off counts only when nothing else matches.
    fn matches(&self, step: &TargetStep, scopes: &[Range<usize>], purpose: Purpose) -> Vec<usize> {
        let tree = self.tree;
        let is_in_scope = |index: &usize| scopes.iter().any(|scope| scope.contains(index));
        let given = self.given.iter().find(|(known, _)| *known == step).map(|(_, nodes)| nodes);
        let mut found: Vec<(usize, Closeness)> = match given {
            Some(nodes) => nodes.iter().copied().filter(is_in_scope).map(|index| (index, Closeness::Name)).collect(),
            None => {
                let mut reached = 0;
                let seeks_control = matches!(step, TargetStep::Role { role, .. } if role.is_control());
                let nodes = scopes.iter().flat_map(|scope| {
                    let fresh = scope.start.max(reached)..scope.end;
                    reached = reached.max(scope.end);
                    let (notable, all) = if seeks_control { (fresh, 0..0) } else { (0..0, fresh) };
                    tree.notable_in(notable).chain(all)
                });
                let nodes = nodes.filter(|index| self.with_hidden || tree.is_seen(*index));
                nodes.filter_map(|index| closeness::of(tree, index, step, purpose)).collect()
            }
        };
        // A wrapper with no box of its own still holds what is seen.
        found.retain(|(index, _)| {
            self.with_hidden || tree.is_seen(*index) || (given.is_some() && purpose == Purpose::Container)
        });
        let rank = |(index, closeness): &(usize, Closeness)| (tree.nodes[*index].inert, *closeness);
        let best = found.iter().map(rank).min();
        let mut found: Vec<usize> =
            found.iter().filter(|found| Some(rank(found)) == best).map(|(index, _)| *index).collect();
        found.order();
        found.dedup();
        if matches!(step, TargetStep::Text(_) | TargetStep::Role { name: Some(_), .. }) {
            // A wrapper matches by what it wraps.
            let wraps_next = |place: usize| found.get(place + 1).is_some_and(|next| *next < tree.end(found[place]));
            found = (0..found.len()).filter(|place| !wraps_next(*place)).map(|place| found[place]).collect();
        }
        found
    }
}
