//! `gif_creator`.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;
use tabreins_protocol::wire::Attachment;
use tabreins_protocol::{Part, TabId, choice, record};

use super::uploads::give;
use crate::dialects::{CallContext, DialectResult, translation::missing_part};

choice!(Action { Start = "start_recording", Stop = "stop_recording", Export = "export", Clear = "clear" });
record!(Options {
    clicks as "showClickIndicators": Option<bool> = "",
    drags as "showDragPaths": Option<bool> = "",
    labels as "showActionLabels": Option<bool> = "",
    progress as "showProgressBar": Option<bool> = "",
    watermark as "showWatermark": bool = "",
    _quality as "quality": Option<u32> = "Has no effect",
});
record!(GifCreator {
    action: Action = "",
    filename: Option<String> = "",
    _download as "download": bool = "",
    coordinate: Option<[f64; 2]> = "Drop the GIF here instead of saving it",
    options: Option<Options> = "",
    tab as "tabId": Option<TabId> = "",
});

pub async fn gif_creator(cx: CallContext<'_>, it: GifCreator) -> DialectResult {
    let action = match it.action {
        Action::Start => "start",
        Action::Stop => "pause",
        Action::Clear => "clear",
        Action::Export => return export(cx, it).await,
    };
    cx.ask("film", json!({"action": action, "tab": it.tab})).await
}

async fn export(
    cx: CallContext<'_>,
    GifCreator { filename, coordinate, options, tab, .. }: GifCreator,
) -> DialectResult {
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let name = filename.unwrap_or_else(|| format!("recording-{seconds}.gif"));
    let mut arguments = json!({"action": "export", "save": coordinate.is_none().then_some(&name)});
    if let Some(Options { clicks, drags, labels, progress, watermark, .. }) = options {
        for (flag, shown) in
            [("no_clicks", clicks), ("no_drags", drags), ("no_labels", labels), ("no_progress", progress)]
        {
            arguments[flag] = json!(shown == Some(false));
        }
        arguments["watermark"] = json!(watermark.then_some("Tabreins"));
    }
    let exported = cx.ask("film", arguments).await?;
    if coordinate.is_none() {
        return Ok(exported);
    }
    let file = exported.parts.into_iter().find_map(|part| match part {
        Part::Image { mime, data, .. } => Some(Attachment::new(name.clone(), name.clone(), mime, data)),
        _ => None,
    });
    give(cx, file.ok_or_else(missing_part)?, None, coordinate, tab).await
}
