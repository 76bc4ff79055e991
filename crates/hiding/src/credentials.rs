//! Credentials that nobody typed, which are known by their names or their shape.

use std::ops::Range;

use regex_lite::Regex;
use tabreins_page::words;

use crate::escapes::{MOST_LAYERS, Unescaped, opens_escape};

/// A name that has one of these anywhere in it.
const PASSWORD_WORDS: &str = "password passwd passcode passphrase";
/// A name that ends in one of these, with or without a word break.
const SURE_ENDINGS: &str = "pwd secret token apikey cvv cvc cardno cardnum cardnumber ccnum ccnumber sessionid sessid \
    samlresponse samlart codeverifier privatekey secretkey accesskey";
/// A name whose last word is one of these.
const SURE_WORDS: &str = "pw pass pin otp totp csc jwt cookie authorization";
/// These name ordinary things too, so the value must look random as well.
const LIKELY_WORDS: &str =
    "sig signature hmac session sid auth assertion ticket credential credentials csrf xsrf bearer";
/// The same, but only alone or after one of [`QUALIFIERS`], since most codes and keys are no credential.
const VAGUE_WORDS: &str = "code key";
const QUALIFIERS: &str = "auth authorization access session device verification security recovery reset login oob \
    subscription functions client master signing";
/// A header with one of these in its name is hidden whole.
const HEADER_PARTS: [&str; 6] = ["authorization", "cookie", "token", "secret", "api-key", "apikey"];

thread_local! {
    /// Each has a name and then a value: in a query or form, in JSON or an object as the console prints it, in a
    /// multipart body, in an HTML field, and in XML.
    static PAIRS: Vec<Regex> = compiled(&[
        r#"(?:^|[?&#;\s"'])([\w.\[\]-]+)=([^&#\s"<>]+)"#,
        r#"([\w.\[\]-]+)["']?\s*:\s*"((?:[^"\\]|\\.)+)"#,
        r#""([\w.\[\]-]+)"\s*:\s*(\d+)"#,
        r#"(?:\{|, )(\w+): ([^,{}\[\]"\n]+)"#,
        r#"name="([^"]+)"\r?\n\r?\n([^\r\n]+)"#,
        r#"name="([^"]+)"[^<>]*\s(?:value|content)="([^"]+)"#,
        r#"<(?:\w+:)?(\w+)>([^<]+)</"#,
    ]);
    /// A signed web token, and what follows `Bearer`.
    static SHAPES: Vec<Regex> = compiled(&[r"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)", r"Bearer[ +]([\w.~+/=-]{16,})"]);
}

fn compiled(patterns: &[&str]) -> Vec<Regex> {
    patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect()
}

/// Where a log's text or an address holds credentials, also inside another value that is escaped.
pub fn credentials_in(written: &str) -> Vec<Range<usize>> {
    let mut found = in_plain(written);
    let mut length = written.len();
    for layers in (1..MOST_LAYERS).filter(|_| written.contains(opens_escape)) {
        let unescaped = Unescaped::new(written, layers);
        if std::mem::replace(&mut length, unescaped.text.len()) > length {
            found.extend(in_plain(&unescaped.text).into_iter().map(|range| unescaped.as_written(range)));
        }
    }
    found
}

fn in_plain(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if text.contains(['=', ':', '<']) {
        PAIRS.with(|patterns| patterns.iter().for_each(|pattern| add_named(pattern, text, &mut found)));
    }
    if text.contains("eyJ") || text.contains("Bearer") {
        SHAPES.with(|patterns| {
            let matches = patterns.iter().flat_map(|pattern| pattern.captures_iter(text));
            found.extend(matches.filter_map(|captures| Some(captures.get(1)?.range())));
        });
    }
    found
}

fn add_named(pattern: &Regex, text: &str, found: &mut Vec<Range<usize>>) {
    let mut from = 0;
    while let Some((name, value)) = pattern.captures_at(text, from).and_then(|pair| pair.get(1).zip(pair.get(2))) {
        let is_hidden = is_credential(name.as_str(), value.as_str());
        found.extend(is_hidden.then(|| value.range()));
        // An ordinary value may hold further pairs, as an address to return to does.
        from = if is_hidden || !value.as_str().contains('?') { value.end() } else { value.start() };
    }
}

pub fn is_credential_header(name: &str, value: &str) -> bool {
    HEADER_PARTS.iter().any(|part| name.to_lowercase().contains(part)) || is_credential(name, value)
}

fn is_credential(name: &str, value: &str) -> bool {
    let words = words::split(name.trim_end_matches(|it: char| it.is_ascii_digit()));
    let (joined, last) = (words.concat(), words.last().map_or("", String::as_str));
    let has = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let is_sure = PASSWORD_WORDS.split_whitespace().any(|word| joined.contains(word))
        || SURE_ENDINGS.split_whitespace().any(|ending| joined.ends_with(ending))
        || has(SURE_WORDS, last);
    let is_qualified = words.iter().rev().nth(1).is_none_or(|before| has(QUALIFIERS, before));
    let is_likely = has(LIKELY_WORDS, last) || has(VAGUE_WORDS, last) && is_qualified;
    is_sure && !matches!(value, "true" | "false" | "null" | "undefined") || is_likely && looks_random(value)
}

/// Not a country's code, a small number, or words such as `invalid_grant`.
pub fn looks_random(value: &str) -> bool {
    const SHORTEST: usize = 8;
    const LONGER_THAN_A_WORD: usize = 14;
    let runs = value.as_bytes().chunk_by(|one, next| one.is_ascii_alphabetic() && (one ^ next) & 0xe0 == 0);
    let case_changes =
        value.as_bytes().windows(2).filter(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    let is_odd = value.contains(|it: char| it.is_ascii_digit())
        || runs.into_iter().any(|run| run.len() >= LONGER_THAN_A_WORD)
        || case_changes.count() * 5 > value.len();
    value.len() >= SHORTEST && !value.contains(char::is_whitespace) && is_odd
}

/// Where an address has a password before its host, or a token in place of a user's name.
pub fn password_in(address: &str) -> Option<Range<usize>> {
    let start = authority_of(address).start;
    let (user_info, _) = address[authority_of(address)].rsplit_once('@')?;
    // A secret's placeholder may stand for the user, and has a colon of its own.
    let markers = crate::markers_in(user_info);
    match user_info.match_indices(':').map(|(at, _)| at).find(|at| !markers.iter().any(|marker| marker.contains(at))) {
        Some(colon) if colon + 1 < user_info.len() => Some(start + colon + 1..start + user_info.len()),
        _ => looks_random(user_info).then_some(start..start + user_info.len()),
    }
}

/// The user, host and port of an address, which may lack its scheme.
pub fn authority_of(address: &str) -> Range<usize> {
    let is_end = |character: char| matches!(character, '/' | '?' | '#');
    let start = address.find("//").filter(|at| !address[..*at].contains(is_end)).map_or(0, |at| at + 2);
    start..address[start..].find(is_end).map_or(address.len(), |length| start + length)
}
