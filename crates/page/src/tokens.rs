//! An estimate of the tokens in a text, a little on the high side, without carrying a tokenizer.

/// Counts in twelfths of a token, so that short words and runs of marks add up fairly.
const WHOLE: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum CharKind {
    Lower,
    Upper,
    Digit,
    Mark,
    Space,
    Other,
}

/// The tokens of one line, with its line break.
pub fn estimate(line: &str) -> usize {
    let (mut total, mut run, mut previous) = (WHOLE, 0, CharKind::Space);
    for character in line.chars() {
        let kind = match character {
            'a'..='z' => CharKind::Lower,
            'A'..='Z' => CharKind::Upper,
            '0'..='9' => CharKind::Digit,
            ' ' => CharKind::Space,
            _ if character.is_ascii() => CharKind::Mark,
            _ => CharKind::Other,
        };
        run = if kind == previous || (previous, kind) == (CharKind::Upper, CharKind::Lower) { run + 1 } else { 0 };
        total += match (kind, run) {
            (CharKind::Space, 1) => WHOLE,
            (CharKind::Space, _) => 0,
            (CharKind::Other, _) => [0, 0, 5, 13, 30][character.len_utf8()],
            // A number never shares a token with the space before it.
            (CharKind::Digit, 0) if previous == CharKind::Space => 2 * WHOLE,
            // Letters and digits that alternate are a code, which no vocabulary has.
            (CharKind::Lower | CharKind::Upper | CharKind::Digit, 0)
                if matches!(previous, CharKind::Lower | CharKind::Upper | CharKind::Digit) =>
            {
                WHOLE + 4
            }
            (_, 0) => WHOLE,
            (CharKind::Digit, _) if run % 3 == 0 => WHOLE,
            (CharKind::Digit, _) | (CharKind::Lower, 1..=5) => 0,
            (CharKind::Lower, 6..=11) => 3,
            (CharKind::Lower | CharKind::Upper | CharKind::Mark, _) => 6,
        };
        previous = kind;
    }
    total.div_ceil(WHOLE)
}
