//! Finding what was asked for among what a field offers.

use serde_json::Value;
use tabreins_protocol::{
    ErrorCode,
    order::Order,
    quote::{quoted, shortened},
};

use crate::Result;

const LISTED_OPTIONS: usize = 25;
pub const SHOWN_CHARS: usize = 200;

/// Whether an option, by its label and value, is the one wanted.
type Test<'a> = &'a dyn Fn(&str, Option<&str>) -> bool;

pub const APOSTROPHES: [char; 6] = ['\'', '’', '‘', 'ʼ', '´', '`'];

/// How much of an option's label a value must give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Whole,
    /// "Paris" also finds "Paris, France" and "Paris (CDG)".
    Qualified,
    /// It also finds "Paris Nord".
    Start,
}

/// Text without the differences that a person overlooks.
pub fn plain(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.to_lowercase().replace(APOSTROPHES, "'").replace(['“', '”'], "\"")
}

/// Whether `words` stand in a text, and not as part of longer ones.
pub fn mentions(text: &str, words: &str) -> bool {
    let (text, words) = (plain(text), plain(words));
    let stands_apart = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + words.len()..].starts_with(char::is_alphanumeric)
    };
    !words.is_empty() && text.match_indices(&words).any(stands_apart)
}

/// The items of a value that is a JSON array of texts or numbers.
pub fn several(value: &str) -> Option<Vec<String>> {
    let items: Vec<Value> = serde_json::from_str(value).ok()?;
    let text = |item| match item {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    items.into_iter().map(text).collect()
}

pub fn listed<'a>(labels: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = labels.len().saturating_sub(LISTED_OPTIONS);
    let shown: Vec<_> = labels.take(LISTED_OPTIONS).map(|label| quoted(&shortened(label, 60))).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// The one option whose label or value is `wanted`.
pub fn pick(options: &[(&str, Option<&str>)], wanted: &str, fit: Fit, field: &str) -> Result<usize> {
    let key = plain(wanted);
    let starts = |label: &str| match (plain(label).strip_prefix(&key), fit) {
        (Some(rest), Fit::Qualified) => {
            [",", ":", " (", " [", " - ", " – ", " — ", " · ", " <"].iter().any(|it| rest.starts_with(it))
        }
        (Some(rest), Fit::Start) => !rest.starts_with(char::is_alphanumeric),
        _ => false,
    };
    let tests: [Test; 5] = [
        &|label, _| label == wanted,
        &|_, value| value == Some(wanted),
        &|label, _| plain(label) == key,
        &|_, value| value.is_some_and(|value| plain(value) == key),
        &|label, _| !key.is_empty() && starts(label),
    ];
    let wanted = quoted(&shortened(wanted, SHOWN_CHARS));
    for test in tests {
        let found: Vec<usize> = (0..options.len()).filter(|&at| test(options[at].0, options[at].1)).collect();
        match found[..] {
            [] => {}
            // A favourite is often listed twice.
            [first, ..] if found.iter().all(|&at| options[at] == options[first]) => return Ok(first),
            _ => {
                let labels = listed(found.iter().map(|&at| options[at].0));
                return Err(ErrorCode::Ambiguous.with(format!(
                    "{wanted} fits several options of {field}: {labels}. Give one in full, or its value."
                )));
            }
        }
    }
    let mut labels: Vec<&str> = options.iter().map(|(label, _)| *label).collect();
    let start: String = key.chars().take(3).collect();
    labels.order_by_key(|label| (!plain(label).contains(&key), !plain(label).starts_with(&start)));
    Err(ErrorCode::NotFound.with(format!("{field} has no option {wanted}. It offers {}.", listed(labels.into_iter()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_picked_only_when_it_is_the_one_meant() {
        let options = [("Paris, France", Some("fr")), ("Paris, Texas", None), ("Parma", None), ("Rome, Italy", None)];
        let picked = |wanted| pick(&options, wanted, Fit::Qualified, "City").map_err(|error| error.code);
        assert_eq!([picked("FR"), picked(" parma "), picked("Rome")], [Ok(0), Ok(2), Ok(3)]);
        assert_eq!([picked("Paris"), picked("Rom")], [Err(ErrorCode::Ambiguous), Err(ErrorCode::NotFound)]);
    }

    #[test]
    fn the_kind_of_apostrophe_counts_only_where_it_tells_options_apart() {
        let options = [("Côte d’Ivoire", None), ("O’Neil", None), ("O'Neil", None)];
        let picked = |wanted| pick(&options, wanted, Fit::Whole, "Name").ok();
        assert_eq!([picked("Côte d'Ivoire"), picked("O’Neil"), picked("O'Neil")], [Some(0), Some(1), Some(2)]);
    }
}
