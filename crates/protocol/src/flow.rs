//! What those who write flows and those who read them agree on.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// In version 2, a step's `tab` counts the flow's own tabs in the order in which they opened.
pub const VERSION_WITH_TABS: u32 = 2;
/// Before a target, this names the variable that holds its fingerprints. Version 1 has no other place for them.
pub const SEEN_PREFIX: &str = "seen: ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedStep {
    pub tool: String,
    pub args: Map<String, Value>,
    pub optional: bool,
    /// Counts the flow's tabs from 1.
    pub tab: usize,
    /// By the target that the step names each with.
    pub elements: Vec<(String, Fingerprint)>,
}

/// Enough about an element to know it again after a redesign.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    pub role: String,
    pub name: String,
    /// What no other control of its row or page had, such as `id=save` or `href=/cart`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// Where it led or sent its form, as others may too.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub link: String,
    /// The texts that tell its row from the others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<String>,
    /// What told it from its namesakes, outside any row. Empty if it had some, and nothing did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    /// How many other controls of the page had its name, if it has neighbours by which to tell it from those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namesakes: Option<usize>,
    /// The controls on either side, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Neighbour>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Neighbour>,
    /// The names of other controls that could be taken for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub language: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub risky: bool,
    /// Only for a Playwright test, so no flow file has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub markup: Option<Markup>,
}

/// A control's role, its name, and its best key or nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour(pub String, pub String, pub String);

/// Where an element is, for a program that has none of our names for things.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Markup {
    /// A selector for each frame around it, outermost first.
    pub frames: Vec<String>,
    pub selector: String,
    pub tag: String,
    /// Its role and name are those of ARIA, and not guesses.
    pub is_aria: bool,
    pub row_role: String,
}
