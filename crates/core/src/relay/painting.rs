//! A hidden tab paints nothing, so captures hang and animation frames stall. A tiny screencast keeps it painting while
//! the client works there. The browser has one screencast for a tab, and a client's own stands in for ours.

use std::{pin::pin, time::Duration};

use serde_json::json;
use tabreins_protocol::TabId;

use super::{
    CdpCall, Link, Router,
    message::{CdpResult, NOTHING},
};

/// An animated page costs half a core while awake, but commands come in runs.
const STAY_AWAKE: Duration = Duration::from_secs(3);
const CAPTURE_OVERDUE: Duration = Duration::from_millis(250);
const TINY_SIDE: u32 = 16;
const LARGE_SIDE: u32 = 100_000;

#[derive(Default)]
pub struct Painting {
    /// Names the present run of commands, so that the end of an earlier one is not taken for its end.
    run: Option<u32>,
    commands_open: usize,
    last_command: Duration,
    /// The session whose screencast is running.
    pub client: Option<String>,
}

impl Painting {
    pub fn is_awake(&self) -> bool {
        self.run.is_some()
    }
}

/// Keeps a tab painting until some time after it is dropped.
pub struct Awake<'a> {
    router: &'a Router,
    tab: TabId,
    run: Option<u32>,
}

impl Drop for Awake<'_> {
    fn drop(&mut self) {
        let now = self.router.deps.clock.now();
        self.router
            .edit_run(self.tab, self.run, |it| (it.commands_open, it.last_command) = (it.commands_open - 1, now));
        self.router.deps.tabs.note_command(self.tab);
    }
}

impl Router {
    pub(super) fn wake(&self, tab: TabId) -> Awake<'_> {
        self.deps.tabs.note_command(tab);
        if self.edit_tab(tab, |tab| tab.painting.is_awake()) == Some(false) {
            self.state.borrow_mut().last_run += 1;
            let run = Some(self.state.borrow().last_run);
            self.edit_tab(tab, |tab| tab.painting.run = run);
            self.paint(tab, TINY_SIDE);
            self.deps.tabs.report_work(tab, true);
            self.spawn(async move |router| router.rest_when_idle(tab, run).await);
        }
        let run = self.edit_tab(tab, |tab| tab.painting.run).flatten();
        self.edit_run(tab, run, |painting| painting.commands_open += 1);
        Awake { router: self, tab, run }
    }

    fn edit_run<T>(&self, tab: TabId, run: Option<u32>, edit: impl FnOnce(&mut Painting) -> T) -> Option<T> {
        self.edit_tab(tab, |tab| (run.is_some() && tab.painting.run == run).then(|| edit(&mut tab.painting)))?
    }

    async fn rest_when_idle(&self, tab: TabId, run: Option<u32>) {
        let clock = &self.deps.clock;
        let left = |it: &mut Painting| match it.commands_open {
            0 => (it.last_command + STAY_AWAKE).saturating_sub(clock.now()),
            _ => STAY_AWAKE,
        };
        while let Some(left) = self.edit_run(tab, run, left) {
            if left.is_zero() {
                return self.rest(tab);
            }
            clock.sleep(left).await;
        }
    }

    pub(super) fn rest(&self, tab: TabId) {
        let rest =
            |it: &mut Painting| (it.run.take().is_some(), std::mem::take(&mut it.commands_open), it.client.is_none());
        let Some((true, _, is_ours)) = self.edit_tab(tab, |tab| rest(&mut tab.painting)) else { return };
        self.deps.tabs.report_work(tab, false);
        if is_ours {
            self.post(&Link::to_tab(tab), "Page.stopScreencast", NOTHING);
        }
    }

    /// Starts the router's screencast afresh, if it is wanted.
    fn paint(&self, tab: TabId, side: u32) {
        let Some((awake, None)) = self.edit_tab(tab, |tab| (tab.painting.is_awake(), tab.painting.client.clone()))
        else {
            return;
        };
        self.post(&Link::to_tab(tab), "Page.stopScreencast", NOTHING);
        if awake {
            let frugal =
                json!({"format": "jpeg", "quality": 1, "everyNthFrame": 1000, "maxWidth": side, "maxHeight": side});
            self.post(&Link::to_tab(tab), "Page.startScreencast", &frugal.to_string());
        }
    }

    /// A long, thin picture leaves the tiny screencast with no pixels, and then nothing paints.
    pub(super) async fn capture(&self, job: &CdpCall, link: &Link) -> CdpResult {
        let (mut picture, mut attempts) = (pin!(self.pass_on(job, link)), 1);
        let picture = loop {
            match self.deps.clock.within(CAPTURE_OVERDUE * attempts, picture.as_mut()).await {
                Some(picture) => break picture,
                None => self.paint(link.tab_id, LARGE_SIDE),
            }
            attempts += 1;
        };
        if attempts > 1 {
            self.paint(link.tab_id, TINY_SIDE);
        }
        picture
    }

    pub(super) async fn start_client_screencast(&self, job: &CdpCall, link: &Link) -> CdpResult {
        self.edit_tab(link.tab_id, |tab| tab.painting.client = Some(job.session.clone()));
        self.post(link, "Page.stopScreencast", NOTHING);
        self.pass_on(job, link).await.inspect_err(|_| self.end_client_screencast(link.tab_id, &job.session))
    }

    pub(super) fn end_client_screencast(&self, tab: TabId, session: &str) {
        if self.edit_tab(tab, |tab| tab.painting.client.take_if(|client| client == session)).flatten().is_some() {
            self.paint(tab, TINY_SIDE);
        }
    }
}
