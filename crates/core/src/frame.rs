//! Frames, and places inside them.

use serde::{Deserialize, Serialize};
pub use tabreins_page::facts::NodeId;
use tabreins_protocol::TabId;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameId(pub String);

/// Changes whenever a frame loads another document.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub tab: TabId,
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub document: DocumentId,
    pub url: String,
    /// Whose content this is: inherited by a frame with no address of its own, and `null` when nobody's.
    pub origin: String,
    /// The frame shows the browser's error page, and `url` is what failed to load.
    pub failed: bool,
}

/// In CSS pixels of a frame's viewport.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The point that lies this share of the way to `end`.
    pub fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }

    pub fn distance_to(self, other: Self) -> f64 {
        (other.x - self.x).hypot(other.y - self.y)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// One place on the screen, as each frame from the innermost to the top measures it.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot(pub Vec<(FrameId, Point)>);

impl Spot {
    pub fn inner(&self) -> Point {
        self.0.first().map(|(_, point)| *point).unwrap_or_default()
    }

    pub fn outer(&self) -> Point {
        self.0.last().map(|(_, point)| *point).unwrap_or_default()
    }
}
