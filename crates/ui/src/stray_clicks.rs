//! A click counts only for the control that the person aimed at. Wherever one control takes another's place under the
//! pointer, on any screen, the click that was meant for the first does nothing. Stop is never held back.

use std::{cell::RefCell, rc::Rc};

use sycamore::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, MouseEvent};

use crate::prompt::ARMING_MS;

/// A hand that rests on a mouse still moves it this far.
const TREMOR_PX: i32 = 3;

#[derive(Default)]
struct PointerState {
    /// Where on the page it last moved to, and the name of the control there.
    aim: Option<((i32, i32), String)>,
    /// When a control of another name came under it there.
    replaced_ms: Option<f64>,
    /// What the first click of a double click went to.
    pressed: Option<Element>,
}

impl PointerState {
    fn rests(&self, event: &MouseEvent) -> bool {
        let is_near = |(x, y): (i32, i32)| (event.page_x() - x).abs().max((event.page_y() - y).abs()) <= TREMOR_PX;
        self.aim.as_ref().is_some_and(|(point, _)| is_near(*point))
    }

    /// Browsers also report entering a control that has come to the pointer.
    fn hover(&mut self, event: &MouseEvent) {
        let (rests, name) = (self.rests(event), control_of(event).map(|control| name_of(&control)));
        match (&mut self.aim, name) {
            (Some((_, aimed_at)), Some(name)) if rests && *aimed_at != name => {
                (*aimed_at, self.replaced_ms) = (name, Some(event.time_stamp()));
            }
            _ if rests => {}
            (_, name) => {
                (self.aim, self.replaced_ms) = (name.map(|name| ((event.page_x(), event.page_y()), name)), None)
            }
        }
    }

    fn click(&mut self, event: &MouseEvent) {
        let control = control_of(event);
        let is_stray = match event.detail() {
            // From the keyboard, which aims by focus.
            0 => false,
            1 => {
                self.hover(event);
                self.pressed = control.clone();
                self.replaced_ms.is_some_and(|since| event.time_stamp() - since < ARMING_MS.into())
            }
            _ => self.pressed != control,
        };
        // A footer's buttons are disabled for a moment instead, which the person can see.
        let is_exempt = if event.detail() == 1 { ".stop, footer *" } else { ".stop" };
        if is_stray && control.is_some_and(|control| !control.matches(is_exempt).unwrap_or(false)) {
            self.pressed = None;
            event.prevent_default();
            event.stop_propagation();
        }
    }
}

pub fn ignore() -> Result<(), JsValue> {
    let pointer = Rc::new(RefCell::new(PointerState::default()));
    let listen = |kind, hear: fn(&mut PointerState, &MouseEvent)| {
        let pointer = pointer.clone();
        let listener = Closure::<dyn Fn(MouseEvent)>::new(move |event| hear(&mut pointer.borrow_mut(), &event));
        window().add_event_listener_with_callback_and_bool(kind, listener.into_js_value().unchecked_ref(), true)
    };
    listen("mousemove", PointerState::hover)?;
    listen("mouseover", PointerState::hover)?;
    listen("click", PointerState::click)
}

fn control_of(event: &MouseEvent) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest("button, a, label").ok()?
}

fn name_of(control: &Element) -> String {
    control.get_attribute("aria-label").or_else(|| control.text_content()).unwrap_or_default()
}
