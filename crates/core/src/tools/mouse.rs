//! `mouse`: hovering and dragging.

use tabreins_protocol::{
    ErrorCode, Target,
    tools::{Mouse, MouseAction},
};

use super::scroll;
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
    let mut from = place(page, args.target.as_ref(), args.at).await?;
    let to = place(page, args.to.as_ref(), args.to_at).await?;
    if args.target.is_some() && args.to.is_some() {
        // Bringing the end into view may have scrolled the start away.
        from.spot = page.aim_from(&from.element, None, false).await.map_err(|error| match error.code {
            ErrorCode::NotVisible => ErrorCode::NotVisible.with(format!(
                "{} and {} do not fit the viewport together. Drag part of the way, or enlarge it with `viewport`.",
                from.element, to.element
            )),
            _ => error,
        })?;
    }
    let (start, end) = (page.admit(from.frame()).await?, page.admit(to.frame()).await?);
    page.begin_action(from.frame()).await?;
    page.finishing_with(format!("Dragged {} to {}.", from.element, to.element));
    page.call.sending_input();
    page.driver().drag(&start, &end, &path(from.spot.outer(), to.spot.outer())).await?;
    page.finished();
    page.settle(Some(to.frame())).await
}

/// The end comes twice, because a drop target hears `dragover` only after `dragenter`.
fn path(start: Point, end: Point) -> Vec<Point> {
    let along = |share: f64| Point { x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share };
    let first = (DRAG_START_PX / (end.x - start.x).hypot(end.y - start.y)).min(1.0);
    let shares = (0..=DRAG_STEPS).map(|step| first + (1.0 - first) * f64::from(step) / f64::from(DRAG_STEPS));
    [start].into_iter().chain(shares.map(along)).chain([end]).collect()
}
