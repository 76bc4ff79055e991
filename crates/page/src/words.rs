//! Page text as it is printed and compared.

use crate::marks::unmarked;

/// Characters that draw nothing, which can smuggle words past a person, and the glyphs of icon fonts.
fn is_unreadable(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{e000}'..='\u{f8ff}' | '\u{e0000}'..)
}

/// Adds `text` to `onto`, with each run of white space as one space.
pub fn push_collapsed(onto: &mut String, text: &str, is_space: impl Fn(char) -> bool) {
    // Most text is plain words with single spaces, and is copied whole.
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') && !text.contains("  ");
    if is_plain {
        if text.starts_with(' ') {
            push_gap(onto);
        }
        return onto.push_str(text.trim_ascii_start());
    }
    for character in text.chars() {
        if is_space(character) {
            push_gap(onto);
        } else if !is_unreadable(character) {
            onto.push(character);
        }
    }
}

/// Adds `text` to `onto` with its line breaks and indentation.
pub fn push_verbatim(onto: &mut String, text: &str) {
    onto.extend(text.chars().filter(|character| !is_unreadable(*character)));
}

pub fn push_gap(onto: &mut String) {
    if !onto.is_empty() && !onto.ends_with([' ', '\n']) {
        onto.push(' ');
    }
}

/// `text` on one line, trimmed.
pub fn tidy(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    push_collapsed(&mut line, text, char::is_whitespace);
    line.truncate(line.trim_end().len());
    line
}

/// The characters of `text` that count when it is compared.
fn folded(text: &str) -> impl Iterator<Item = char> {
    unmarked(text).filter(|c| !c.is_whitespace() && !is_unreadable(*c)).flat_map(char::to_lowercase).map(|c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    })
}

/// Equal but for case, spacing, the style of quotes, and what marks text as raised or struck out.
pub fn same(a: &str, b: &str) -> bool {
    a == b || !start_differently(a, b) && folded(a).eq(folded(b))
}

/// A quick way to tell most texts apart. Where it answers false, they may still differ.
pub fn start_differently(a: &str, b: &str) -> bool {
    let mut plain = a
        .bytes()
        .zip(b.bytes())
        .take_while(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() || (*a, *b) == (b' ', b' '));
    plain.any(|(a, b)| !a.eq_ignore_ascii_case(&b))
}

/// Equal but for the marks around a label, as in "Email *" and "Email:".
pub fn same_but_for_marks(a: &str, b: &str) -> bool {
    fn bare(text: &str) -> &str {
        text.trim_matches(|c: char| c.is_whitespace() || "*:?!.…→←›‹»«".contains(c))
    }
    !start_differently(a, b) && !bare(a).is_empty() && same(bare(a), bare(b))
}

pub fn starts_with(text: &str, start: &str) -> bool {
    let mut text = folded(text);
    folded(start).all(|character| text.next() == Some(character))
}

pub fn contains(whole: &str, part: &str) -> bool {
    whole.contains(part) || folded(whole).collect::<String>().contains(&folded(part).collect::<String>())
}

/// Whether `phrase` stands in `text` as whole words, so that "Item 1" is not found in "Item 10".
pub fn holds_phrase(text: &str, phrase: &str) -> bool {
    let plain = |text| tidy(&unmarked(text).collect::<String>()).to_lowercase();
    let (text, phrase) = (plain(text), plain(phrase));
    // Scripts that are written without spaces have no boundaries to respect.
    let in_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}');
    text.match_indices(&phrase).any(|(at, _)| {
        let joined_before = in_word(text[..at].chars().next_back()) && in_word(phrase.chars().next());
        let joined_after = in_word(text[at + phrase.len()..].chars().next()) && in_word(phrase.chars().next_back());
        !joined_before && !joined_after
    })
}

/// The lower-case words of a text or an identifier: `cardNumber` and `card-number` are both two.
pub fn split(text: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for character in text.chars() {
        if !character.is_alphanumeric() || (previous.is_lowercase() && character.is_uppercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| character.is_alphanumeric()) {
            word.extend(character.to_lowercase());
        }
        previous = character;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// `text` with each number as `#`, which is the same for the rows of a numbered list and for a count as it goes up.
pub fn without_numbers(text: &str) -> String {
    let mut wording = String::with_capacity(text.len());
    for character in text.chars() {
        if !character.is_numeric() {
            wording.push(character);
        } else if wording.ends_with("#.") || wording.ends_with("#,") {
            wording.pop();
        } else if !wording.ends_with('#') {
            wording.push('#');
        }
    }
    wording
}

pub fn has_letters(text: &str) -> bool {
    text.chars().any(char::is_alphabetic)
}

pub fn has_words(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric)
}
