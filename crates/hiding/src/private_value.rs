//! A value that a page was given and that no result may hold, and where it is sought.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tabreins_protocol::{SitePattern, outcome::Base64};

use crate::{
    HIDDEN,
    escapes::{Unescaped, ends_in_escape},
    search::{Search, essence, is_plain_word},
};

/// A value with fewer characters turns up by chance, as a price, a year or a word.
const SHORTEST_IN_TEXT: usize = 6;
/// One with fewer than this does so even in a request, so only its field's name can tell it.
const SHORTEST_IN_REQUEST: usize = 3;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PrivateValue {
    pub value: String,
    pub kind: PrivateKind,
    /// The sites that were given it.
    pub sites: Vec<SitePattern>,
    /// What stands before it in an address that carries it: a field's `name=`, or a `user:`.
    pub prefixes: Vec<String>,
    /// It is a word of its page's own text, and so is treated like a short value.
    pub is_common: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PrivateKind {
    /// The stored secret of this name. It is sought on every site.
    Secret(String),
    /// What a field made of that secret.
    FromSecret(String),
    /// A password, card number or code that the agent wrote out.
    Typed,
}

impl PrivateKind {
    pub fn secret(&self) -> Option<&str> {
        match self {
            Self::Secret(name) | Self::FromSecret(name) => Some(name),
            Self::Typed => None,
        }
    }
}

/// A [`PrivateValue`], ready to be sought.
#[derive(Clone)]
pub(crate) struct Sought {
    pub private: PrivateValue,
    pub marker: String,
    plain: Search,
    base64: Search,
    /// For each prefix: it with the value, and it alone.
    prefixed: Vec<(Search, Search)>,
    length: usize,
}

/// Whether `piece` is some of `whole`, whatever a field has done to its case and spacing.
pub fn is_part_of(piece: &str, whole: &str) -> bool {
    let piece = essence(piece);
    !piece.is_empty() && essence(whole).contains(&piece)
}

/// Whether the value is a plain word that the page's own text has too, as "password" usually is.
pub fn is_word_of(page_text: &str, value: &str) -> bool {
    is_plain_word(value) && !Search::new(value).in_any_case().within(page_text).is_empty()
}

impl Sought {
    pub fn new(private: PrivateValue) -> Self {
        let PrivateValue { value, kind, prefixes, .. } = &private;
        let marker = kind.secret().map_or_else(|| HIDDEN.to_owned(), |name| format!("{{{{secret:{name}}}}}"));
        let prefixed = |prefix: &String| (Search::new(&format!("{prefix}{}", value.trim())), Search::new(prefix));
        Self {
            marker,
            plain: Search::new(value),
            base64: Search::new(Base64::encode(value).0.trim_end_matches('=')),
            prefixed: prefixes.iter().map(prefixed).collect(),
            length: value.chars().filter(|character| !character.is_whitespace()).count(),
            private,
        }
    }

    pub fn is_on(&self, sites: &[SitePattern]) -> bool {
        self.private.sites.iter().any(|own| sites.iter().any(|site| own.includes(site)))
    }

    fn is_long(&self) -> bool {
        self.length >= SHORTEST_IN_TEXT && !self.private.is_common
    }

    /// In any text. `at_home` says that the text is from one of the value's sites.
    pub fn in_text(&self, text: &str, at_home: bool) -> Vec<Range<usize>> {
        if self.is_long() && (at_home || matches!(self.private.kind, PrivateKind::Secret(_))) {
            [self.plain.within(text), self.plain.around_cuts(text), self.base64.within(text)].concat()
        } else if at_home {
            self.after_prefix(text)
        } else {
            Vec::new()
        }
    }

    /// In what an address or a request sends, where a form may have carried it to another site.
    pub fn in_request(&self, sent: &str, at_home: bool) -> Vec<Range<usize>> {
        let mut found = self.after_prefix(sent);
        let is_telling = self.is_long() && !is_plain_word(&self.private.value);
        if is_telling || at_home && self.length >= SHORTEST_IN_REQUEST {
            found.extend(self.plain.within(sent).into_iter().filter(|range| is_whole_value(sent, range)));
        }
        found
    }

    fn after_prefix(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.prefixed.iter().flat_map(|(whole, prefix)| {
            let pairs = whole.within(text).into_iter().filter(|pair| is_whole_value(text, pair));
            pairs.filter_map(|pair| Some(pair.start + prefix.within(&text[pair.clone()]).first()?.end..pair.end))
        });
        found.collect()
    }
}

/// Whether the range is neither part of a longer word or number, nor the name of a value.
fn is_whole_value(text: &str, range: &Range<usize>) -> bool {
    let before = &text[..range.start];
    let goes_on = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    let after = &text[range.end..];
    let after = Unescaped::new(&after[..after.floor_char_boundary("%2522%253A".len())], 2).text;
    let is_decimal = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    let is_joined = before.ends_with(|it| goes_on(it) || it == '.') && !ends_in_escape(before);
    !(is_joined || is_decimal || after.starts_with(goes_on) || after.starts_with('=') || after.starts_with("\":"))
}
