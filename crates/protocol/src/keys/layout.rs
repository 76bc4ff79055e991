//! What each key of a US keyboard sends.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyDef {
    /// `KeyboardEvent.key`.
    pub key: String,
    /// `KeyboardEvent.code`; empty for a character that the layout lacks.
    pub code: String,
    /// `KeyboardEvent.keyCode`.
    pub key_code: u32,
    /// What it types.
    pub text: Option<char>,
    pub needs_shift: bool,
}

/// Key, key code, and other names that people use for it.
const NAMED: &[(&str, u32, &[&str])] = &[
    ("Backspace", 8, &[]),
    ("Tab", 9, &[]),
    ("Enter", 13, &["return", "kpenter", "numpadenter"]),
    ("Shift", 16, &[]),
    ("Control", 17, &["ctrl"]),
    ("Alt", 18, &["option"]),
    ("Pause", 19, &[]),
    ("CapsLock", 20, &[]),
    ("Escape", 27, &["esc"]),
    ("PageUp", 33, &["pgup"]),
    ("PageDown", 34, &["pgdn"]),
    ("End", 35, &[]),
    ("Home", 36, &[]),
    ("ArrowLeft", 37, &["left"]),
    ("ArrowUp", 38, &["up"]),
    ("ArrowRight", 39, &["right"]),
    ("ArrowDown", 40, &["down"]),
    ("Insert", 45, &["ins"]),
    ("Delete", 46, &["del"]),
    ("Meta", 91, &["cmd", "command", "super", "win"]),
    ("ContextMenu", 93, &["menu"]),
];

/// Code, key code, and the characters without and with Shift.
const PUNCTUATION: &[(&str, u32, char, char)] = &[
    ("Space", 32, ' ', ' '),
    ("Semicolon", 186, ';', ':'),
    ("Equal", 187, '=', '+'),
    ("Comma", 188, ',', '<'),
    ("Minus", 189, '-', '_'),
    ("Period", 190, '.', '>'),
    ("Slash", 191, '/', '?'),
    ("Backquote", 192, '`', '~'),
    ("BracketLeft", 219, '[', '{'),
    ("Backslash", 220, '\\', '|'),
    ("BracketRight", 221, ']', '}'),
    ("Quote", 222, '\'', '"'),
];

fn printing_keys() -> impl Iterator<Item = (String, u32, char, char)> {
    let letters = ('A'..='Z').map(|upper| (format!("Key{upper}"), upper.into(), upper.to_ascii_lowercase(), upper));
    let digits =
        ('0'..='9').zip(")!@#$%^&*(".chars()).map(|(digit, up)| (format!("Digit{digit}"), digit.into(), digit, up));
    letters.chain(digits).chain(PUNCTUATION.iter().map(|&(code, number, plain, up)| (code.into(), number, plain, up)))
}

impl KeyDef {
    /// The key that types this character.
    pub fn typing(character: char) -> Self {
        let (key, text) = (character.to_string(), Some(character));
        match printing_keys().find(|(_, _, plain, shifted)| [*plain, *shifted].contains(&character)) {
            Some((code, key_code, plain, _)) => Self { key, code, key_code, text, needs_shift: character != plain },
            None => Self { key, code: String::new(), key_code: 0, text, needs_shift: false },
        }
    }

    /// A key by its character, name or code, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let mut characters = name.chars();
        if let (Some(only), None) = (characters.next(), characters.next()) {
            return Some(Self::typing(only));
        }
        let name = name.to_lowercase().replace(['_', '-'], "");
        if let Some((key, key_code, _)) =
            NAMED.iter().find(|(key, _, others)| key.eq_ignore_ascii_case(&name) || others.contains(&name.as_str()))
        {
            return Some(Self::control(key, *key_code));
        }
        if let Some(number @ 1..=24) = name.strip_prefix('f').and_then(|digits| digits.parse::<u32>().ok()) {
            return Some(Self::control(&format!("F{number}"), 111 + number));
        }
        match name.as_str() {
            "plus" => Some(Self::typing('+')),
            "spacebar" => Some(Self::typing(' ')),
            _ => printing_keys().find(|(code, ..)| code.eq_ignore_ascii_case(&name)).map(|key| Self::typing(key.2)),
        }
    }

    pub(super) fn control(key: &str, key_code: u32) -> Self {
        let side = if matches!(key, "Shift" | "Control" | "Alt" | "Meta") { "Left" } else { "" };
        let text = (key == "Enter").then_some('\r');
        Self { key: key.into(), code: format!("{key}{side}"), key_code, text, needs_shift: false }
    }

    /// What the same physical key sends with Shift held, or without it.
    pub fn with_shift(&self, held: bool) -> Self {
        match printing_keys().find(|(code, ..)| *code == self.code) {
            Some((_, _, plain, shifted)) => Self::typing(if held { shifted } else { plain }),
            None => self.clone(),
        }
    }
}
