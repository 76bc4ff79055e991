//! Comparing what was asked for with what a field offers or holds.

use tabreins_protocol::{
    ErrorCode,
    quote::{quoted, shortened},
};

use crate::Result;

const LISTED_OPTIONS: usize = 25;
pub const SHOWN_CHARS: usize = 200;

/// Whether an option, by its label and value, is the one wanted.
type Test<'a> = &'a dyn Fn(&str, Option<&str>) -> bool;

pub fn plain(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

pub fn listed<'a>(labels: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = labels.len().saturating_sub(LISTED_OPTIONS);
    let shown: Vec<_> = labels.take(LISTED_OPTIONS).map(|label| quoted(&shortened(label, 60))).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}

/// The one option whose label or value is `wanted`. With `by_start`, "Paris" also finds "Paris, France".
pub fn pick(options: &[(&str, Option<&str>)], wanted: &str, by_start: bool, field: &str) -> Result<usize> {
    let key = plain(wanted);
    let starts =
        |label: &str| plain(label).strip_prefix(&key).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    let tests: [Test; 5] = [
        &|label, _| label == wanted,
        &|_, value| value == Some(wanted),
        &|label, _| plain(label) == key,
        &|_, value| value.is_some_and(|value| plain(value) == key),
        &|label, _| by_start && !key.is_empty() && starts(label),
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
    labels.sort_by_key(|label| (!plain(label).contains(&key), !plain(label).starts_with(&start)));
    Err(ErrorCode::NotFound.with(format!("{field} has no option {wanted}. It offers {}.", listed(labels.into_iter()))))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Kept {
    Exactly,
    /// The same letters and digits, or the same number, written another way.
    Reformatted,
    No,
}

pub fn kept(wanted: &str, held: &str, editor: bool) -> Kept {
    // An editor's text has line breaks and spaces of its own making.
    let words =
        |text: &str| text.replace(['\u{200b}', '\u{feff}'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    let essence =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let number = |text: &str| {
        text.trim_matches(|c: char| !c.is_alphanumeric() && !"-.".contains(c)).replace(',', "").parse::<f64>().ok()
    };
    match (number(wanted), number(held)) {
        _ if wanted == held || editor && words(wanted) == words(held) => Kept::Exactly,
        (Some(wanted), Some(held)) if wanted == held => Kept::Reformatted,
        (Some(_), Some(_)) => Kept::No,
        // A mask may punctuate what it is given, but a field that drops symbols has changed the value.
        _ if essence(wanted) == essence(held)
            && wanted.chars().all(|c| c.is_alphanumeric() || " \n\t()-./".contains(c) || held.contains(c)) =>
        {
            Kept::Reformatted
        }
        _ => Kept::No,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_told_apart_from_loss() {
        for (wanted, held, verdict) in [
            ("5551234567", "(555) 123-4567", Kept::Reformatted),
            ("ab1", "AB1", Kept::Reformatted),
            ("1200", "$1,200.00", Kept::Reformatted),
            ("1.5", "15", Kept::No),
            ("-3", "3", Kept::No),
            ("a@b", "ab", Kept::No),
            ("abcdef", "abc", Kept::No),
        ] {
            assert_eq!(kept(wanted, held, false), verdict, "{wanted} as {held}");
        }
    }

    #[test]
    fn an_option_is_picked_only_when_it_is_the_one_meant() {
        let options = [("Paris, France", Some("fr")), ("Paris, Texas", None), ("Parma", None), ("Rome, Italy", None)];
        let picked = |wanted| pick(&options, wanted, true, "City").map_err(|error| error.code);
        assert_eq!([picked("FR"), picked(" parma "), picked("Rome")], [Ok(0), Ok(2), Ok(3)]);
        assert_eq!([picked("Paris"), picked("Rom")], [Err(ErrorCode::Ambiguous), Err(ErrorCode::NotFound)]);
    }
}
