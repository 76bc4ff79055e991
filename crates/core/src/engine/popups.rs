//! A popup comes with its snapshot, and its closing with the changes in the tab that opened it.

use std::time::Duration;

use tabreins_protocol::{
    ErrorCode, Outcome, Part, TabId, ToolError,
    outcome::{Event, TabHeading},
};

use super::execute::CallRun;
use crate::{
    Call, Result,
    action::{Action, Report},
    browser::TabInfo,
    tools,
};

/// For a popup's first page to arrive. A slower one is left to the next call.
const LOADING_TIME: Duration = Duration::from_secs(3);
/// A popup may be opened blank, and then be sent somewhere or written into.
const BLANK_TIME: Duration = Duration::from_millis(200);
const LOADING_PAUSE: Duration = Duration::from_millis(25);
const LOOKING_TIME: Duration = Duration::from_secs(5);

impl CallRun {
    /// Adds the snapshot of the last popup that the outcome names. Calls that name no tab still go to its opener.
    pub async fn show_popup(&mut self, call: &Call, outcome: &mut Outcome) {
        let popup = outcome.parts.iter().rev().find_map(|part| match part {
            Part::Event(Event::NewTab { tab, url: Some(_) }) => Some(*tab),
            _ => None,
        });
        let Some(popup) = popup.filter(|popup| outcome.error.is_none() && self.is_unvisited(*popup)) else { return };
        // Nothing holds the tab meanwhile, so one that is led to a blocked site is still closed unread.
        let loaded = call.clock().within(LOADING_TIME, self.loaded(call, popup)).await;
        let Some(tab) = loaded.flatten().filter(|tab| tab.url.parse().is_ok_and(|url| self.gate.may_see(&url))) else {
            return;
        };
        let call = call.step(LOOKING_TIME);
        let Ok(live_tab) = self.turn_on(&call, tab.id).await else { return };
        let action = live_tab.state.action(call, self.gate.clone(), self.session.refs.clone());
        if let Ok(shown) = self.while_held(&action, tools::report_popup(&action)).await {
            outcome.parts.extend(under_its_heading(shown));
        }
    }

    fn is_unvisited(&self, popup: TabId) -> bool {
        self.engine.tabs_of(&self.session.id).contains(&popup)
            && self.engine.live_tab(popup).state.driver.frames().is_empty()
    }

    /// Nothing if the tab closes, as one that was opened for a download does.
    async fn loaded(&self, call: &Call, popup: TabId) -> Option<TabInfo> {
        let start = call.clock().now();
        loop {
            let tab = self.engine.deps.browser.tab(popup).await?;
            let is_blank = matches!(tab.url.as_str(), "" | "about:blank");
            if !tab.loading && (!is_blank || call.clock().now() > start + BLANK_TIME) {
                return Some(tab);
            }
            call.clock().sleep(LOADING_PAUSE).await;
        }
    }

    /// A popup that closes on the action's last input, as a sign-in window does, has finished and not failed.
    pub async fn popup_finished(&mut self, action: &Action, error: ToolError, report: Report) -> Result<Outcome> {
        self.here = None;
        if error.code != ErrorCode::NoTab || !action.is_done_though_cut_short() {
            return Err(error);
        }
        let mut parts = action.said.take();
        parts.push(Part::Note("The popup then closed.".into()));
        let opener = self.engine.opener_of(action.tab.id);
        if let Some(opener) = opener.filter(|opener| self.engine.tabs_of(&self.session.id).contains(opener))
            && let Ok(in_opener) = self.action(&action.call.step(LOOKING_TIME), opener).await
            && let Ok(changes) = self.while_held(&in_opener, tools::report_opener(&in_opener, report)).await
        {
            parts.extend(under_its_heading(changes));
        }
        Ok(Outcome { tab: Some(TabHeading { id: action.tab.id, place: None }), parts, error: None })
    }
}

/// A look at another tab that fails leaves the action's own result standing.
fn under_its_heading(Outcome { tab, parts, error }: Outcome) -> Vec<Part> {
    let heading = tab.filter(|_| error.is_none() && !parts.is_empty()).map(|tab| Part::Note(tab.to_string()));
    heading.map(|heading| [heading].into_iter().chain(parts).collect()).unwrap_or_default()
}
