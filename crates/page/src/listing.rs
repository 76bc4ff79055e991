//! What tells one page of a list from the next, besides its text.

use tabreins_protocol::Role;

use crate::{Key, Tree, facts::Flag, words};

/// A longer number is a time or an id, and no page's number.
const PAGE_NUMBER_DIGITS: usize = 7;
const LOADING_TEXT_BYTES: usize = 40;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The rows, list items and articles, each with its text.
    pub items: Vec<(Key, String)>,
    /// The numbers shown outside those, as in "Page 2 of 9".
    pub numbers: Vec<u32>,
    /// Progress bars, busy regions and texts such as "Loading…".
    pub loading_signs: usize,
    pub disabled_controls: usize,
}

impl Tree {
    /// Only items under `roots` count.
    pub fn listing(&self, roots: &[usize]) -> Listing {
        let (mut listing, mut item_end, mut menu_end) = (Listing::default(), 0, 0);
        for index in (0..self.nodes.len()).filter(|index| self.is_seen(*index)) {
            let (fact, role, text) = (self.fact(index), self.role(index), self.text_of(index));
            if self.is_text(index) {
                listing.loading_signs += usize::from(says_loading(text));
                listing.numbers.extend((index >= item_end).then(|| numbers_in(text)).into_iter().flatten());
                continue;
            }
            let spins = role == Role::ProgressBar && fact.attribute("aria-valuenow").is_none() && index >= item_end;
            listing.loading_signs += usize::from(spins || fact.attribute_is("aria-busy", "true"));
            if index < item_end {
                continue;
            }
            listing.disabled_controls +=
                usize::from(fact.has(Flag::Disabled) || fact.attribute_is("aria-disabled", "true"));
            if fact.attribute("aria-current").is_some_and(|current| current != "false") {
                listing.numbers.extend(numbers_in(text));
            }
            if role == Role::Navigation {
                menu_end = menu_end.max(self.end(index));
            } else if matches!(role, Role::Row | Role::ListItem | Role::Article)
                && index >= menu_end
                && roots.iter().any(|root| self.descendants(*root).contains(&index))
            {
                listing.items.push((self.key(index), text.to_owned()));
                item_end = self.end(index);
            }
        }
        listing
    }
}

/// Whether the text stands in for content that is on its way.
pub fn says_loading(text: &str) -> bool {
    if text.len() > LOADING_TEXT_BYTES {
        return false;
    }
    let trails_off = text.ends_with('…') || text.ends_with("...");
    words::same_but_for_marks(text, "loading")
        || words::starts_with(text, "please wait")
        || trails_off && ["loading", "fetching", "searching"].iter().any(|start| words::starts_with(text, start))
}

/// A clock's time is none.
fn numbers_in(text: &str) -> impl Iterator<Item = u32> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != ':');
    runs.filter(|run| run.len() <= PAGE_NUMBER_DIGITS).filter_map(|run| run.parse().ok())
}
