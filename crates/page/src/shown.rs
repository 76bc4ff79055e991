//! The lines that the agent was shown of a tab's page and of those before it, so that a report need not repeat them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use tabreins_protocol::Role;

use crate::{Content, DocumentKey, Outline, words};

/// A page that is never left, such as a feed, starts afresh after this many.
const MOST_KEPT: usize = 20_000;

#[derive(Default)]
pub struct ShownLines {
    document: Option<DocumentKey>,
    /// Digests of each line, alone and together with the line before it.
    now: FxHashSet<u64>,
    before: FxHashSet<u64>,
    /// Of all the pages before this one.
    earlier: FxHashSet<u64>,
}

fn document_of(outline: &Outline) -> Option<DocumentKey> {
    outline.tree.nodes.first().map(|root| root.document)
}

/// What a menu marks as current, where its links lead and the figures in a footer differ on each page, and are no news.
fn digest(outline: &Outline, line: usize) -> u64 {
    let Content { role, name, hint, value, states, .. } = &*outline.lines[line].content;
    let states: Vec<_> = states.iter().filter(|state| !matches!(**state, "current" | "active")).collect();
    let in_footer = outline.ancestors(line).any(|above| outline.lines[above].content.role == Role::ContentInfo);
    let name = if in_footer { &words::without_numbers(name) } else { name };
    FxBuildHasher.hash_one((role, name, hint, value, states))
}

fn digests(outline: &Outline, line: usize) -> [u64; 2] {
    let (own, previous) = (digest(outline, line), line.checked_sub(1).map(|previous| digest(outline, previous)));
    [own, FxBuildHasher.hash_one((own, previous))]
}

impl ShownLines {
    /// Makes the outline's page the current one.
    pub fn turn_to(&mut self, outline: &Outline) {
        if !self.is_of(outline) && !self.now.is_empty() {
            self.before = std::mem::take(&mut self.now);
            if self.earlier.len() >= MOST_KEPT {
                self.earlier.clear();
            }
            self.earlier.extend(&self.before);
        }
        self.document = document_of(outline);
    }

    pub(crate) fn is_of(&self, outline: &Outline) -> bool {
        self.document == document_of(outline)
    }

    pub(crate) fn add(&mut self, outline: &Outline, line: usize) {
        if self.now.len() >= MOST_KEPT {
            self.now.clear();
        }
        self.now.extend(digests(outline, line));
    }

    /// Whether the last page had this line, and whether it followed the same line there.
    pub(crate) fn had(&self, outline: &Outline, line: usize) -> [bool; 2] {
        digests(outline, line).map(|digest| self.before.contains(&digest))
    }

    /// The same for any earlier page.
    pub(crate) fn ever_had(&self, outline: &Outline, line: usize) -> [bool; 2] {
        digests(outline, line).map(|digest| self.earlier.contains(&digest))
    }
}
