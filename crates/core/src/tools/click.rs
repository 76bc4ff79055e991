//! `click`.

use tabreins_protocol::{
    Part,
    tools::{Button, Click},
};

use super::download;
use crate::{
    Result,
    action::{Action, Aiming, Press, disabled},
    probe::{DropDownOf, SelectOptions},
    view::Element,
};

pub async fn click(action: &Action, args: &Click) -> Result<()> {
    let (button, count) = (args.button.unwrap_or_default(), args.count.unwrap_or(1));
    let press = Press { button, count, held: args.modifiers.unwrap_or_default() };
    let aiming = Aiming::at_offset(args.offset);
    match &args.target {
        Some(target) => {
            action.with_target(target, async |it, attempt| click_on(action, &it, &aiming, press, attempt).await).await?
        }
        None => {
            let attempt = async |_| click_in_picture(action, args.at.unwrap_or_default(), press).await;
            action.call.retry(|error| action.patience(error), attempt).await?
        }
    }
    action.settle().await?;
    if action.tab.journal.read().recent.file_chooser.is_some() {
        action.say(Part::Note("That opens a file chooser. Use `upload` on it instead.".into()));
    }
    match &args.download {
        Some(path) => download::save(action, path, download::Wanted::Pdf).await,
        None => Ok(()),
    }
}

async fn click_on(action: &Action, element: &Element, aiming: &Aiming, press: Press, attempt: usize) -> Result<()> {
    let judged = action.judge(element).await?;
    // The system draws a drop-down's list, out of a pointer's reach.
    if element.role == "option"
        && let Some(list) = action.ask(&judged.reading(), DropDownOf { node: element.node }).await?
    {
        if list.disabled {
            return Err(disabled(element));
        }
        let select = action.describe(&element.frame, list.select).await?;
        action.reach_field(&select, attempt).await?;
        let choice = SelectOptions { node: list.select, chosen: vec![list.index] };
        return action.change(judged.last(format!("Chose {element} in {select}.")), choice).await;
    }
    action.press_where(judged.last(format!("{} {element}.", verb(press))), aiming, press, attempt).await
}

async fn click_in_picture(action: &Action, at: [f64; 2], press: Press) -> Result<()> {
    let (hit, element) = action.hit_in_picture(at).await?;
    let judged = action.judge(&element).await?;
    if hit.disabled {
        return Err(disabled(&element));
    }
    let did = format!("{} {element} at [{}, {}].", verb(press), at[0], at[1]);
    action.press_where(judged.last(did), &Aiming::Found(hit.node, hit.spot), press, 0).await
}

fn verb(press: Press) -> &'static str {
    match (press.button, press.count) {
        (Button::Right, _) => "Right-clicked",
        (Button::Middle, _) => "Middle-clicked",
        (Button::Left, 2) => "Double-clicked",
        (Button::Left, 3) => "Triple-clicked",
        (Button::Left, _) => "Clicked",
    }
}
