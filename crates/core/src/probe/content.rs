//! Reading a document, and following what an action causes in it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use tabreins_page::{SavedRef, facts::FactUpdate};

use crate::frame::{NodeId, Rect};

operations! {
    /// The facts that differ from those of `version`. `once_settled` holds it back until a running `Settled` has ended.
    Read See { version: u32, reach: Reach, viewport: bool, max_elements: usize, once_settled: bool } -> FactUpdate;
    /// Among the nodes that `See` has met. Nothing if the selector is none.
    Read Matching { selector: String } -> Option<Vec<NodeId>>;
    Read FirstMatches { selector: String, most: usize } -> Option<Vec<NodeId>>;
    Read DescribeElements { nodes: Vec<NodeId>, chars: usize } -> Vec<Described>;
    Read InspectElement { node: NodeId } -> ElementFacts;
    Read SaveRefs { session: String, refs: Vec<SavedRef> } -> ();
    Read SavedRefs { session: String } -> Vec<SavedRef>;
    Read ReadingDetails { of: Details } -> Vec<(NodeId, Vec<(String, String)>)>;
    Read ContentType {} -> String;
    Read SelectedText {} -> String;
    /// The file that the document shows.
    Read FetchFile { may_request: bool, max_bytes: usize } -> FetchedFile;
    Read DescribeCanvas { node: NodeId } -> CanvasFacts;
    /// The addresses at which the document says that it is also there as text.
    Read TextAlternatives {} -> Vec<String>;
    /// Only with `may_leave_site` is a redirect to another site followed.
    Read FetchText { url: String, may_leave_site: bool, max_bytes: usize } -> Option<String>;
    Read HoldsUnsentInput {} -> bool;
    /// From here on, timers, requests and animations count as the action's.
    Read BeginAction {} -> ();
    Read Settled { limit_ms: u32 } -> Quiet;
    Read ListUnfinished {} -> Unfinished;
    Read NextFrame {} -> ();
    Read PaintedAndIdle {} -> ();
}

values! {
    /// How much of a document is looked at again.
    #[derive(Copy)]
    pub enum Reach {
        /// As `Changes`, but a large document that is not yet known is read only in the viewport.
        Glance,
        /// What was mutated, the state of controls, and the viewport.
        Changes,
        Whole,
    }

    /// What is read, which decides the attributes that are needed.
    #[derive(Copy)]
    pub enum Details { Page, Table, Cards }

    /// An element as a web app's script sees it.
    pub struct Described {
        #[serde(skip_serializing)]
        pub node: NodeId,
        pub tag_name: String,
        pub id: String,
        pub class_name: String,
        pub text: String,
        /// Only a field has one.
        pub value: Option<String>,
        pub attributes: BTreeMap<String, String>,
    }

    pub struct ElementFacts {
        pub tag: String,
        pub attributes: Map<String, Value>,
        pub styles: Map<String, Value>,
        #[serde(rename = "box")]
        pub area: Rect,
    }

    /// `share` is how much of the viewport it would take. `texts` are what screen readers get in its place.
    pub struct CanvasFacts { pub area: Rect, pub share: f64, pub is_covered: bool, pub texts: Vec<String> }

    pub enum FetchedFile { Base64(String), Missing(String), TooLarge }

    #[derive(Default)]
    pub struct Quiet { pub busy: bool, pub download: bool }

    /// What the last action began and has not finished, however slow it is.
    #[derive(Copy, Default)]
    pub struct Unfinished { pub requests: bool, pub timers: bool }
}
