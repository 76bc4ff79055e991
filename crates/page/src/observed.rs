//! What the probe saw happen in a document that its facts do not tell. `extension-shell/probe/see/observations.js`
//! writes this format.

use serde::Deserialize;

use crate::facts::NodeId;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub struct Observation {
    pub node: NodeId,
    pub what: Observed,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "ts-rs", derive(ts_rs::TS))]
pub enum Observed {
    Touched,
    Canvas,
    Moved { x: i32, y: i32, onto: Option<NodeId> },
    Drawing { added: u32, removed: u32, is_touched: bool },
    Selected,
    Unselected,
    Caret,
    Playing(bool),
    Scrolled,
    Class { added: Vec<String>, removed: Vec<String> },
    Style(Vec<String>),
    Attribute(String),
    Added,
    Removed,
    Repeats,
    Unprompted,
    Prompted,
}

impl Observed {
    /// Whether this tells who changes an element, and not what changed: the page again and again, the page once, or
    /// an action although the page does so too.
    pub fn tells_origin(&self) -> bool {
        matches!(self, Observed::Repeats | Observed::Unprompted | Observed::Prompted)
    }
}
