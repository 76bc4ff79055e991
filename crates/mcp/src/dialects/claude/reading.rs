//! The tools that read a page or its logs.

use serde_json::json;
use tabreins_protocol::tools::SnapshotFilter;
use tabreins_protocol::{Part, TabId, TextPattern, record};

use crate::dialects::translation::{cut_to, keep_latest, tokens_for};
use crate::dialects::{CallContext, DialectResult};

const USUAL_DEPTH: u32 = 15;
const USUAL_CHARS: u32 = 50_000;

record!(ReadPage {
    filter: Option<SnapshotFilter> = "",
    depth: Option<u32> = "15 if left out",
    ref_id: Option<String> = "Only this element, in view or not",
    max_chars: Option<u32> = "50000 if left out",
    tab as "tabId": Option<TabId> = "",
});
record!(Find { query: String = "Words of its role, name or text", tab as "tabId": Option<TabId> = "" });
record!(PageText { max_chars: Option<u32> = "50000 if left out", tab as "tabId": Option<TabId> = "" });
record!(Console {
    pattern: Option<String> = "Regular expression",
    only_errors as "onlyErrors": bool = "",
    clear: bool = "",
    limit: Option<u32> = "100 if left out",
    tab as "tabId": Option<TabId> = "",
});
record!(Network {
    url_pattern as "urlPattern": Option<String> = "Part of the address",
    clear: bool = "",
    limit: Option<u32> = "100 if left out",
    tab as "tabId": Option<TabId> = "",
});

pub async fn read_page(cx: CallContext<'_>, it: ReadPage) -> DialectResult {
    let target = it.ref_id.filter(|target| !target.trim().is_empty());
    let arguments = json!({
        "filter": it.filter.map(SnapshotFilter::word),
        "scope": if target.is_some() { "page" } else { "viewport" },
        "target": target,
        "depth": it.depth.unwrap_or(USUAL_DEPTH),
        "tab": it.tab,
    });
    bounded(cx, "snapshot", arguments, it.max_chars, "Raise max_chars, lower depth, or give a ref_id.").await
}

pub async fn page_text(cx: CallContext<'_>, PageText { max_chars, tab }: PageText) -> DialectResult {
    bounded(cx, "read", json!({"format": "text", "tab": tab}), max_chars, "Raise max_chars for the rest.").await
}

async fn bounded(
    cx: CallContext<'_>,
    tool: &str,
    mut arguments: serde_json::Value,
    chars: Option<u32>,
    way_out: &str,
) -> DialectResult {
    let chars = chars.unwrap_or(USUAL_CHARS);
    arguments["max_tokens"] = tokens_for(chars).into();
    let mut outcome = cx.ask(tool, arguments).await?;
    if cut_to(&mut outcome, chars as usize) {
        outcome.parts.push(Part::Note(format!("Cut to fit {chars} characters. {way_out}")));
    }
    Ok(outcome)
}

pub async fn find(cx: CallContext<'_>, Find { query, tab }: Find) -> DialectResult {
    cx.ask("find", json!({"query": query, "tab": tab})).await
}

pub async fn console(cx: CallContext<'_>, it: Console) -> DialectResult {
    let pattern = it.pattern.filter(|pattern| !pattern.trim().is_empty());
    let pattern = pattern.map(|source| format!("/{source}/").parse::<TextPattern>()).transpose()?;
    let mut outcome = cx.ask("log", json!({"what": "console", "clear": it.clear, "tab": it.tab})).await?;
    for part in &mut outcome.parts {
        if let Part::Console { entries, earlier } = part {
            entries.retain(|entry| !it.only_errors || entry.is_error());
            entries.retain(|entry| pattern.as_ref().is_none_or(|pattern| pattern.matches(&entry.text)));
            *earlier += keep_latest(entries, it.limit);
        }
    }
    Ok(outcome)
}

pub async fn network(cx: CallContext<'_>, it: Network) -> DialectResult {
    let wanted = it.url_pattern.unwrap_or_default().trim().to_lowercase();
    let mut outcome = cx.ask("log", json!({"what": "network", "clear": it.clear, "tab": it.tab})).await?;
    for part in &mut outcome.parts {
        if let Part::Network { entries, earlier } = part {
            entries.retain(|entry| entry.url.to_lowercase().contains(&wanted));
            *earlier += keep_latest(entries, it.limit);
        }
    }
    Ok(outcome)
}
