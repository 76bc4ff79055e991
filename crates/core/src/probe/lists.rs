//! Scrolling through a list that draws or loads its rows as it scrolls. `RestorePage` scrolls back.

use crate::frame::{NodeId, Point, Rect};

operations! {
    /// `item` is a row or card, and `cell` a part of it. Nothing if neither can be scrolled.
    Read BeginListScroll { item: NodeId, cell: NodeId } -> Option<ListStop>;
    /// Waits for the frames in which the page draws anew.
    Read ScrollList { to: Point } -> ListStop;
    /// Waits for the requests and timers that the last scroll set going.
    Read AwaitList { limit_ms: u32 } -> ListStop;
    Read MeasureList { nodes: Vec<NodeId> } -> ListBoxes;
}

values! {
    /// Where a list stands. Lengths are in CSS pixels, from the start of what scrolls.
    #[derive(Copy)]
    pub struct ListStop {
        pub pane: Rect,
        /// The furthest that it can scroll for now.
        pub range: Point,
        pub awaits_request: bool,
        pub awaits_timer: bool,
        /// Anything in the page has changed since the scrolling began.
        pub was_redrawn: bool,
    }

    /// `redrawn` if the list has changed since it was last scrolled, awaited or measured.
    pub struct ListBoxes { pub boxes: Vec<Rect>, pub redrawn: bool }
}
