//! The guards' `declarativeNetRequest` rules. The browser keeps them without the debugger and without the worker, and
//! applies them to a tab that nobody has heard of yet.

use std::rc::Rc;

use futures::lock::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{OpenWrite, READING_METHODS},
};
use tabreins_protocol::{ErrorCode, TabId, order::Order};
use tabreins_webext::{call, run};

/// Lower ids, and lower priorities, are the DOM driver's.
pub const FIRST_ID: u32 = 1 << 30;
const REFUSING_WRITES: u32 = 10;
const OPENING_WRITES: u32 = 11;
/// The browser calls every other method "other".
const NAMED_METHODS: [&str; 5] = ["connect", "delete", "patch", "post", "put"];

#[derive(Deserialize)]
struct KeptRule {
    id: u32,
    condition: KeptCondition,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KeptCondition {
    #[serde(default)]
    tab_ids: Vec<TabId>,
}

async fn kept() -> tabreins_webext::Result<Vec<KeptRule>> {
    let rules: Vec<KeptRule> = call("declarativeNetRequest.getSessionRules", ()).await?;
    Ok(rules.into_iter().filter(|rule| rule.id >= FIRST_ID).collect())
}

pub async fn tabs_with_rules() -> Vec<TabId> {
    let mut tabs: Vec<_> = kept().await.into_iter().flatten().flat_map(|rule| rule.condition.tab_ids).collect();
    tabs.order();
    tabs.dedup();
    tabs
}

pub async fn has_any_for_new_tabs() -> bool {
    kept().await.into_iter().flatten().any(|rule| rule.condition.tab_ids.is_empty())
}

/// Puts `rules` in the place of one tab's, or of those for new tabs, in one step. Changes keep their order.
pub async fn replace(tab: Option<TabId>, rules: impl Future<Output = Vec<Value>>) -> Result<()> {
    thread_local!(static CHANGING: Rc<Mutex<()>> = Rc::default());
    let changing = CHANGING.with(Rc::clone);
    let _one_at_a_time = changing.lock().await;
    let change = async {
        let (kept, mut rules) = futures::join!(kept(), rules);
        let (old, others): (Vec<_>, Vec<_>) =
            kept?.into_iter().partition(|it| it.condition.tab_ids.first() == tab.as_ref());
        let free_ids = (FIRST_ID..).filter(|id| others.iter().all(|other| other.id != *id));
        rules.iter_mut().zip(free_ids).for_each(|(rule, id)| rule["id"] = id.into());
        let update = json!({"removeRuleIds": Vec::from_iter(old.iter().map(|rule| rule.id)), "addRules": rules});
        run("declarativeNetRequest.updateSessionRules", (update,)).await
    };
    let refused =
        |cause| format!("the browser refused the rules that hold this tab's requests ({cause}). No input was sent.");
    change.await.map_err(|cause| ErrorCode::Unsupported.with(refused(cause)))
}

/// A rule with both conditions. One that names no type of request would leave out a tab's own document.
pub fn rule(priority: u32, verdict: &str, scope: &Value, mut condition: Value) -> Value {
    for (name, value) in scope.as_object().into_iter().flatten() {
        condition[name] = value.clone();
    }
    if condition.get("resourceTypes").is_none() {
        condition["excludedResourceTypes"] = json!(["webbundle"]);
    }
    json!({"priority": priority, "action": {"type": verdict}, "condition": condition})
}

pub fn against_writes(scope: &Value, open: &[OpenWrite]) -> Vec<Value> {
    let reading = READING_METHODS.map(str::to_lowercase);
    let refusal = json!({"urlFilter": "|http", "excludedRequestMethods": reading});
    let opening = |OpenWrite { method, address }: &OpenWrite| {
        let method = NAMED_METHODS.into_iter().find(|named| named.eq_ignore_ascii_case(method)).unwrap_or("other");
        rule(OPENING_WRITES, "allow", scope, json!({"urlFilter": format!("|{address}"), "requestMethods": [method]}))
    };
    open.iter().map(opening).chain([rule(REFUSING_WRITES, "block", scope, refusal)]).collect()
}
