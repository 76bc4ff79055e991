//! Key presses as a real keyboard sends them, and the frame that they will land in.

use std::time::Duration;

use serde::Deserialize;
use tabreins_protocol::{
    ErrorCode, ToolError,
    keys::{Chord, Modifiers},
};

use super::Page;
use crate::{
    Result,
    driver::{Frame, Keystroke, NodeId},
    gate::{Act, Permitted, Read},
};

/// On macOS the system, not the page, turns these keys into editing commands.
const MAC_COMMANDS: &[(&str, &str)] = &[
    ("meta+a", "selectAll"),
    ("meta+c", "copy"),
    ("meta+x", "cut"),
    ("meta+v", "paste"),
    ("meta+z", "undo"),
    ("meta+shift+Z", "redo"),
    ("meta+Backspace", "deleteToBeginningOfLine"),
    ("alt+Backspace", "deleteWordBackward"),
    ("alt+Delete", "deleteWordForward"),
    ("Backspace", "deleteBackward"),
    ("Delete", "deleteForward"),
    ("ArrowLeft", "moveLeft"),
    ("ArrowRight", "moveRight"),
    ("ArrowUp", "moveUp"),
    ("ArrowDown", "moveDown"),
    ("shift+ArrowLeft", "moveLeftAndModifySelection"),
    ("shift+ArrowRight", "moveRightAndModifySelection"),
    ("shift+ArrowUp", "moveUpAndModifySelection"),
    ("shift+ArrowDown", "moveDownAndModifySelection"),
    ("alt+ArrowLeft", "moveWordLeft"),
    ("alt+ArrowRight", "moveWordRight"),
    ("alt+shift+ArrowLeft", "moveWordLeftAndModifySelection"),
    ("alt+shift+ArrowRight", "moveWordRightAndModifySelection"),
    ("meta+ArrowLeft", "moveToLeftEndOfLine"),
    ("meta+ArrowRight", "moveToRightEndOfLine"),
    ("meta+ArrowUp", "moveToBeginningOfDocument"),
    ("meta+ArrowDown", "moveToEndOfDocument"),
    ("meta+shift+ArrowLeft", "moveToLeftEndOfLineAndModifySelection"),
    ("meta+shift+ArrowRight", "moveToRightEndOfLineAndModifySelection"),
    ("meta+shift+ArrowUp", "moveToBeginningOfDocumentAndModifySelection"),
    ("meta+shift+ArrowDown", "moveToEndOfDocumentAndModifySelection"),
];

/// The modifiers go down one by one, then the key, and all come up in reverse.
pub(crate) fn keystrokes(chord: &Chord, mac: bool) -> Vec<Keystroke> {
    let modifiers = chord.modifiers.on_platform(mac);
    let written = Chord { modifiers, key: chord.key.clone() }.to_string();
    let command = MAC_COMMANDS.iter().find(|(keys, _)| mac && *keys == written).map(|(_, command)| *command);
    let (mut downs, mut ups, mut before) = (Vec::new(), Vec::new(), Modifiers::default());
    for (key, held) in modifiers.keys() {
        downs.push(Keystroke::Down { key: key.clone(), modifiers: held, command: None });
        ups.push(Keystroke::Up { key, modifiers: std::mem::replace(&mut before, held) });
    }
    downs.push(Keystroke::Down { key: chord.key.clone(), modifiers, command });
    ups.push(Keystroke::Up { key: chord.key.clone(), modifiers });
    downs.into_iter().chain(ups.into_iter().rev()).collect()
}

/// Past the last control the focus leaves the page, and so never lands.
const FOCUS_TRANSIT: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Focused {
    node: NodeId,
    holds_frame: bool,
}

impl Page {
    /// The frame that has the keyboard, and its focused element if there is one.
    pub(crate) async fn focus(&self) -> Result<(Frame, Option<NodeId>)> {
        let mut frame = self.top()?;
        loop {
            match self.focus_in(&self.admit(&frame).await?).await? {
                (_, Some(child)) => frame = child,
                (node, None) => return Ok((frame, node)),
            }
        }
    }

    /// A document's focused element, and the frame that it holds if it holds one.
    async fn focus_in(&self, pass: &Permitted<Read>) -> Result<(Option<NodeId>, Option<Frame>)> {
        let focused: Option<Focused> = self.probe(pass, "focused", &()).await?;
        let child = match &focused {
            Some(Focused { node, holds_frame: true }) => self.child_frame(pass, *node).await?,
            _ => None,
        };
        Ok((focused.map(|focused| focused.node), child))
    }

    /// On its way to another process the focus is nowhere for a moment, and a key sent then would land unjudged.
    pub(crate) async fn let_focus_land(&self) {
        let frames = self.frames();
        if frames.iter().all(|frame| frame.origin == frames[0].origin) {
            return;
        }
        let landed = async |_| {
            let mut frame = self.top()?;
            loop {
                match self.focus_in(&self.readable(&frame)?).await? {
                    (_, Some(child)) => frame = child,
                    (node, None) => return node.ok_or_else(|| ErrorCode::NotFound.with("nothing has the focus.")),
                }
            }
        };
        let patience =
            |error: &ToolError| if error.code == ErrorCode::NotFound { FOCUS_TRANSIT } else { Duration::ZERO };
        // Wherever it has got to, the next key is judged there.
        let _ = self.call.retry(patience, landed).await;
    }

    pub(crate) async fn strike(&self, pass: &Permitted<Act>, keys: &[Keystroke]) -> Result<()> {
        self.call.sending_input();
        self.driver().strike(pass, keys).await
    }

    /// Presses one key, written as an agent would write it.
    pub(crate) async fn press_key(&self, pass: &Permitted<Act>, written: &str) -> Result<()> {
        self.strike(pass, &keystrokes(&written.parse()?, self.driver().on_mac())).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(written: &str, mac: bool) -> Vec<String> {
        let describe = |keystroke| match keystroke {
            Keystroke::Down { key, command, .. } => format!("down {} {}", key.key, command.unwrap_or("-")),
            Keystroke::Up { key, modifiers } => format!("up {} {}", key.key, modifiers.make_a_shortcut()),
            Keystroke::Insert(text) => text,
        };
        keystrokes(&written.parse().unwrap(), mac).into_iter().map(describe).collect()
    }

    #[test]
    fn a_shortcut_follows_the_platform() {
        assert_eq!(sent("mod+a", false), ["down Control -", "down a -", "up a true", "up Control false"]);
        assert_eq!(sent("mod+a", true), ["down Meta -", "down a selectAll", "up a true", "up Meta false"]);
    }

    #[test]
    fn every_mac_command_can_be_reached() {
        for (keys, command) in MAC_COMMANDS {
            assert!(sent(keys, true).iter().any(|line| line.ends_with(command)), "{keys}");
        }
    }
}
