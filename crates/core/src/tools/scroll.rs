//! `mouse` with `scroll`: turning the wheel over whatever really scrolls.

use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{
    Part, Target,
    tools::{Direction, Mouse},
};

use super::mouse::place;
use crate::{
    Result,
    driver::{Frame, NodeId, Point, Spot},
    page::Page,
};

/// Of the scroller's height, so that the last lines stay in view.
const USUAL_SHARE: f64 = 0.8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    point: Point,
    scroller: Option<NodeId>,
    in_dialog: bool,
    in_frame: bool,
}

#[derive(Deserialize)]
struct Scrolled {
    moved: f64,
    position: f64,
    range: f64,
}

pub async fn scroll(page: &Page, args: &Mouse) -> Result<()> {
    if let (Some(target), None, None) = (&args.target, args.direction, args.amount) {
        return scroll_to(page, target).await;
    }
    let direction = args.direction.unwrap_or_default();
    let vertical = matches!(direction, Direction::Down | Direction::Up);
    let (frame, spot) = if args.target.is_some() || args.at.is_some() {
        place(page, args.target.as_ref(), args.at).await.map(|place| (place.element.frame, place.spot))?
    } else {
        main_scroller(page, vertical).await?
    };
    let pass = page.readable(&frame)?;
    page.begin_action(&frame).await?;
    let shown: f64 = page.probe(&pass, "watchScroll", &json!({"point": spot.inner(), "vertical": vertical})).await?;
    let amount = args.amount.unwrap_or((shown * USUAL_SHARE).round());
    let by = if matches!(direction, Direction::Up | Direction::Left) { -amount } else { amount };

    let wheel = if vertical { Point { x: 0.0, y: by } } else { Point { x: by, y: 0.0 } };
    page.driver().hover(&pass, &spot, Some(wheel)).await?;
    let way = json!({"vertical": vertical, "by": by});
    let mut scrolled: Scrolled = page.probe(&pass, "scrollAtRest", &way).await?;
    if scrolled.moved == 0.0 {
        scrolled = page.probe(&pass, "scrollByScript", &way).await?;
    }
    page.scrolled.set(scrolled.moved != 0.0);
    page.finishing_with(sentence(direction, &scrolled));
    page.finished();
    page.settle(Some(&frame)).await
}

fn sentence(direction: Direction, Scrolled { moved, position, range }: &Scrolled) -> String {
    match (moved.abs().round(), direction.word()) {
        (0.0, way) if *range == 0.0 => format!("Turned the wheel {way}, but nothing there scrolls that way."),
        (0.0, way) => format!("Nothing scrolled {way}: it is at the end ({position:.0} of {range:.0} px)."),
        (pixels, way) => format!("Scrolled {way} {pixels} px, to {position:.0} of {range:.0}."),
    }
}

async fn scroll_to(page: &Page, target: &Target) -> Result<()> {
    let element = page.shown_element(target).await?;
    page.begin_action(&element.frame).await?;
    let pass = page.readable(&element.frame)?;
    page.probe::<serde::de::IgnoredAny>(&pass, "aim", &json!({"node": element.node, "scroll": "center"})).await?;
    page.probe::<()>(&pass, "nextFrame", &()).await?;
    page.scrolled.set(true);
    page.say(Part::Did(format!("Scrolled to {element}.")));
    page.settle(Some(&element.frame)).await
}

/// A point over an open dialog's scroller, or else over the one that fills most of the viewport.
async fn main_scroller(page: &Page, vertical: bool) -> Result<(Frame, Spot)> {
    let top = page.readable(&page.top()?)?;
    let samples: Vec<Sample> = page.probe(&top, "scrollSurvey", &json!({"vertical": vertical})).await?;
    let share =
        |sample: &Sample| samples.iter().filter(|it| it.scroller.is_some() && it.scroller == sample.scroller).count();
    // When the page itself does not scroll, a frame may.
    let rank = |sample: &&Sample| (sample.in_dialog, share(sample), sample.in_frame == sample.scroller.is_none());
    let point = samples.iter().rev().max_by_key(rank).map(|sample| sample.point).unwrap_or_default();
    let on_top = || (top.frame().clone(), Spot(vec![(top.frame().id.clone(), point)]));
    Ok(page.hit(point).await?.map_or_else(on_top, |hit| (hit.frame, hit.spot)))
}
