//! A tab's console and requests.

use serde_json::{Map, Value, json};
use tabreins_protocol::outcome::{ConsoleEntry, NetworkEntry};
use tabreins_protocol::{ErrorCode, Outcome, Part, TabId, ToolError, choice, record};

use super::reply;
use crate::dialects::translation::keep_latest;
use crate::dialects::{CallContext, DialectResult};

choice!(Level { Log = "log", Info = "info", Debug = "debug", Warn = "warn", Warning = "warning", Error = "error" });

record!(Console { level: Option<Level> = "", clear: bool = "", limit: Option<u32> = "", tab as "tabId": Option<TabId> = "" });
record!(Network {
    kind as "type": Option<String> = "xmlhttprequest, script, image, document, ...",
    status: Option<String> = "pending, completed, error, or a code",
    include_headers as "includeHeaders": bool = "Needs full permission",
    clear: bool = "",
    limit: Option<u32> = "",
    tab as "tabId": Option<TabId> = "",
});

fn level_of(entry: &ConsoleEntry) -> &str {
    match entry.level.as_str() {
        _ if entry.is_error() => "error",
        "warning" => "warn",
        other => other,
    }
}

pub async fn console(cx: CallContext<'_>, it: Console) -> DialectResult {
    let outcome = cx.ask("log", json!({"what": "console", "clear": it.clear, "tab": it.tab})).await?;
    let wanted = it.level.map(|level| if level == Level::Warning { Level::Warn } else { level }.word());
    let logged =
        outcome.parts.iter().flat_map(|part| if let Part::Console { entries, .. } = part { &entries[..] } else { &[] });
    let mut entries: Vec<_> = logged.filter(|entry| wanted.is_none_or(|level| level == level_of(entry))).collect();
    let earlier = keep_latest(&mut entries, it.limit);
    let describe =
        |entry: &ConsoleEntry| json!({"level": level_of(entry), "message": entry.text, "source": entry.source});
    let logs: Vec<Value> = entries.into_iter().map(describe).collect();
    reply(outcome, json!({"logs": logs, "earlier": earlier}))
}

/// Firefox's names for kinds of request, and ours, under one word each.
fn kind_of(written: &str) -> String {
    match written.trim().to_lowercase().as_str() {
        "xmlhttprequest" | "xhr" | "fetch" => "xmlhttprequest".into(),
        "main_frame" | "sub_frame" => "document".into(),
        other => other.into(),
    }
}

fn state_of(entry: &NetworkEntry) -> &'static str {
    match (&entry.failure, entry.duration_ms) {
        (Some(_), _) => "error",
        (None, Some(_)) => "completed",
        (None, None) => "pending",
    }
}

fn wanted_status(written: Option<&str>) -> Result<Option<String>, ToolError> {
    let status = written.map(|status| status.trim().to_lowercase()).filter(|status| !status.is_empty());
    match status.as_deref() {
        Some(other) if !["pending", "completed", "error"].contains(&other) && other.parse::<u16>().is_err() => {
            Err(ErrorCode::InvalidArgument.with("`status` is pending, completed, error, or a code such as 404."))
        }
        _ => Ok(status),
    }
}

pub async fn network(cx: CallContext<'_>, it: Network) -> DialectResult {
    let (kind, status) =
        (it.kind.as_deref().map(kind_of).filter(|kind| !kind.is_empty()), wanted_status(it.status.as_deref())?);
    let log = |clear| cx.ask("log", json!({"what": "network", "clear": clear, "tab": it.tab}));
    // Headers can only be asked for while their request is in the log.
    let outcome = log(it.clear && !it.include_headers).await?;
    let logged =
        outcome.parts.iter().flat_map(|part| if let Part::Network { entries, .. } = part { &entries[..] } else { &[] });
    let mut entries: Vec<_> =
        logged.filter(|entry| kind.as_ref().is_none_or(|kind| *kind == kind_of(&entry.kind))).collect();
    if let Some(status) = status {
        entries
            .retain(|entry| status == state_of(entry) || entry.status.is_some_and(|code| code.to_string() == status));
    }
    let earlier = keep_latest(&mut entries, it.limit);
    let mut requests = Vec::new();
    for entry in entries {
        let mut request = json!({
            "id": entry.id, "url": entry.url, "method": entry.method, "type": kind_of(&entry.kind),
            "status": state_of(entry), "statusCode": entry.status, "error": entry.failure, "duration": entry.duration_ms,
        });
        if it.include_headers {
            add_headers(
                &mut request,
                cx.ask("inspect", json!({"what": "network", "id": entry.id, "tab": it.tab})).await?,
            );
        }
        requests.push(request);
    }
    if it.clear && it.include_headers {
        log(true).await?;
    }
    reply(outcome, json!({"requests": requests, "earlier": earlier}))
}

fn add_headers(request: &mut Value, inspected: Outcome) {
    let object = |headers: Vec<(String, String)>| {
        Value::from(headers.into_iter().map(|(name, value)| (name.to_lowercase(), value.into())).collect::<Map<_, _>>())
    };
    for part in inspected.parts {
        if let Part::Exchange(exchange) = part {
            request["requestHeaders"] = object(exchange.request_headers);
            request["responseHeaders"] = object(exchange.response_headers);
        }
    }
}
