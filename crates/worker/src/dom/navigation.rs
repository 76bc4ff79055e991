//! Sending a tab somewhere.

use std::{rc::Rc, time::Duration};

use serde_json::json;
use tabreins_core::{
    Result,
    driver::{LoadKind, LoadPhase, PageEvent},
    frame::Frame,
    page::CANCELLED,
    probe::drivers::MoveInHistory,
};
use tabreins_protocol::{ErrorCode, ToolError};
use tabreins_webext::run;
use url::Url;

use super::{
    DomTab,
    frames::{TOP, frame_id},
    loads::was_given_up,
};
use crate::tab::{did_not_load, tab_closed};

/// The browser says nothing when a step through history leads nowhere.
const SETTING_OUT: Duration = Duration::from_millis(1500);

impl DomTab {
    /// Ends when the next document has arrived, or none will.
    pub(super) async fn go(&self, url: &Url, route: LoadKind, signs_in_to: Option<String>) -> Result<()> {
        let top = frame_id(TOP);
        let document = || self.frame(&top).map(|frame| frame.document);
        let left = document();
        self.early_script(url.as_str()).await;
        self.live.borrow_mut().loads.ending = None;
        self.live.borrow_mut().loads.is_sent = route == LoadKind::Load;
        let awaiting = Rc::new(signs_in_to);
        self.live.borrow_mut().requests.awaited_load = Rc::downgrade(&awaiting);
        match route {
            LoadKind::Steps(steps) => self.step(steps).await?,
            LoadKind::Reload { skip_cache } => {
                run("tabs.reload", (self.id, json!({"bypassCache": skip_cache}))).await.map_err(|_| tab_closed())?;
            }
            LoadKind::Load | LoadKind::History { .. } => {
                let refused = |error: tabreins_webext::Error| did_not_load(url.as_str(), &error.message);
                run("tabs.update", (self.id, json!({"url": url}))).await.map_err(refused)?;
            }
        }
        match self.changed.until(|| self.live.borrow().loads.ending.clone()).await {
            Ok(()) if document() == left => {
                (self.events)(PageEvent::Load { frame: top, top: true, phase: LoadPhase::Stopped });
            }
            Err(cause) if route == LoadKind::Load => {
                let cause = self.live.borrow().requests.failure.clone().unwrap_or(cause);
                return Err(did_not_load(url.as_str(), if was_given_up(&cause) { CANCELLED } else { &cause }));
            }
            // A page that comes back from the cache brings its frames with no word of them.
            _ => self.refresh_frames().await?,
        }
        Ok(())
    }

    /// The browser's own buttons pass over pages that the person never touched, so the page is asked first.
    async fn step(&self, steps: isize) -> Result<()> {
        let by_page = match self.frame(&frame_id(TOP)).filter(|top| !top.failed) {
            Some(top) => self.ask(&top, MoveInHistory { steps }).await,
            None => Err(no_such_page(steps)),
        };
        if by_page.is_err_and(|error| error.code != ErrorCode::StaleRef) {
            for _ in 0..steps.unsigned_abs() {
                let button = if steps < 0 { "tabs.goBack" } else { "tabs.goForward" };
                run(button, (self.id,)).await.map_err(|_| no_such_page(steps))?;
            }
        }
        let has_set_out = || {
            let loads = &self.live.borrow().loads;
            (loads.ending.is_some() || loads.under_way.contains_key(&frame_id(TOP))).then_some(())
        };
        self.clock().within(SETTING_OUT, self.changed.until(has_set_out)).await.ok_or_else(|| no_such_page(steps))
    }

    /// Chromium puts an error page in the place of a load that a rule stopped.
    pub(super) fn return_to(&self, left: Frame) {
        self.remark("The page that the tab showed was loaded again, so what was typed into it is gone.");
        self.later(async move |tab| {
            tab.early_script(&left.url).await;
            drop(run("tabs.update", (tab.id, json!({"url": left.url}))));
        });
    }
}

fn no_such_page(steps: isize) -> ToolError {
    let way = if steps < 0 { "earlier" } else { "later" };
    ErrorCode::NavigationFailed.with(format!("this tab has no {way} page. Give an address."))
}
