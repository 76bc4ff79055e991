//! One step's stay in a tab: what the engine does around the tool itself.

use std::time::Duration;

use futures::FutureExt;
use tabreins_protocol::{Action, ErrorCode, Outcome, Part, Request, TabId, ToolError, outcome::TabHeading};

use super::execute::{Run, Work};
use crate::{
    Call, Result,
    clock::unless,
    page::Page,
    sessions::{Holding, Origin, Private},
    tools::{self, Report},
};

/// The driver loses a closing tab up to this long before the browser says that it closed.
const CLOSING: Duration = Duration::from_millis(500);

impl Run {
    pub async fn in_tab(
        &mut self,
        call: &Call,
        request: &Request,
        tab: TabId,
        optional: bool,
        report: Report,
    ) -> Result<Outcome> {
        let page = self.page(call, tab).await?;
        let before = self.engine.ledger.borrow().tabs.get(&tab).cloned();
        let was_in_front = self.engine.fronts.borrow().is_in_front(tab);
        let is_filmed = self.session.reel.borrow().is_running && request.action.may_change_page();
        page.frames_taken.replace(is_filmed.then(Vec::new));
        call.bound(self.prepare(&page, &request.action)).await?;
        let outcome =
            match self.while_held(&page, tools::run(&page, request, report, &*self.engine.parts.converter)).await {
                Err(error) if before.as_ref().is_some_and(|held| held.origin == Origin::Popup) => {
                    self.here = None;
                    popup_finished(&page, error)?
                }
                outcome => outcome?,
            };
        if let Some(before) = before.filter(|_| !was_in_front) {
            self.undo_activation(&page, &before).await;
        }
        if outcome.error.is_none() {
            let private = Private { arguments: page.private_arguments.take(), hider: page.hider() };
            self.session.flow.borrow_mut().add(request, optional, tab, &page.take_stable_targets(), &private);
            if is_filmed {
                self.film_step(&page, request, &outcome).boxed_local().await;
            }
        }
        Ok(outcome)
    }

    async fn prepare(&self, page: &Page, action: &Action) -> Result<()> {
        let (browser, tab) = (&self.engine.parts.browser, page.tab.id);
        // A tab that the driver is attached to has not been discarded.
        if page.frames().is_empty() && browser.tab(tab).await.is_some_and(|tab| tab.discarded) {
            if !matches!(action, Action::Navigate(_)) {
                return Err(ErrorCode::TabCrashed
                    .with(format!("the browser discarded tab {tab} to save memory. `navigate` to `reload` it.")));
            }
            browser.reload_tab(tab).await?;
        }
        match action {
            Action::Fill(_) | Action::Keyboard(_) | Action::Upload(_) => {
                self.engine.edit_holding(tab, |holding| holding.typed_in = true);
            }
            Action::Viewport(viewport) if viewport.window => {
                if let Some(size) = tools::requested_size(viewport)? {
                    self.engine.resize_window(&self.session, tab, size.width, size.height).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops `work` the moment that its tab closes or is taken back.
    pub async fn while_held(&self, page: &Page, work: impl Future<Output = Outcome>) -> Result<Outcome> {
        let Some(Work { seat, .. }) = &self.work else { return Ok(work.await) };
        let unless_closing = async {
            let outcome = work.await;
            let lost =
                outcome.error.as_ref().is_some_and(|it| matches!(it.code, ErrorCode::Interrupted | ErrorCode::NoTab));
            if lost && page.call.cancelled().now_or_never().is_none() {
                page.call.clock().sleep(CLOSING).await;
            }
            outcome
        };
        match unless(unless_closing, seat.vacated()).await {
            Ok(reason) => Err(reason.and(page.call.whether_input_was_sent())),
            Err(outcome) => Ok(outcome),
        }
    }

    /// The browser brings a tab to the front to ask "Leave site?", which is not the person looking at it.
    async fn undo_activation(&self, page: &Page, before: &Holding) {
        if page.open_dialog().is_some_and(|dialog| dialog.kind == "beforeunload")
            && let Some(tab) = self.engine.parts.browser.tab(page.tab.id).await.filter(|tab| tab.active)
        {
            self.engine.fronts.borrow_mut().popped_up(tab.id, self.engine.now());
            self.engine.edit_holding(tab.id, |holding| holding.keep = before.keep);
            self.engine.put_person_back(&tab).await;
        }
    }
}

/// A popup that closes on the action's last input, as a sign-in window does, has finished and not failed.
fn popup_finished(page: &Page, error: ToolError) -> Result<Outcome> {
    let last_step = page.last_step.take();
    if error.code != ErrorCode::NoTab || last_step.is_none() && !page.all_sent.get() {
        return Err(error);
    }
    let closed = Part::Note("The popup then closed.".into());
    let parts = page.said.take().into_iter().chain(last_step.map(Part::Did)).chain([closed]).collect();
    Ok(Outcome { tab: Some(TabHeading { id: page.tab.id, place: None }), parts, error: None })
}
