//! Taking up the session's tabs, showing the client those that it may use, and withdrawing those that it no longer may.

use std::{rc::Rc, time::Duration};

use futures::future::try_join;
use serde::Deserialize;
use serde_json::json;
use tabreins_protocol::{ErrorCode, SitePattern, TabId};

use super::{
    DebuggerEvent, HeldTab, Link, Router,
    events::FrameFacts,
    message::{CdpError, NOTHING, RawObject, parse},
    state::{CdpTarget, RelayedTab, Subject},
};
use crate::gate::{PageSite, site_of_document};

/// A page that is stuck, or shows a dialog, must not hold up the client's other tabs.
const ATTACHING_TIME: Duration = Duration::from_secs(10);
const FRAMES_TIME: Duration = Duration::from_secs(1);
/// No event tells of a navigation that came to nothing.
const NAVIGATION_POLL: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FrameTree {
    frame: FrameFacts,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

impl Router {
    /// Brings the tabs into line with the session's holdings and the gate's decisions.
    pub(super) fn reconcile(&self) {
        self.follow_rules();
        if self.is_stopped() {
            self.release_paused(|_| true);
            self.announce();
            self.changed.ring();
        } else {
            self.send_waiting();
        }
        let held = self.deps.tabs.held();
        let is_lost = |(id, tab): &(&TabId, &RelayedTab)| !tab.closing && held.iter().all(|held| held.id != **id);
        let lost: Vec<_> = self.state.borrow().tabs.iter().filter(is_lost).map(|(id, _)| *id).collect();
        lost.into_iter().for_each(|tab| self.forget(tab));
        if !self.state.borrow().wants_tabs {
            return;
        }
        for tab in held {
            self.review(tab.id);
            self.arrive_soon(tab);
        }
        if !self.is_stopped() && self.watches_tabs() && !self.deps.tabs.offered().is_empty() {
            self.spawn(async |router| router.claim_offered().await);
        }
    }

    pub(super) async fn claim_offered(&self) {
        for tab in self.deps.tabs.offered() {
            self.deps.tabs.claim(tab).await;
        }
    }

    /// Ends when each of these tabs has been shown to the client, or cannot be for now.
    pub(super) async fn take_up(&self, is_meant: impl Fn(TabId) -> bool) {
        self.state.borrow_mut().wants_tabs = true;
        self.reconcile();
        let is_arriving = || self.state.borrow().tabs.iter().any(|(id, tab)| tab.arriving && is_meant(*id));
        self.changed.until(|| (!is_arriving()).then_some(())).await;
    }

    fn arrive_soon(&self, HeldTab { id, shared, .. }: HeldTab) {
        let mut state = self.state.borrow_mut();
        let is_shown = state.page(id).is_some();
        let tab = state.tabs.entry(id).or_insert_with(|| RelayedTab { shared, ..RelayedTab::default() });
        tab.has_changed = true;
        if is_shown || std::mem::replace(&mut tab.arriving, true) {
            return;
        }
        self.spawn(async move |router| {
            while router.edit_tab(id, |tab| std::mem::take(&mut tab.has_changed)) == Some(true) {
                router.arrive(id).await;
            }
            router.edit_tab(id, |tab| tab.arriving = false);
            router.changed.ring();
        });
    }

    async fn arrive(&self, tab: TabId) {
        let Some(info) = self.deps.tabs.tab(tab).await else { return };
        let circumstances = Some((info.url.clone(), self.deps.gate.revision()));
        let is_due = self.edit_tab(tab, |tab| !tab.attached && !tab.closing && tab.failed_at != circumstances);
        if is_due != Some(true) || self.is_stopped() || self.deps.debugger.is_taken(tab) {
            return;
        }
        let mut closed = self.closed_among([site_of_document(&info.url, true)].iter());
        if closed.is_empty() && self.deps.gate.store_marks().await.is_ok() {
            let attached = self.deps.clock.within(ATTACHING_TIME, self.attach(tab)).await;
            if attached == Some(Ok(())) {
                self.review(tab);
            }
            let state = self.state.borrow();
            if let Some(page) = state.page(tab) {
                let site = page.site().cloned();
                drop(state);
                return self.log("Target.attachToTarget", site.as_ref(), self.deps.clock.now(), None);
            }
            closed = self.closed_among(state.target(&Link::to_tab(tab)).into_iter().flat_map(CdpTarget::page_sites));
            drop(state);
            self.withdraw(tab);
        }
        self.edit_tab(tab, |tab| tab.failed_at = circumstances);
        self.ask_about(tab, closed).await;
    }

    /// Once the client has had the tab, it was the person who took it elsewhere, and they are not asked about that.
    async fn ask_about(&self, tab: TabId, closed: Vec<PageSite>) {
        let is_new = |site: &SitePattern| !self.state.borrow().asked.contains(site);
        let sites: Vec<_> = closed.iter().flatten().flatten().filter(|site| is_new(site)).cloned().collect();
        if sites.is_empty() || self.edit_tab(tab, |tab| tab.was_shown) != Some(false) {
            return;
        }
        self.state.borrow_mut().asked.extend(sites.iter().cloned());
        let started = self.deps.clock.now();
        match self.admit(&closed).await {
            Ok(()) => drop(self.edit_tab(tab, |tab| tab.has_changed = true)),
            Err(refusal) => self.log("Target.attachToTarget", sites.first(), started, Some(refusal.code)),
        }
    }

    async fn attach(&self, tab: TabId) -> Result<(), CdpError> {
        self.navigation_ended(tab).await;
        let (me, link) = (self.me.clone(), Link::to_tab(tab));
        let hear =
            Rc::new(move |heard: DebuggerEvent<'_>| me.upgrade().into_iter().for_each(|router| router.hear(&heard)));
        self.edit_tab(tab, |tab| tab.attached = true).ok_or_else(CdpError::no_target)?;
        self.deps.debugger.attach(tab, hear).await.map_err(CdpError::of_browser)?;
        let info = parse::<RawObject>(&self.send(&link, "Target.getTargetInfo", NOTHING).await?)?.need("targetInfo")?;
        if self.edit_tab(tab, |tab| tab.attached) != Some(true) {
            return Err(CdpError::no_target());
        }
        self.state.borrow_mut().targets.push(CdpTarget::new(link.clone(), None, info)?);
        self.post(&link, "Emulation.setFocusEmulationEnabled", r#"{"enabled":true}"#);
        // A page that was rendered in advance would replace this one without a load to judge.
        self.post(&link, "Page.setPrerenderingAllowed", r#"{"isAllowed":false}"#);
        self.survey(&link, false).await?;
        // One that began before loads were judged could commit after the client has added its scripts.
        self.navigation_ended(tab).await;
        let all_surveyed = || self.state.borrow().in_tab(tab).skip(1).all(|target| target.surveyed).then_some(());
        self.deps.clock.within(FRAMES_TIME, self.changed.until(all_surveyed)).await;
        self.state.borrow_mut().target_mut(&link).ok_or_else(CdpError::no_target)?.surveyed = true;
        Ok(())
    }

    async fn navigation_ended(&self, tab: TabId) {
        while self.deps.debugger.is_navigating(tab).await {
            self.deps.clock.sleep(NAVIGATION_POLL).await;
        }
    }

    /// Starts to follow a target's frames, worlds, loads and children. The commands leave at once.
    pub(super) fn survey(&self, link: &Link, is_worker: bool) -> impl Future<Output = Result<(), CdpError>> + use<> {
        let tree = (!is_worker).then(|| {
            self.intercept(link);
            self.bypass_service_workers(link);
            self.post(link, "Page.enable", NOTHING);
            self.send(link, "Page.getFrameTree", NOTHING)
        });
        let filter = json!([{"type": "iframe"}, {"type": "worker"}]);
        let children = json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter});
        let worlds = self.send(link, "Runtime.enable", NOTHING);
        let children = self.send(link, "Target.setAutoAttach", &children.to_string());
        let (me, link) = (self.me.clone(), link.clone());
        async move {
            if let Some(tree) = tree {
                let mut pending: Vec<FrameTree> = vec![parse::<RawObject>(&tree.await?)?.need("frameTree")?];
                let router = me.upgrade().ok_or_else(CdpError::no_target)?;
                let mut state = router.state.borrow_mut();
                let target = state.target_mut(&link).ok_or_else(CdpError::no_target)?;
                while let Some(FrameTree { frame, child_frames }) = pending.pop() {
                    frame.record_in(target);
                    pending.extend(child_frames);
                }
            }
            try_join(worlds, children).await.map(drop)
        }
    }

    /// Judges every target of a tab again.
    pub(super) fn review(&self, tab: TabId) {
        let is_open = |target: &CdpTarget| target.page_sites().all(|page_site| self.check(page_site).is_ok());
        if self.state.borrow().in_tab(tab).any(|target| target.shown && !is_open(target)) {
            // Only detaching removes the scripts that the client has added.
            let site = self.closed_in(tab).into_iter().flatten().flatten().next();
            self.withdraw(tab);
            self.log("Target.detachFromTarget", site.as_ref(), self.deps.clock.now(), Some(ErrorCode::NeedsApproval));
            return self.spawn(async |router| router.reconcile());
        }
        let may_show = |target: &&CdpTarget| {
            let has_place = |parent: &Link| self.state.borrow().target(parent).is_some_and(|parent| parent.shown);
            !target.shown && target.surveyed && target.parent.as_ref().is_none_or(has_place) && is_open(target)
        };
        let next = || self.state.borrow().in_tab(tab).find(may_show).map(|target| target.link.clone());
        while let Some(link) = next() {
            self.state.borrow_mut().target_mut(&link).into_iter().for_each(|target| target.shown = true);
            self.edit_tab(tab, |tab| (tab.was_shown, tab.failed_at) = (true, None));
        }
        let has_site = self.state.borrow().page(tab).is_some_and(|page| page.site().is_some());
        self.state.borrow_mut().has_had_site |= has_site;
        self.announce();
    }

    /// What the tab holds without permission.
    pub(super) fn closed_in(&self, tab: TabId) -> Vec<PageSite> {
        self.closed_among(self.state.borrow().in_tab(tab).flat_map(CdpTarget::page_sites))
    }

    fn closed_among<'a>(&self, page_sites: impl Iterator<Item = &'a PageSite>) -> Vec<PageSite> {
        page_sites.filter(|page_site| self.check(page_site).is_err()).cloned().collect()
    }

    /// Detaches from a tab. To the client, it has closed.
    pub(super) fn withdraw(&self, tab: TabId) {
        self.fail_unjudged(tab);
        self.rest(tab);
        self.edit_tab(tab, |tab| tab.painting.client = None);
        self.remove(&Subject::Tab(tab));
        if self.edit_tab(tab, |tab| std::mem::take(&mut tab.attached)) == Some(true) {
            self.deps.debugger.detach(tab);
        }
    }

    pub(super) fn forget(&self, tab: TabId) {
        self.withdraw(tab);
        self.state.borrow_mut().tabs.remove(&tab);
        self.changed.ring();
    }

    pub(super) fn edit_tab<T>(&self, tab: TabId, edit: impl FnOnce(&mut RelayedTab) -> T) -> Option<T> {
        self.state.borrow_mut().tabs.get_mut(&tab).map(edit)
    }
}
