//! Measuring and checking a document with a library that the driver has loaded beside the probe.

use crate::frame::{NodeId, Point};

operations! {
    Read HasLibrary { library: Library } -> bool;
    /// The first document has no `context`, may have a `node` to keep to, and keeps its own results.
    Read CheckAccessibility { document: usize, node: Option<NodeId>, context: Option<String> } -> CheckedDocument;
    /// `inner` has the results of the first document's frames, each before those of its own frames.
    Read ConcludeAccessibility { inner: Vec<Option<String>> } -> CheckedPage;
    Read WatchVitals {} -> LoadProgress;
    Read ReadVitals {} -> Vitals;
}

values! {
    #[derive(Copy)]
    pub enum Library { AxeCore, WebVitals }

    /// `selector` is short, and may fit other elements too.
    pub struct Found { pub node: NodeId, pub selector: String }

    /// Only axe-core reads `results` and `context`.
    pub struct CheckedDocument { pub results: Option<String>, pub frames: Vec<InnerFrame> }
    pub struct InnerFrame { pub owner: NodeId, pub context: String }
    pub struct CheckedPage {
        pub version: String, pub violations: Vec<CheckedRule>, pub incomplete: Vec<CheckedRule>, pub passed: usize,
    }
    pub struct CheckedRule {
        pub id: String, pub impact: Impact, pub help: String, pub help_url: String, pub tags: Vec<String>,
        pub nodes: Vec<CheckedNode>,
    }
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Impact { Critical, Serious, Moderate, Minor }
    pub struct CheckedNode {
        pub document: usize,
        pub element: Option<Found>,
        pub target: Vec<String>,
        pub html: String,
        pub messages: Vec<String>,
        pub has_details: bool,
    }

    pub struct LoadProgress { pub since_load_ms: Option<f64>, pub since_change_ms: f64 }

    /// `started_at` is in milliseconds since 1970, and other times count from there.
    pub struct Vitals {
        pub url: String,
        pub started_at: f64,
        pub age_ms: f64,
        pub hidden_at_ms: Option<f64>,
        pub first_byte_ms: f64,
        pub first_paint_ms: Option<f64>,
        pub largest_paint: Option<LargestPaint>,
        pub layout_shift: Option<f64>,
        pub shifts: Vec<Shift>,
        pub interactions: u32,
        pub interaction: Option<Interaction>,
        pub long_tasks: Vec<LongTask>,
        pub blockers: Vec<Blocker>,
    }
    pub struct LargestPaint {
        pub ms: f64, pub element: Option<Found>, pub url: Option<String>,
        pub first_byte_ms: f64, pub load_delay_ms: f64, pub load_ms: f64, pub render_delay_ms: f64,
    }
    pub struct Shift { pub element: Option<Found>, pub score: f64, pub at_ms: f64, pub by: Option<Point> }
    pub struct Interaction {
        pub ms: f64, pub at_ms: f64, pub is_key: bool, pub element: Option<Found>,
        pub input_delay_ms: f64, pub processing_ms: f64, pub presentation_ms: f64,
    }
    /// Without a script, it was style and layout.
    pub struct LongTask { pub at_ms: f64, pub ms: f64, pub script: Option<TaskScript> }
    pub struct TaskScript { pub url: String, pub name: String, pub invoker: String }
    pub struct Blocker { pub url: String, pub ms: f64 }
}

impl Library {
    /// Its script in the extension.
    pub fn file(self) -> &'static str {
        match self {
            Self::AxeCore => "libraries/axe-core.js",
            Self::WebVitals => "libraries/web-vitals.js",
        }
    }
}
