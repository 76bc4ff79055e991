//! Where to let go so that a dragged item takes another's place in a list.
//!
//! Lists decide by which side of an item's middle the pointer is on, or the middle of what it carries. The middle
//! itself is on neither side. Trees keep an item's middle third for "into", so the pointer goes only a little past it.

use crate::{
    frame::{Point, Rect},
    probe::{FoundItems, ItemOrder},
};

const PAST_MIDDLE: f64 = 0.12;
const LEAST_PAST_PX: f64 = 3.0;
/// The pointer keeps this share of an item's length from its ends.
const MARGIN: f64 = 0.15;

/// A stretch of the direction in which the list runs.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    length: f64,
}

impl Span {
    fn of(rect: Rect, vertical: bool) -> Self {
        if vertical { Self { start: rect.y, length: rect.height } } else { Self { start: rect.x, length: rect.width } }
    }

    fn middle(self) -> f64 {
        self.start + self.length / 2.0
    }

    fn hold(self, place: f64) -> f64 {
        place.clamp(self.start + self.length * MARGIN, self.start + self.length * (1.0 - MARGIN))
    }
}

/// From the top left corner of the goal's item. `grip` is where the dragged one is held.
pub fn offset(items: &FoundItems, grip: Point) -> Point {
    let vertical = items.step.y.abs() > items.step.x.abs();
    let (item, goal) = (Span::of(items.item, vertical), Span::of(items.goal, vertical));
    let (grip, step) = if vertical { (grip.y, items.step.y) } else { (grip.x, items.step.x) };
    // An item from another list goes in front of the goal, which gives it the goal's position too.
    let way = step.signum() * if items.dragged_is == ItemOrder::Earlier { 1.0 } else { -1.0 };
    let trailing = ((grip - Span::of(items.dragged, vertical).middle()) * way).max(0.0);
    let past = (item.length * PAST_MIDDLE).max(LEAST_PAST_PX) + trailing;
    // Boxes that are placed freely may be a diagram's, where only the goal itself takes the drop.
    let along = if items.in_flow { item } else { goal }.hold(item.middle() + way * past) - item.start;
    let across = Span::of(items.goal, !vertical).middle() - Span::of(items.item, !vertical).start;
    if vertical { Point { x: across, y: along } } else { Point { x: along, y: across } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(y: f64) -> Rect {
        Rect { x: 10.0, y, width: 200.0, height: 100.0 }
    }

    fn rows(dragged_is: ItemOrder) -> FoundItems {
        let (node, step) = (serde_json::from_str("1").unwrap(), Point { x: 0.0, y: 100.0 });
        FoundItems { node, item: row(300.0), goal: row(300.0), dragged: row(0.0), step, dragged_is, in_flow: true }
    }

    const MIDDLE: Point = Point { x: 110.0, y: 50.0 };

    #[test]
    fn the_pointer_passes_the_middle_in_the_direction_that_the_item_travels() {
        assert_eq!(offset(&rows(ItemOrder::Earlier), MIDDLE), Point { x: 100.0, y: 62.0 });
        assert_eq!(offset(&rows(ItemOrder::Later), MIDDLE).y, 38.0);
        assert_eq!(offset(&rows(ItemOrder::Elsewhere), MIDDLE).y, 38.0);
    }

    #[test]
    fn a_row_that_runs_from_right_to_left_is_passed_that_way() {
        let items = FoundItems { step: Point { x: -200.0, y: 0.0 }, ..rows(ItemOrder::Earlier) };
        assert_eq!(offset(&items, MIDDLE), Point { x: 76.0, y: 50.0 });
    }

    #[test]
    fn the_middle_of_an_item_that_is_held_by_its_top_passes_too() {
        let top = Point { y: 30.0, ..MIDDLE };
        assert_eq!([ItemOrder::Later, ItemOrder::Earlier].map(|order| offset(&rows(order), top).y), [18.0, 62.0]);
    }

    #[test]
    fn among_boxes_that_are_placed_freely_the_pointer_stays_on_the_goal() {
        let port = Rect { x: 10.0, y: 300.0, width: 10.0, height: 10.0 };
        let items = FoundItems { goal: port, in_flow: false, ..rows(ItemOrder::Earlier) };
        assert_eq!(offset(&items, MIDDLE), Point { x: 5.0, y: 8.5 });
    }
}
