//! Measuring a page, and changing how it looks until `RestorePage`.

use crate::frame::{NodeId, Rect};

operations! {
    Read Measure {} -> Measures;
    Read RevealForPicture { node: NodeId } -> ();
    /// Answers how many elements that a person can see had a secret to leave out.
    Read PrepareForPicture { blank: Vec<NodeId>, secrets: Vec<NodeId>, labels: Vec<Label>, limit_ms: u32 } -> usize;
    Read RestorePage {} -> ();
    /// Whether the tab is in front, with the indicator drawn in it.
    Read ShowsBar {} -> bool;
    /// Keeps the indicator out of a picture, and answers as `ShowsBar` does. `displaces` if the capture moves the page.
    Read HideIndicator { on: bool, displaces: bool } -> bool;
    Read SurveyPanes { known: Vec<&'static str> } -> Panes;
    /// The large elements that move when `scrollTop` is set.
    Read MovablePanes { least_share: f64 } -> Vec<Pane>;
    /// Without a node, the window is what scrolls.
    Read BeginScrolling { node: Option<NodeId> } -> ();
    /// Scrolls, and waits for what that makes the page load.
    Read ScrollToScreen { top: f64, limit_ms: u32 } -> ScrollStop;
    /// Puts sticky and floating bars into one screen only.
    Read PinOnce { first: bool, last: bool } -> ();
}

values! {
    /// `page_scale` is below 1 where a phone shrinks a wide page.
    pub struct Measures { pub view: Rect, pub page: Rect, pub pixel_ratio: f64, pub page_scale: f64 }
    pub struct Label { pub node: NodeId, pub text: String }
    pub struct Panes { pub known: Vec<Pane>, pub window_range: f64, pub under_grid: Vec<Pane> }
    /// `range` is how far it can scroll, and `share` how much of the viewport it takes.
    pub struct Pane { pub node: NodeId, pub range: f64, pub share: f64 }

    /// Where the scroller has come to rest. Lengths are in CSS pixels.
    #[derive(Copy)]
    pub struct ScrollStop {
        pub top: f64,
        /// The furthest that it can scroll for now.
        pub range: f64,
        /// The part of the viewport that scrolls.
        pub pane: Rect,
        pub viewport: Rect,
    }
}
