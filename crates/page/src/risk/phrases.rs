//! Finding listed phrases in a name or a sentence, in scripts with and without spaces.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::words;

const LONGEST_PHRASE: usize = 5;
/// What may follow the verb that ends a Japanese or Korean name.
const VERB_ENDINGS: [&str; 14] = [
    "する",
    "します",
    "して続行",
    "を確定",
    "を確定する",
    "を実行する",
    "を実行",
    "실행",
    "하기",
    "합니다",
    "하다",
    "하세요",
    "확정",
    "완료",
];

/// Text in lower case and without accents or punctuation.
pub struct Words(Vec<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let plain: String = words::tidy(text).to_lowercase().chars().map(unaccented).collect();
        let plain = plain.replace('&', " and ");
        Self(plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect())
    }

    /// Two characters of a script without spaces count as a word.
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| (word.chars().filter(|c| is_unspaced(*c)).count() / 2).max(1)).sum()
    }

    /// A long label says what it is for at its start.
    pub fn first(mut self, count: usize) -> Self {
        self.0.truncate(count);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Only the characters of scripts whose words are not told apart by spaces.
    fn unspaced(&self) -> String {
        self.0.iter().flat_map(|word| word.chars()).filter(|c| is_unspaced(*c)).collect()
    }
}

fn is_unspaced(character: char) -> bool {
    character >= '\u{2e80}' && !character.is_numeric()
}

fn unaccented(character: char) -> char {
    match character {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        other => other,
    }
}

/// Phrases with commas between them.
pub struct Phrases {
    written: &'static str,
    parsed: OnceLock<Parsed>,
}

struct Parsed {
    spaced: FxHashSet<Vec<String>>,
    unspaced: Vec<String>,
}

impl Phrases {
    pub const fn new(written: &'static str) -> Self {
        Self { written, parsed: OnceLock::new() }
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let all = self.written.split(',').map(Words::of).filter(|phrase| !phrase.is_empty());
            let (unspaced, spaced): (Vec<_>, Vec<_>) = all.partition(|phrase| !phrase.unspaced().is_empty());
            let (spaced, unspaced) = (spaced.into_iter().map(|it| it.0), unspaced.iter().map(Words::unspaced));
            Parsed { spaced: spaced.collect(), unspaced: unspaced.collect() }
        })
    }

    fn starts_at(&self, text: &Words, start: usize) -> bool {
        let last = text.0.len().min(start + LONGEST_PHRASE);
        (start + 1..=last).any(|end| self.parsed().spaced.contains(&text.0[start..end]))
    }

    /// Whether one stands anywhere in the text.
    pub fn is_in(&self, text: &Words) -> bool {
        let unspaced = text.unspaced();
        (0..text.0.len()).any(|start| self.starts_at(text, start))
            || !unspaced.is_empty() && self.parsed().unspaced.iter().any(|phrase| unspaced.contains(phrase))
    }

    /// Like [`Self::is_in`], for a verb in a name. Japanese and Korean put it last, and before that it is a noun.
    pub fn is_verb_of(&self, name: &Words) -> bool {
        (0..name.0.len()).any(|start| self.starts_at(name, start)) || self.ends(name)
    }

    /// Whether one starts the name, or follows one of `joiners`. For Japanese and Korean, whether it ends the name.
    pub fn leads(&self, name: &Words, joiners: Option<&Self>) -> bool {
        let is_joined = |start: usize| joiners.is_some_and(|it| it.parsed().spaced.contains(&name.0[start - 1..start]));
        (0..name.0.len()).any(|start| (start == 0 || is_joined(start)) && self.starts_at(name, start))
            || self.ends(name)
    }

    pub fn is_last_of(&self, name: &Words) -> bool {
        name.0.len().checked_sub(1).is_some_and(|last| self.starts_at(name, last))
    }

    /// Whether one is the whole name.
    pub fn is_all_of(&self, name: &Words) -> bool {
        self.parsed().spaced.contains(&name.0) || self.parsed().unspaced.contains(&name.unspaced())
    }

    fn ends(&self, name: &Words) -> bool {
        let unspaced = name.unspaced();
        let whole = unspaced.trim_end_matches(['円', '원']);
        let stems = VERB_ENDINGS.iter().filter_map(|ending| whole.strip_suffix(ending));
        let mut stems = [whole].into_iter().chain(stems).filter(|stem| !stem.is_empty());
        stems.any(|stem| self.parsed().unspaced.iter().any(|phrase| stem.ends_with(phrase)))
    }
}
