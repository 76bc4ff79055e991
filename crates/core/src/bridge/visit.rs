//! A request's stay in one of the person's tabs. Nothing of it is left there afterwards but the probe.

use std::rc::Rc;

use tabreins_protocol::{ErrorCode, outcome::Place};

use super::{Answer, App, BridgeError, Code};
use crate::{
    Call, Result,
    action::{Action, Tab},
    browser::TabInfo,
    tools,
};

impl App {
    /// Waits for the turn on the tab, and takes it up for as long as `work` runs.
    pub(super) async fn visit<T>(
        &self,
        call: &Call,
        tab: &TabInfo,
        work: impl AsyncFnOnce(&Action) -> Answer<T>,
    ) -> Answer<T> {
        if tab.discarded {
            return Err(ErrorCode::TabCrashed.with("the browser discarded the tab to save memory.").into());
        }
        let (deps, queues) = (&self.bridge.deps, &self.bridge.queues);
        queues.borrow_mut().retain(|_, queue| queue.is_busy());
        let place = queues.borrow_mut().entry(tab.id).or_default().join();
        let _turn = call.bound(async { Ok(place.reached().await) }).await?;

        let state = Tab::new(tab.id, &*deps.drivers, deps.canvas.clone(), deps.clock.clone());
        state.shared.set(true);
        let action = state.action(call.clone(), self.gate().clone(), Rc::default());
        let answer = match tools::while_awake(&action, async { action.readable(&action.top()?) }).await {
            Ok(_) => Box::pin(work(&action)).await,
            Err(error) => Err(BridgeError::from(error).or(Code::InjectionFailed)),
        };
        action.driver().release().await;
        match answer {
            Err(_) if deps.browser.tab(tab.id).await.is_none() => Err(ErrorCode::NoTab.with("the tab closed.").into()),
            answer => answer,
        }
    }

    /// The title and address of the document that the gate has just judged.
    pub(super) async fn place_of(&self, action: &Action) -> Result<Place> {
        let top = action.readable(&action.top()?)?;
        Ok(self.shown_place(action.driver().title(&top).await, top.frame().url.clone()))
    }
}
