//! Telling a discussion, whose replies are its content, from an article with comments under it.

use std::collections::{BTreeMap, HashSet};

use dom_query::{NodeId, NodeRef};

use super::{SHORT_PROSE, clutter::is_heading, lineage, measure::TextMeasures};

/// The last word of a class that stands for one contribution.
const POST_WORDS: [&str; 6] = ["comment", "reply", "answer", "post", "message", "response"];

/// Contributions that are marked alike, and lie equally deep.
pub struct Posts<'a> {
    word: &'static str,
    pub nodes: Vec<NodeRef<'a>>,
}

impl<'a> Posts<'a> {
    pub fn find(body: NodeRef<'a>, measures: &TextMeasures) -> Vec<Self> {
        let mut sets: BTreeMap<(&'static str, String, usize), Vec<NodeRef<'a>>> = BTreeMap::new();
        for node in body.descendants() {
            if let Some((word, class)) = marking(node, measures) {
                sets.entry((word, class, lineage(node).count())).or_default().push(node);
            }
        }
        let sets = sets.into_iter().map(|((word, ..), nodes)| Self { word, nodes });
        sets.filter(|posts| posts.nodes.len() >= 2).collect()
    }

    /// Answers always are. Others are when the text that was picked lies among them, or is only a short opening.
    pub fn are_the_point(&self, picked: &[NodeRef], measures: &TextMeasures) -> bool {
        let ids: HashSet<NodeId> = self.nodes.iter().map(|post| post.id).collect();
        let outside = picked.iter().filter(|node| !lineage(**node).any(|around| ids.contains(&around.id)));
        let has_short_opening = outside.map(|node| measures.get(*node).prose).sum::<usize>() < SHORT_PROSE;
        match self.word {
            "answer" | "reply" => true,
            "comment" => has_short_opening,
            _ => has_short_opening && measures.prose_in(&self.nodes) > 0,
        }
    }

    pub fn are_comments(&self) -> bool {
        self.word == "comment"
    }
}

/// The word that marks a node as a contribution, and the class that has it.
fn marking(node: NodeRef, measures: &TextMeasures) -> Option<(&'static str, String)> {
    let measure = measures.get(node);
    if !crate::text::is_block(node) || measure.text == 0 || measure.is_mostly_links() {
        return None;
    }
    let classes = node.attr_or("class", "").to_lowercase();
    let word_of = |class: &str| POST_WORDS.into_iter().find(|word| class.rsplit(['-', '_']).next() == Some(*word));
    let named = classes.split_whitespace().find_map(|class| Some((word_of(class)?, class.to_owned())));
    let first_class = classes.split_whitespace().next().unwrap_or_default().to_owned();
    let marking = named.or(node.has_name("article").then_some(("post", first_class)))?;
    // A teaser for another post has a heading that leads there.
    let leads_away = |heading: NodeRef| {
        measures.get(heading).linked > 30 && heading.descendants().iter().any(|link| link.has_attr("href"))
    };
    (!node.descendants().into_iter().any(|inner| is_heading(inner) && leads_away(inner))).then_some(marking)
}
