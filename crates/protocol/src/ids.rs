//! Identifiers that cross from one part to another.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// The browser's own id for a tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TabId(pub i32);

impl fmt::Display for TabId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names one element in one document, and is never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ref(pub u32);

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ref_{}", self.0)
    }
}

/// The text is not of the form `ref_12`.
#[derive(Debug, PartialEq, Eq)]
pub struct NotARef;

impl FromStr for Ref {
    type Err = NotARef;

    /// Also takes the bracketed form that a snapshot prints, in any case.
    fn from_str(text: &str) -> Result<Self, NotARef> {
        let text = text.trim().to_ascii_lowercase();
        let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(&text);
        bare.strip_prefix("ref_").and_then(|digits| digits.parse().ok()).map(Ref).ok_or(NotARef)
    }
}

/// What a Chromium browser knows an extension by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExtensionId(String);

impl FromStr for ExtensionId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = text.trim().to_ascii_lowercase();
        let is_valid = id.len() == 32 && id.bytes().all(|letter| (b'a'..=b'p').contains(&letter));
        is_valid.then_some(Self(id)).ok_or("an id is 32 letters from a to p, as chrome://extensions shows it")
    }
}

impl fmt::Display for ExtensionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
