//! What the browser would do for a key, which it does not for a synthetic one.

use tabreins_core::probe::drivers::{KeyEffect, TextUnit};
use tabreins_protocol::keys::{KeyDef, Modifiers};

pub fn effect_of(key: &KeyDef, held: Modifiers, mac: bool) -> Option<KeyEffect> {
    let (command, by_word) = if mac { (held.meta, held.alt) } else { (held.ctrl && !held.alt, held.ctrl) };
    let (plain, to_edge) = (!held.make_a_shortcut(), mac && held.meta);
    let forward = matches!(key.key.as_str(), "ArrowRight" | "ArrowDown" | "End" | "PageDown" | "Delete");
    let across = match (to_edge, by_word) {
        (true, _) => TextUnit::Lineboundary,
        (_, true) => TextUnit::Word,
        _ => TextUnit::Character,
    };
    let step = |by| KeyEffect::Move { forward, by, extend: held.shift };
    Some(match key.code.as_str() {
        "Enter" if plain && key.text.is_some() => KeyEffect::Enter { soft: held.shift },
        "Tab" if plain => KeyEffect::Tab { backwards: held.shift },
        "Escape" => KeyEffect::Escape,
        "Backspace" | "Delete" => KeyEffect::Erase { forward, by: across },
        "ArrowLeft" | "ArrowRight" if plain || by_word || to_edge => step(across),
        "ArrowUp" | "ArrowDown" if to_edge => step(TextUnit::Documentboundary),
        "ArrowUp" | "ArrowDown" if plain => step(TextUnit::Line),
        "Home" | "End" => step(if command { TextUnit::Documentboundary } else { TextUnit::Lineboundary }),
        "PageUp" | "PageDown" if plain => step(TextUnit::Page),
        "KeyA" if command => KeyEffect::SelectAll,
        "KeyZ" if command && held.shift => KeyEffect::Redo,
        "KeyZ" if command => KeyEffect::Undo,
        "KeyY" if command && !mac => KeyEffect::Redo,
        "KeyC" | "KeyX" | "KeyV" if command => KeyEffect::Clipboard,
        "Insert" if command || held.shift => KeyEffect::Clipboard,
        _ => KeyEffect::Type { text: key.text.filter(|_| plain)? },
    })
}
