//! The key events that make up a shortcut.

use tabreins_protocol::keys::{Chord, Modifiers};

use super::Keystroke;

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

impl Keystroke {
    /// The modifiers go down one by one, then the key, and all come up in reverse.
    pub fn of(chord: &Chord, mac: bool) -> Vec<Self> {
        let modifiers = chord.modifiers.on_platform(mac);
        let written = Chord { modifiers, key: chord.key.clone() }.to_string();
        let command = MAC_COMMANDS.iter().find(|(keys, _)| mac && *keys == written).map(|(_, command)| *command);
        let (mut downs, mut ups, mut before) = (Vec::new(), Vec::new(), Modifiers::default());
        for (key, held) in modifiers.keys() {
            downs.push(Self::Down { key: key.clone(), modifiers: held, command: None });
            ups.push(Self::Up { key, modifiers: std::mem::replace(&mut before, held) });
        }
        downs.push(Self::Down { key: chord.key.clone(), modifiers, command });
        ups.push(Self::Up { key: chord.key.clone(), modifiers });
        downs.into_iter().chain(ups.into_iter().rev()).collect()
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
        Keystroke::of(&written.parse().unwrap(), mac).into_iter().map(describe).collect()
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
