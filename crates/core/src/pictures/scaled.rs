//! The unlisted `picture`: the viewport at a given scale and quality, once the page is quiet.

use std::time::Duration;

use serde_json::json;
use tabreins_protocol::{ErrorCode, Part, tools::Picture};

use super::{PageOverlay, dimensions, size, take_picture};
use crate::{
    Result,
    driver::{Capture, Clip},
    page::journal::State,
    probe::{Measure, Measures, PaintedAndIdle},
    view::Viewer,
};

/// These stay open for as long as their page does.
const ENDLESS: [&str; 3] = ["eventsource", "websocket", "media"];

pub async fn scaled(viewer: &Viewer, args: &Picture) -> Result<()> {
    if let Some(ms) = args.quiet_ms {
        let began = viewer.call.clock().now();
        // The picture itself needs some of the call's time.
        let longest = Duration::from_millis(ms.into()).min(viewer.call.remaining() / 2);
        let timed_out = viewer.call.clock().within(longest, until_quiet(viewer)).await.transpose()?.is_none();
        let waited = viewer.call.clock().now().saturating_sub(began).as_millis() as u64;
        viewer.say(Part::Value(json!({"waitMs": waited, "timedOut": timed_out})));
    }
    let (top, overlay) = (viewer.readable(&viewer.top()?)?, PageOverlay::new(args.annotate));
    overlay.draw(viewer).await?;
    let Measures { view, pixel_ratio, page_scale, .. } = viewer.ask(&top, Measure {}).await?;
    let scale = args.scale.min(size::for_model(view.width * pixel_ratio, view.height * pixel_ratio));
    let clip = Some(Clip { area: view, scale: scale * page_scale, beyond_viewport: false });
    let data = take_picture(viewer, &top, Capture { format: args.format, quality: args.quality, clip }).await?;
    if data.0.len() > size::BASE64_CHARS {
        return Err(
            ErrorCode::TooLarge.with("the picture is too large for a model. Use JPEG, or a lower scale or quality.")
        );
    }
    let (width, height) = dimensions(&data)?;
    overlay.notes().for_each(|note| viewer.say(note));
    viewer.say(Part::Image { mime: format!("image/{}", args.format.word()), width, height, data });
    Ok(())
}

async fn until_quiet(viewer: &Viewer) -> Result<()> {
    viewer.finish_loading().await?;
    let frames = viewer.frames();
    let is_quiet = |state: &State| {
        state.logs.requests.iter().all(|request| {
            // A `fetch` whose body the page never reads does not finish.
            let is_answered = request.entry.kind == "fetch" && request.entry.status.is_some();
            let is_over = is_answered || request.entry.duration_ms.is_some() || request.entry.failure.is_some();
            let has_document = frames.iter().any(|frame| frame.document == request.source.document);
            is_over || !has_document || ENDLESS.contains(&request.entry.kind.as_str())
        })
    };
    viewer.tab.journal.until(|state| is_quiet(state).then_some(())).await;
    viewer.ask_in(&viewer.top()?, PaintedAndIdle {}).await
}
