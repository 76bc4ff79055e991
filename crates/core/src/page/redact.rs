//! Keeping passwords, card numbers and credentials out of logs and addresses.

use regex_lite::Regex;
use url::form_urlencoded::byte_serialize;

use super::{Page, logs::push_bounded};
use crate::driver::Headers;

const HIDDEN: &str = "(hidden)";
const SENSITIVE_NAME: &str = r"[\w.\[\]%-]*(?:passw(?:or)?d|passcode|pwd|secret|token|api[_-]?key|cvv|cvc|csc|card[_-]?n(?:o|um|umber)|cc[_-]?num(?:ber)?|otp)(?:\]|%5D)?|pass|pin";
const SENSITIVE_HEADERS: [&str; 6] = ["authorization", "cookie", "token", "secret", "api-key", "apikey"];
/// A shorter value would be found in text that has nothing to do with it.
const SHORTEST_HIDDEN_VALUE: usize = 4;
const KEPT_VALUES: usize = 50;

thread_local! {
    /// A value under a telling name: in a query or form, in JSON, and in a multipart body.
    static NAMED_VALUES: Vec<Regex> = [
        format!(r"(?i)((?:^|[?&#])(?:{SENSITIVE_NAME})=)[^&#\s]+"),
        format!(r#"(?i)("(?:{SENSITIVE_NAME})"\s*:\s*")(?:[^"\\]|\\.)+"#),
        format!(r#"(?i)("(?:{SENSITIVE_NAME})"\s*:\s*)\d+"#),
        format!(r#"(?i)(name="(?:{SENSITIVE_NAME})"\r\n\r\n)[^\r]+"#),
    ]
    .iter()
    .filter_map(|pattern| Regex::new(pattern).ok())
    .collect();
}

pub(crate) fn without_named_values(text: &str) -> String {
    if !text.contains(['=', ':']) {
        return text.to_owned();
    }
    let hide = |text: String, pattern: &Regex| pattern.replace_all(&text, format!("${{1}}{HIDDEN}")).into_owned();
    NAMED_VALUES.with(|patterns| patterns.iter().fold(text.to_owned(), hide))
}

impl Page {
    /// Notes a value that went into a password or card field.
    pub(crate) fn hide_from_logs(&self, value: &str) {
        if !value.is_empty() {
            let values = &mut self.tab.journal.edit().sensitive_values;
            for form in [value.to_owned(), byte_serialize(value.as_bytes()).collect()] {
                push_bounded(values, form, KEPT_VALUES);
            }
        }
    }

    pub(crate) fn redacted(&self, text: &str) -> String {
        let text = without_named_values(&self.gate.scrubbed(text));
        let state = self.tab.journal.read();
        let telling = state.sensitive_values.iter().filter(|value| value.len() >= SHORTEST_HIDDEN_VALUE);
        telling.fold(text, |text, value| text.replace(value, HIDDEN))
    }

    /// Only what follows the path can hold a form's values.
    pub(crate) fn redacted_url(&self, url: &str) -> String {
        match url.find(['?', '#']) {
            Some(query) => format!("{}{}", &url[..query], self.redacted(&url[query..])),
            None => url.to_owned(),
        }
    }

    pub(crate) fn redacted_headers(&self, headers: &Headers) -> Headers {
        let sensitive = |name: &str| SENSITIVE_HEADERS.iter().any(|part| name.to_lowercase().contains(part));
        let shown = |name: &str, value: &str| if sensitive(name) { HIDDEN.to_owned() } else { self.redacted(value) };
        headers.iter().map(|(name, value)| (name.clone(), shown(name, value))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::without_named_values as hide;

    #[test]
    fn values_under_telling_names_are_hidden_in_every_encoding() {
        assert_eq!(hide("?user[password]=a%20b&passengers=2"), "?user[password]=(hidden)&passengers=2");
        assert_eq!(
            hide(r#"{"newPassword": "a\"b, c", "cvc":123,"n":"x"}"#),
            r#"{"newPassword": "(hidden)", "cvc":(hidden),"n":"x"}"#
        );
        assert_eq!(hide("name=\"otp\"\r\n\r\n123456\r\n--"), "name=\"otp\"\r\n\r\n(hidden)\r\n--");
    }
}
