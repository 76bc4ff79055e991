//! The patterns of `wait` and `inspect`: a substring, or `/…/` for a regular expression. Both ignore case.

use std::{fmt, str::FromStr};

use regex_lite::{Regex, RegexBuilder};

use crate::{ErrorCode, ToolError, quote::quoted};

#[derive(Clone, Debug)]
pub struct TextPattern {
    written: String,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    Substring(String),
    Regex(Regex),
}

impl TextPattern {
    pub fn matches(&self, text: &str) -> bool {
        match &self.matcher {
            Matcher::Substring(part) => comparable(text).contains(part),
            Matcher::Regex(regex) => regex.is_match(text),
        }
    }
}

fn comparable(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl FromStr for TextPattern {
    type Err = ToolError;

    fn from_str(written: &str) -> Result<Self, ToolError> {
        let written = written.trim();
        let between_slashes = written
            .strip_prefix('/')
            .and_then(|rest| rest.strip_suffix('/').or(rest.strip_suffix("/i")))
            .filter(|source| !source.is_empty());
        let matcher = match between_slashes {
            Some(source) => {
                Matcher::Regex(RegexBuilder::new(source).case_insensitive(true).build().map_err(|cause| {
                    ErrorCode::InvalidArgument
                        .with(format!("bad regular expression: {cause}. Leave out the slashes to match plain text."))
                })?)
            }
            None if written.is_empty() => {
                return Err(ErrorCode::InvalidArgument.with("the text is empty. Give some, or leave it out."));
            }
            None => Matcher::Substring(comparable(written)),
        };
        Ok(Self { written: written.to_owned(), matcher })
    }
}

impl fmt::Display for TextPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quoted(&self.written))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, text: &str) -> bool {
        pattern.parse::<TextPattern>().unwrap().matches(text)
    }

    #[test]
    fn substrings_ignore_case_and_spacing() {
        assert!(matches("ÜBER  all", "Gruß über\nalles"));
        assert!(!matches("a.c", "abc"));
    }

    #[test]
    fn only_text_between_slashes_is_a_regular_expression() {
        assert!(matches(r"/^order \d+$/", "Order 12"));
        assert!(matches("/cart", "http://shop.test/cart"));
        assert!(!matches("/cart", "cart"));
        assert!("/(/".parse::<TextPattern>().is_err());
    }
}
