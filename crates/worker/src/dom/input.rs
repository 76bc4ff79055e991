//! Synthetic mouse and keyboard input. The probe sends the events and performs their default actions.

use tabreins_core::{
    Result,
    driver::{Carry, Keystroke, Pointer, document_gone},
    frame::{Frame, Point},
    probe::{
        Operation,
        drivers::{
            ContinueTab, DragAlong, EndDrag, HeldKeys, KeyEvent, KeyOutcome, KeyStep, KeysSent, MouseStep,
            PointsInFrame, ReadOrigin, SendKeys, SendMouse,
        },
    },
};
use tabreins_protocol::{
    ErrorCode,
    keys::{KeyDef, Modifiers},
    tools::Button,
};

use super::{DomTab, keys::effect_of};

const SYNTHETIC: &str = "The input was synthetic (isTrusted is false), and a page may ignore that.";

fn held_keys(held: Modifiers) -> HeldKeys {
    HeldKeys { ctrl_key: held.ctrl, alt_key: held.alt, shift_key: held.shift, meta_key: held.meta }
}

fn mouse_step(step: &Pointer) -> MouseStep {
    let number = |button| match button {
        Button::Left => 0,
        Button::Middle => 1,
        Button::Right => 2,
    };
    match *step {
        Pointer::Move { .. } => MouseStep::Move,
        Pointer::Down { button, count } => MouseStep::Down { button: number(button), count },
        Pointer::Up { button, count } => MouseStep::Up { button: number(button), count },
        Pointer::Wheel { right, down } => MouseStep::Wheel { right, down },
    }
}

fn key_step(keystroke: &Keystroke, mac: bool) -> KeyStep {
    let event = |down: bool, key: &KeyDef, held: Modifiers| {
        let effect = effect_of(key, held, mac).filter(|_| down);
        let (key_code, held) = (key.key_code, held_keys(held));
        KeyStep::Key(KeyEvent { down, key: key.key.clone(), code: key.code.clone(), key_code, held, effect })
    };
    match keystroke {
        Keystroke::Down { key, modifiers, .. } => event(true, key, *modifiers),
        Keystroke::Up { key, modifiers } => event(false, key, *modifiers),
        Keystroke::Insert(text) => KeyStep::Insert { insert: text.clone() },
    }
}

/// Lets go of the button even when the call is cut short.
struct Drag<'a>(&'a DomTab, Option<Frame>);

impl Drop for Drag<'_> {
    fn drop(&mut self) {
        if let Some(frame) = self.1.take() {
            self.0.later(async move |tab| drop(tab.ask(&frame, EndDrag { drop: false }).await));
        }
    }
}

impl DomTab {
    /// `None` if the input took the document away before it could answer.
    async fn send_input<O: Operation>(&self, judged: &Frame, input: O) -> Result<Option<O::Answer>> {
        // This fails where the input would never have been sent.
        self.ask(judged, ReadOrigin {}).await?;
        self.remark(SYNTHETIC);
        match self.ask(judged, input).await {
            Err(error) if error == document_gone() => Ok(None),
            answer => answer.map(Some),
        }
    }

    pub(super) async fn move_pointer(
        &self,
        judged: &Frame,
        at: Point,
        held: Modifiers,
        steps: &[Pointer],
    ) -> Result<()> {
        if steps.iter().any(|step| matches!(step, Pointer::Down { .. })) {
            self.note_gesture();
        }
        let steps = steps.iter().map(mouse_step).collect();
        self.send_input(judged, SendMouse { at, held: held_keys(held), steps }).await.map(drop)
    }

    pub(super) async fn drag_along(&self, from: &Frame, to: &Frame, lift: &[Point], carry: Carry<'_>) -> Result<()> {
        if from.id != to.id {
            return Err(ErrorCode::Unsupported
                .with("without a debugger a drag cannot leave its frame. Look for another way to move the item."));
        }
        let mut drag = Drag(self, Some(from.clone()));
        let follow = async |path: &[Point], press: bool| {
            let path = self.points_in(from, path).await?;
            self.send_input(from, DragAlong { path, press }).await?.ok_or_else(document_gone)
        };
        follow(lift, true).await?;
        follow(&carry.await?, false).await?;
        drag.1 = None;
        self.send_input(to, EndDrag { drop: true }).await.map(drop)
    }

    /// Points of the top frame, as `frame` measures them.
    async fn points_in(&self, frame: &Frame, points: &[Point]) -> Result<Vec<Point>> {
        let Some(parent) = &frame.parent else { return Ok(points.to_vec()) };
        let parent = self.frame(parent).ok_or_else(document_gone)?;
        let points = Box::pin(self.points_in(&parent, points)).await?;
        let node = self.element_around(&parent, &frame.id).await?;
        self.ask(&parent, PointsInFrame { node, points }).await
    }

    pub(super) async fn dispatch_keys(&self, judged: &Frame, mut keys: &[Keystroke]) -> Result<()> {
        self.note_gesture();
        let mut refusal = None;
        while !keys.is_empty() {
            let steps = keys.iter().map(|keystroke| key_step(keystroke, self.on_mac.get() == Some(true))).collect();
            let Some(KeysSent { taken, outcome }) = self.send_input(judged, SendKeys { steps }).await? else { break };
            let (done, rest) = keys.split_at(taken.clamp(1, keys.len()));
            keys = rest;
            let why = match outcome {
                Some(KeyOutcome::Clipboard) => "synthetic keys cannot reach the clipboard. `fill` takes text at once.",
                Some(KeyOutcome::Segments) => "synthetic keys cannot edit a date or time field. Use `fill`.",
                outcome => {
                    let backwards = matches!(done.last(), Some(Keystroke::Down { modifiers, .. }) if modifiers.shift);
                    self.carry_focus(judged.clone(), outcome, backwards).await?;
                    continue;
                }
            };
            // The keys that are down still come up.
            keys = &keys[..keys.iter().take_while(|key| matches!(key, Keystroke::Up { .. })).count()];
            refusal = Some(ErrorCode::Unsupported.with(why).and("The keys before that one were sent."));
        }
        refusal.map_or(Ok(()), Err)
    }

    /// Takes Tab across the edges of frames. Only the focus moves; the gate judges where the next key lands.
    async fn carry_focus(&self, mut frame: Frame, mut outcome: Option<KeyOutcome>, backwards: bool) -> Result<()> {
        loop {
            let (next, after) = match (outcome, frame.parent.as_ref().and_then(|parent| self.frame(parent))) {
                (Some(KeyOutcome::Enters(node)), _) => {
                    let child = self.frame_inside(&frame, node).await?.and_then(|child| self.frame(&child));
                    let Some(child) = child.filter(|child| !child.failed) else { return Ok(()) };
                    (child, None)
                }
                (Some(KeyOutcome::Leaves), Some(parent)) => {
                    let holder = self.element_around(&parent, &frame.id).await?;
                    (parent, Some(holder))
                }
                _ => return Ok(()),
            };
            outcome = self.ask(&next, ContinueTab { after, backwards }).await.unwrap_or_default();
            frame = next;
        }
    }
}
