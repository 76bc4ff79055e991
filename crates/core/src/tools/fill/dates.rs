//! Dates and times as an agent writes them, which is ISO, and as a page does.

use regex_lite::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

/// A date, a time or both, with a number for each [`Unit`] that was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment([Option<u32>; 6]);

impl Moment {
    fn parse(text: &str) -> Option<Self> {
        let iso = r"^(?:(\d{4})-(\d\d)(?:-(\d\d))?)?[T ]?(?:(\d\d?):(\d\d)(?::(\d\d))?(?: ?([AaPp])[Mm])?)?$";
        let found = Regex::new(iso).ok()?.captures(text.trim())?;
        let mut numbers: [Option<u32>; 6] = std::array::from_fn(|at| found.get(at + 1)?.as_str().parse().ok());
        if let Some(half) = found.get(7) {
            let afternoon = if half.as_str().eq_ignore_ascii_case("p") { 12 } else { 0 };
            numbers[Unit::Hour as usize] = numbers[Unit::Hour as usize].map(|hour| hour % 12 + afternoon);
        }
        let last_day = days_in(numbers[0].unwrap_or_default(), numbers[1].unwrap_or_default());
        let allowed = [1..=9999, 1..=12, 1..=last_day, 0..=23, 0..=59, 0..=59];
        let exists = numbers.iter().zip(allowed).all(|(number, range)| number.is_none_or(|it| range.contains(&it)));
        (exists && numbers.iter().any(Option::is_some)).then_some(Self(numbers))
    }

    pub fn get(&self, unit: Unit) -> Option<u32> {
        self.0[unit as usize]
    }

    /// The year, month and day, if that is all of it.
    pub fn date(&self) -> Option<[u32; 3]> {
        let [Some(year), Some(month), Some(day), None, ..] = self.0 else { return None };
        Some([year, month, day])
    }

    /// Whether a page's text could be this date. A month in words is taken on trust.
    pub fn is_shown_in(&self, text: &str) -> bool {
        let Some([year, month, day]) = self.date() else { return false };
        let mut numbers: Vec<u32> = text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        let mut take = |wanted| numbers.iter().position(|it| *it == wanted).map(|at| numbers.remove(at)).is_some();
        let has_word = text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().count() >= 3);
        (take(year) || take(year % 100)) && take(day) && (take(month) || has_word)
    }
}

fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The one moment of a value, or the two ends of a range, as they are written. Empty for any other value.
pub fn ends(value: &str) -> Vec<(String, Moment)> {
    let split = || match ["/", " to ", " - ", "–", "→", "~", ","].iter().find_map(|it| value.split_once(it)) {
        Some((start, end)) => vec![start.to_owned(), end.to_owned()],
        None => vec![value.to_owned()],
    };
    let written: Vec<String> = super::matching::several(value).filter(|ends| ends.len() == 2).unwrap_or_else(split);
    let parsed = written.iter().map(|end| Some((end.trim().to_owned(), Moment::parse(end)?)));
    parsed.collect::<Option<_>>().unwrap_or_default()
}

/// An ISO date in the way of a placeholder such as `DD.MM.YYYY`, or of another date that can be read only one way.
pub fn written_like(sample: &str, value: &str) -> Option<String> {
    let [year, month, day] = Moment::parse(value)?.date()?;
    let separator = sample.chars().find(|c| "./-".contains(*c))?;
    let pieces: [&str; 3] = sample.trim().split(separator).collect::<Vec<_>>().try_into().ok()?;
    let unit_of = |piece: &str| match piece.to_lowercase().as_str() {
        "yyyy" | "yy" | "jjjj" | "aaaa" => Some(Unit::Year),
        "mm" | "m" => Some(Unit::Month),
        "dd" | "d" | "tt" | "jj" | "gg" => Some(Unit::Day),
        _ => None,
    };
    let order = match (pieces.map(unit_of), pieces.map(|piece| piece.parse::<u32>().ok())) {
        ([Some(first), Some(second), Some(third)], _) => [first, second, third],
        (_, [Some(1000..), Some(1..=12), Some(1..=31)]) => [Unit::Year, Unit::Month, Unit::Day],
        (_, [Some(1..=12), Some(13..=31), Some(1000..)]) => [Unit::Month, Unit::Day, Unit::Year],
        (_, [Some(first @ 1..=31), Some(1..=12), Some(1000..)]) if first > 12 || separator == '.' => {
            [Unit::Day, Unit::Month, Unit::Year]
        }
        _ => return None,
    };
    let write = |(unit, piece): (&Unit, &str)| match unit {
        Unit::Year if piece.len() == 2 => format!("{:02}", year % 100),
        Unit::Year => format!("{year:04}"),
        Unit::Month => format!("{month:02}"),
        _ => format!("{day:02}"),
    };
    Some(order.iter().zip(pieces).map(write).collect::<Vec<_>>().join(&separator.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_moments_are_read() {
        let count = |value| ends(value).len();
        assert_eq!(["2032-02-29", "17:05", "2031-03-09T5:05 pm", "2031-03"].map(count), [1; 4]);
        assert_eq!(["2031-03-09/2031-04-02", "2031-03-09 to 2031-04-02", r#"["09:00","17:00"]"#].map(count), [2; 3]);
        assert_eq!(["2031-02-29", "03/04/2031", "25:00", "", "9"].map(count), [0; 5]);
        assert_eq!(ends("12:30 AM")[0].1.get(Unit::Hour), Some(0));
    }

    #[test]
    fn a_date_is_rewritten_only_after_a_sample_that_leaves_no_doubt() {
        for (sample, written) in [
            ("DD.MM.YYYY", Some("09.03.2031")),
            ("mm/dd/yy", Some("03/09/31")),
            ("15/01/2025", Some("09/03/2031")),
            ("01/15/2025", Some("03/09/2031")),
            ("01/02/2025", None),
            ("1.2.3", None),
        ] {
            assert_eq!(written_like(sample, "2031-03-09").as_deref(), written, "{sample}");
        }
    }
}
