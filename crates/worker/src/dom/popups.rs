//! The tab that the driver opens for a page. Its first load is judged like the page's own, redirects and all.

use std::{cell::RefCell, rc::Rc, time::Duration};

use serde_json::json;
use tabreins_core::{
    browser::BrowserEvent,
    driver::{PageEvent, Requested},
};
use tabreins_protocol::{TabId, ToolError};
use tabreins_webext::{
    run, tabs,
    web_request::{self, BlockingResponse, Request, RequestListener},
};
use url::Url;

use super::{DomTab, fence::requested};
use crate::tab;

/// After this, a popup that reaches a blocked site is closed on arrival like any other.
const FIRST_LOAD: Duration = Duration::from_secs(30);
/// For a popup to be stopped before the agent is told of it.
const QUICK_LOAD: Duration = Duration::from_millis(400);

impl DomTab {
    pub(super) async fn open_popup(self: Rc<Self>, url: Url) {
        let Ok(source) = tabs::get(self.id.0).await else { return };
        let is_fenced = self.judge.borrow().is_some();
        let first = if is_fenced { tab::BLANK } else { url.as_str() };
        let create = tabs::Create { url: first, active: false, window_id: Some(source.window_id) };
        let Ok(popup) = tabs::create(create).await.map(|popup| TabId(popup.id)) else { return };
        let report = || {
            let event = BrowserEvent::Popup { source: self.id, tab: popup, url: url.to_string() };
            self.setting.popups.get().into_iter().zip([event]).for_each(|(report, event)| report(event));
        };
        if !is_fenced {
            return report();
        }
        let mut loading = Box::pin(self.load_within_fence(popup, &url));
        let refusal = match self.clock().within(QUICK_LOAD, &mut loading).await {
            Some(None) => return report(),
            Some(refusal) => refusal,
            None => {
                report();
                self.clock().within(FIRST_LOAD, loading).await.flatten()
            }
        };
        if let Some(error) = refusal {
            (self.events)(PageEvent::LoadRefused { top: false, error });
            drop(run("tabs.remove", (popup,)));
        }
    }

    /// Ends with the load, or with the refusal that stopped it.
    async fn load_within_fence(&self, popup: TabId, url: &Url) -> Option<ToolError> {
        let (me, refusal) = (self.me.clone(), Rc::new(RefCell::new(None)));
        let heard = refusal.clone();
        let judge = move |request: Request| {
            let url = Url::parse(&request.url).ok().filter(|_| request.kind.ends_with("_frame"));
            let Some(error) =
                me.upgrade().zip(url).and_then(|(tab, url)| tab.refusal_of(&url, requested(&request.kind)))
            else {
                return BlockingResponse::Pass;
            };
            if request.kind == "main_frame" {
                heard.replace(Some(error));
            }
            BlockingResponse::Cancel
        };
        // In Chromium the listener only hears what the rules stop.
        let extras: &[&str] = if web_request::can_block() { &["blocking"] } else { &[] };
        let _listener = RequestListener::in_tab(popup.0, "onBeforeRequest", extras, judge);
        let _rules = self.fence_around(popup).await;
        tab::loaded(popup, self.clock()).await;
        run("tabs.update", (popup, json!({"url": url}))).await.ok()?;
        tab::loaded(popup, self.clock()).await;
        let shown = tab::facts(popup).await.ok().and_then(|facts| Url::parse(&facts.url).ok());
        refusal.take().or_else(|| self.refusal_of(&shown?, Requested::Tab))
    }
}
