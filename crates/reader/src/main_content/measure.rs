//! How much text each node holds, and of what kind.

use std::collections::HashMap;

use dom_query::{NodeId, NodeRef};

use super::lineage;
use crate::text::is_block;

/// A block with this much text outside links is running text.
const PROSE_BYTES: usize = 80;

/// In bytes, so that the denser scripts count for more.
#[derive(Clone, Copy, Default)]
pub struct Measure {
    pub text: usize,
    pub linked: usize,
    pub prose: usize,
}

impl Measure {
    pub fn is_mostly_links(self) -> bool {
        self.linked * 10 > self.text * 7
    }
}

pub struct TextMeasures(HashMap<NodeId, Measure>);

impl TextMeasures {
    pub fn of(body: NodeRef) -> Self {
        let mut measures = TextMeasures(HashMap::new());
        measures.add_block(body, false);
        for node in body.descendants().into_iter().rev() {
            let inner = measures.get(node);
            let outer = measures.0.entry(node.parent().unwrap_or(body).id).or_default();
            outer.text += inner.text;
            outer.linked += inner.linked;
            outer.prose += inner.prose;
        }
        measures
    }

    pub fn get(&self, node: NodeRef) -> Measure {
        self.0.get(&node.id).copied().unwrap_or_default()
    }

    pub fn prose_in(&self, nodes: &[NodeRef]) -> usize {
        nodes.iter().map(|node| self.get(*node).prose).sum()
    }

    pub fn text_in(&self, nodes: &[NodeRef]) -> usize {
        nodes.iter().map(|node| self.get(*node).text).sum()
    }

    fn add_block(&mut self, block: NodeRef, in_link: bool) {
        let mut own = Vec::new();
        self.add_inline(block, in_link, &mut own);
        let unlinked: usize = own.iter().map(|(_, measure)| measure.text - measure.linked).sum();
        let is_prose = unlinked >= PROSE_BYTES && !lineage(block).any(|node| node.has_name("table"));
        let judged =
            |(id, measure): (NodeId, Measure)| (id, Measure { prose: measure.text * usize::from(is_prose), ..measure });
        self.0.extend(own.into_iter().map(judged));
    }

    fn add_inline(&mut self, parent: NodeRef, in_link: bool, own: &mut Vec<(NodeId, Measure)>) {
        for node in parent.children_it(false) {
            if node.is_text() {
                let text = node.text().trim().len();
                own.push((node.id, Measure { text, linked: text * usize::from(in_link), prose: 0 }));
            } else if is_block(node) {
                self.add_block(node, in_link);
            } else {
                self.add_inline(node, in_link || node.has_name("a"), own);
            }
        }
    }
}
