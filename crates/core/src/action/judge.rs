//! Leave to act on one element. What depends on the kind of input is asked as it is sent, in `risky`.

use std::cell::Cell;

use futures::FutureExt;
use tabreins_protocol::Level;

use super::Action;
use crate::{
    Result,
    frame::Frame,
    gate::{Access, Permitted, Read},
    view::Element,
};

/// What every commit takes. One judgement serves all the input that goes to its element.
pub struct Judged<L> {
    pub(super) pass: Permitted<L>,
    /// With its form. Input may also go to a frame in which nothing has the focus.
    pub(super) element: Option<Element>,
    /// The page's timers and requests are being counted as this input's.
    pub(super) is_watched: Cell<bool>,
    /// The keys that are sent next have been to [`Action::confirm_keys`].
    pub(super) keys_are_confirmed: Cell<bool>,
    pub(super) last: Cell<Option<String>>,
}

impl<L: Access> Judged<L> {
    pub fn reading(&self) -> Permitted<Read> {
        self.pass.reading()
    }

    pub fn frame(&self) -> &Frame {
        self.pass.frame()
    }

    /// Marks the next commit as the action's last, with the sentence that says what it did.
    pub fn last(&self, did: String) -> &Self {
        self.last.set(Some(did));
        self
    }

    /// For input that carries on from the one before, as a word's keys do, and is waited for with it.
    pub(crate) fn carrying_on(self, carries_on: bool) -> Self {
        Self { is_watched: carries_on.into(), ..self }
    }
}

impl Action {
    pub async fn judge<L: Access>(&self, element: &Element) -> Result<Judged<L>> {
        Ok(Judged { element: Some(element.clone()), ..self.judge_frame(&element.frame).await? })
    }

    /// For input that has no element: a dialog's answer, a script, or keys with nothing in focus.
    pub async fn judge_frame<L: Access>(&self, frame: &Frame) -> Result<Judged<L>> {
        let pass = self.admit(frame).await?;
        if L::LEVEL == Level::Full {
            self.gate.approve_scripts_in(&self.call, frame).await?;
        }
        self.guard_requests(frame, L::LEVEL).boxed_local().await?;
        let (is_watched, keys_are_confirmed, last) = Default::default();
        Ok(Judged { pass, element: None, is_watched, keys_are_confirmed, last })
    }
}
