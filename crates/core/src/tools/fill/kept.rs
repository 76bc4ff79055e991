//! Whether what a field holds is the value that it was given, however it writes it.

use super::dates;

/// A mask's fixed prefix or unit is no longer than this.
const LONGEST_AFFIX: usize = 6;
const LONGEST_COUNTRY_CODE: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub enum Kept {
    Exactly,
    /// The same letters and digits, number or date, written another way.
    Reformatted,
    No,
}

/// The letters and digits of a text.
pub fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The number in a text such as `$1,200.50` or `1.200,5 kg`, if `decimal` is its decimal sign.
fn number_in(text: &str, decimal: char) -> Option<f64> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (prefix, digits, unit) = (&text[..start], &text[start..end], &text[end..]);
    if prefix.chars().count().max(unit.chars().count()) > LONGEST_AFFIX {
        return None;
    }
    let (whole, fraction) =
        if prefix.ends_with(decimal) { ("0", digits) } else { digits.split_once(decimal).unwrap_or((digits, "0")) };
    let groups: Vec<&str> = whole.split(|c: char| c.is_whitespace() || ".,'’".contains(c)).collect();
    // In India all groups but the last have two digits.
    let is_grouped = groups.len() == 1
        || (groups[1..].iter().all(|it| matches!(it.len(), 2 | 3)) && groups.last().is_some_and(|it| it.len() == 3));
    let plain = format!("{}.{fraction}", groups.concat());
    let number: f64 = plain.parse().ok().filter(|_| is_grouped && !plain.contains(char::is_alphabetic))?;
    Some(if prefix.contains(['-', '−']) { -number } else { number })
}

/// What an agent means by a number: a point is its decimal sign, unless only a comma can be.
fn number_meant(text: &str) -> Option<f64> {
    number_in(text, '.').or_else(|| number_in(text, ',')).filter(|_| !text.contains(char::is_alphabetic))
}

pub fn is_same_number(one: f64, other: f64) -> bool {
    (one - other).abs() <= f64::EPSILON * 8.0 * one.abs().max(1.0)
}

/// Whether `held` is `wanted` after a mask's fixed prefix, such as `+1` or `INV-`, or without a country code.
fn differs_by_prefix(wanted: &str, held: &str) -> bool {
    let (wanted_essence, held_essence) = (essence(wanted), essence(held));
    let is_country_code = |code: &str| code.len() <= LONGEST_COUNTRY_CODE && code.chars().all(|c| c.is_ascii_digit());
    let is_phone = wanted_essence.len() > LONGEST_AFFIX;
    match (held_essence.strip_suffix(&wanted_essence), wanted_essence.strip_suffix(&held_essence)) {
        (Some(added), _) if held.starts_with('+') => is_phone && is_country_code(added),
        (Some(added), _) if !wanted_essence.is_empty() => {
            let first_word = held.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            added.len() <= LONGEST_AFFIX && essence(first_word) == added
        }
        (_, Some(dropped)) => wanted.starts_with('+') && is_phone && is_country_code(dropped),
        _ => false,
    }
}

pub fn kept(wanted: &str, held: &str) -> Kept {
    let numbers: Vec<f64> = ['.', ','].into_iter().filter_map(|decimal| number_in(held, decimal)).collect();
    let (ends, is_phone) = (dates::ends(wanted), held.starts_with('+') || wanted.starts_with('+'));
    // A mask may punctuate what it is given, but a field that drops symbols has changed the value.
    let keeps_symbols = wanted.chars().all(|c| c.is_alphanumeric() || " \n\t()-./+".contains(c) || held.contains(c));
    let drops_plus = wanted.get(1..).is_some_and(|rest| rest.contains('+')) && !held.contains('+');
    let is_same = match number_meant(wanted) {
        _ if wanted == held => return Kept::Exactly,
        // An empty mask still shows its outline.
        _ if wanted.is_empty() => !held.contains(char::is_alphanumeric) || held.contains('_'),
        _ if !ends.is_empty() && ends.iter().all(|(_, end)| end.is_shown_in(held)) => true,
        Some(number) if !numbers.is_empty() && !is_phone => numbers.iter().any(|it| is_same_number(number, *it)),
        _ => keeps_symbols && !drops_plus && (essence(wanted) == essence(held) || differs_by_prefix(wanted, held)),
    };
    if is_same { Kept::Reformatted } else { Kept::No }
}

/// Other ways to type a number, for a field that made `held` of the first.
pub fn respelled(wanted: &str, held: &str) -> Vec<String> {
    let Some(number) = number_meant(wanted) else { return Vec::new() };
    let pointed = number.to_string();
    let mut spellings = vec![pointed.replace('.', ","), pointed];
    // Some fields fill from the right, and take 1200 for 12.00.
    let decimals = held.rsplit_once(['.', ',']).map(|(_, last)| last.chars().filter(char::is_ascii_digit).count());
    spellings.extend(decimals.filter(|count| *count == 2).map(|_| format!("{number:.2}")));
    spellings.dedup();
    spellings.retain(|it| it != wanted && number_meant(it).is_some_and(|it| is_same_number(it, number)));
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_no_loss() {
        for (wanted, held) in [
            ("5551234567", "(555) 123-4567"),
            ("2025550143", "+1 (202) 555-0143"),
            ("+1 202 555 0143", "(202) 555-0143"),
            ("4242424242424242", "4242 4242 4242 4242"),
            ("ab1", "AB1"),
            ("A42", "INV-A42"),
            ("1200", "$1,200.00"),
            ("1200", "1.200,00 €"),
            ("1234,50", "1.234,50 €"),
            ("15", "15 kg"),
            ("2031-03-09", "March 9, 2031"),
            ("", "+1 (___) ___-____"),
        ] {
            assert_eq!(kept(wanted, held), Kept::Reformatted, "{wanted} as {held}");
        }
    }

    #[test]
    fn loss_is_no_formatting() {
        for (wanted, held) in [
            ("1.5", "15"),
            ("1250.5", "12.505,00"),
            ("1200", "12.00"),
            ("-3", "3"),
            ("9", "19"),
            ("a@b", "ab"),
            ("a+b", "ab"),
            ("abcdef", "abc"),
            ("new", "oldnew"),
            ("5550143", "303-555-0143"),
            ("2031-03-09", "20.01.2031"),
            ("", "old"),
        ] {
            assert_eq!(kept(wanted, held), Kept::No, "{wanted} as {held}");
        }
    }

    #[test]
    fn a_number_is_respelled_without_changing_it() {
        assert_eq!(respelled("1250.5", "12.505,00"), ["1250,5", "1250.50"]);
        assert_eq!(respelled("1200", "12.00"), ["1200.00"]);
        assert!(respelled("Ada", "A").is_empty());
    }
}
