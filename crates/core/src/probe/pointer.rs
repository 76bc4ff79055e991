//! Where a pointer would land, whether a press did, and scrolling, which counts as reading.

use crate::frame::{NodeId, Point};

operations! {
    /// Tries points of the element until one would reach it.
    Read Aim { node: NodeId, scroll: Option<ScrollPlace> } -> Aimed;
    /// Whether a layer lies over a field, and not just its own decoration.
    Read IsBehindLayer { node: NodeId } -> bool;
    /// Takes a point inside the frame that `node` holds.
    Read PointInParent { node: NodeId, point: Point } -> OuterPoint;
    Read ElementUnder { point: Point } -> Option<Under>;
    /// Until `EndPress`, a press that would land elsewhere is kept from the page, and an `Aim` that reaches the
    /// node does what `BeginAction` does.
    Act GuardPress { node: NodeId } -> ();
    Read EndPress {} -> Landing;

    /// What lies under a grid of points, the middle first.
    Read ScrollSurvey { vertical: bool } -> Vec<ScrollSample>;
    /// Answers how much of the scroller at that point shows.
    Read WatchScroll { point: Point, vertical: bool } -> f64;
    Read ScrollAtRest { vertical: bool, by: f64 } -> Scrolled;
    Read ScrollByScript { vertical: bool, by: f64 } -> Scrolled;
    Read ScrollToPosition { left: Option<f64>, top: Option<f64> } -> Position;
}

values! {
    #[derive(Copy)]
    pub enum ScrollPlace { Center, End, Start }

    /// `inert` stands for `pointer-events: none`.
    pub struct Aimed { pub drawn: bool, pub disabled: bool, pub inert: bool, pub tried: Vec<TriedPoint> }

    pub struct TriedPoint {
        pub point: Point,
        pub cover: Option<NodeId>,
        /// What was hit contains the element.
        pub around: bool,
        /// Another control inside the element would take the press.
        pub nested: bool,
    }

    pub struct OuterPoint { pub point: Point, pub in_view: bool, pub cover: Option<NodeId> }
    pub struct Under { pub node: NodeId, pub disabled: bool, pub in_frame: Option<Point> }
    pub enum Landing { Hit, Missed, Unseen }
    pub struct ScrollSample { pub point: Point, pub scroller: Option<NodeId>, pub in_dialog: bool, pub in_frame: bool }
    pub struct Scrolled { pub moved: f64, pub position: f64, pub range: f64 }
    pub struct Position { pub x: i32, pub y: i32 }
}
