//! `computer`: the mouse, the keyboard and screenshots behind one name.

use serde_json::{Value, json};
use tabreins_protocol::tools::Direction;
use tabreins_protocol::{ErrorCode, Part, TabId, ToolError, choice, limits, record};

use crate::dialects::{CallContext, DialectResult, translation::needed};

const USUAL_TICKS: f64 = 3.0;
const PIXELS_A_TICK: f64 = 100.0;

choice!(Action {
    LeftClick = "left_click", RightClick = "right_click", DoubleClick = "double_click", TripleClick = "triple_click",
    Type = "type", Key = "key", Screenshot = "screenshot", Zoom = "zoom", Wait = "wait", Scroll = "scroll",
    ScrollTo = "scroll_to", Hover = "hover", Drag = "left_click_drag",
});

record!(Computer {
    action: Action = "",
    coordinate: Option<[f64; 2]> = "x,y; the end of a drag",
    start_coordinate: Option<[f64; 2]> = "The start of a drag",
    target as "ref": Option<String> = "Instead of coordinate",
    text: Option<String> = "To type, or keys such as ctrl+a Backspace",
    modifiers: Option<String> = "ctrl+shift",
    duration: Option<f64> = "Seconds, at most 30",
    region: Option<[f64; 4]> = "x0,y0,x1,y1 to zoom into",
    repeat: Option<u32> = "Of keys, at most 100",
    scroll_direction: Option<Direction> = "",
    scroll_amount: Option<f64> = "Ticks of 100 px; 3 if left out",
    tab as "tabId": Option<TabId> = "",
});

pub async fn computer(cx: CallContext<'_>, it: Computer) -> DialectResult {
    let target = it.target.as_deref().filter(|target| !target.trim().is_empty());
    let at = it.coordinate.filter(|_| target.is_none());
    let pointing = |mut arguments: Value| {
        (arguments["target"], arguments["at"]) = (json!(target), json!(at));
        needed(target.map(drop).or(at.map(drop)), "`coordinate` or `ref`").map(|()| arguments)
    };
    let click = |button, count| pointing(json!({"button": button, "count": count, "modifiers": it.modifiers}));
    let (tool, mut arguments) = match it.action {
        Action::LeftClick => ("click", click("left", 1)?),
        Action::RightClick => ("click", click("right", 1)?),
        Action::DoubleClick => ("click", click("left", 2)?),
        Action::TripleClick => ("click", click("left", 3)?),
        Action::Hover => ("mouse", pointing(json!({"action": "hover"}))?),
        Action::Type => ("keyboard", json!({"text": needed(it.text.as_ref(), "`text`")?, "target": target})),
        Action::Key => return cx.press(needed(it.text.as_ref(), "the keys as `text`")?, it.repeat, it.tab).await,
        Action::Screenshot => ("screenshot", json!({})),
        Action::Zoom => ("screenshot", json!({"region": needed(it.region, "`region`")?})),
        Action::Wait => ("wait", json!({"ms": milliseconds(needed(it.duration, "`duration`")?)?})),
        Action::Scroll => {
            let direction = needed(it.scroll_direction, "`scroll_direction`")?.word();
            let amount = it.scroll_amount.unwrap_or(USUAL_TICKS) * PIXELS_A_TICK;
            ("mouse", json!({"action": "scroll", "target": target, "at": at, "direction": direction, "amount": amount}))
        }
        Action::ScrollTo => ("mouse", json!({"action": "scroll", "target": needed(target, "`ref`")?})),
        Action::Drag => {
            let start = needed(it.start_coordinate, "`start_coordinate`")?;
            ("mouse", json!({"action": "drag", "at": start, "to_at": needed(it.coordinate, "`coordinate`")?}))
        }
    };
    arguments["tab"] = json!(it.tab);
    let mut outcome = cx.ask(tool, arguments).await?;
    let id = outcome.parts.iter().find_map(|part| cx.memory().screenshots.keep(part));
    outcome.parts.extend(id.map(|id| Part::Note(format!("imageId: {id}"))));
    Ok(outcome)
}

fn milliseconds(seconds: f64) -> Result<u32, ToolError> {
    let ms = (seconds * 1000.0).round();
    if (0.0..=f64::from(limits::WAIT_MS)).contains(&ms) {
        return Ok(ms as u32);
    }
    Err(ErrorCode::InvalidArgument.with(format!("`duration` must be from 0 to 30 seconds, not {seconds}.")))
}
