//! The tools that fetch text, a picture, an element or a script's value.

use serde_json::{Value, json};
use tabreins_protocol::{ErrorCode, Outcome, Part, TabId, choice, record};

use super::{OnElement, optional_target, reply, target};
use crate::dialects::{
    CallContext, DialectResult,
    translation::{cut_to, tokens_for},
};

const USUAL_LENGTH: u32 = 50_000;
const USUAL_READINESS_MS: u32 = 5_000;

choice!(Format { Jpeg = "jpeg", Png = "png" });
choice!(Purpose { General = "general", QuickGlance = "quick-glance", ReadText = "read-text", InspectUi = "inspect-ui", FullDetail = "full-detail" });

record!(Content {
    selector: Option<String> = "",
    include_html as "includeHtml": bool = "",
    max_length as "maxLength": Option<u32> = "50000 if left out",
    tab as "tabId": Option<TabId> = "",
});
record!(Screenshot {
    quality: Option<u32> = "1 to 100; 60 if left out",
    scale: Option<f64> = "0.1 to 1; 0.5 if left out",
    format: Option<Format> = "",
    max_wait as "maxWait": Option<u32> = "For quiet, in ms; 5000 if left out",
    skip_readiness as "skipReadiness": bool = "",
    annotate: bool = "Draw refs",
    purpose: Option<Purpose> = "Sets quality and scale",
    tab as "tabId": Option<TabId> = "",
});
record!(Evaluate { expression: String = "", tab as "tabId": Option<TabId> = "" });

fn lines(outcome: &Outcome) -> Option<&str> {
    outcome.parts.iter().find_map(|part| if let Part::Lines { text, .. } = part { Some(text.trim_end()) } else { None })
}

pub async fn content(cx: CallContext<'_>, it: Content) -> DialectResult {
    let (target, limit) = (optional_target(it.selector.as_deref()), it.max_length.unwrap_or(USUAL_LENGTH));
    let read = |format| {
        cx.ask("read", json!({"format": format, "scope": "page", "target": target, "max_tokens": tokens_for(limit), "tab": it.tab}))
    };
    let mut text = read("text").await?;
    let truncated = cut_to(&mut text, limit as usize);
    let shown = lines(&text).unwrap_or_default();
    let mut fields = json!({"text": shown, "textLength": shown.chars().count(), "truncated": truncated});
    if it.include_html {
        let mut html = read("html").await?;
        fields["htmlTruncated"] = cut_to(&mut html, limit as usize).into();
        fields["html"] = lines(&html).into();
    }
    reply(text, fields)
}

pub async fn screenshot(cx: CallContext<'_>, it: Screenshot) -> DialectResult {
    let (quality, scale) = match it.purpose.unwrap_or_default() {
        Purpose::QuickGlance => (30, 0.25),
        Purpose::General => (60, 0.5),
        Purpose::ReadText => (60, 1.0),
        Purpose::InspectUi => (80, 0.75),
        Purpose::FullDetail => (95, 1.0),
    };
    let (quality, scale) = (it.quality.unwrap_or(quality), it.scale.unwrap_or(scale));
    if !(1..=100).contains(&quality) || !(0.1..=1.0).contains(&scale) {
        return Err(ErrorCode::InvalidArgument.with("`quality` is from 1 to 100, and `scale` from 0.1 to 1.").into());
    }
    let quiet_ms = (!it.skip_readiness).then(|| it.max_wait.unwrap_or(USUAL_READINESS_MS));
    let format = it.format.unwrap_or_default().word();
    let arguments = json!({
        "format": format, "quality": quality, "scale": scale, "annotate": it.annotate, "quiet_ms": quiet_ms, "tab": it.tab,
    });
    let outcome = cx.ask("picture", arguments).await?;
    let mut fields = json!({"format": format});
    for part in &outcome.parts {
        match part {
            Part::Image { width, height, .. } => (fields["width"], fields["height"]) = (json!(width), json!(height)),
            Part::Value(readiness) => fields["readiness"] = readiness.clone(),
            _ => {}
        }
    }
    reply(outcome, fields)
}

pub async fn element(cx: CallContext<'_>, OnElement { selector, tab }: OnElement) -> DialectResult {
    let outcome = cx.ask("inspect", json!({"what": "element", "target": target(&selector), "tab": tab})).await?;
    let mut fields = outcome.data();
    fields["selector"] = selector.into();
    reply(outcome, fields)
}

pub async fn evaluate(cx: CallContext<'_>, Evaluate { expression, tab }: Evaluate) -> DialectResult {
    let outcome = cx.ask("evaluate", json!({"script": expression, "tab": tab})).await?;
    let fields: Value = match lines(&outcome) {
        Some(start) => json!({"result": start, "truncated": true}),
        None => json!({"result": outcome.data()}),
    };
    reply(outcome, fields)
}
