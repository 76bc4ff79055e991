//! The refs of one tab: which element each names, and what it showed at the time.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tabreins_protocol::{ErrorCode, Ref, ToolError, quote::quoted};

use crate::{DocumentKey, Key, Tree, facts::NodeId, items::Anchor};

#[derive(Default)]
pub struct RefTable {
    latest: FxHashMap<Key, Ref>,
    issued: FxHashMap<Ref, (Key, Option<Anchor>)>,
    unsaved: Vec<Ref>,
}

/// A ref in the form in which its document keeps it for the next worker.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS), ts(type = "[number, ...unknown[]]"))]
pub struct SavedRef(pub Ref, NodeId, Option<Anchor>);

/// A tab's refs together with the session's supply of numbers.
pub struct Numbering<'a> {
    pub table: &'a mut RefTable,
    pub next: &'a mut dyn FnMut() -> Ref,
}

impl Numbering<'_> {
    /// The element's ref. An element that now shows something else gets a new one.
    pub fn reference(&mut self, tree: &Tree, index: usize) -> Ref {
        let key = tree.key(index);
        let index = tree.index_of(key).unwrap_or(index);
        self.table.existing(key).filter(|_| !self.table.is_outdated(tree, index)).unwrap_or_else(|| {
            let reference = (self.next)();
            self.table.latest.insert(key, reference);
            self.table.unsaved.push(reference);
            self.table.issued.insert(reference, (key, tree.anchor(index)));
            reference
        })
    }
}

impl RefTable {
    pub(crate) fn existing(&self, key: Key) -> Option<Ref> {
        self.latest.get(&key).copied()
    }

    /// Whether the element has a ref from when it showed something else.
    pub(crate) fn is_outdated(&self, tree: &Tree, index: usize) -> bool {
        let anchor = self.existing(tree.key(index)).and_then(|reference| self.issued.get(&reference)?.1.as_ref());
        anchor.is_some_and(|anchor| tree.is_recycled(index, anchor))
    }

    pub fn key_of(&self, reference: Ref) -> Option<Key> {
        self.issued.get(&reference).map(|(key, _)| *key)
    }

    pub fn resolve(&self, tree: &Tree, reference: Ref) -> Result<usize, ToolError> {
        let stale = |cause: String| {
            ErrorCode::StaleRef.with(format!("{reference} {cause}. Take a new snapshot, or use `find`."))
        };
        let (key, anchor) =
            self.issued.get(&reference).ok_or_else(|| stale("is not from the page that this tab shows".into()))?;
        let index = tree.index_of(*key).ok_or_else(|| stale("is no longer on the page".into()))?;
        match anchor.as_ref().filter(|anchor| tree.is_recycled(index, anchor)) {
            Some(anchor) => Err(stale(format!(
                "belonged to {}, and its place now shows something else",
                quoted(&anchor.labels.join(" "))
            ))),
            None => Ok(index),
        }
    }

    /// The refs of one document that were issued since the last time.
    pub fn take_unsaved(&mut self, document: DocumentKey) -> Vec<SavedRef> {
        let mut taken = Vec::new();
        self.unsaved.retain(|reference| match self.issued.get(reference) {
            Some((key, anchor)) if key.document == document => {
                taken.push(SavedRef(*reference, key.node, anchor.clone()));
                false
            }
            issued => issued.is_some(),
        });
        taken
    }

    pub fn restore(&mut self, document: DocumentKey, SavedRef(reference, node, anchor): SavedRef) {
        self.latest.insert(Key { document, node }, reference);
        self.issued.insert(reference, (Key { document, node }, anchor));
    }

    pub fn keep_documents(&mut self, is_alive: impl Fn(DocumentKey) -> bool) {
        self.latest.retain(|key, _| is_alive(key.document));
        self.issued.retain(|_, (key, _)| is_alive(key.document));
    }
}
