//! The worker's copy of one document, kept current by the differences that the probe sends.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Child, Fact, FactUpdate, Flag, NodeId};

/// Facts about removed elements are kept, since the probe does not resend an element that comes back unchanged.
/// Past this many, and as many as the page has, the mirror starts afresh.
const REMOVED_FACTS_KEPT: usize = 5_000;

#[derive(Default)]
pub struct Mirror {
    version: u32,
    root: NodeId,
    facts: FxHashMap<NodeId, Rc<Fact>>,
    frames: Vec<NodeId>,
    size: usize,
}

impl Mirror {
    /// What to tell the probe that this mirror holds.
    pub fn version(&self) -> u32 {
        if self.facts.len() > 2 * self.size + REMOVED_FACTS_KEPT { 0 } else { self.version }
    }

    /// Whether it holds the whole document, and not only a glance at the viewport.
    pub fn is_whole(&self) -> bool {
        self.version != 0
    }

    /// Takes the capture's facts, and says whether anything changed.
    pub fn update(&mut self, capture: &mut FactUpdate) -> bool {
        let changed = capture.fresh || !capture.facts.is_empty() || capture.root != self.root;
        if capture.fresh {
            self.facts.clear();
        }
        (self.version, self.root) = (capture.version, capture.root);
        self.facts.extend(capture.facts.drain(..).map(|fact| (fact.id, Rc::new(fact))));
        if changed {
            self.survey();
        }
        changed
    }

    pub fn lacks_any_of(&self, capture: &FactUpdate) -> bool {
        capture.facts.iter().any(|fact| !self.facts.contains_key(&fact.id))
    }

    /// The frames that could be seen.
    pub fn frames(&self) -> &[NodeId] {
        &self.frames
    }

    /// The number of elements.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    pub(crate) fn fact(&self, id: NodeId) -> Option<&Rc<Fact>> {
        self.facts.get(&id)
    }

    fn survey(&mut self) {
        let mut reached = FxHashSet::default();
        let mut waiting = vec![self.root];
        self.frames.clear();
        while let Some(id) = waiting.pop() {
            let Some(fact) = self.facts.get(&id).filter(|_| reached.insert(id)) else { continue };
            let hidden = [Flag::Undisplayed, Flag::Invisible, Flag::BoxClipped].iter().any(|flag| fact.has(*flag));
            if fact.is_frame() && !hidden {
                self.frames.push(id);
            }
            waiting.extend(fact.children.iter().filter_map(|child| match child {
                Child::Element(id) => Some(*id),
                _ => None,
            }));
        }
        self.size = reached.len();
    }
}
