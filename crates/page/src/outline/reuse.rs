//! Copies from an earlier outline the lines of each block that is unchanged and stands under the same lines.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tabreins_protocol::Role;

use super::{Line, Outline, OutlineWriter, describe};
use crate::tree::Unchanged;

/// Room for the lines that a change adds, so that the list need not be moved.
const SPARE_ROOM: usize = 500;

#[derive(Clone, Copy)]
pub(super) struct Block {
    node: usize,
    /// A digest of all that its lines depend on, other than its own nodes and their labels.
    setting: usize,
}

pub(super) struct Earlier<'a> {
    outline: &'a Outline,
    unchanged: Unchanged,
    /// Where the last copy ended, since the next one mostly starts there.
    next_line: usize,
    next_block: usize,
}

impl<'a> Earlier<'a> {
    pub fn new(outline: &'a Outline, unchanged: Unchanged) -> Self {
        Earlier { outline, unchanged, next_line: 0, next_block: 0 }
    }

    pub fn room(&self) -> (Vec<Line>, Vec<Block>) {
        let Outline { lines, blocks, .. } = self.outline;
        (Vec::with_capacity(lines.len() + SPARE_ROOM), Vec::with_capacity(blocks.len() + SPARE_ROOM))
    }
}

/// The first place whose item is not before, in a list that has all such items first.
fn first_from<T>(items: &[T], guess: usize, is_before: impl Fn(&T) -> bool) -> usize {
    let is_right = items[..guess].last().is_none_or(&is_before) && !items.get(guess).is_some_and(&is_before);
    if is_right { guess } else { items.partition_point(is_before) }
}

impl OutlineWriter<'_> {
    /// Copies the lines of a block, and answers true. Otherwise it is noted, for the next outline.
    pub(super) fn copy_or_note(&mut self, index: usize) -> bool {
        let Some(setting) = self.setting_of(index) else { return false };
        let is_copied = self.copy(index, setting).is_some();
        if !is_copied {
            self.blocks.push(Block { node: index, setting });
        }
        is_copied
    }

    fn copy(&mut self, index: usize, setting: usize) -> Option<()> {
        let Earlier { outline, unchanged, next_line, next_block } = self.earlier.as_mut()?;
        let former = unchanged.former(index)?;
        let blocks = first_from(&outline.blocks, *next_block, |block| block.node < former);
        outline.blocks.get(blocks).filter(|block| block.node == former && block.setting == setting)?;
        let lines = first_from(&outline.lines, *next_line, |line| line.node < former);

        let (end, moved) = (outline.tree.end(former), |node: usize| node - former + index);
        let (had_blocks, had_lines) = (self.blocks.len(), self.lines.len());
        let inner = outline.blocks[blocks..].iter().take_while(|block| block.node < end);
        self.blocks.extend(inner.map(|block| Block { node: moved(block.node), ..*block }));
        let (top, depth) = (outline.lines.get(lines).map_or(0, |line| line.depth), self.parents.len());
        for line in outline.lines[lines..].iter().take_while(|line| line.node < end) {
            let (node, last) = (moved(line.node), moved(line.last));
            self.lines.push(Line { node, last, depth: line.depth - top + depth, ..line.clone() });
        }
        (*next_block, *next_line) = (blocks + self.blocks.len() - had_blocks, lines + self.lines.len() - had_lines);
        Some(())
    }

    /// Nothing where the block would change a line outside it, or is told by its neighbours.
    fn setting_of(&self, index: usize) -> Option<usize> {
        let tree = self.tree;
        let above = |level: usize| self.parents.iter().rev().nth(level).map(|line| &*self.lines[*line].content);
        let names_its_parent = self.parents.last().is_some_and(|parent| parent + 1 == self.lines.len())
            && above(0).is_some_and(|parent| parent.name.is_empty() && describe::takes_first_text(parent.role));
        let holder = tree.parent(index).filter(|_| tree.is_control(index));
        let may_open_submenu = holder.is_some_and(|at| matches!(tree.role(at), Role::ListItem | Role::MenuItem));
        if names_its_parent || may_open_submenu || self.label.is_some() || tree.tag(index) == "summary" {
            return None;
        }
        let said = [0, 1].map(|level| above(level).map(|line| (line.role, &line.name, &line.value)));
        // A hint may come from the class of the control's wrapper.
        Some(FxBuildHasher.hash_one((said, holder.map(|at| tree.fact(at).attribute("class")))) as usize)
    }
}
