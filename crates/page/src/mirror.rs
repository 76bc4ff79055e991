//! The worker's copy of one document, kept current by the differences that the probe sends.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{Fact, FactUpdate, Flag, NodeId};

/// Facts about removed elements are kept, since the probe does not resend an element that comes back unchanged.
/// Past this many, and as many as the page has, the mirror starts afresh.
const REMOVED_FACTS_KEPT: usize = 5_000;
/// After more changes than this, a tree is built afresh.
const CHANGES_KEPT: usize = 20_000;

#[derive(Default)]
pub struct Mirror {
    version: u32,
    root: NodeId,
    facts: FxHashMap<NodeId, Rc<Fact>>,
    frames: Vec<NodeId>,
    /// Some fact is of a frame, which may be hidden or removed.
    has_met_frame: bool,
    /// As of the last survey.
    size: usize,
    texts: usize,
    /// Counts the changes so far, of which `changed` has the latest.
    revision: u64,
    changed: Vec<NodeId>,
}

impl Mirror {
    /// What to tell the probe that this mirror holds.
    pub fn version(&self) -> u32 {
        if self.is_overgrown() { 0 } else { self.version }
    }

    /// Whether it holds the whole document, and not only a glance at the viewport.
    pub fn is_whole(&self) -> bool {
        self.version != 0
    }

    /// Takes the capture's facts, and says whether anything changed.
    pub fn update(&mut self, capture: &mut FactUpdate) -> bool {
        let is_other_page = capture.fresh || capture.root != self.root;
        let facts = std::mem::take(&mut capture.facts);
        let changed = is_other_page || !facts.is_empty();
        if capture.fresh {
            (self.facts, self.has_met_frame) = Default::default();
            self.facts.reserve(facts.len());
        }
        (self.version, self.root) = (capture.version, capture.root);
        if is_other_page || self.changed.len() + facts.len() > CHANGES_KEPT {
            self.changed.clear();
        }
        if is_other_page || facts.len() > CHANGES_KEPT {
            self.revision += 1;
        } else {
            self.revision += facts.len() as u64;
            self.changed.extend(facts.iter().map(|fact| fact.id));
        }
        let mut may_move_frames = false;
        for fact in facts {
            self.has_met_frame |= fact.is_frame();
            let former = self.facts.insert(fact.id, fact.clone());
            may_move_frames |= fact.is_frame() || former.is_none_or(|it| !it.elements().eq(fact.elements()));
        }
        if is_other_page || self.has_met_frame && may_move_frames || self.is_overgrown() {
            self.survey();
        }
        changed
    }

    fn is_overgrown(&self) -> bool {
        self.facts.len() > 2 * self.size + REMOVED_FACTS_KEPT
    }

    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The elements with other facts than at that revision, if they are still known.
    pub(crate) fn changed_since(&self, revision: u64) -> Option<&[NodeId]> {
        let count = usize::try_from(self.revision.checked_sub(revision)?).ok()?;
        Some(&self.changed[self.changed.len().checked_sub(count)?..])
    }

    pub fn lacks_any_of(&self, capture: &FactUpdate) -> bool {
        capture.facts.iter().any(|fact| !self.facts.contains_key(&fact.id))
    }

    /// The frames that could be seen.
    pub fn frames(&self) -> &[NodeId] {
        &self.frames
    }

    /// The number of elements, when they were last counted.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The same with the texts.
    pub(crate) fn nodes(&self) -> usize {
        self.size + self.texts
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
        reached.reserve(self.facts.len());
        self.frames.clear();
        self.texts = 0;
        while let Some(id) = waiting.pop() {
            let Some(fact) = self.facts.get(&id).filter(|_| reached.insert(id)) else { continue };
            let hidden = [Flag::Undisplayed, Flag::Invisible, Flag::BoxClipped].iter().any(|flag| fact.has(*flag));
            if fact.is_frame() && !hidden {
                self.frames.push(id);
            }
            let before = waiting.len();
            waiting.extend(fact.elements());
            self.texts += fact.children.len() - (waiting.len() - before);
        }
        self.size = reached.len();
    }
}
