//! Fields whose values are never printed: passwords, card numbers, security codes and one-time codes.

use std::ops::Range;

use tabreins_protocol::order::Order;

use crate::{Key, Tree, facts::Flag, roles::holds_a_value, words};

const AUTOCOMPLETE_TOKENS: [&str; 5] = ["current-password", "new-password", "one-time-code", "cc-number", "cc-csc"];

/// Words and runs of words in a field's label, name or id, joined without their spaces.
const TELLING_WORDS: &str = "password passwd pwd passcode passphrase passwort kennwort motdepasse contraseña senha пароль \
    パスワード 密码 pin otp totp 2fa mfa onetimecode onetimepassword verificationcode authenticationcode authenticatorcode \
    smscode digitcode recoverycode backupcode securitycode cvv cvv2 cvc cvc2 csc cardcode cardverification cardnumber \
    cardno cardnum ccnumber ccnum creditcard debitcard kartennummer ssn socialsecurity apikey secret secretkey accesstoken";
/// The telling words speak of something else beside these.
const HARMLESS_WORDS: [&str; 7] = ["hint", "holder", "expiry", "expiration", "search", "postal", "santa"];
const LONGEST_RUN: usize = 3;

impl Tree {
    /// The elements that draw a sensitive value, or text in which something is hidden. `find` gives the secrets in a
    /// text, which may be spread over several elements.
    pub fn showing_secrets(&self, find: impl Fn(&str) -> Vec<Range<usize>>) -> Vec<Key> {
        let in_text = find(self.visible_text());
        let shows_one = |index: &usize| {
            let (fact, span) = (self.fact(*index), self.span(*index));
            if self.is_text(*index) {
                return in_text.iter().any(|found| found.start < span.end && span.start < found.end);
            }
            let is_filled = !fact.value.is_empty() || fact.has(Flag::Editable);
            fact.has(Flag::ShowsSecret) || is_filled && (self.is_sensitive(*index) || !find(&fact.value).is_empty())
        };
        let mut keys: Vec<Key> = (0..self.nodes.len()).filter(shows_one).map(|index| self.key(index)).collect();
        keys.order_by_key(|key| (key.document.0, key.node));
        keys.dedup();
        keys
    }

    fn span(&self, index: usize) -> Range<usize> {
        self.nodes[index].span.start as usize..self.nodes[index].span.end as usize
    }

    pub fn is_sensitive(&self, index: usize) -> bool {
        let fact = self.fact(index);
        if self.has(index, Flag::Masked) {
            return true;
        }
        let is_typed_into = matches!(self.tag(index), "input" | "textarea") || self.has(index, Flag::Editable);
        if !is_typed_into || !holds_a_value(self.role(index)) {
            return false;
        }
        let autocomplete = fact.attribute("autocomplete").unwrap_or_default().to_ascii_lowercase();
        let attributes =
            ["name", "id", "aria-label", "placeholder", "title"].into_iter().filter_map(|key| fact.attribute(key));
        let labels = self.labels_of(index).chain(self.referred(index, &fact.labelled_by));
        // Pickers ask for a new password only to keep the browser's own suggestions away.
        let is_picker = fact.attribute_is("role", "combobox");
        autocomplete
            .split_whitespace()
            .any(|it| AUTOCOMPLETE_TOKENS.contains(&it) && !(is_picker && it == "new-password"))
            || is_card_number(&fact.value)
            || attributes.chain(labels.map(|label| self.text_of(label))).any(tells_of_a_secret)
    }
}

/// Whether a field's label or a prompt's question asks for a password or a code.
pub fn tells_of_a_secret(label: &str) -> bool {
    let words = words::split(label);
    let is_telling = |run: &[String]| {
        let run = run.concat();
        // Codes are often spread over boxes named otp1, otp2 and so on.
        TELLING_WORDS.split_whitespace().any(|word| word == run || word == run.trim_end_matches(char::is_numeric))
    };
    !words.iter().any(|word| HARMLESS_WORDS.contains(&word.as_str()))
        && (1..=LONGEST_RUN).any(|length| words.windows(length).any(is_telling))
}

/// Whether the value is 13 to 19 digits that start like a payment card's and pass the Luhn check.
pub fn is_card_number(value: &str) -> bool {
    let digits: Option<Vec<u32>> = value.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    let Some(digits) = digits.filter(|digits| (13..=19).contains(&digits.len())) else { return false };
    let weighted =
        |(place, digit): (usize, &u32)| if place % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { *digit };
    (2..=6).contains(&digits[0]) && digits.iter().rev().enumerate().map(weighted).sum::<u32>().is_multiple_of(10)
}

const LONGEST_CARD_CHARS: usize = 24;

/// The card numbers anywhere in a text.
pub fn cards_in(text: &str) -> Vec<Range<usize>> {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let starts = (0..text.len()).filter(|at| is_digit(*at) && !is_digit(at.wrapping_sub(1)));
    let card_at = |start: usize| {
        let mut ends =
            (start + 1..=text.len().min(start + LONGEST_CARD_CHARS)).filter(|end| is_digit(end - 1) && !is_digit(*end));
        ends.find(|end| is_card_number(&text[start..*end])).map(|end| start..end)
    };
    starts.filter_map(card_at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_secrets_are_told_from_their_neighbours() {
        for label in
            ["Card number", "cardNumber", "cc_num", "CVC", "One-time code", "otp3", "New password", "6-digit code"]
        {
            assert!(tells_of_a_secret(label), "{label}");
        }
        for label in ["Name on card", "Promo code", "Shipping", "Password hint", "Credit card holder", "Phone number"] {
            assert!(!tells_of_a_secret(label), "{label}");
        }
    }

    #[test]
    fn a_card_number_is_known_by_its_check_digit() {
        assert!(is_card_number("4242 4242 4242 4242"));
        assert!(!is_card_number("4242 4242 4242 4243"));
        assert!(!is_card_number("42"));
    }
}
