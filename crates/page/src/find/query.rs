//! The words of a query, and how well other words answer them.

use rustc_hash::FxHashMap;
use tabreins_protocol::Role;

use crate::words;

/// Later words of a query are ignored.
const MAX_WORDS: usize = 16;
const FILLERS: [&str; 16] =
    ["a", "an", "the", "for", "of", "to", "in", "on", "at", "with", "and", "that", "this", "my", "its", "by"];
pub const SYNONYMS: [&[&str]; 10] = [
    &["login", "signin", "logon"],
    &["logout", "signout"],
    &["signup", "register", "join"],
    &["cart", "basket", "bag"],
    &["delete", "remove", "trash"],
    &["close", "dismiss"],
    &["settings", "preferences", "options"],
    &["phone", "telephone", "tel", "mobile"],
    &["zip", "postcode", "postal"],
    &["accept", "agree", "allow"],
];

/// One figure from 0 to 1 for each word of the query.
#[derive(Clone, Copy, Default)]
pub struct Scores([f32; MAX_WORDS]);

impl Scores {
    /// The better of the two for each word, with `other` worth `factor`.
    pub fn or(self, other: Scores, factor: f32) -> Scores {
        Scores(std::array::from_fn(|word| self.0[word].max(other.0[word] * factor)))
    }

    pub fn is_zero(&self) -> bool {
        self.0.iter().all(|score| *score == 0.0)
    }

    pub fn is_full(&self, words: usize) -> bool {
        self.0[..words].iter().all(|score| *score == 1.0)
    }

    pub fn weighted(&self, weights: &Scores) -> f32 {
        self.0.iter().zip(weights.0).map(|(score, weight)| score * weight).sum()
    }
}

pub struct FindQuery {
    words: Vec<String>,
    /// Each word joined to the next, so that "log in" finds "Login".
    joined: Vec<String>,
    /// A page repeats its words, and comparing spellings is the costly part.
    known: FxHashMap<String, Scores>,
}

impl FindQuery {
    pub fn new(text: &str) -> FindQuery {
        let mut words = words::split(text);
        if words.is_empty() {
            words.extend(text.split_whitespace().map(str::to_owned));
        }
        words.truncate(MAX_WORDS);
        let joined = words.windows(2).map(<[String]>::concat).collect();
        FindQuery { words, joined, known: FxHashMap::default() }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// How well a text answers each word, and the share of the text's words that answer any.
    pub fn scores(&mut self, text: &str) -> (Scores, f32) {
        let words = words::split(text);
        let (mut scores, mut used) = (Scores::default(), 0);
        for word in &words {
            let of_word = self.known.get(word).copied().unwrap_or_else(|| {
                let of_word = self.scores_of_word(word);
                self.known.insert(word.clone(), of_word);
                of_word
            });
            used += usize::from(!of_word.is_zero());
            scores = scores.or(of_word, 1.0);
        }
        if words.len() <= 4 {
            for pair in words.windows(2) {
                scores = scores.or(self.scores_by(&pair.concat(), is_the_same_word), 1.0);
            }
        }
        for (place, symbol) in self.words.iter().enumerate() {
            if !words::has_words(symbol) && text.contains(symbol.as_str()) {
                scores.0[place] = 1.0;
            }
        }
        (scores, used as f32 / words.len().max(1) as f32)
    }

    fn scores_of_word(&self, word: &str) -> Scores {
        self.scores_by(word, likeness)
    }

    fn scores_by(&self, word: &str, compare: fn(&str, &str) -> f32) -> Scores {
        let mut scores = Scores::default();
        for (place, asked) in self.words.iter().enumerate() {
            let pairs = &self.joined[place.saturating_sub(1)..self.joined.len().min(place + 1)];
            scores.0[place] =
                pairs.iter().map(|pair| is_the_same_word(pair, word)).fold(compare(asked, word), f32::max);
        }
        scores
    }

    /// Which words of the query are among these, in the singular or the plural.
    pub fn exact_scores(&self, wanted: &[&str]) -> Scores {
        let is_wanted = |word: &String| wanted.contains(&word.strip_suffix('s').unwrap_or(word));
        Scores(std::array::from_fn(|place| f32::from(self.words.get(place).is_some_and(is_wanted))))
    }

    pub fn role_scores(&self, role: Role) -> Scores {
        Scores(std::array::from_fn(|place| self.words.get(place).map_or(0.0, |word| names_role(word, role))))
    }

    pub fn is_only_roles(&self) -> bool {
        self.words.iter().all(|word| is_role_word(word) || FILLERS.contains(&word.as_str()))
    }

    pub fn is_met_beyond_roles(&self, scores: &Scores) -> bool {
        let is_telling = |word: &str| !is_role_word(word) && !FILLERS.contains(&word);
        self.words.iter().zip(scores.0).any(|(word, score)| score > 0.0 && is_telling(word))
    }

    /// Weights that add up to 1. A word counts for more the fewer lines have it.
    pub fn weights<'a>(&self, lines: impl Iterator<Item = &'a Scores>, count: usize) -> Scores {
        let mut having = [0.0_f32; MAX_WORDS];
        for scores in lines {
            having.iter_mut().zip(scores.0).for_each(|(having, score)| *having += f32::from(score > 0.0));
        }
        let weights: [f32; MAX_WORDS] = std::array::from_fn(|place| match self.words.get(place).map(String::as_str) {
            None => 0.0,
            Some(word) if FILLERS.contains(&word) => 0.15,
            Some(word) if is_role_word(word) => 1.0,
            Some(_) if having[place] == 0.0 => 1.0,
            Some(_) => 1.0 + (count as f32 / having[place]).ln() / (count as f32 + 1.0).ln(),
        });
        let total: f32 = weights.iter().sum();
        Scores(weights.map(|weight| weight / total.max(f32::EPSILON)))
    }
}

