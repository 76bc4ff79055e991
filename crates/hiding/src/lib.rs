//! The one place that hides what is secret. Every result, log, flow, label and saved text passes a [`Hider`], and
//! pictures leave out what it finds.
//!
//! Hiding must not corrupt data, so how hard a value is sought depends on what the text is:
//!
//! | text | hidden |
//! | --- | --- |
//! | any | stored secrets; on their own site, typed values; a short value only after its field's name |
//! | a log's | also credentials, by their names and shapes |
//! | an address or a request's body | also short values that it sends |

mod credentials;
mod escapes;
mod outcome;
mod page;
mod private_value;
mod search;

use std::{borrow::Cow, ops::Range, rc::Rc};

pub use credentials::{authority_of, password_in};
use credentials::{credentials_in, is_credential_header};
pub use outcome::note_on_file;
use private_value::Sought;
pub use private_value::{PrivateKind, PrivateValue, is_part_of, is_word_of};
use search::Search;
use serde_json::Value;
use tabreins_protocol::{SitePattern, order::Order};
use url::Url;

/// Stands for anything but a stored secret, which shows as its placeholder.
pub const HIDDEN: &str = "(hidden)";
const PLACEHOLDER_OPENINGS: [&str; 2] = ["{{secret:", "{{var:"];
/// Past this many, the oldest value that is no stored secret is forgotten.
const MOST_VALUES: usize = 500;

/// Cheap to clone. The default knows no value, and hides only credentials.
#[derive(Clone, Default)]
pub struct Hider {
    sought: Rc<Vec<Sought>>,
    /// Where the text is from.
    sites: Vec<SitePattern>,
}

/// A stretch of text to hide, and what to show in its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<'a> {
    pub range: Range<usize>,
    pub marker: &'a str,
}

impl Hider {
    /// Answers whether that taught it anything.
    pub fn learn(&mut self, mut new: PrivateValue) -> bool {
        if new.value.trim().is_empty() {
            return false;
        }
        let is_same =
            |known: &Sought| known.private.value == new.value && known.private.kind.secret() == new.kind.secret();
        if let Some(place) = self.sought.iter().position(is_same) {
            let known = &self.sought[place].private;
            new.sites = joined(&known.sites, new.sites);
            new.prefixes = joined(&known.prefixes, new.prefixes);
            // By now the page's text may be an echo.
            new.is_common = known.is_common;
            if matches!(known.kind, PrivateKind::Secret(_)) {
                new.kind = known.kind.clone();
            }
            if new == *known {
                return false;
            }
            Rc::make_mut(&mut self.sought).remove(place);
        }
        let sought = Rc::make_mut(&mut self.sought);
        sought.push(Sought::new(new));
        let oldest = sought.iter().position(|it| !matches!(it.private.kind, PrivateKind::Secret(_)));
        if let Some(oldest) = oldest.filter(|_| sought.len() > MOST_VALUES) {
            sought.remove(oldest);
        }
        true
    }

    pub fn values(&self) -> impl Iterator<Item = &PrivateValue> {
        self.sought.iter().map(|sought| &sought.private)
    }

    /// The same hider, for text that is from these sites too.
    pub fn on(&self, sites: impl IntoIterator<Item = SitePattern>) -> Self {
        Self { sought: self.sought.clone(), sites: self.sites.iter().cloned().chain(sites).collect() }
    }

    /// Whether [`Self::text`] could hide anything.
    pub fn seeks_anything(&self) -> bool {
        self.sought.iter().any(|it| matches!(it.private.kind, PrivateKind::Secret(_)) || it.is_on(&self.sites))
    }

    /// Whether a value was typed, or may be typed, on the sites that the text is from.
    pub fn has_value_here(&self) -> bool {
        self.sought.iter().any(|it| it.is_on(&self.sites))
    }

