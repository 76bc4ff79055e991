//! What the browser would do for a key, which it does not for a synthetic one.

use serde::Serialize;
use tabreins_protocol::keys::{KeyDef, Modifiers};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Character,
    Word,
    Line,
    LineBoundary,
    Page,
    DocumentBoundary,
}

/// The probe does it to whatever has the focus: Enter submits a form, presses a button or breaks a line.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum KeyEffect {
    Type { text: char },
    Enter { soft: bool },
    Tab { backwards: bool },
    Escape,
    Erase { forward: bool, by: Unit },
    Move { forward: bool, by: Unit, extend: bool },
    Command { name: &'static str },
    Clipboard,
}

pub fn effect_of(key: &KeyDef, held: Modifiers, mac: bool) -> Option<KeyEffect> {
    let (command, by_word) = if mac { (held.meta, held.alt) } else { (held.ctrl && !held.alt, held.ctrl) };
    let (plain, to_edge) = (!held.make_a_shortcut(), mac && held.meta);
    let forward = matches!(key.key.as_str(), "ArrowRight" | "ArrowDown" | "End" | "PageDown" | "Delete");
    let across = match (to_edge, by_word) {
        (true, _) => Unit::LineBoundary,
        (_, true) => Unit::Word,
        _ => Unit::Character,
    };
    let step = |by| KeyEffect::Move { forward, by, extend: held.shift };
    Some(match key.code.as_str() {
        "Enter" if plain => KeyEffect::Enter { soft: held.shift },
        "Tab" if plain => KeyEffect::Tab { backwards: held.shift },
        "Escape" => KeyEffect::Escape,
        "Backspace" | "Delete" => KeyEffect::Erase { forward, by: across },
        "ArrowLeft" | "ArrowRight" if plain || by_word || to_edge => step(across),
        "ArrowUp" | "ArrowDown" if to_edge => step(Unit::DocumentBoundary),
        "ArrowUp" | "ArrowDown" if plain => step(Unit::Line),
        "Home" | "End" => step(if command { Unit::DocumentBoundary } else { Unit::LineBoundary }),
        "PageUp" | "PageDown" if plain => step(Unit::Page),
        "KeyA" if command => KeyEffect::Command { name: "selectAll" },
        "KeyZ" if command => KeyEffect::Command { name: if held.shift { "redo" } else { "undo" } },
        "KeyY" if command && !mac => KeyEffect::Command { name: "redo" },
        "KeyC" | "KeyX" | "KeyV" if command => KeyEffect::Clipboard,
        "Insert" if command || held.shift => KeyEffect::Clipboard,
        _ => KeyEffect::Type { text: key.text.filter(|_| plain)? },
    })
}
