//! `mouse`: hovering, and a button that goes down in one call and comes up in another.

use tabreins_protocol::{
    ErrorCode, Target,
    tools::{Mouse, MouseAction},
};

use super::{drag, scroll};
use crate::{
    Result,
    action::{Action, Aiming, Carrier},
    driver::HeldButton,
    frame::Spot,
    view::Element,
};

pub async fn mouse(action: &Action, args: &Mouse) -> Result<()> {
    match (args.action, action.driver().held_button()) {
        (MouseAction::Scroll, _) => scroll::scroll(action, args).await,
        (MouseAction::Drag, _) => drag::drag(action, args).await,
        (MouseAction::Down, _) => down(action, args).await,
        (MouseAction::Hover | MouseAction::Move, Some(held)) => move_holding(action, args, &held).await,
        (MouseAction::Hover | MouseAction::Move, None) => hover(action, args).await,
        (MouseAction::Up, Some(held)) => up(action, args, &held).await,
        (MouseAction::Up, None) => Err(ErrorCode::InvalidArgument
            .with("no mouse button is down in this tab. `down` presses one, and a new page or Stop lets go of it.")),
    }
}

/// `move` and `up` go to one place, which may be given under either pair of names.
fn goal_of(args: &Mouse) -> (Option<&Target>, Option<[f64; 2]>) {
    (args.target.as_ref().or(args.to.as_ref()), args.at.or(args.to_at))
}

/// Where the pointer is to go, with no button down.
pub(super) async fn place(action: &Action, args: &Mouse) -> Result<(Spot, Element)> {
    let aiming = Aiming::at_offset(args.offset);
    match (&args.target, args.at, &args.to) {
        (Some(target), ..) | (None, None, Some(target)) => {
            action
                .with_target(target, async |it, attempt| Ok((action.reach(&it, &aiming, attempt, false).await?, it)))
                .await
        }
        _ => action.hit_in_picture(goal_of(args).1.unwrap_or_default()).await.map(|(hit, element)| (hit.spot, element)),
    }
}

async fn hover(action: &Action, args: &Mouse) -> Result<()> {
    let (spot, element) = place(action, args).await?;
    let (judged, held) = (action.judge(&element).await?, args.modifiers.unwrap_or_default());
    action.hover(judged.last(format!("Hovering over {element}.")), &spot, held, None).await
}

async fn down(action: &Action, args: &Mouse) -> Result<()> {
    let (carrier, button) = (Carrier::new(action, args.modifiers.unwrap_or_default()), args.button.unwrap_or_default());
    let point = match (args.at, &args.target) {
        (Some(at), _) => Some(action.point_in_picture(at)),
        (None, Some(_)) => None,
        (None, None) => Some(action.tab.pointer.get().ok_or_else(|| {
            ErrorCode::InvalidArgument.with("the pointer has not been in this tab yet. Give `target` or `at`.")
        })?),
    };
    let did = |element: &Element| format!("The {} button is down on {element}, until `up`.", button.word());
    drag::press(&carrier, args, point, Some(&did)).await.map(drop)
}

async fn move_holding(action: &Action, args: &Mouse, held: &HeldButton) -> Result<()> {
    let carrier = Carrier::new(action, args.modifiers.unwrap_or(held.modifiers));
    let goal = go_holding(&carrier, args).await?;
    carrier.pause_over(format!("Moved to {goal} with the {} button down.", held.button.word())).await
}

async fn up(action: &Action, args: &Mouse, held: &HeldButton) -> Result<()> {
    let button = held.button.word();
    if args.button.is_some_and(|named| named != held.button) {
        return Err(ErrorCode::InvalidArgument
            .with(format!("the button that is down is the {button} one. Leave `button` out.")));
    }
    let carrier = Carrier::new(action, args.modifiers.unwrap_or(held.modifiers));
    let goal = go_holding(&carrier, args).await?;
    carrier.release(format!("Let go of the {button} button at {goal}.")).await
}

/// Takes the held button to the call's place, if it names one. Answers with what to call that place.
async fn go_holding(carrier: &Carrier<'_>, args: &Mouse) -> Result<String> {
    let action = carrier.action;
    let point = match goal_of(args) {
        (Some(target), _) => {
            let goal = action.shown_element(target).await?;
            carrier.admit(&goal).await?;
            carrier.require_within_reach(&goal)?;
            drag::Landing::on(&goal, args.offset).carry_to(carrier).await?;
            return Ok(goal.to_string());
        }
        (None, Some(at)) => {
            let point = action.point_in_picture(at);
            carrier.admit_point(point).await?;
            carrier.go_to(point, drag::STEPS).await?;
            point
        }
        (None, None) => carrier.held()?.at,
    };
    let [x, y] = action.place_in_picture(point);
    Ok(format!("[{x}, {y}]"))
}
