//! Stopping refused documents before their requests leave. Chromium asks no extension about a single request, so it
//! is given the gate's patterns as `declarativeNetRequest` rules for the tab. Firefox asks: see `requests`.

use std::cell::Cell;

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{driver::Requested, gate::Fence};
use tabreins_protocol::{AddressFilter, SitePattern, TabId, ToolError};
use tabreins_webext::{call, exists, run};
use url::Url;

use super::DomTab;
use crate::cdp::FIRST_GUARD_RULE;

const UPDATE: &str = "declarativeNetRequest.updateSessionRules";
/// A tab's document, a frame's, and then what a page asks for.
const KINDS: [&str; 11] = [
    "main_frame",
    "sub_frame",
    "stylesheet",
    "script",
    "image",
    "font",
    "object",
    "xmlhttprequest",
    "ping",
    "media",
    "other",
];

/// The rules in force for a tab, which end when this is dropped.
#[derive(Default)]
pub struct Rules {
    fence: Fence,
    ids: Vec<u32>,
}

impl Drop for Rules {
    fn drop(&mut self) {
        if !self.ids.is_empty() {
            drop(run(UPDATE, (json!({"removeRuleIds": self.ids}),)));
        }
    }
}

/// Each verdict overrides those before it.
fn rules_for(fence: &Fence, tab: TabId) -> Vec<(u32, Value)> {
    thread_local!(static LAST_ID: Cell<u32> = const { Cell::new(0) });
    let rule_on = |kinds: &[&str], priority: u32, verdict: &str, AddressFilter { regex, domains }| {
        LAST_ID.set(LAST_ID.get() + 1);
        let mut condition = json!({"tabIds": [tab], "resourceTypes": kinds, "regexFilter": regex});
        if !domains.is_empty() {
            condition["requestDomains"] = domains.into();
        }
        let rule =
            json!({"id": LAST_ID.get(), "priority": priority, "action": {"type": verdict}, "condition": condition});
        (LAST_ID.get(), rule)
    };
    let rule = |priority, verdict, filter| rule_on(&KINDS[..2], priority, verdict, filter);
    let every_site = || AddressFilter { regex: "^https?:".into(), domains: Vec::new() };
    let outside = fence.only.iter().map(|_| rule(1, "block", every_site()));
    let allowed = fence.only.iter().flat_map(|only| SitePattern::filters(only)).map(|it| rule(2, "allow", it));
    let blocked = SitePattern::filters(&fence.blocked).into_iter().map(|it| rule(3, "block", it));
    let carrying = if fence.confines_page { &KINDS[..] } else { &KINDS[..1] };
    let beyond = fence.within_reach.iter().map(|_| rule_on(carrying, 4, "block", every_site()));
    let within = fence
        .within_reach
        .iter()
        .flat_map(|sites| SitePattern::filters(sites))
        .map(|it| rule_on(carrying, 5, "allow", it));
    outside.chain(allowed).chain(blocked).chain(beyond).chain(within).collect()
}

impl DomTab {
    pub(super) fn refusal_of(&self, url: &Url, requested: Requested) -> Option<ToolError> {
        let judge = self.judge.borrow().clone()?;
        judge(url, requested)
    }

    fn wanted_fence(&self) -> Fence {
        let source = self.fence_source.borrow().clone().filter(|_| exists(UPDATE));
        source.map(|source| source()).unwrap_or_default()
    }

    /// This tab's rules for another one, which no driver has taken up yet.
    pub(super) async fn fence_around(&self, other: TabId) -> Rules {
        let fence = self.wanted_fence();
        let (ids, rules): (Vec<_>, Vec<_>) = rules_for(&fence, other).into_iter().unzip();
        let in_force = Rules { fence, ids };
        if !rules.is_empty()
            && let Err(error) = run(UPDATE, (json!({"addRules": rules}),)).await
        {
            crate::warn(&format!("The browser took no rules for tab {other}: {error}"));
        }
        in_force
    }

    pub(super) async fn repair_fence(&self) {
        let fence = self.wanted_fence();
        let live = || self.live.borrow();
        if live().listeners.is_empty() || fence == live().fence.fence {
            return;
        }
        let (ids, rules): (Vec<_>, Vec<_>) = rules_for(&fence, self.id).into_iter().unzip();
        let added = run(UPDATE, (json!({"addRules": rules}),));
        // The old rules go only after the new ones have come.
        self.live.borrow_mut().fence = Rules { fence, ids };
        if let Err(error) = added.await {
            crate::warn(&format!("The browser took no rules for tab {}: {error}", self.id));
            self.remark("Blocked sites stay unread in this tab, but the browser would not stop requests to them.");
        }
    }
}

/// From `webRequest`'s name for it.
pub(super) fn requested(kind: &str) -> Requested {
    match kind {
        "main_frame" => Requested::Tab,
        "sub_frame" => Requested::Frame,
        _ => Requested::Part,
    }
}

/// Rules outlive the worker, and would go on blocking in a tab that is the person's again.
pub async fn sweep() {
    #[derive(Deserialize)]
    struct RequestRule {
        id: u32,
    }
    let rules: Vec<RequestRule> = call("declarativeNetRequest.getSessionRules", ()).await.unwrap_or_default();
    let ids = rules.into_iter().map(|rule| rule.id).filter(|id| *id < FIRST_GUARD_RULE).collect();
    drop(Rules { fence: Fence::default(), ids });
}
