//! Opening and closing tabs, the pool that agents share, and the doctor.

use serde_json::{Value, json};
use tabreins_link::setup::{brands::Machine, doctor};
use tabreins_protocol::outcome::{PoolState, PooledTab, TabRow};
use tabreins_protocol::{ErrorCode, TabId, record};

use super::{OnTab, plain, reply};
use crate::dialects::{CallContext, DialectResult};

record!(Create { url: Option<String> = "", private: bool = "", _tab as "tabId": Option<TabId> = "" });

fn own_pooled(pool: &PoolState) -> impl Iterator<Item = TabId> {
    pool.tabs.iter().filter(|tab| tab.own).map(|tab| tab.id)
}

pub async fn create(cx: CallContext<'_>, Create { url, private, .. }: Create) -> DialectResult {
    let url = url.filter(|url| !url.trim().is_empty() && url.trim() != "about:blank");
    let opened = cx.ask("tabs", json!({"action": "open", "url": url, "private": private})).await?;
    reply(opened, json!({"isPrivate": private}))
}

pub async fn list(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let tabs = cx.tabs_in_use(false).await?;
    let own = |TabRow { id, place, marks }: &TabRow| {
        let (url, title) = place.as_ref().map(|place| (&place.url, &place.title)).unzip();
        json!({"tabId": id, "url": url, "title": title, "marks": marks})
    };
    let pooled = |PooledTab { id, owner, own }: &PooledTab| json!({"tabId": id, "ownerId": owner, "yours": own});
    plain(json!({
        "tabs": tabs.own.iter().map(own).collect::<Value>(),
        "pool": tabs.pool.tabs.iter().map(pooled).collect::<Value>(),
        "tabCount": tabs.pool.tabs.len(),
        "maxTabs": tabs.pool.limit,
        "waiting": tabs.pool.waiting,
    }))
}

pub async fn close(cx: CallContext<'_>, OnTab { tab }: OnTab) -> DialectResult {
    reply(cx.ask("tabs", json!({"action": "close", "tab": tab})).await?, json!({}))
}

/// Tabs that the person shared, and those of other agents, stay as they are.
pub async fn close_all(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let own: Vec<TabId> = own_pooled(&cx.tabs_in_use(false).await?.pool).collect();
    for tab in own.iter().copied() {
        close(cx, OnTab { tab: Some(tab) }).await?;
    }
    plain(json!({"closedTabs": own}))
}

pub async fn request_space(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    plain(match cx.tabs_in_use(true).await?.pool.place {
        None => json!({"queued": false, "message": "A tab is free. Open it with firefox_create_window."}),
        Some(place) => {
            json!({"queued": true, "position": place, "message": "Ask again within 60 s to keep this place."})
        }
    })
}

pub async fn grant_space(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let pool = cx.tabs_in_use(false).await?.pool;
    match (pool.waiting.first(), own_pooled(&pool).min()) {
        (None, _) => plain(json!({"granted": false, "message": "No other agent is waiting."})),
        (_, None) => plain(json!({"granted": false, "message": "This agent has no tab to give up."})),
        (Some(first), Some(oldest)) => {
            close(cx, OnTab { tab: Some(oldest) }).await?;
            plain(json!({"granted": true, "closedTabId": oldest, "grantedTo": first}))
        }
    }
}

pub async fn slot_requests(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let pool = cx.tabs_in_use(false).await?.pool;
    let pending: Value = pool.waiting.iter().map(|name| json!({"agentId": name})).collect();
    plain(json!({"pendingRequests": pending, "yourPosition": pool.place, "yourTabCount": own_pooled(&pool).count()}))
}

pub async fn diagnose(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    // This also waits for a browser that is being launched.
    let unreachable = cx.tabs_in_use(false).await.err().and_then(|failed| failed.error).map(|error| error.to_string());
    let failed = |error: anyhow::Error| ErrorCode::Internal.with(format!("the checks could not run: {error:#}"));
    let machine = Machine::current().map_err(failed)?;
    let (findings, _) = doctor::examine(&cx.deps.home, &machine, cx.deps.bundle).await.map_err(failed)?;
    let ok = unreachable.is_none() && findings.iter().all(|finding| finding.verdict != doctor::Severity::Problem);
    plain(json!({"ok": ok, "error": unreachable, "findings": findings}))
}
