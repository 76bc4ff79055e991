//! The cross on a tab, a chip or a dialog. Its holder listens for it, so it has no role, listener or cursor to go by.

use tabreins_protocol::Role;

use super::Tree;
use crate::{roles::is_dialog, words};

const ICON_NODES: usize = 10;
const CROSSES: [&str; 5] = ["×", "✕", "✖", "⨯", "╳"];
const CLOSING_WORDS: [&str; 3] = ["close", "dismiss", "remove"];

impl Tree {
    pub(super) fn find_close_icons(&mut self) {
        let (mut index, mut holder_end, mut place) = (0, 0, 0);
        loop {
            if index >= holder_end {
                place += self.notable[place..].iter().take_while(|at| **at < index).count();
                let Some(next) = self.notable.get(place) else { break };
                index = *next;
            }
            let role = self.role(index);
            let may_hold = self.nodes[index].pressable
                || is_dialog(role)
                || matches!(role, Role::Alert | Role::Option | Role::Tab | Role::TreeItem);
            let text = if may_hold { self.text_of(index) } else { "" };
            if words::has_words(text) && !CLOSING_WORDS.iter().any(|word| words::same(text, word)) {
                holder_end = holder_end.max(self.end(index));
            } else if self.is_control(index) {
                index = self.end(index);
                continue;
            } else if index < holder_end && self.is_close_icon(index) {
                self.make_pressable(index);
                continue;
            }
            index += 1;
        }
    }

    fn is_close_icon(&self, index: usize) -> bool {
        if self.is_text(index) || !self.is_seen(index) || self.subtree(index).len() > ICON_NODES {
            return false;
        }
        let (fact, text) = (self.fact(index), self.text_of(index));
        let names = ["class", "data-icon", "title", "aria-label"].into_iter().filter_map(|key| fact.attribute(key));
        let says_close = |name: &str| {
            let words = words::split(name);
            // A cross in a circle is the usual sign of an error.
            words.iter().any(|word| CLOSING_WORDS.contains(&word.as_str())) && words.iter().all(|word| word != "circle")
        };
        !words::has_words(text)
            && !self.descendants(index).any(|inner| self.is_control(inner))
            && (CROSSES.contains(&text) || { names }.any(says_close))
    }
}
