//! A mouse button that stays down, whether the page follows the pointer itself or starts an HTML5 drag.

use std::time::Duration;

use futures::{FutureExt, future::LocalBoxFuture};
use serde_json::{Value, json};
use tabreins_core::{
    Result,
    driver::{DragStep, HeldButton, Pointer, document_gone},
    frame::{Frame, Point, Spot},
    probe::drivers::WithholdClick,
};
use tabreins_protocol::keys::Modifiers;
use wasm_bindgen_futures::spawn_local;

use super::{
    CdpTab, Link,
    input::{bits, send_pointer},
};

/// A page that is frozen never answers.
const LETTING_GO: Duration = Duration::from_secs(1);

pub(super) struct Drag {
    held: HeldButton,
    pressed_at: (Link, Point),
    /// What an HTML5 drag carries, once the page has started one.
    pub data: Option<Value>,
    has_entered: bool,
}

impl CdpTab {
    pub(super) fn button_down(&self) -> Option<HeldButton> {
        let live = self.live.borrow();
        let drag = live.drag.as_ref().filter(|drag| live.frames.link_to_judged(&drag.held.frame).is_ok())?;
        Some(HeldButton { carries_data: drag.data.is_some(), ..drag.held.clone() })
    }

    pub(super) async fn take_drag_step(
        &self,
        judged: &Frame,
        at: &Spot,
        held: Modifiers,
        step: DragStep,
    ) -> Result<()> {
        let (link, point) = self.route_pointer(judged, at)?;
        if let DragStep::Down(button) = step {
            // An HTML5 drag would otherwise be handed to the system, which knows no hidden tab.
            self.root.post("Input.setInterceptDrags", json!({"enabled": true}));
            let down =
                HeldButton { button, modifiers: held, frame: judged.clone(), at: at.outer(), carries_data: false };
            self.live.borrow_mut().drag =
                Some(Drag { held: down, pressed_at: (link, point), data: None, has_entered: false });
            let steps = [Pointer::Move { held: None }, Pointer::Down { button, count: 1 }];
            return self.move_pointer(judged, at, held, &steps).await;
        }
        let mut drag = self.live.borrow_mut().drag.take().ok_or_else(document_gone)?;
        drag.held.at = at.outer();
        let (button, mut sent) = (drag.held.button, Vec::new());
        if drag.data.is_none() {
            let event = if step == DragStep::Up {
                Pointer::Up { button, count: 1 }
            } else {
                Pointer::Move { held: Some(button) }
            };
            sent.push(send_pointer(&link, point, held, event).boxed_local());
        } else {
            let entering = (!std::mem::replace(&mut drag.has_entered, true)).then_some("dragEnter");
            let kinds = entering.into_iter().chain([if step == DragStep::Up { "drop" } else { "dragOver" }]);
            sent.extend(kinds.map(|kind| self.send_drag_event(&drag, held, kind)));
        }
        if step == DragStep::Up {
            self.root.post("Input.setInterceptDrags", json!({"enabled": false}));
        } else {
            self.live.borrow_mut().drag = Some(drag);
        }
        futures::future::try_join_all(sent).await.map(drop)
    }

    /// Nothing is clicked or dropped: the button comes up where it went down.
    pub(super) fn cancel_drag(&self) -> LocalBoxFuture<'static, ()> {
        let drag = self.live.borrow_mut().drag.take();
        let Some((drag, tab)) = drag.zip(self.me.upgrade()) else { return async {}.boxed_local() };
        self.root.post("Input.setInterceptDrags", json!({"enabled": false}));
        let cancelling = async move {
            let (HeldButton { button, modifiers, frame, .. }, (link, point)) = (&drag.held, &drag.pressed_at);
            let sent = if drag.data.is_some() {
                tab.send_drag_event(&drag, *modifiers, "dragCancel")
            } else {
                tab.clock.within(LETTING_GO, tab.ask(frame, WithholdClick {})).await;
                let back = send_pointer(link, *point, *modifiers, Pointer::Move { held: Some(*button) });
                let up = send_pointer(link, *point, *modifiers, Pointer::Up { button: *button, count: 1 });
                futures::future::try_join(back, up).map(|sent| sent.map(drop)).boxed_local()
            };
            tab.clock.within(LETTING_GO, sent).await;
        };
        let cancelled = cancelling.boxed_local().shared();
        spawn_local(cancelled.clone());
        cancelled.boxed_local()
    }

    fn send_drag_event(&self, drag: &Drag, held: Modifiers, kind: &str) -> LocalBoxFuture<'static, Result<()>> {
        let Point { x, y } = drag.held.at;
        let event = json!({"type": kind, "x": x, "y": y, "data": drag.data, "modifiers": bits(held)});
        self.root.send("Input.dispatchDragEvent", event).boxed_local()
    }
}
