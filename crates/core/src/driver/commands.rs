//! What core asks a driver to do, and the answers.

use serde::Deserialize;
use serde_json::Value;
use tabreins_protocol::{
    ToolError,
    keys::{KeyDef, Modifiers},
    outcome::Base64,
    tools::{Button, ColorScheme, ImageFormat, Media, NetworkSpeed},
};

use crate::frame::{Frame, Point, Rect};

/// The `tangentialPressure` of an agent's trusted mouse events, by which the indicator tells them from the person's.
pub const AGENTS_MOUSE_MARK: f64 = 1.0 / (1 << 20) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointer {
    Move { held: Option<Button> },
    Down { button: Button, count: u32 },
    Up { button: Button, count: u32 },
    Wheel { right: f64, down: f64 },
}

impl Pointer {
    /// Moving there, and then turning the wheel if it is to turn.
    pub fn hovering(wheel: Option<Point>) -> Vec<Self> {
        let turn = wheel.map(|by| Self::Wheel { right: by.x, down: by.y });
        [Self::Move { held: None }].into_iter().chain(turn).collect()
    }
}

/// What becomes of a button that stays down between one event and the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DragStep {
    Down(Button),
    Move,
    Up,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HeldButton {
    pub button: Button,
    /// Those that it went down with.
    pub modifiers: Modifiers,
    /// Where it went down.
    pub frame: Frame,
    /// Where it is now, in the top frame.
    pub at: Point,
    /// The page has started an HTML5 drag.
    pub carries_data: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Keystroke {
    /// `command` is the editing command that macOS would run, since a page there gets none from the key alone.
    Down {
        key: KeyDef,
        modifiers: Modifiers,
        command: Option<&'static str>,
    },
    Up {
        key: KeyDef,
        modifiers: Modifiers,
    },
    /// Text that arrives at once, as from an input method.
    Insert(String),
}

/// How to reach a destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    Load,
    Reload {
        skip_cache: bool,
    },
    History {
        entry: i64,
    },
    /// Through a history that the driver cannot list.
    Steps(isize),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    pub current_index: usize,
    pub entries: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct HistoryEntry {
    pub id: i64,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptResult {
    Returned(Value),
    Threw(String),
    /// Nothing of it ran.
    Unparsed(String),
}

pub enum ScriptRun {
    /// With its document's title as the script left it.
    Ended { result: ScriptResult, title: Option<String> },
    /// The browser refused the command, so the page never saw it.
    NotSent(ToolError),
}

impl ScriptRun {
    pub fn unparsed(cause: String) -> Self {
        Self::Ended { result: ScriptResult::Unparsed(cause), title: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capture {
    pub format: ImageFormat,
    /// For JPEG, from 1 to 100.
    pub quality: u32,
    /// Without it, the viewport at the screen's own resolution.
    pub clip: Option<Clip>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clip {
    /// In CSS pixels of the top document.
    pub area: Rect,
    /// At 1, a CSS pixel becomes as many pixels as `devicePixelRatio` says.
    pub scale: f64,
    pub beyond_viewport: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Emulation {
    pub screen: Option<Screen>,
    pub color_scheme: Option<ColorScheme>,
    pub network: Option<NetworkSpeed>,
    pub cpu: Option<f64>,
    pub timezone: Option<String>,
    pub locale: Option<String>,
    pub geolocation: Option<[f64; 2]>,
    pub media: Option<Media>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    /// The pixel ratio of a touch device. A desktop keeps the real screen's.
    pub touch_ratio: Option<f64>,
    /// What such a device calls itself: `iPhone`, `iPad`, or an Android phone's model.
    pub model: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bodies {
    pub request: Option<String>,
    pub response: Option<String>,
    /// The response itself, where it is no text.
    pub binary: Option<Base64>,
}

impl Bodies {
    /// What stands for a body that the browser gave as bytes.
    pub fn text_of(body: &Base64) -> String {
        match body.decode().map(String::from_utf8) {
            Ok(Ok(text)) => text,
            Ok(Err(binary)) => format!("({} bytes, not text)", binary.as_bytes().len()),
            Err(error) => format!("(the browser gave a body that cannot be read: {error})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_that_cannot_be_decoded_is_not_shown_as_empty() {
        let shown = |encoded: &str| Bodies::text_of(&Base64(encoded.into()));
        assert_eq!([shown("b2s="), shown("/w==")], ["ok", "(1 bytes, not text)"]);
        assert!(shown("b2s!").contains("cannot be read"));
    }
}
