//! How a control's new name stands to its old one.

use crate::{find::SYNONYMS, words};

/// They can come and go without changing what a control does.
const FILLERS: &str = "a an the your my this it please now here to enter type changes address number required optional";
/// Beside those that `find` knows.
const ALSO_SYNONYMS: &[&[&str]] = &[
    &["edit", "modify", "change"],
    &["next", "continue", "proceed"],
    &["back", "previous", "prev"],
    &["search", "find"],
    &["add", "create", "new"],
    &["view", "show"],
    &["surname", "lastname", "familyname"],
    &["firstname", "givenname", "forename"],
    &["city", "town"],
    &["quantity", "qty"],
];
/// Added to a name, they make it that of another control.
const NARROWING: &str =
    "all and as not no don dont never another new draft copy confirm repeat again old current other";
const OPPOSITES: &[[&str; 2]] = &[
    ["on", "off"],
    ["in", "out"],
    ["up", "down"],
    ["open", "close"],
    ["show", "hide"],
    ["start", "stop"],
    ["play", "pause"],
    ["resume", "pause"],
    ["enable", "disable"],
    ["expand", "collapse"],
    ["import", "export"],
    ["upload", "download"],
    ["next", "previous"],
    ["next", "back"],
    ["add", "remove"],
    ["accept", "reject"],
    ["accept", "decline"],
    ["approve", "reject"],
    ["allow", "deny"],
    ["yes", "no"],
    ["more", "less"],
    ["login", "logout"],
    ["undo", "redo"],
    ["save", "cancel"],
    ["save", "discard"],
    ["ok", "cancel"],
    ["join", "leave"],
    ["first", "last"],
    ["reopen", "close"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// But for words that say nothing.
    Same,
    Synonym,
    /// One has all of the other's words, and more.
    Extended,
    /// They have a word in common.
    Related,
    Unrelated,
    /// Such as Follow and Unfollow, which are often one element.
    Opposite,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn usual_word(word: &str) -> Option<&'static str> {
    SYNONYMS.iter().chain(ALSO_SYNONYMS).find(|group| group.contains(&word)).map(|group| group[0])
}

/// Each word as the first of its synonyms, of which some are written as two.
fn usual_words(words: &[String]) -> Vec<String> {
    let (mut usual, mut rest) = (Vec::new(), words);
    while let Some(word) = rest.first() {
        let pair = rest.get(..2).and_then(|pair| usual_word(&pair.concat()));
        usual.push(pair.or_else(|| usual_word(word)).unwrap_or(word).to_owned());
        rest = &rest[1 + usize::from(pair.is_some())..];
    }
    usual
}

fn undoes(one: &[String], other: &[String]) -> bool {
    let own = || one.iter().filter(|word| !other.contains(word));
    let has = |word: &str| other.iter().any(|it| it == word) && one.iter().all(|it| it != word);
    let negates = |word: &String| ["un", "dis", "de"].iter().any(|it| word.strip_prefix(it).is_some_and(has));
    // "Following" and "Saved" are what such a button says afterwards.
    let is_past = |word: &String| ["ing", "ed", "d"].iter().any(|it| word.strip_suffix(it).is_some_and(has));
    own().any(|word| negates(word) || is_past(word) || OPPOSITES.iter().any(|[a, b]| a == word && has(b)))
}

pub fn likeness(old: &str, new: &str) -> Likeness {
    let [old_words, new_words] = [old, new].map(words::split);
    let telling = |words: &[String]| Vec::from_iter(words.iter().filter(|word| !is_in(FILLERS, word)).cloned());
    let (old_telling, new_telling) = (telling(&old_words), telling(&new_words));
    let (old_usual, new_usual) = (usual_words(&old_telling), usual_words(&new_telling));
    let extends = |long: &[String], short: &[String]| {
        let mut added = long.iter().filter(|word| !short.contains(word));
        let is_harmless = added.all(|word| !is_in(NARROWING, word) && words::has_letters(word));
        !short.is_empty() && short.iter().all(|word| long.contains(word)) && is_harmless
    };
    match () {
        () if !old.is_empty() && words::same(old, new) => Likeness::Same,
        () if !old_telling.is_empty() && old_telling.concat() == new_telling.concat() => Likeness::Same,
        () if undoes(&old_words, &new_words) || undoes(&new_words, &old_words) => Likeness::Opposite,
        () if !old_usual.is_empty() && old_usual == new_usual => Likeness::Synonym,
        () if extends(&old_usual, &new_usual) || extends(&new_usual, &old_usual) => Likeness::Extended,
        () if old_usual.iter().any(|word| new_usual.contains(word)) => Likeness::Related,
        () => Likeness::Unrelated,
    }
}

#[cfg(test)]
mod tests {
    use super::{Likeness::*, *};

    #[test]
    fn a_name_that_means_another_control_is_told_from_a_rewording() {
        for (old, new, expected) in [
            ("Email", "Your e-mail address *", Same),
            ("Sign in", "Log in", Synonym),
            ("Add to cart", "Add to basket", Synonym),
            ("Name", "Full name", Extended),
            ("Save", "Save as draft", Related),
            ("Page 2", "Page 3", Related),
            ("Export CSV", "Export PDF", Related),
            ("Follow", "Unfollow", Opposite),
            ("Follow", "Following", Opposite),
            ("Sign in", "Sign out", Opposite),
            ("", "", Unrelated),
        ] {
            assert_eq!(likeness(old, new), expected, "{old} and {new}");
        }
    }
}
