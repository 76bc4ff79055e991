//! Key presses as they are written: `ctrl+a Backspace`.

mod layout;

use std::{fmt, str::FromStr};

pub use layout::KeyDef;

use crate::{ErrorCode, ToolError, quote::shortened};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub ctrl: bool,
    pub alt: bool,
    pub shift: bool,
    pub meta: bool,
    /// Written `mod`: Command on macOS and Control elsewhere.
    pub primary: bool,
}

impl Modifiers {
    fn add(&mut self, name: &str) -> Result<(), ToolError> {
        let held = match name.to_lowercase().as_str() {
            "ctrl" | "control" => &mut self.ctrl,
            "alt" | "option" | "opt" => &mut self.alt,
            "shift" => &mut self.shift,
            "meta" | "cmd" | "command" | "super" | "win" => &mut self.meta,
            "mod" | "controlormeta" | "cmdorctrl" => &mut self.primary,
            _ => return Err(unknown("modifier", name, "ctrl, alt, shift, meta or mod")),
        };
        *held = true;
        Ok(())
    }

    /// With `mod` turned into the platform's key.
    pub fn on_platform(self, mac: bool) -> Self {
        let (ctrl, meta) = (self.ctrl || (self.primary && !mac), self.meta || (self.primary && mac));
        Self { ctrl, meta, primary: false, ..self }
    }

    /// The keys to hold, in the order of pressing, each with the modifiers in force once it is down.
    pub fn keys(self) -> Vec<(KeyDef, Modifiers)> {
        let all =
            [(self.ctrl, "Control", 17), (self.alt, "Alt", 18), (self.meta, "Meta", 91), (self.shift, "Shift", 16)];
        let mut so_far = Self::default();
        let press = |(_, name, key_code)| so_far.add(name).ok().map(|()| (KeyDef::control(name, key_code), so_far));
        all.into_iter().filter(|(held, ..)| *held).filter_map(press).collect()
    }

    /// Whether a key pressed with these is a shortcut and types nothing.
    pub fn make_a_shortcut(self) -> bool {
        self.ctrl || self.alt || self.meta || self.primary
    }
}

fn unknown(what: &str, name: &str, known: &str) -> ToolError {
    ErrorCode::InvalidArgument.with(format!("unknown {what} {:?}. Use {known}.", shortened(name, 40)))
}

impl FromStr for Modifiers {
    type Err = ToolError;

    /// The names may be joined by anything that is not a letter, so a list written out as text works too.
    fn from_str(written: &str) -> Result<Self, ToolError> {
        let mut modifiers = Self::default();
        let mut names = written.split(|c: char| !c.is_alphanumeric()).filter(|name| !name.is_empty());
        names.try_for_each(|name| modifiers.add(name)).map(|()| modifiers)
    }
}

/// One key with the modifiers held for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Modifiers,
    pub key: KeyDef,
}

impl Chord {
    /// The press that types this character. A line break is Enter, and a tab is Tab.
    pub fn typing(character: char) -> Self {
        let key = match character {
            '\n' => KeyDef::control("Enter", 13),
            '\t' => KeyDef::control("Tab", 9),
            _ => KeyDef::typing(character),
        };
        Self { modifiers: Modifiers { shift: key.needs_shift, ..Modifiers::default() }, key }
    }
}

impl FromStr for Chord {
    type Err = ToolError;

    fn from_str(written: &str) -> Result<Self, ToolError> {
        // The last character is never a separator, so `ctrl++` is Control and the plus key.
        let last = written.char_indices().last().map_or(0, |(at, _)| at);
        let (held, name) = written[..last].rfind('+').map_or(("", written), |at| (&written[..at], &written[at + 1..]));
        let mut modifiers: Modifiers = held.parse()?;
        let key = KeyDef::named(name).ok_or_else(|| {
            unknown("key", name, "one character or a name such as Enter, Tab, ArrowDown or F5; words go in `text`")
        })?;
        // In `ctrl+A` the capital is spelling, not a request for Shift.
        let spelled = modifiers.make_a_shortcut() && key.code.starts_with("Key");
        modifiers.shift |= key.needs_shift && !spelled;
        Ok(Self { key: key.with_shift(modifiers.shift), modifiers })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Modifiers { ctrl, alt, shift, meta, primary } = self.modifiers;
        let names = [(primary, "mod+"), (ctrl, "ctrl+"), (alt, "alt+"), (meta, "meta+"), (shift, "shift+")];
        names.iter().filter(|(held, _)| *held).try_for_each(|(_, name)| f.write_str(name))?;
        f.write_str(if self.key.key == " " { "Space" } else { &self.key.key })
    }
}

/// Presses in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chords(pub Vec<Chord>);

impl FromStr for Chords {
    type Err = ToolError;

    fn from_str(written: &str) -> Result<Self, ToolError> {
        let joined = written.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut words: Vec<String> = Vec::new();
        for word in joined.split(' ').filter(|word| !word.is_empty()) {
            // `Ctrl + A` is one press.
            let is_modifiers = |text: &str| text.parse::<Modifiers>().is_ok_and(|held| held != Modifiers::default());
            let continues =
                |last: &str| is_modifiers(last) && !last.ends_with("++") && (last.ends_with('+') || word == "+");
            match words.last_mut().filter(|last| continues(last)) {
                Some(last) => last.push_str(word),
                None => words.push(word.to_owned()),
            }
        }
        match (words.is_empty(), written.contains(' ')) {
            (true, true) => Ok(Self(vec![Chord::typing(' ')])),
            (true, false) => Err(unknown("key", written, "a name such as Enter")),
            _ => words.iter().map(|word| word.parse()).collect::<Result<_, _>>().map(Self),
        }
    }
}

impl fmt::Display for Chords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Chord::to_string).collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn normal(written: &str) -> String {
        written.parse::<Chords>().unwrap().to_string()
    }

    #[test]
    fn keys_are_read_as_people_write_them() {
        assert_eq!(normal("Ctrl + A  return page_down"), "ctrl+a Enter PageDown");
        assert_eq!(
            normal("shift+1 ? ctrl++ space KeyB cmd+Left"),
            "shift+! shift+? ctrl+shift++ Space b meta+ArrowLeft"
        );
    }

    #[test]
    fn a_key_carries_its_code() {
        let key = "shift+;".parse::<Chord>().unwrap().key;
        assert_eq!((key.key.as_str(), key.code.as_str(), key.key_code), (":", "Semicolon", 186));
    }

    #[test]
    fn a_word_is_refused_with_the_way_out() {
        assert!("hello".parse::<Chords>().unwrap_err().message.contains("`text`"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_printed_chord_reads_back_the_same(written in "((ctrl|alt|shift|mod|CMD)\\+){0,3}(\\PC|Enter|f5|esc|space)") {
            if let Ok(chord) = written.parse::<Chord>() {
                prop_assert_eq!(chord.to_string().parse::<Chord>(), Ok(chord));
            }
        }

        #[test]
        fn any_text_is_read_or_refused_as_an_argument(written in "\\PC{0,12}") {
            prop_assert!(written.parse::<Chords>().map_or_else(|e| e.code == ErrorCode::InvalidArgument, |c| !c.0.is_empty()));
        }
    }
}
