//! Limits on the tabs that an action may make its page open. Such a tab has no id until its first request has left, so
//! for a moment the limits hold for what that page's site asks in any tab that is not open yet.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use serde_json::{Value, json};
use tabreins_core::{Clock, Result, driver::NewTabLimits};
use tabreins_protocol::{SitePattern, TabId};
use tabreins_webext::tabs::{self, Tab};
use wasm_bindgen_futures::spawn_local;

use super::{
    CdpTab,
    request_rules::{self, against_writes, rule},
};

/// The browser lets a page open a tab for five seconds after a click.
const AFTER_THE_CALL: Duration = Duration::from_secs(6);
/// How much longer the limits last for a tab whose server is slow, since the answer may be a redirect.
const FIRST_PAGE_TIME: Duration = Duration::from_secs(300);
const FIRST_PAGE_PAUSE: Duration = Duration::from_millis(500);
/// The tab that the browser names for a service worker's requests.
const NO_TAB: i32 = -1;

thread_local!(static LIMITS: RefCell<BTreeMap<TabId, Rc<NewTabLimits>>> = RefCell::default());

fn rules_of(NewTabLimits { openers, only, writes, .. }: &NewTabLimits, left_out: &[i32]) -> Vec<Value> {
    let scope = json!({"excludedTabIds": left_out, "initiatorDomains": openers});
    let load = |priority, verdict, regex: String| {
        rule(priority, verdict, &scope, json!({"resourceTypes": ["main_frame"], "regexFilter": regex}))
    };
    let refused = only.iter().map(|_| load(4, "block", "^https?:".into()));
    let reached = only.iter().flatten().map(SitePattern::address_regex).map(|regex| load(5, "allow", regex));
    refused.chain(reached).chain(writes.iter().flat_map(|open| against_writes(&scope, open))).collect()
}

/// No driver sees a load that began before it came, so only the limits hold this tab.
fn awaits_first_page(tab: &Tab) -> bool {
    tab.url.is_empty() && tab.pending_url.as_deref().is_none_or(|url| url.starts_with("http"))
}

async fn open_tabs() -> impl Iterator<Item = Tab> {
    tabs::query(tabs::Query::default()).await.into_iter().flatten()
}

/// Waits until no tab can be opened any more, and those that were opened have their pages.
async fn run_out(clock: &dyn Clock) {
    clock.sleep(AFTER_THE_CALL).await;
    let end = clock.now() + FIRST_PAGE_TIME;
    while clock.now() < end && open_tabs().await.any(|tab| awaits_first_page(&tab)) {
        // The tabs that have loaded meanwhile need not wait for the slow one.
        leave_out_open_tabs().await;
        clock.sleep(FIRST_PAGE_PAUSE).await;
    }
}

/// Also leaves out of the limits every tab that has got its first page since.
async fn renew() -> Result<()> {
    let rules = async {
        let open = open_tabs().await.filter(|tab| !awaits_first_page(tab)).map(|tab| tab.id);
        let open: Vec<_> = open.chain([NO_TAB]).collect();
        LIMITS.with_borrow(|all| {
            let all = || all.values().map(|limits| &**limits);
            all().flat_map(|limits| rules_of(&limits.narrowed_by(all()), &open)).collect()
        })
    };
    request_rules::replace(None, rules).await
}

/// What a stopped worker left runs out as its own would have.
pub(super) async fn take_over(clock: Rc<dyn Clock>) {
    if request_rules::has_any_for_new_tabs().await {
        run_out(&*clock).await;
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

    /// What the page may still open stays limited, but no longer narrows what other sessions' pages may.
    pub(super) fn disown_new_tab_limits(&self) {
        LIMITS.with_borrow_mut(|all| {
            if let Some(limits) = all.get_mut(&self.root.tab_id) {
                *limits = Rc::new(NewTabLimits { session: None, ..NewTabLimits::clone(limits) });
            }
        });
        self.end_new_tab_limits_soon();
    }

    pub(super) fn end_new_tab_limits_soon(&self) {
        let tab = self.root.tab_id;
        let Some(limits) = LIMITS.with_borrow(|all| all.get(&tab).cloned()) else { return };
        let clock = self.clock.clone();
        spawn_local(async move {
            run_out(&*clock).await;
            if LIMITS.with_borrow(|all| all.get(&tab).is_some_and(|now| Rc::ptr_eq(now, &limits))) {
                LIMITS.with_borrow_mut(|all| all.remove(&tab));
                renew().await.unwrap_or_default();
            }
        });
    }
}
