//! Leave to act on one element. Whatever the person must be asked before input is sent belongs here.

use std::cell::Cell;

use futures::FutureExt;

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
        self.guard_requests(frame, L::LEVEL).boxed_local().await?;
        Ok(Judged { pass, element: None, is_watched: Cell::default(), last: Cell::default() })
    }
}
