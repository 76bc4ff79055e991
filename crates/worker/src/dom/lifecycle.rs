//! Taking up a tab, keeping its timers running during a call, and letting it go.

use std::time::Duration;

use futures::FutureExt;
use serde::Deserialize;
use tabreins_core::{Result, driver::LoadJudge};
use tabreins_protocol::{ErrorCode, ToolError};
use tabreins_webext::{call, exists, run};
use wasm_bindgen_futures::spawn_local;

use super::DomTab;
use crate::tab::{TabFacts, facts};

/// Calls tend to come in runs.
const STAY_AWAKE: Duration = Duration::from_millis(1500);
const FIRST_ARRIVAL: Duration = Duration::from_secs(3);
const ARRIVAL_POLL: Duration = Duration::from_millis(10);
const UPKEEP: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
struct Platform {
    os: String,
}

pub(super) fn closed_to_scripts(why: &str) -> ToolError {
    ErrorCode::RestrictedPage
        .with(format!("the browser does not let extensions control this page ({why}). Go elsewhere."))
}

impl DomTab {
    pub(super) async fn take_up(&self, judge: Option<LoadJudge>) -> Result<()> {
        self.wakings.set(self.wakings.get().wrapping_add(1));
        self.judge.replace(judge);
        let is_new = self.live.borrow().listeners.is_empty();
        if is_new {
            self.live.borrow_mut().listeners = self.follow_loads();
            if !self.only_reads() {
                self.follow_requests();
            }
        }
        self.setting.swept.clone().await;
        if self.on_mac.get().is_none() {
            let platform = call::<Platform, _>("runtime.getPlatformInfo", ()).await;
            self.on_mac.set(Some(platform.is_ok_and(|platform| platform.os == "mac")));
        }
        if is_new {
            self.clock().within(FIRST_ARRIVAL, self.first_arrival()).await;
        }
        self.refresh_frames().await?;
        self.repair_fence().await;
        if !self.set_working(true) {
            self.later(async |tab| tab.keep_up().await);
        }
        self.frames().iter().for_each(|frame| self.connect_to(frame));
        Ok(())
    }

    /// A tab that has just been opened is blank until its first document comes.
    async fn first_arrival(&self) {
        let is_on_its_way = |tab: TabFacts| tab.status.as_deref() == Some("loading") && !tab.url.starts_with("http");
        while facts(self.id).await.is_ok_and(is_on_its_way) {
            self.clock().sleep(ARRIVAL_POLL).await;
        }
    }

    /// Answers with how it was before.
    fn set_working(&self, working: bool) -> bool {
        let before = std::mem::replace(&mut self.live.borrow_mut().working, working);
        if before != working {
            self.open_ports().iter().for_each(|probe_port| probe_port.set_working(working));
        }
        before
    }

    async fn keep_up(self: std::rc::Rc<Self>) {
        let (me, clock) = (self.me.clone(), self.setting.clock.clone());
        drop(self);
        while let Some(tab) = me.upgrade().filter(|tab| tab.live.borrow().working) {
            if exists("tabs.warmup") {
                // Firefox then paints the hidden tab for a moment, as if the person were about to switch to it.
                drop(run("tabs.warmup", (tab.id,)));
            }
            // The tab may have been handed to the person since the call began.
            tab.repair_fence().await;
            drop(tab);
            clock.sleep(UPKEEP).await;
        }
    }

    pub(super) fn sleep_soon(&self) {
        let waking = self.wakings.get();
        self.give_screen_back();
        self.later(async move |tab| {
            tab.repair_fence().await;
            tab.clock().sleep(STAY_AWAKE).await;
            if tab.wakings.get() == waking {
                tab.set_working(false);
                tab.live.borrow_mut().early_scripts.clear();
            }
        });
    }

    pub(super) async fn let_go(&self) {
        self.cancel_drag().await;
        self.give_screen_back();
        let returned = self.live.take().screen_returned;
        self.changed.ring();
        if let Some(returned) = returned {
            returned.await;
        }
    }

    fn give_screen_back(&self) {
        let mut live = self.live.borrow_mut();
        if let Some(screen) = live.borrowed_screen.take() {
            let returned = screen.give_back().boxed_local().shared();
            spawn_local(returned.clone());
            live.screen_returned = Some(returned);
        }
    }
}
