//! Sending keys, a few at a time, to wherever the focus has got to.

use std::time::Duration;

use futures::FutureExt;
use tabreins_protocol::{ErrorCode, Part};

use super::KeyPress;
use crate::{
    Result,
    action::{Action, Judged, trigger_of},
    driver::Keystroke,
    frame::{DocumentId, Frame},
    gate::{Act, Piece},
    view::Element,
};

/// A key that has been sent cannot be called back, and the person's click on Stop queues behind it.
const KEYS_AT_ONCE: usize = 6;

/// Keys on their way into the page.
pub(super) struct Sending<'a> {
    action: &'a Action,
    frame: Frame,
    element: Option<Element>,
    /// No key has been sent since `frame` and `element` had the focus.
    focus_is_known: bool,
    confined_to: Option<DocumentId>,
    /// How long each key stays down.
    hold: Duration,
    count: KeyCount,
    /// "characters" or "keys".
    unit: &'static str,
}

#[derive(Default)]
struct KeyCount {
    all: usize,
    sent: usize,
    /// Those of the sent ones that the page has taken.
    arrived: usize,
}

/// A deadline, Stop or a dialog ends a call by dropping it.
impl Drop for Sending<'_> {
    fn drop(&mut self) {
        let (KeyCount { all, sent, arrived }, unit) = (&self.count, self.unit);
        if *sent == 0 || sent == all {
            return;
        }
        let perhaps =
            if sent > arrived { format!(", and perhaps up to {} more", sent - arrived) } else { String::new() };
        self.action.say(Part::Note(if self.confined_to.is_none() && self.action.recorded().private.is_empty() {
            format!("Typed the first {arrived} of {all} {unit}{perhaps}. The rest was not sent.")
        } else {
            // The length of a secret is a secret.
            format!("Typed only some of the {unit}. The rest was not sent.")
        }));
    }
}

impl<'a> Sending<'a> {
    /// With `confined`, the keys may not follow the focus into another document.
    pub fn new(action: &'a Action, frame: Frame, element: Option<Element>, confined: bool, unit: &'static str) -> Self {
        let confined_to = confined.then(|| frame.document.clone());
        Self {
            action,
            frame,
            element,
            focus_is_known: true,
            confined_to,
            hold: Duration::ZERO,
            count: KeyCount::default(),
            unit,
        }
    }

    pub fn holding(mut self, hold: Duration) -> Self {
        self.hold = hold;
        self
    }

    /// One field at a time, since each may take what must be hidden.
    pub async fn send(&mut self, keys: &[KeyPress], did: impl Fn() -> String) -> Result<()> {
        self.count.all = keys.len();
        let (action, leaves_field) = (self.action, |press: &KeyPress| press.typed.is_none() && press.may_move_focus());
        for keys in keys.split_inclusive(leaves_field) {
            let pieces = Piece::joined(keys.iter().filter_map(|press| press.typed.clone()));
            let judged = self.judge_focus(!pieces.is_empty()).await?;
            let private = action.private_input(&judged, 0, &pieces);
            // What the field made of a private value must be known before Enter sends it.
            let holds_back = private.is_some() && keys.last().is_some_and(leaves_field);
            let (inside, leaving) = keys.split_at(keys.len() - usize::from(holds_back));
            action.before_typing(&judged, private.as_ref()).await?;
            self.press(inside, &did).await?;
            action.after_typing(&judged, private.as_ref()).await?;
            self.press(leaving, &did).await?;
        }
        Ok(())
    }

    async fn judge_focus(&mut self, takes_text: bool) -> Result<Judged<Act>> {
        if !std::mem::replace(&mut self.focus_is_known, true) {
            self.action.finish_loading().await?;
            let (frame, node) = self.action.focus(true).await?;
            let known = self.element.take().filter(|it| Some(it.node) == node && it.frame.document == frame.document);
            self.element = match (known, node) {
                // Only the field tells whether its text must be hidden.
                (None, Some(node)) if takes_text => Some(self.action.element_at(&frame, node).await?),
                (known, _) => known,
            };
            self.frame = frame;
        }
        if self.confined_to.as_ref().is_some_and(|document| *document != self.frame.document) {
            return Err(ErrorCode::Rejected.with(
                "the focus left the document part way, so the rest was not sent. Send it in a call of its own.",
            ));
        }
        let judged = match &self.element {
            Some(element) => self.action.judge(element).await?,
            None => self.action.judge_frame(&self.frame).await?,
        };
        Ok(judged.carrying_on(self.count.sent > 0))
    }

    /// Keys go out together, but only up to one that may move the focus: the gate must judge where the next ones land.
    async fn press(&mut self, keys: &[KeyPress], did: impl Fn() -> String) -> Result<()> {
        let action = self.action;
        let all_permitted = action.frames().iter().all(|frame| action.gate.check::<Act>(&action.call, frame).is_ok());
        let runs = keys.split_inclusive(|press| !all_permitted || press.may_move_focus());
        // A key that can work a control goes alone, since the keys before it may have moved the focus to one.
        let is_guarded = action.is_guarded();
        let goes_alone = |press: &KeyPress| is_guarded && trigger_of(&press.strokes).is_some();
        let runs = runs.flat_map(|run| run.chunk_by(|one, next| !goes_alone(one) && !goes_alone(next)));
        let at_once = if self.hold.is_zero() { KEYS_AT_ONCE } else { 1 };
        for run in runs.flat_map(|run| run.chunks(at_once)).collect::<Vec<_>>() {
            let judged = self.judge_focus(false).await?;
            let strokes: Vec<_> = run.iter().flat_map(|press| press.strokes.clone()).collect();
            action.confirm_keys(&judged, &strokes).await?;
            (self.count.sent, self.focus_is_known) = (self.count.sent + run.len(), false);
            let judged = if self.count.sent == self.count.all { judged.last(did()) } else { &judged };
            if self.hold.is_zero() {
                action.send_keys(judged, &strokes).await?;
            } else {
                hold_down(action, judged, &strokes, self.hold).await?;
            }
            self.count.arrived = self.count.sent;
            if run.iter().any(|press| press.is_of("Tab")) {
                action.let_focus_land().await;
            }
        }
        Ok(())
    }
}

/// Lets keys come up even when the call is cut short.
struct HeldKeys<'a> {
    action: &'a Action,
    judged: &'a Judged<Act>,
    ups: &'a [Keystroke],
}

impl Drop for HeldKeys<'_> {
    fn drop(&mut self) {
        self.action.send_keys(self.judged, self.ups).now_or_never();
    }
}

async fn hold_down(action: &Action, judged: &Judged<Act>, strokes: &[Keystroke], hold: Duration) -> Result<()> {
    let (downs, ups) = strokes.split_at(strokes.iter().take_while(|it| matches!(it, Keystroke::Down { .. })).count());
    let held = HeldKeys { action, judged, ups };
    action.send_keys(judged, downs).await?;
    action.call.clock().sleep(hold).await;
    std::mem::forget(held);
    action.unless_leaving(action.send_keys(judged, ups)).await.map(drop)
}
