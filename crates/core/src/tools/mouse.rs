//! `mouse`: hovering and dragging.

use tabreins_protocol::{
    ErrorCode, Target,
    tools::{Mouse, MouseAction},
};

use super::{screenshot::film_press, scroll};
use crate::{
    Result,
    driver::{Frame, Point, Spot},
    page::Page,
    view::Element,
};

const DRAG_STEPS: u32 = 8;
/// Pages take a few pixels of movement as the start of a drag, and look at where it leads only afterwards.
const DRAG_START_PX: f64 = 6.0;

/// Where the pointer is to go.
pub(super) struct Place {
    pub element: Element,
    pub spot: Spot,
}

impl Place {
    pub fn frame(&self) -> &Frame {
        &self.element.frame
    }
}

pub async fn mouse(page: &Page, args: &Mouse) -> Result<()> {
    match args.action {
        MouseAction::Hover => hover(page, args).await,
        MouseAction::Drag => drag(page, args).await,
        MouseAction::Scroll => scroll::scroll(page, args).await,
    }
}

pub(super) async fn place(page: &Page, target: Option<&Target>, at: Option<[f64; 2]>) -> Result<Place> {
    let Some(target) = target else {
        let hit = page.hit_in_picture(at.unwrap_or_default()).await?;
        return Ok(Place { element: page.describe(&hit.frame, hit.node).await?, spot: hit.spot });
    };
    page.with_target(target, async |element, attempt| {
        Ok(Place { spot: page.aim(&element, attempt, false).await?, element })
    })
    .await
}

async fn hover(page: &Page, args: &Mouse) -> Result<()> {
    let place = place(page, args.target.as_ref(), args.at).await?;
    page.begin_action(place.frame()).await?;
    page.finishing_with(format!("Hovering over {}.", place.element));
    page.driver().hover(&page.readable(place.frame())?, &place.spot, None).await?;
    page.finished();
    page.settle(Some(place.frame())).await
}

async fn drag(page: &Page, args: &Mouse) -> Result<()> {
    // The end is found first, so that a drag to nowhere never starts.
    let (goal, fixed_end) = match &args.to {
        Some(target) => (page.shown_element(target).await?, None),
        None => place(page, None, args.to_at).await.map(|to| (to.element, Some(to.spot)))?,
    };
    let from = place(page, args.target.as_ref(), args.at).await?;
    let end_in_view = match fixed_end {
        Some(spot) => Some(spot),
        None => match page.aim_from(&goal, None, false).await {
            Err(error) if error.code == ErrorCode::NotVisible => None,
            aimed => Some(aimed?),
        },
    };
    let (from_pass, to_pass) = (page.admit(from.frame()).await?, page.admit(&goal.frame).await?);

    let start = from.spot.outer();
    let towards = end_in_view.as_ref().map_or(Point { y: start.y + DRAG_START_PX, ..start }, Spot::outer);
    film_press(page, start, Some(towards)).await;
    page.begin_action(from.frame()).await?;
    let lifted = between(start, towards, (DRAG_START_PX / (towards.x - start.x).hypot(towards.y - start.y)).min(1.0));
    // An end that is out of view is scrolled to with the button held.
    let carry = async {
        let end = match end_in_view {
            Some(spot) => spot,
            None => page.aim(&goal, 0, false).await.map_err(|error| error.and("The drag was cancelled."))?,
        };
        Ok(path(lifted, end.outer()))
    };
    page.finishing_with(format!("Dragged {} to {goal}.", from.element));
    page.call.sending_input();
    page.driver().drag(&from_pass, &to_pass, &[start, lifted, lifted], Box::pin(carry)).await?;
    page.finished();
    page.settle(Some(&goal.frame)).await
}

fn between(start: Point, end: Point, share: f64) -> Point {
    Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share }
}

/// The end comes twice, because a drop target hears `dragover` only after `dragenter`.
fn path(start: Point, end: Point) -> Vec<Point> {
    (1..=DRAG_STEPS).map(|step| between(start, end, f64::from(step) / f64::from(DRAG_STEPS))).chain([end]).collect()
}