fn is_the_same_word(asked: &str, word: &str) -> f32 {
    match () {
        () if asked == word => 1.0,
        () if SYNONYMS.iter().any(|group| group.contains(&asked) && group.contains(&word)) => 0.7,
        () => 0.0,
    }
}

fn likeness(asked: &str, word: &str) -> f32 {
    let same = is_the_same_word(asked, word);
    // A near miss of a number is another number.
    if same > 0.0 || asked.contains(char::is_numeric) {
        return same;
    }
    let length = asked.chars().count();
    let is_unspaced_script = asked.chars().any(|character| character >= '\u{e00}');
    let allowed = if length >= 7 { 2 } else { usize::from(length >= 4) };
    match () {
        () if is_unspaced_script && word.contains(asked) => 0.9,
        () if length >= 3 && word.starts_with(asked) => 0.5 + 0.4 * asked.len() as f32 / word.len() as f32,
        () if allowed > 0
            && asked.len().abs_diff(word.len()) <= allowed
            && strsim::osa_distance(asked, word) <= allowed =>
        {
            0.7
        }
        () if word.len() >= 4 && asked.starts_with(word) && asked.len() <= word.len() + 3 => 0.7,
        () if length >= 4 && word.contains(asked) => 0.5,
        () => 0.0,
    }
}

fn is_role_word(word: &str) -> bool {
    word != "search" && Role::ALL.iter().any(|role| names_role(word, *role) > 0.0)
}

fn names_role(word: &str, role: Role) -> f32 {
    use Role::*;
    let word = word.strip_suffix('s').filter(|_| word != "status").unwrap_or(word);
    let is_field = matches!(role, Textbox | Searchbox | Combobox | SpinButton);
    match (word, role) {
        (_, Text) => 0.0,
        _ if word == role.as_str() => 1.0,
        ("search", Searchbox) | ("image" | "picture" | "logo" | "photo", Img) | ("title" | "headline", Heading) => 1.0,
        ("dropdown" | "select", Combobox | Listbox)
        | ("toggle", Switch | Checkbox)
        | ("modal" | "popup", Dialog | AlertDialog) => 1.0,
        ("box" | "field" | "input" | "bar" | "textbox" | "textarea", _) if is_field => 1.0,
        ("box" | "field" | "input", Checkbox) | ("button" | "icon", Clickable | Link | Radio | MenuItem | Tab) => 0.6,
        ("icon", Button) | ("link", Button | Clickable) => 0.6,
        _ => 0.0,
    }
}
