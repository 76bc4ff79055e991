//! `mouse`: hovering and dragging.

use tabreins_protocol::{
    ErrorCode, Target,
    tools::{Mouse, MouseAction},
};

use super::scroll;
use crate::{
    Result,
    action::Action,
    frame::{Point, Spot},
    view::Element,
};

const DRAG_STEPS: u32 = 8;
/// Pages take a few pixels of movement as the start of a drag, and look at where it leads only afterwards.
const DRAG_START_PX: f64 = 6.0;

pub async fn mouse(action: &Action, args: &Mouse) -> Result<()> {
    match args.action {
        MouseAction::Hover => hover(action, args).await,
        MouseAction::Drag => drag(action, args).await,
        MouseAction::Scroll => scroll::scroll(action, args).await,
    }
}

/// Where the pointer is to go.
pub(super) async fn place(action: &Action, target: Option<&Target>, at: Option<[f64; 2]>) -> Result<(Spot, Element)> {
    match target {
        Some(target) => {
            action.with_target(target, async |it, attempt| Ok((action.aim(&it, attempt, false).await?, it))).await
        }
        None => action.hit_in_picture(at.unwrap_or_default()).await.map(|(hit, element)| (hit.spot, element)),
    }
}

async fn hover(action: &Action, args: &Mouse) -> Result<()> {
    let (spot, element) = place(action, args.target.as_ref(), args.at).await?;
    action.hover(action.judge(&element).await?.last(format!("Hovering over {element}.")), &spot, None).await
}

async fn drag(action: &Action, args: &Mouse) -> Result<()> {
    // The end is found first, so that a drag to nowhere never starts.
    let (fixed_end, goal) = match &args.to {
        Some(target) => (None, action.shown_element(target).await?),
        None => place(action, None, args.to_at).await.map(|(spot, element)| (Some(spot), element))?,
    };
    let (start, dragged) = place(action, args.target.as_ref(), args.at).await?;
    let end_in_view = match fixed_end {
        Some(spot) => Some(spot),
        None => match action.aim_from(&goal, None, false).await {
            Err(error) if error.code == ErrorCode::NotVisible => None,
            aimed => Some(aimed?),
        },
    };
    let (from, to, start) = (action.judge(&dragged).await?, action.judge(&goal).await?, start.outer());
    let towards = end_in_view.as_ref().map_or(Point { y: start.y + DRAG_START_PX, ..start }, Spot::outer);
    action.note_for_gif(start, Some(towards)).await;
    let lifted = between(start, towards, (DRAG_START_PX / (towards.x - start.x).hypot(towards.y - start.y)).min(1.0));
    // An end that is out of view is scrolled to with the button held.
    let carry = async {
        let end = match end_in_view {
            Some(spot) => spot,
            None => action.aim(&goal, 0, false).await.map_err(|error| error.and("The drag was cancelled."))?,
        };
        Ok(path(lifted, end.outer()))
    };
    action
        .drag(from.last(format!("Dragged {dragged} to {goal}.")), &to, &[start, lifted, lifted], Box::pin(carry))
        .await
}

fn between(start: Point, end: Point, share: f64) -> Point {
    Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share }
}

/// The end comes twice, because a drop target hears `dragover` only after `dragenter`.
fn path(start: Point, end: Point) -> Vec<Point> {
    (1..=DRAG_STEPS).map(|step| between(start, end, f64::from(step) / f64::from(DRAG_STEPS))).chain([end]).collect()
}
