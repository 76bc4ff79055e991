//! `click`.

use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{
    Part,
    tools::{Button, Click},
};

use super::{download, screenshot::film_press};
use crate::{
    Result,
    driver::{Frame, NodeId},
    gate::Act,
    page::{Page, aim::disabled, press::Press},
    view::Element,
};

pub async fn click(page: &Page, args: &Click) -> Result<()> {
    let press = Press {
        button: args.button.unwrap_or_default(),
        count: args.count.unwrap_or(1),
        held: args.modifiers.unwrap_or_default(),
    };
    let frame = match &args.target {
        Some(target) => {
            page.with_target(target, async |element, attempt| {
                if element.role == "option" && choose_in_drop_down(page, &element, attempt).await? {
                    return Ok(element.frame);
                }
                page.finishing_with(format!("{} {element}.", verb(press)));
                page.press_on(&element, press, attempt).await.map(|()| element.frame)
            })
            .await?
        }
        None => click_in_picture(page, args.at.unwrap_or_default(), press).await?,
    };
    page.finished();
    page.settle(Some(&frame)).await?;
    if page.tab.journal.read().recent.file_chooser.is_some() {
        page.say(Part::Note("That opens a file chooser. Use `upload` on it instead.".into()));
    }
    match &args.download {
        Some(path) => download::save(page, path, download::Wanted::Pdf).await,
        None => Ok(()),
    }
}

#[derive(Deserialize)]
struct DropDown {
    select: NodeId,
    index: usize,
    disabled: bool,
}

/// Answers false for any other option, which takes a real click.
async fn choose_in_drop_down(page: &Page, option: &Element, attempt: usize) -> Result<bool> {
    let pass = page.admit::<Act>(&option.frame).await?;
    let found: Option<DropDown> = page.probe(&pass.reading(), "dropDownOf", &json!({"node": option.node})).await?;
    let Some(list) = found else { return Ok(false) };
    if list.disabled {
        return Err(disabled(option));
    }
    let select = page.describe(&option.frame, list.select).await?;
    page.reach_field(&select, attempt).await?;
    page.begin_action(&option.frame).await?;
    page.finishing_with(format!("Chose {option} in {select}."));
    page.perform(&pass, "selectOptions", &json!({"node": list.select, "chosen": [list.index]})).await.map(|()| true)
}

async fn click_in_picture(page: &Page, at: [f64; 2], press: Press) -> Result<Frame> {
    let hit = page.hit_in_picture(at).await?;
    let pass = page.admit(&hit.frame).await?;
    let element = page.describe(&hit.frame, hit.node).await?;
    if hit.disabled {
        return Err(disabled(&element));
    }
    film_press(page, hit.spot.outer(), None).await;
    page.begin_action(&hit.frame).await?;
    page.finishing_with(format!("{} {element} at [{}, {}].", verb(press), at[0], at[1]));
    page.press_at(&pass, &hit.spot, press).await.map(|()| hit.frame)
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
