//! The unlisted tools that go by position: `point` and `scrollto`.

use serde_json::json;
use tabreins_protocol::{
    Part,
    tools::{PointAt, ScrollTo},
};

use crate::{Result, action::Action, gate::Read, probe::ScrollToPosition};

pub async fn point(action: &Action, args: &PointAt) -> Result<()> {
    action.say(Part::Value(action.hit_in_picture(args.at).await?.1.reference.to_string().into()));
    Ok(())
}

pub async fn scroll_to(action: &Action, args: &ScrollTo) -> Result<()> {
    let top = action.judge_frame::<Read>(&action.top()?).await?;
    action.watch(&top).await?;
    action.say(Part::Value(json!(action.ask(&top.reading(), ScrollToPosition { left: args.x, top: args.y }).await?)));
    Ok(())
}
