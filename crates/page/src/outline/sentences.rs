//! Turns a run of texts and links into lines, keeping a sentence whole with its links listed under it.

use std::rc::Rc;

use tabreins_protocol::Role;

use super::{Content, Line, OutlineWriter, describe};
use crate::facts::Flag;

/// A longer text is split, so that any budget can hold a line.
const LINE_BYTES: usize = 1_200;
const LINK_NODES: usize = 16;
const SEPARATORS: &str = "|·•/›»>,";

impl OutlineWriter<'_> {
    /// Whether the element is a link that flows with the text around it.
    pub(super) fn is_inline_link(&self, index: usize) -> bool {
        let tree = self.tree;
        if tree.role(index) != Role::Link || !tree.is_seen(index) || tree.has(index, Flag::Block) {
            return false;
        }
        let flows = |inner: usize| !tree.is_seen(inner) || !(tree.has(inner, Flag::Block) || tree.is_control(inner));
        tree.descendants(index).len() <= LINK_NODES
            && (1..describe::CONTROL_NAME_CHARS).contains(&tree.text_of(index).len())
            && tree.descendants(index).all(flows)
    }

    pub(super) fn flush(&mut self) {
        if self.run.is_empty() {
            return;
        }
        let (tree, mut run) = (self.tree, std::mem::take(&mut self.run));
        let is_prose = |index: &usize| tree.is_text(*index) && !tree.text_of(*index).chars().all(is_separator);
        let has_links = run.iter().any(|index| !tree.is_text(*index));
        let sentence_end = match run.iter().rposition(is_prose) {
            None if has_links => 0,
            Some(last) if tree.text_of(run[last]).ends_with(['.', '?', '!']) => last + 1,
            _ => run.len(),
        };
        let (sentence, after) = run.split_at(sentence_end);
        let mut depth = self.parents.len();
        if let (Some(first), Some(last)) = (sentence.first(), sentence.last()) {
            depth += usize::from(self.write_text(*first, *last));
        }
        for (links, depth) in [(sentence, depth), (after, self.parents.len())] {
            for link in links.iter().filter(|index| !tree.is_text(**index)) {
                let line = self.push(*link, tree.content(*link, Role::Link), depth);
                // Outside a sentence, nothing else gives the text that a link's name leaves out.
                if !links.iter().any(is_prose) {
                    self.parents.push(line);
                    self.write_text(*link, *link);
                    self.parents.pop();
                }
            }
        }
        run.clear();
        self.run = run;
    }

    /// Says whether that took a line of its own.
    fn write_text(&mut self, first: usize, last: usize) -> bool {
        let text = &*self.tree.marked_text(first, last);
        if text.chars().all(is_separator) || (text.len() <= 4 * LINE_BYTES && self.is_said_above(text)) {
            return false;
        }
        // Text that screen readers skip, such as a number, is often all that a name leaves out.
        let name = self.control_above().map_or("", |control| &control.name);
        let beside_name = text.strip_suffix(name).filter(|rest| rest.ends_with(' '));
        let text = beside_name.or(text.strip_prefix(name).filter(|rest| rest.starts_with(' '))).unwrap_or(text).trim();
        let heads_its_parent = self.parents.last().is_some_and(|parent| parent + 1 == self.lines.len());
        if let Some(parent) = self.lines.last_mut().filter(|_| heads_its_parent && text.len() <= LINE_BYTES)
            && parent.content.name.is_empty()
            && describe::takes_first_text(parent.content.role)
        {
            Rc::make_mut(&mut parent.content).name = text.to_owned();
            return false;
        }
        let first = (first..self.tree.end(last)).find(|at| self.tree.is_text(*at)).unwrap_or(first);
        let last = last.max(first);
        let key = self.tree.key(self.open.last().map_or(first, |(block, _)| *block));
        for piece in pieces(&(self.tree.indentation(first, last) + text)) {
            let number = self.text_lines.entry(key).or_default();
            *number += 1;
            let (content, depth) = (Rc::new(Content::new(Role::Text, piece.to_owned())), self.parents.len());
            self.lines.push(Line {
                id: (key, *number),
                depth,
                content,
                node: first,
                last,
                parent: None,
                has_ref: false,
            });
        }
        true
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || SEPARATORS.contains(character)
}

/// `text` cut at line breaks or spaces into pieces that fit a line.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let room = &text[..text.floor_char_boundary(LINE_BYTES)];
        let late = |at: &usize| *at > LINE_BYTES / 2;
        let gap = || room.rfind('\n').filter(late).or(room.rfind(". ").filter(late)).or(room.rfind(' ').filter(late));
        let (piece, rest) =
            text.split_at(if room.len() == text.len() { room.len() } else { gap().map_or(room.len(), |at| at + 1) });
        text = rest;
        (!piece.is_empty()).then(|| piece.trim_end())
    })
}
