//! `click`.

use tabreins_protocol::{
    Part,
    tools::{Button, Click},
};

use super::download;
use crate::{
    Result,
    driver::Frame,
    page::{Page, aim::disabled, press::Press},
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
        Some(path) => download::save(page, path).await,
        None => Ok(()),
    }
}

async fn click_in_picture(page: &Page, at: [f64; 2], press: Press) -> Result<Frame> {
    let hit = page.hit_in_picture(at).await?;
    let pass = page.admit(&hit.frame).await?;
    let element = page.describe(&hit.frame, hit.node).await?;
    if hit.disabled {
        return Err(disabled(&element));
    }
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
