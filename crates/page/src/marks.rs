//! Raised, lowered and struck-out text, in a form that keeps its meaning as plain text: `$19⁹⁹`, `x^(n)`, `~~$25~~`.

use crate::{Tree, facts::Flag};

const PLAIN: &str = "0123456789+-";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻";
const LOWERED: &str = "₀₁₂₃₄₅₆₇₈₉₊₋";
const STRIKE: &str = "~~";
/// These read the same on the line: "1st", "2e".
const ORDINAL_ENDINGS: [&str; 9] = ["st", "nd", "rd", "th", "e", "er", "re", "ème", "o"];

impl Tree {
    /// The visible text from the start of one node to the end of another, with its marks.
    pub(crate) fn marked_text(&self, first: usize, last: usize) -> String {
        let (start, end) = (self.nodes[first].span.start as usize, self.nodes[last].span.end as usize);
        let (all, mut marked, mut done) = (self.visible_text(), String::new(), start);
        let is_marked = |index: &usize| {
            self.is_text(*index)
                && [Flag::Raised, Flag::Lowered, Flag::Struck].iter().any(|it| self.fact(*index).has(*it))
        };
        for index in (first..self.end(last)).filter(is_marked) {
            let span = self.nodes[index].span.start as usize..self.nodes[index].span.end as usize;
            marked += &all[done..span.start];
            done = span.end;
            self.push_marked(&mut marked, index, &all[span]);
        }
        marked += &all[done..end];
        marked.trim().to_owned()
    }

    /// Adds a text node's `text` to `onto`, with its marks.
    pub(crate) fn push_marked(&self, onto: &mut String, index: usize, text: &str) {
        let text = self.shifted(index, text);
        let (before, words, after) = around_words(&text);
        if words.is_empty() || !self.fact(index).has(Flag::Struck) {
            onto.push_str(&text);
        } else if before.is_empty() && onto.ends_with(STRIKE) {
            // One price may be several elements.
            onto.truncate(onto.len() - STRIKE.len());
            onto.extend([words, STRIKE, after]);
        } else {
            onto.extend([before, STRIKE, words, STRIKE, after]);
        }
    }

    /// A text node's `text`, marked if it is raised or lowered and would otherwise read as part of its neighbour.
    pub(crate) fn shifted(&self, index: usize, text: &str) -> String {
        let (digits, sign) = match self.fact(index) {
            fact if fact.has(Flag::Raised) => (RAISED, '^'),
            fact if fact.has(Flag::Lowered) => (LOWERED, '_'),
            _ => return text.to_owned(),
        };
        let (before, words, after) = around_words(text);
        let earlier = &self.visible_text()[..self.nodes[index].span.start as usize];
        let previous = before.chars().next_back().or(earlier.chars().next_back()).unwrap_or(' ');
        let small = |c: char| digits.chars().nth(PLAIN.find(if c == '−' { '-' } else { c })?);
        let is_ordinal = previous.is_ascii_digit() && ORDINAL_ENDINGS.contains(&&*words.to_lowercase());
        let runs_on =
            !previous.is_whitespace() && words.starts_with(|c: char| c.is_alphanumeric() || "+-−".contains(c));
        match words.chars().map(small).collect::<Option<String>>() {
            // A footnote's own brackets set it apart.
            _ if previous == '[' || is_ordinal => text.to_owned(),
            Some(small) => format!("{before}{small}{after}"),
            None if runs_on => format!("{sign}({words}){after}"),
            None => text.to_owned(),
        }
    }
}

fn around_words(text: &str) -> (&str, &str, &str) {
    let (before, rest) = text.split_at(text.len() - text.trim_start().len());
    let (words, after) = rest.split_at(rest.trim_end().len());
    (before, words, after)
}

/// The characters of `text` without marks, so that a target matches whether or not it was copied with them.
pub(crate) fn unmarked(text: &str) -> impl Iterator<Item = char> {
    let (mut characters, mut is_open) = (text.chars().peekable(), false);
    std::iter::from_fn(move || {
        loop {
            match characters.next()? {
                '~' if characters.next_if_eq(&'~').is_some() => {}
                '^' | '_' if characters.next_if_eq(&'(').is_some() => is_open = true,
                ')' if is_open => is_open = false,
                other if other.is_ascii() => return Some(other),
                other => {
                    let place = [RAISED, LOWERED].iter().find_map(|digits| digits.chars().position(|it| it == other));
                    return place.and_then(|place| PLAIN.chars().nth(place)).or(Some(other));
                }
            }
        }
    })
}
