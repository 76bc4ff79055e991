//! Limits on the tabs that an action may make its page open. Such a tab has no id until its first request has left, so
//! for a moment the limits hold for what that page's site asks in any tab that is not open yet.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use serde_json::{Value, json};
use tabreins_core::{Clock, Result, driver::NewTabLimits};
use tabreins_protocol::{SitePattern, TabId};
use tabreins_webext::tabs;
use wasm_bindgen_futures::spawn_local;

use super::{
    CdpTab,
    request_rules::{self, against_writes, rule},
};

/// The browser lets a page open a tab for five seconds after a click.
const AFTER_THE_CALL: Duration = Duration::from_secs(6);
/// The tab that the browser names for a service worker's requests.
const NO_TAB: i32 = -1;

thread_local!(static LIMITS: RefCell<BTreeMap<TabId, Rc<NewTabLimits>>> = RefCell::default());

fn rules_of(NewTabLimits { openers, only, writes }: &NewTabLimits, open_tabs: &[i32]) -> Vec<Value> {
    let scope = json!({"excludedTabIds": open_tabs, "initiatorDomains": openers});
    let load = |priority, verdict, regex: String| {
        rule(priority, verdict, &scope, json!({"resourceTypes": ["main_frame"], "regexFilter": regex}))
    };
    let refused = only.iter().map(|_| load(4, "block", "^https?:".into()));
    let reached = only.iter().flatten().map(SitePattern::address_regex).map(|regex| load(5, "allow", regex));
    refused.chain(reached).chain(writes.iter().flat_map(|open| against_writes(&scope, open))).collect()
}

/// Also leaves out of the limits every tab that has opened since.
async fn renew() -> Result<()> {
    let rules = async {
        let open = tabs::query(tabs::Query::default()).await.into_iter().flatten().map(|tab| tab.id);
        let open: Vec<_> = open.chain([NO_TAB]).collect();
        LIMITS.with_borrow(|all| all.values().flat_map(|limits| rules_of(limits, &open)).collect())
    };
    request_rules::replace(None, rules).await
}

/// What a stopped worker left runs out as its own would have.
pub(super) async fn take_over(clock: Rc<dyn Clock>) {
    if request_rules::has_any_for_new_tabs().await {
        clock.sleep(AFTER_THE_CALL).await;
        renew().await.unwrap_or_default();
    }
}

/// For a tab that a driver has taken up, and judges by itself from now on.
pub(super) async fn leave_out_open_tabs() {
    if LIMITS.with_borrow(|all| !all.is_empty()) {
        renew().await.unwrap_or_default();
    }
}

impl CdpTab {
    pub(super) async fn set_new_tab_limits(&self, limits: NewTabLimits) -> Result<()> {
        if limits.openers.is_empty() {
            return Ok(());
        }
        LIMITS.with_borrow_mut(|all| all.insert(self.root.tab_id, Rc::new(limits)));
        renew().await
    }

    pub(super) fn end_new_tab_limits_soon(&self) {
        let tab = self.root.tab_id;
        let Some(limits) = LIMITS.with_borrow(|all| all.get(&tab).cloned()) else { return };
        let pause = self.clock.sleep(AFTER_THE_CALL);
        spawn_local(async move {
            pause.await;
            if LIMITS.with_borrow(|all| all.get(&tab).is_some_and(|now| Rc::ptr_eq(now, &limits))) {
                LIMITS.with_borrow_mut(|all| all.remove(&tab));
                renew().await.unwrap_or_default();
            }
        });
    }
}
