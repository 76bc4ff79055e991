//! Synthetic mouse and keyboard input. The probe sends the events and performs their default actions.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use tabreins_core::{
    Result,
    driver::{DragStep, HeldButton, Keystroke, Pointer, document_gone},
    frame::{Frame, Point, Spot},
    probe::{
        Operation,
        drivers::{
            CancelDrag, ContinueTab, HeldKeys, KeyEvent, KeyOutcome, KeyStep, KeysSent, MouseStep, ReadOrigin,
            SendDrag, SendKeys, SendMouse,
        },
    },
};
use tabreins_protocol::{
    ErrorCode,
    keys::{KeyDef, Modifiers},
    tools::Button,
};
use wasm_bindgen_futures::spawn_local;

use super::{DomTab, keys::effect_of};

/// A page that is frozen never answers.
const LETTING_GO: Duration = Duration::from_secs(1);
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

    pub(super) async fn take_drag_step(
        &self,
        judged: &Frame,
        at: &Spot,
        held: Modifiers,
        step: DragStep,
    ) -> Result<()> {
        let down = match step {
            DragStep::Down(button) => {
                HeldButton { button, modifiers: held, frame: judged.clone(), at: at.outer(), carries_data: false }
            }
            _ => HeldButton { at: at.outer(), ..self.live.borrow_mut().held_button.take().ok_or_else(document_gone)? },
        };
        let event = match step {
            DragStep::Down(button) => Pointer::Down { button, count: 1 },
            DragStep::Move => Pointer::Move { held: Some(down.button) },
            DragStep::Up => Pointer::Up { button: down.button, count: 1 },
        };
        if step != DragStep::Move {
            self.note_gesture();
        }
        self.live.borrow_mut().held_button = Some(down).filter(|_| step != DragStep::Up);
        self.send_input(judged, SendDrag { at: at.inner(), held: held_keys(held), step: mouse_step(&event) })
            .await
            .map(drop)
    }

    pub(super) fn cancel_drag(&self) -> LocalBoxFuture<'static, ()> {
        let held = self.live.borrow_mut().held_button.take();
        let Some((held, tab)) = held.zip(self.me.upgrade()) else { return async {}.boxed_local() };
        let asked = async move { drop(tab.ask(&held.frame, CancelDrag {}).await) };
        let cancelled = self.clock().within(LETTING_GO, asked).map(drop).boxed_local().shared();
        spawn_local(cancelled.clone());
        cancelled.boxed_local()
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
