//! Trusted mouse and keyboard input. Events are sent together and awaited afterwards: one by one, each waits for a frame.

use futures::future::try_join_all;
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{AGENTS_MOUSE_MARK, Keystroke, Pointer},
    frame::{Frame, Point, Spot},
};
use tabreins_protocol::{
    keys::{KeyDef, Modifiers},
    tools::Button,
};

use super::{CdpTab, Link};

pub(super) fn bits(held: Modifiers) -> u8 {
    u8::from(held.alt) | u8::from(held.ctrl) << 1 | u8::from(held.meta) << 2 | u8::from(held.shift) << 3
}

pub(super) fn send_pointer(
    link: &Link,
    at: Point,
    held: Modifiers,
    step: Pointer,
) -> impl Future<Output = Result<()>> + use<> {
    let bit = |button| match button {
        Button::Left => 1,
        Button::Right => 2,
        Button::Middle => 4,
    };
    let mut event = match step {
        Pointer::Move { held: None } => json!({"type": "mouseMoved"}),
        Pointer::Move { held: Some(button) } => {
            json!({"type": "mouseMoved", "button": button.word(), "buttons": bit(button), "force": 0.5})
        }
        Pointer::Down { button, count } => {
            json!({"type": "mousePressed", "button": button.word(), "buttons": bit(button), "clickCount": count, "force": 0.5})
        }
        Pointer::Up { button, count } => json!({"type": "mouseReleased", "button": button.word(), "clickCount": count}),
        Pointer::Wheel { right, down } => json!({"type": "mouseWheel", "deltaX": right, "deltaY": down}),
    };
    (event["x"], event["y"], event["modifiers"]) = (at.x.into(), at.y.into(), bits(held).into());
    event["tangentialPressure"] = AGENTS_MOUSE_MARK.into();
    link.send("Input.dispatchMouseEvent", event)
}

fn key_event(kind: &str, key: &KeyDef, held: Modifiers) -> Value {
    let location = u8::from(key.code.strip_suffix("Left") == Some(&key.key));
    json!({
        "type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code,
        "modifiers": bits(held), "location": location,
    })
}

impl CdpTab {
    /// The events go to the frame's own process: the browser's map of where frames lie lags behind a scroll.
    pub(super) fn route_pointer(&self, judged: &Frame, at: &Spot) -> Result<(Link, Point)> {
        let frames = &self.live.borrow().frames;
        let link = frames.link_to_judged(judged)?;
        let same_process = at.0.iter().take_while(|(frame, _)| frames.link(frame) == Some(&link));
        let point = same_process.last().map_or(at.inner(), |(_, point)| *point);
        Ok((link, point))
    }

    pub(super) async fn move_pointer(
        &self,
        judged: &Frame,
        at: &Spot,
        held: Modifiers,
        steps: &[Pointer],
    ) -> Result<()> {
        let (link, point) = self.route_pointer(judged, at)?;
        let sent: Vec<_> = steps.iter().map(|step| send_pointer(&link, point, held, *step)).collect();
        try_join_all(sent).await.map(drop)
    }

    pub(super) async fn dispatch_keys(&self, judged: &Frame, keys: &[Keystroke]) -> Result<()> {
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        let send = |keystroke: &Keystroke| match keystroke {
            Keystroke::Down { key, modifiers, command } => {
                let text = key.text.filter(|_| !modifiers.make_a_shortcut());
                let mut event = key_event(if text.is_some() { "keyDown" } else { "rawKeyDown" }, key, *modifiers);
                (event["text"], event["commands"]) =
                    (json!(text.map(String::from).unwrap_or_default()), json!(command.as_slice()));
                link.send("Input.dispatchKeyEvent", event)
            }
            Keystroke::Up { key, modifiers } => {
                link.send("Input.dispatchKeyEvent", key_event("keyUp", key, *modifiers))
            }
            Keystroke::Insert(text) => link.send("Input.insertText", json!({"text": text})),
        };
        // Inserted text bypasses the queue of key events, so it must neither overtake them nor have a key type before it.
        let inserts = |keystroke: &Keystroke| matches!(keystroke, Keystroke::Insert(_));
        for run in keys.chunk_by(|a, b| inserts(a) == inserts(b) || matches!(b, Keystroke::Up { .. })) {
            try_join_all(run.iter().map(send).collect::<Vec<_>>()).await?;
        }
        Ok(())
    }
}
