//! The unlisted tools that go by position: `point` and `scrollto`.

use serde_json::{Value, json};
use tabreins_protocol::{
    Part,
    tools::{PointAt, ScrollTo},
};

use crate::{Result, page::Page};

pub async fn point(page: &Page, args: &PointAt) -> Result<()> {
    let place = super::mouse::place(page, None, Some(args.at)).await?;
    page.say(Part::Value(place.element.reference.to_string().into()));
    Ok(())
}

pub async fn scroll_to(page: &Page, args: &ScrollTo) -> Result<()> {
    let top = page.readable(&page.top()?)?;
    page.begin_action(top.frame()).await?;
    let reached: Value = page.probe(&top, "scrollToPosition", &json!({"left": args.x, "top": args.y})).await?;
    page.say(Part::Value(reached));
    page.settle(Some(top.frame())).await
}
