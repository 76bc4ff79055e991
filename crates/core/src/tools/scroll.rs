//! `mouse` with `scroll`: turning the wheel over whatever really scrolls.

use tabreins_protocol::{
    Part, Target,
    tools::{Direction, Mouse},
};

use super::mouse::place;
use crate::{
    Result,
    action::Action,
    frame::{Frame, Point, Spot},
    gate::Read,
    probe::{
        Aim, NextFrame, ScrollAtRest, ScrollByScript, ScrollPlace, ScrollSample, ScrollSurvey, Scrolled, WatchScroll,
    },
};

/// Of the scroller's height, so that the last lines stay in view.
const USUAL_SHARE: f64 = 0.8;

pub async fn scroll(action: &Action, args: &Mouse) -> Result<()> {
    if let (Some(target), None, None) = (&args.target, args.direction, args.amount) {
        return scroll_to(action, target).await;
    }
    let direction = args.direction.unwrap_or_default();
    let vertical = matches!(direction, Direction::Down | Direction::Up);
    let (frame, spot, node) = if args.target.is_some() || args.at.is_some() {
        let (spot, element) = place(action, args).await?;
        (element.frame, spot, args.target.as_ref().map(|_| element.node))
    } else {
        main_scroller(action, vertical).await.map(|(frame, spot)| (frame, spot, None))?
    };
    let shown = action.ask_in(&frame, WatchScroll { point: spot.inner(), vertical, node }).await?;
    let amount = args.amount.unwrap_or((shown * USUAL_SHARE).round());
    let by = if matches!(direction, Direction::Up | Direction::Left) { -amount } else { amount };

    let wheel = if vertical { Point { x: 0.0, y: by } } else { Point { x: by, y: 0.0 } };
    let judged = action.judge_frame(&frame).await?;
    // A pointer that went to the scroller would take what it carries along.
    let scrolled = if action.driver().held_button().is_some() {
        action.watch(&judged).await?;
        None
    } else {
        action.hover(&judged, &spot, args.modifiers.unwrap_or_default(), Some(wheel)).await?;
        Some(action.ask_in(&frame, ScrollAtRest { vertical, by }).await?)
    };
    let scrolled = match scrolled.filter(|it| it.moved != 0.0 || args.modifiers.is_some()) {
        Some(scrolled) => scrolled,
        None => action.ask_in(&frame, ScrollByScript { vertical, by }).await?,
    };
    if scrolled.moved != 0.0 {
        action.show_viewport();
    }
    action.say(Part::Did(sentence(direction, &scrolled)));
    action.all_sent();
    Ok(())
}

fn sentence(direction: Direction, Scrolled { moved, position, range, taken }: &Scrolled) -> String {
    match (moved.abs().round(), direction.word()) {
        (0.0, way) if *taken => format!("Turned the wheel {way}, and the page took it for its own use."),
        (0.0, way) if *range == 0.0 => format!("Turned the wheel {way}, but nothing there scrolls that way."),
        (0.0, way) => format!("Nothing scrolled {way}: it is at the end ({position:.0} of {range:.0} px)."),
        (pixels, way) => format!("Scrolled {way} {pixels} px, to {position:.0} of {range:.0}."),
    }
}

async fn scroll_to(action: &Action, target: &Target) -> Result<()> {
    let element = action.shown_element(target).await?;
    action.watch(&action.judge::<Read>(&element).await?).await?;
    action.ask_in(&element.frame, Aim { node: element.node, scroll: Some(ScrollPlace::Center) }).await?;
    action.ask_in(&element.frame, NextFrame {}).await?;
    action.show_viewport();
    action.say(Part::Did(format!("Scrolled to {element}.")));
    Ok(())
}

/// A point over a modal's scroller, or else over the one that fills most of the viewport.
async fn main_scroller(action: &Action, vertical: bool) -> Result<(Frame, Spot)> {
    let top = action.top()?;
    let samples = action.ask_in(&top, ScrollSurvey { vertical }).await?;
    let share =
        |of: &ScrollSample| samples.iter().filter(|it| it.scroller.is_some() && it.scroller == of.scroller).count();
    // When the page itself does not scroll, a frame may.
    let rank = |sample: &&ScrollSample| (sample.in_modal, share(sample), sample.in_frame == sample.scroller.is_none());
    let point = samples.iter().rev().max_by_key(rank).map(|sample| sample.point).unwrap_or_default();
    let on_top = || (top.clone(), Spot(vec![(top.id.clone(), point)]));
    Ok(action.hit(point).await?.map_or_else(on_top, |hit| (hit.frame, hit.spot)))
}