    /// For what a page shows, and anything else that is data.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        replaced(text, self.find_in_text(text))
    }

    /// For a console line, a response's body or an attribute.
    pub fn log<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut found = self.values_in(text);
        found.extend(unnamed(credentials_in(text)));
        found.extend(addresses_in(text).flat_map(|(start, address)| moved(self.sent_in_address(address), start)));
        replaced(text, settled(text, found))
    }

    /// For the product's own sentences, which may name addresses.
    pub fn sentence<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let in_addresses = addresses_in(text).flat_map(|(start, address)| moved(self.find_in_address(address), start));
        replaced(text, settled(text, self.values_in(text).into_iter().chain(in_addresses).collect()))
    }

    pub fn address<'t>(&self, address: &'t str) -> Cow<'t, str> {
        replaced(address, self.find_in_address(address))
    }

    pub fn request_body<'t>(&self, body: &'t str) -> Cow<'t, str> {
        replaced(body, settled(body, [self.values_in(body), self.sent_in(body, &self.sites)].concat()))
    }

    /// For a message about a field, which may quote the private value that it holds, however short that is.
    pub fn about_field<'t>(&self, message: &'t str, held: &str) -> Cow<'t, str> {
        let is_word = |character: char| character.is_alphanumeric();
        let quotes = Search::new(held)
            .within(message)
            .into_iter()
            .filter(|range| !message[..range.start].ends_with(is_word) && !message[range.end..].starts_with(is_word));
        replaced(message, settled(message, self.values_in(message).into_iter().chain(unnamed(quotes)).collect()))
    }

    pub fn header<'t>(&self, name: &str, value: &'t str) -> Cow<'t, str> {
        match value {
            _ if is_credential_header(name, value) => Cow::Owned(HIDDEN.into()),
            _ if value.starts_with('/') => self.address(value),
            _ => self.log(value),
        }
    }

    /// For a value from a script, in which keys and numbers can be the secret as well.
    pub fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Number(number) => match self.text(&number.to_string()) {
                Cow::Borrowed(_) => number.into(),
                hidden => hidden.into(),
            },
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => {
                members.into_iter().map(|(key, member)| (self.text(&key).into_owned(), self.json(member))).collect()
            }
            other => other,
        }
    }

    /// What [`Self::text`] hides, in order.
    pub fn find_in_text(&self, text: &str) -> Vec<Found<'_>> {
        settled(text, self.values_in(text))
    }

    /// What [`Self::address`] hides, in order.
    pub fn find_in_address(&self, address: &str) -> Vec<Found<'_>> {
        settled(address, [self.values_in(address), self.sent_in_address(address)].concat())
    }

    fn values_in(&self, text: &str) -> Vec<Found<'_>> {
        self.sought.iter().flat_map(|it| marked(it.in_text(text, it.is_on(&self.sites)), &it.marker)).collect()
    }

    fn sent_in_address(&self, address: &str) -> Vec<Found<'_>> {
        let own = Url::parse(address).ok().and_then(|url| SitePattern::origin_of(&url));
        let after_host = authority_of(address).end;
        let sent = moved(self.sent_in(&address[after_host..], &self.on(own).sites), after_host);
        sent.chain(unnamed(password_in(address))).collect()
    }

    fn sent_in(&self, sent: &str, sites: &[SitePattern]) -> Vec<Found<'_>> {
        let known = self.sought.iter().flat_map(|it| marked(it.in_request(sent, it.is_on(sites)), &it.marker));
        known.chain(unnamed(credentials_in(sent))).collect()
    }
}

fn joined<T: Clone + PartialEq>(known: &[T], new: Vec<T>) -> Vec<T> {
    known.iter().cloned().chain(new.into_iter().filter(|it| !known.contains(it))).collect()
}

fn marked(ranges: impl IntoIterator<Item = Range<usize>>, marker: &str) -> impl Iterator<Item = Found<'_>> {
    ranges.into_iter().map(move |range| Found { range, marker })
}

fn unnamed<'a>(ranges: impl IntoIterator<Item = Range<usize>>) -> impl Iterator<Item = Found<'a>> {
    marked(ranges, HIDDEN)
}

fn moved(found: Vec<Found<'_>>, by: usize) -> impl Iterator<Item = Found<'_>> {
    found.into_iter().map(move |Found { range, marker }| Found { range: range.start + by..range.end + by, marker })
}

/// The addresses in a text, each with its place.
fn addresses_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices("://").map(|(at, _)| {
        let start = text[..at].trim_end_matches(|it: char| it.is_ascii_alphabetic()).len();
        let address = text[start..].split(|it: char| it.is_whitespace() || matches!(it, '"' | '<' | '>')).next();
        (start, address.unwrap_or_default())
    })
}

/// In order and without overlaps. What stands for a hidden value is left alone, so a text may pass twice.
fn settled<'a>(text: &str, mut found: Vec<Found<'a>>) -> Vec<Found<'a>> {
    if found.is_empty() {
        return found;
    }
    let markers = markers_in(text);
    let in_marker = |range: &Range<usize>| {
        let around = markers[..markers.partition_point(|marker| marker.start <= range.start)].last();
        around.is_some_and(|marker| range.end <= marker.end)
    };
    found.retain(|it| !it.range.is_empty() && !in_marker(&it.range));
    // Of two that start together the longer names both, and a secret's name says more than the plain marker.
    found.order_by_key(|it| (it.range.start, std::cmp::Reverse(it.range.end), it.marker == HIDDEN));
    found.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    found
}

/// In order.
fn markers_in(text: &str) -> Vec<Range<usize>> {
    let placeholders = PLACEHOLDER_OPENINGS.iter().flat_map(|opening| text.match_indices(opening));
    let placeholders = placeholders.filter_map(|(start, opening)| {
        let rest = &text[start + opening.len()..];
        let after_name = rest.trim_start_matches(|it: char| it.is_alphanumeric() || "_-.\\".contains(it));
        after_name.strip_prefix("}}").map(|after| start..text.len() - after.len())
    });
    let mut markers: Vec<_> = text.match_indices(HIDDEN).map(|(at, _)| at..at + HIDDEN.len()).collect();
    markers.extend(placeholders);
    markers.order_by_key(|marker| marker.start);
    markers
}

/// `found` is in order and without overlaps.
pub fn replaced<'t>(text: &'t str, found: Vec<Found<'_>>) -> Cow<'t, str> {
    if found.is_empty() {
        return text.into();
    }
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for Found { range, marker } in found {
        shown.extend([&text[done..range.start], marker]);
        done = range.end;
    }
    (shown + &text[done..]).into()
}
