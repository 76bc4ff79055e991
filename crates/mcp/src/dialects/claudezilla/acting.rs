//! The tools that do something on a page.

use serde_json::json;
use tabreins_protocol::{ErrorCode, Outcome, TabId, record};

use super::{OnElement, optional_target, reply, target};
use crate::dialects::{CallContext, DialectResult, translation::needed};

const USUAL_WAIT_MS: u32 = 10_000;

record!(Navigate { url: String = "Or back, forward, reload", tab as "tabId": Option<TabId> = "" });
record!(Resize { width: u32 = "", height: u32 = "", tab as "tabId": Option<TabId> = "" });
record!(Viewport {
    device: Option<String> = "iphone-14, pixel-7, ipad-mini, laptop, desktop, ... or reset",
    width: Option<u32> = "",
    height: Option<u32> = "",
    tab as "tabId": Option<TabId> = "",
});
record!(Type {
    selector: String = "",
    text: String = "",
    clear: Option<bool> = "Replace what is there; true if left out",
    tab as "tabId": Option<TabId> = "",
});
record!(PressKey {
    key: String = "Enter, ArrowDown, a, ...",
    ctrl as "ctrlKey": bool = "",
    shift as "shiftKey": bool = "",
    alt as "altKey": bool = "",
    meta as "metaKey": bool = "",
    selector: Option<String> = "Focus this first",
    tab as "tabId": Option<TabId> = "",
});
record!(Scroll { selector: Option<String> = "", x: Option<f64> = "", y: Option<f64> = "", tab as "tabId": Option<TabId> = "" });
record!(WaitFor {
    selector: Option<String> = "",
    text: Option<String> = "",
    url: Option<String> = "Part of the address; * stands for anything",
    timeout: Option<u32> = "In ms; 10000 if left out",
    tab as "tabId": Option<TabId> = "",
});

pub async fn navigate(cx: CallContext<'_>, Navigate { url, tab }: Navigate) -> DialectResult {
    reply(cx.ask("navigate", json!({"url": url, "tab": tab})).await?, json!({"navigated": true}))
}

pub async fn resize_window(cx: CallContext<'_>, Resize { width, height, tab }: Resize) -> DialectResult {
    reply(cx.resize(width, height, tab).await?, json!({}))
}

pub async fn set_viewport(cx: CallContext<'_>, Viewport { device, width, height, tab }: Viewport) -> DialectResult {
    let arguments = |window| json!({"device": device, "width": width, "height": height, "tab": tab, "window": window});
    let is_unsupported = |failed: &Outcome| failed.error.as_ref().is_some_and(|it| it.code == ErrorCode::Unsupported);
    let set = match cx.ask("viewport", arguments(false)).await {
        // Firefox cannot emulate a screen.
        Err(failed) if is_unsupported(&failed) => cx.ask("viewport", arguments(true)).await?,
        set => set?,
    };
    reply(set, json!({}))
}

pub async fn click(cx: CallContext<'_>, OnElement { selector, tab }: OnElement) -> DialectResult {
    let clicked = cx.ask("click", json!({"target": target(&selector), "tab": tab})).await?;
    reply(clicked, json!({"selector": selector, "clicked": true}))
}

pub async fn type_text(cx: CallContext<'_>, Type { selector, text, clear, tab }: Type) -> DialectResult {
    let (tool, arguments) = match clear {
        Some(false) => ("keyboard", json!({"target": target(&selector), "text": text, "tab": tab})),
        _ => ("fill", json!({"fields": [{"target": target(&selector), "value": text}], "tab": tab})),
    };
    reply(cx.ask(tool, arguments).await?, json!({"selector": selector, "typed": true}))
}

pub async fn press_key(cx: CallContext<'_>, it: PressKey) -> DialectResult {
    let held = [(it.ctrl, "ctrl+"), (it.alt, "alt+"), (it.shift, "shift+"), (it.meta, "meta+")];
    let held: String = held.into_iter().filter_map(|(down, name)| down.then_some(name)).collect();
    let keys = held + if it.key == " " { "Space" } else { it.key.trim() };
    let pressed = match optional_target(it.selector.as_deref()) {
        Some(target) => cx.ask("keyboard", json!({"keys": keys, "target": target, "tab": it.tab})).await?,
        None => cx.press(&keys, None, it.tab).await?,
    };
    reply(pressed, json!({"key": it.key, "pressed": true}))
}

pub async fn scroll(cx: CallContext<'_>, Scroll { selector, x, y, tab }: Scroll) -> DialectResult {
    if let Some(target) = optional_target(selector.as_deref()) {
        let scrolled = cx.ask("mouse", json!({"action": "scroll", "target": target, "tab": tab})).await?;
        return reply(scrolled, json!({"selector": selector}));
    }
    needed(x.or(y), "`selector`, `x` or `y`")?;
    let scrolled = cx.ask("scrollto", json!({"x": x, "y": y, "tab": tab})).await?;
    let position = scrolled.data();
    reply(scrolled, json!({"position": position}))
}

pub async fn wait_for(cx: CallContext<'_>, WaitFor { selector, text, url, timeout, tab }: WaitFor) -> DialectResult {
    let target = optional_target(selector.as_deref());
    needed(target.as_ref().or(text.as_ref()).or(url.as_ref()), "`selector`, `text` or `url`")?;
    let (url, timeout) = (url.as_deref().map(glob_as_pattern), timeout.unwrap_or(USUAL_WAIT_MS));
    let arguments = json!({"target": target, "text": text, "url": url, "timeout_ms": timeout.max(1), "tab": tab});
    reply(cx.ask("wait", arguments).await?, json!({"found": true}))
}

/// Always a regular expression, because `/cart/` would otherwise be taken for one.
fn glob_as_pattern(glob: &str) -> String {
    let written = |character: char| match character {
        '*' => ".*".to_owned(),
        _ if r"\.+?()|[]{}^$".contains(character) => format!(r"\{character}"),
        _ => character.into(),
    };
    format!("/{}/", glob.trim().chars().map(written).collect::<String>())
}
