//! The texts, pictures and tables that make up an article.

use std::{collections::HashSet, iter::successors};

use dom_query::{Document, NodeId, NodeRef};
use dom_smoothie::{Config, Readability};

use super::{clutter, common_ancestor, lineage, measure::TextMeasures};
use crate::text::is_block;

/// In the page's order.
pub fn pick<'a>(
    document: &Document,
    body: NodeRef<'a>,
    title: &str,
    measures: &TextMeasures,
    words_only: bool,
) -> Vec<NodeRef<'a>> {
    let clutter: HashSet<NodeId> =
        clutter::around_articles(body, measures, words_only).iter().map(|it| it.id).collect();
    let extracted = extract(document, &clutter);
    let kept: Vec<NodeRef> = body.descendants_it().filter(|node| extracted.contains(&node.id)).collect();
    let Some(region) = common_ancestor(&kept) else { return kept };
    // The extractor drops tables, embedded posts and subheadings for their class names, or for having few words.
    let is_lost = |node: NodeRef| {
        let heads_kept_text = || text_after(node).is_some_and(|text| extracted.contains(&text.id));
        (node.has_name("table") || node.has_name("blockquote") || clutter::is_heading(node) && heads_kept_text())
            && !measures.get(node).is_mostly_links()
            && !lineage(node).any(|around| clutter.contains(&around.id))
    };
    let mut picked: Vec<NodeRef> =
        region.descendants_it().filter(|node| extracted.contains(&node.id) || is_lost(*node)).collect();
    picked.retain(|node| !lineage(*node).any(|it| it.has_name("h1") && super::is_in_title(it, title)));
    picked.retain(|node| !is_pointer_elsewhere(block_of(*node), measures));
    let is_body = |block: NodeRef| !clutter::is_heading(block) && !measures.get(block).is_mostly_links();
    // What follows the last paragraph leads to other articles.
    let last = picked.iter().rposition(|node| is_body(block_of(*node)));
    picked.truncate(last.map_or(0, |last| last + 1));
    picked
}

fn text_after(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let later = lineage(node).flat_map(|around| successors(around.next_sibling(), NodeRef::next_sibling));
    later.flat_map(|next| [next].into_iter().chain(next.descendants())).find(|it| it.is_nonempty_text())
}

/// A copy of a document numbers its nodes as the original does.
fn extract(document: &Document, clutter: &HashSet<NodeId>) -> HashSet<NodeId> {
    let copy = document.clone();
    clutter.iter().for_each(|id| copy.tree.remove_from_parent(id));
    let config = Config { disable_json_ld: true, keep_classes: true, ..Config::default() };
    let Ok(mut extractor) = Readability::with_document(copy, None, Some(config)) else { return HashSet::new() };
    if extractor.parse().is_err() {
        return HashSet::new();
    }
    let article = extractor.doc.select_single("#readability-page-1");
    let nodes = article.nodes().iter().flat_map(NodeRef::descendants_it);
    nodes.filter(|node| node.is_nonempty_text() || node.has_name("img")).map(|node| node.id).collect()
}

fn block_of(node: NodeRef<'_>) -> NodeRef<'_> {
    lineage(node).find(|around| is_block(*around)).unwrap_or(node)
}

/// A paragraph such as "Read more: ...", which is little but a link to another article.
fn is_pointer_elsewhere(block: NodeRef, measures: &TextMeasures) -> bool {
    let measure = measures.get(block);
    block.has_name("p") && measure.prose == 0 && measure.linked > 30 && measure.is_mostly_links()
}
