//! Where a pointer would land, whether a press did, and scrolling, which counts as reading.

use crate::frame::{NodeId, Point, Rect};

operations! {
    /// Tries points of the element until one would reach it.
    Read Aim { node: NodeId, scroll: Option<ScrollPlace> } -> Aimed;
    /// The same for one point, which is measured from the element's top left corner.
    Read AimAtOffset { node: NodeId, offset: Point, scroll: Option<ScrollPlace> } -> AimedAtOffset;
    /// Whether a layer lies over a field, and not just its own decoration.
    Read IsBehindLayer { node: NodeId } -> bool;
    /// Takes a point inside the frame that `node` holds.
    Read PointInParent { node: NodeId, point: Point } -> OuterPoint;
    /// The other way round.
    Read PointInFrame { node: NodeId, point: Point } -> Point;
    Read ElementUnder { point: Point } -> Option<Under>;
    /// For a link, or a button that posts its form to another tab.
    Read LeadsTo { node: NodeId } -> Option<Lead>;
    /// Until `EndPress`, a press that would land elsewhere is kept from the page, and an `Aim` that reaches the
    /// node does what `BeginAction` does.
    Act GuardPress { node: NodeId } -> ();
    /// Guards one more press after one that slipped, of which the page hears only what it has not had yet.
    Act ResumePress { is_last: bool } -> ();
    Read LandingSoFar {} -> Landing;
    Read EndPress {} -> Landing;

    /// The items of a list that the two are, or are in.
    Read ListItems { dragged: NodeId, goal: NodeId } -> Option<FoundItems>;
    /// A point of the element, whatever a drag has put over it. With `keep`, the last one given, as scrolled since.
    Read DropPoint { node: NodeId, offset: Option<Point>, scroll: bool, keep: bool } -> Point;

    /// What lies under a grid of points, the middle first.
    Read ScrollSurvey { vertical: bool } -> Vec<ScrollSample>;
    /// Answers how much of the scroller at that point shows.
    /// `node` is what the agent named, if it did.
    Read WatchScroll { point: Point, vertical: bool, node: Option<NodeId> } -> f64;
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
    pub struct Lead { pub url: String, pub posts: bool }
    pub struct AimedAtOffset { pub aimed: Aimed, pub width: f64, pub height: f64 }

    #[derive(Copy)]
    pub enum Landing {
        /// The element got the click.
        Hit,
        /// It got the press, and was gone, covered or disabled when the button came up.
        Pressed,
        /// It got the press and is still there, but moved or changed so that it got no click.
        Slipped,
        /// The press would have gone elsewhere, and was kept from the page.
        Missed,
        Unseen,
    }

    pub struct FoundItems {
        /// The goal's item, with its box.
        pub node: NodeId,
        pub item: Rect,
        pub goal: Rect,
        /// The box of the dragged element's item.
        pub dragged: Rect,
        /// From an item of the goal's list to the next.
        pub step: Point,
        pub dragged_is: ItemOrder,
        pub in_flow: bool,
    }

    #[derive(Copy)]
    pub enum ItemOrder { Earlier, Later, Elsewhere }

    pub struct ScrollSample { pub point: Point, pub scroller: Option<NodeId>, pub in_modal: bool, pub in_frame: bool }
    /// `taken` says that the page cancelled the wheel.
    pub struct Scrolled { pub moved: f64, pub position: f64, pub range: f64, pub taken: bool }
    pub struct Position { pub x: i32, pub y: i32 }
}
