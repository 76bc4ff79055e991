//! One step's stay in a tab: what the engine does around the tool itself.

use std::time::Duration;

use futures::FutureExt;
use tabreins_protocol::{ErrorCode, Outcome, Part, Request, TabId, ToolArgs, tools::Needs};

use super::execute::{CallRun, Work};
use crate::{
    Call, Result,
    action::{Action, Report},
    clock::unless,
    sessions::{Holding, Origin, SetUp},
    tools,
};

/// The driver loses a closing tab up to this long before the browser says that it closed.
const CLOSING: Duration = Duration::from_millis(500);

impl CallRun {
    pub async fn in_tab(
        &mut self,
        call: &Call,
        request: &Request,
        tab: TabId,
        optional: bool,
        report: Report,
    ) -> Result<Outcome> {
        let action = self.action(call, tab).await?;
        let before = self.engine.ledger.borrow().tabs.get(&tab).cloned();
        let was_in_front = self.engine.front_history.borrow().is_in_front(tab);
        let records_gif = self.session.gif_frames.borrow().is_running && request.traits().changes_page;
        if records_gif {
            action.keep_gif_frames();
        }
        call.bound(self.prepare(&action, request)).await?;
        let outcome = match self
            .while_held(
                &action,
                tools::run(&action, request, report, &*self.engine.deps.converter, self.collector.as_deref()),
            )
            .await
        {
            Err(error) if before.as_ref().is_some_and(|held| held.origin == Origin::Popup) => {
                self.popup_finished(&action, error, report).boxed_local().await?
            }
            outcome => outcome?,
        };
        if let Some(before) = before.filter(|_| !was_in_front) {
            self.undo_activation(&action, &before).await;
        }
        self.engine.edit_holding(tab, |holding| holding.set_up = action.tab.set_up());
        if outcome.error.is_none() {
            if request.traits().is_recorded {
                self.engine.edit_flow(&self.session, |flow| {
                    flow.is_private |= call.is_private();
                    flow.add(request, optional, tab, &action.recorded(), &action.hider());
                });
            }
            if records_gif {
                self.add_gif_step(&action, request, &outcome).boxed_local().await;
            }
        }
        Ok(outcome)
    }

    async fn prepare(&self, action: &Action, request: &Request) -> Result<()> {
        let (browser, tab) = (&self.engine.deps.browser, action.tab.id);
        // A tab that the driver is attached to has not been discarded.
        if action.frames().is_empty() && browser.tab(tab).await.is_some_and(|tab| tab.discarded) {
            if request.traits().needs != Needs::Tab {
                return Err(ErrorCode::TabCrashed
                    .with(format!("the browser discarded tab {tab} to save memory. `navigate` to `reload` it.")));
            }
            browser.reload_tab(tab).await?;
        }
        if let lost @ (SetUp::Emulation | SetUp::Mocks) = action.tab.lost_set_up.take() {
            const LOST: &str = "The extension restarted, which ended this tab's mocks and what `viewport` had set.";
            if lost == SetUp::Mocks && !request.traits().acts && !matches!(request.args, ToolArgs::Mock(_)) {
                // A script shows no notes, so its next action must still be refused.
                action.tab.lost_set_up.set(lost);
            } else {
                self.engine.edit_holding(tab, |holding| holding.set_up = SetUp::Nothing);
            }
            // The agent counts on its mocks to keep an action from the real server.
            if request.traits().acts
                && !matches!(request.args, ToolArgs::Mock(_) | ToolArgs::Viewport(_))
                && lost == SetUp::Mocks
            {
                return Err(ErrorCode::Interrupted
                    .with(LOST)
                    .and("No input was sent. Set them again, or repeat the call."));
            }
            action.say(Part::Note(LOST.into()));
        }
        if request.traits().types {
            self.engine.edit_holding(tab, |holding| holding.typed_in = true);
        }
        if let ToolArgs::Viewport(viewport) = &request.args
            && viewport.window
            && let Some(size) = tools::requested_size(viewport)?
        {
            self.engine.resize_window(&self.session, tab, size.width, size.height).await?;
        }
        Ok(())
    }

    /// Drops `work` the moment that its tab closes or is taken back.
    pub async fn while_held(&self, action: &Action, work: impl Future<Output = Outcome>) -> Result<Outcome> {
        let Some(Work { live_tab, .. }) = &self.work else { return Ok(work.await) };
        let unless_closing = async {
            let outcome = work.await;
            let lost =
                outcome.error.as_ref().is_some_and(|it| matches!(it.code, ErrorCode::Interrupted | ErrorCode::NoTab));
            if lost && action.call.cancelled().now_or_never().is_none() {
                action.call.clock().sleep(CLOSING).await;
            }
            outcome
        };
        match unless(unless_closing, live_tab.removed()).await {
            Ok(reason) => Err(reason.and(action.call.whether_input_was_sent())),
            Err(outcome) => Ok(outcome),
        }
    }

    /// The browser brings a tab to the front to ask "Leave site?", which is not the person looking at it.
    async fn undo_activation(&self, action: &Action, before: &Holding) {
        if action.open_dialog().is_some_and(|dialog| dialog.kind == "beforeunload")
            && let Some(tab) = self.engine.deps.browser.tab(action.tab.id).await.filter(|tab| tab.active)
        {
            self.engine.front_history.borrow_mut().popped_up(tab.id, self.engine.now());
            self.engine.edit_holding(tab.id, |holding| holding.keep = before.keep);
            self.engine.put_person_back(&tab).await;
        }
    }
}
