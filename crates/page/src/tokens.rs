//! An estimate of the tokens in a text, a little on the high side, without carrying a tokenizer.

/// Counts in twelfths of a token, so that short words and runs of marks add up fairly.
const WHOLE: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Lower,
    Upper,
    Digit,
    Mark,
    Space,
    Other,
}

/// The tokens of one line, with its line break.
pub fn estimate(line: &str) -> usize {
    let (mut total, mut run, mut previous) = (WHOLE, 0, Kind::Space);
    for character in line.chars() {
        let kind = match character {
            'a'..='z' => Kind::Lower,
            'A'..='Z' => Kind::Upper,
            '0'..='9' => Kind::Digit,
            ' ' => Kind::Space,
            _ if character.is_ascii() => Kind::Mark,
            _ => Kind::Other,
        };
        run = if kind == previous || (previous, kind) == (Kind::Upper, Kind::Lower) { run + 1 } else { 0 };
        total += match (kind, run) {
            (Kind::Space, 1) => WHOLE,
            (Kind::Space, _) => 0,
            (Kind::Other, _) => [0, 0, 5, 13, 30][character.len_utf8()],
            // A number never shares a token with the space before it.
            (Kind::Digit, 0) if previous == Kind::Space => 2 * WHOLE,
            // Letters and digits that alternate are a code, which no vocabulary has.
            (Kind::Lower | Kind::Upper | Kind::Digit, 0)
                if matches!(previous, Kind::Lower | Kind::Upper | Kind::Digit) =>
            {
                WHOLE + 4
            }
            (_, 0) => WHOLE,
            (Kind::Digit, _) if run % 3 == 0 => WHOLE,
            (Kind::Digit, _) | (Kind::Lower, 1..=5) => 0,
            (Kind::Lower, 6..=11) => 3,
            (Kind::Lower | Kind::Upper | Kind::Mark, _) => 6,
        };
        previous = kind;
    }
    total.div_ceil(WHOLE)
}
