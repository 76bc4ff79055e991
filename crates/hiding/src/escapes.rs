//! Reading a character that may be escaped for an address, JSON, Markdown or HTML, and then escaped again.

use std::ops::Range;

/// A result quotes JSON that holds an address, and that is three.
pub const MOST_LAYERS: usize = 3;
const NAMED_ENTITIES: [(&str, char); 6] =
    [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", '\u{a0}')];
const LONGEST_ENTITY: usize = 8;

pub fn opens_escape(character: char) -> bool {
    matches!(character, '%' | '\\' | '&')
}

/// Each character that `text` may start with, and how many bytes it then takes.
pub fn readings(text: &str) -> impl Iterator<Item = (char, usize)> {
    let most = if text.starts_with(opens_escape) { MOST_LAYERS } else { 0 };
    (0..=most).filter_map(move |layers| first_character(text, layers))
}

/// Whether the last characters of `text` belong to an escape, and so are not the digits that they seem.
pub fn ends_in_escape(text: &str) -> bool {
    let starts = text.char_indices().rev().take("%252525".len()).map(|(start, _)| &text[start..]);
    starts
        .into_iter()
        .any(|end| end.len() > 1 && readings(end).any(|(_, length)| length == end.len() && end.is_ascii()))
}

/// A text with some layers of escapes undone.
pub struct Unescaped {
    pub text: String,
    /// For each of its bytes and for its end, the place in the text as written.
    places: Vec<usize>,
}

impl Unescaped {
    pub fn new(written: &str, layers: usize) -> Self {
        let (mut text, mut places, mut at) = (String::new(), Vec::new(), 0);
        while let Some((character, length)) = first_character(&written[at..], layers) {
            text.push(character);
            places.resize(text.len(), at);
            at += length;
        }
        places.push(at);
        Self { text, places }
    }

    pub fn as_written(&self, range: Range<usize>) -> Range<usize> {
        self.places[range.start]..self.places[range.end]
    }
}

fn first_character(text: &str, layers: usize) -> Option<(char, usize)> {
    let Some(below) = layers.checked_sub(1) else { return text.chars().next().map(|it| (it, it.len_utf8())) };
    let (first, length) = first_character(text, below)?;
    let mut escape = Escape { text, at: length, layers: below };
    let meant = match first {
        '%' => escape.after_percent(),
        '\\' => escape.after_backslash(),
        '&' => escape.after_ampersand(),
        _ => None,
    };
    Some(meant.map_or((first, length), |meant| (meant, escape.at)))
}

/// The rest of one escape, whose own characters may be escaped.
struct Escape<'a> {
    text: &'a str,
    at: usize,
    layers: usize,
}

impl Escape<'_> {
    fn take(&mut self) -> Option<char> {
        let (character, length) = first_character(&self.text[self.at..], self.layers)?;
        self.at += length;
        Some(character)
    }

    fn expect(&mut self, wanted: char) -> Option<()> {
        (self.take()? == wanted).then_some(())
    }

    fn hex(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |number, _| Some(number * 16 + self.take()?.to_digit(16)?))
    }

    fn after_percent(&mut self) -> Option<char> {
        let first = self.hex(2)? as u8;
        let after_first = self.at;
        let further = (1..first.leading_ones().min(4)).map(|_| self.expect('%').and_then(|()| self.hex(2)));
        let bytes: Option<Vec<u8>> =
            [Some(first.into())].into_iter().chain(further).map(|it| Some(it? as u8)).collect();
        // A form on a page that names no encoding sends Latin-1.
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()?.chars().next()).or_else(|| {
            self.at = after_first;
            Some(first.into())
        })
    }

    fn after_backslash(&mut self) -> Option<char> {
        match self.take()? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'x' => char::from_u32(self.hex(2)?),
            'u' => {
                let first = self.hex(4)?;
                char::from_u32(first).or_else(|| {
                    let second = self.expect('\\').and_then(|()| self.expect('u')).and_then(|()| self.hex(4))?;
                    char::decode_utf16([first as u16, second as u16]).next()?.ok()
                })
            }
            mark => mark.is_ascii_punctuation().then_some(mark),
        }
    }

    fn after_ampersand(&mut self) -> Option<char> {
        let mut name = String::new();
        loop {
            match self.take()? {
                ';' => break,
                next if name.len() < LONGEST_ENTITY && (next.is_ascii_alphanumeric() || next == '#') => name.push(next),
                _ => return None,
            }
        }
        let number = match name.strip_prefix('#') {
            Some(number) => number,
            None => return NAMED_ENTITIES.iter().find(|(known, _)| *known == name).map(|(_, meant)| *meant),
        };
        let (digits, base) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
        char::from_u32(u32::from_str_radix(digits, base).ok()?)
    }
}
