//! `keyboard`: text and shortcuts, key by key.

mod paste;
mod sending;

use std::time::Duration;

use futures::future::try_join;
use sending::Sending;
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Part, Target,
    keys::{Chord, Chords},
    quote::one_line,
    tools::Keyboard,
};

use crate::{
    Result,
    action::{Action, Press, disabled},
    driver::Keystroke,
    frame::Frame,
    gate::{Act, Full, Piece},
    probe::{DescribeField, Focus, KeyPlace},
    view::Element,
};

const MOST_KEYS: usize = 10_000;

/// One key, or one shortcut.
#[derive(Clone)]
struct KeyPress {
    strokes: Vec<Keystroke>,
    /// The character that it types.
    typed: Option<Piece>,
}

impl KeyPress {
    fn is_of(&self, name: &str) -> bool {
        self.strokes.iter().any(|stroke| matches!(stroke, Keystroke::Down { key, .. } if key.key == name))
    }

    fn may_move_focus(&self) -> bool {
        self.is_of("Tab") || self.is_of("Enter")
    }
}

struct Presses {
    keys: Vec<KeyPress>,
    /// A secret or a paste was permitted for one document only.
    confined: bool,
}

pub async fn keyboard(action: &Action, args: &Keyboard) -> Result<()> {
    let repeat = args.repeat.unwrap_or(1) as usize;
    let count =
        args.keys.as_ref().map_or_else(|| args.text.iter().flat_map(|text| text.chars()).count(), |keys| keys.0.len());
    if count * repeat > MOST_KEYS && !args.paste {
        return Err(
            ErrorCode::TooLarge.with(format!("that is over {MOST_KEYS} keys. `paste` gives long text at once."))
        );
    }
    action.admit::<Act>(&action.top()?).await?;
    action.remember().await?;
    if let Some(target) = &args.target {
        focus_on(action, target).await?;
    } else {
        action.return_to_left_field().await?;
    }
    let (frame, node) = action.focus(true).await?;
    let element = match node {
        Some(node) => Some(action.describe(&frame, node).await?),
        None => None,
    };
    let place = element.as_ref().map_or("the page, with no field in focus".to_owned(), ToString::to_string);
    if let Some(text) = args.text.as_ref().filter(|_| args.paste) {
        return paste::paste(action, &frame, element.as_ref(), &place, (text, repeat)).await;
    }
    let hold = Duration::from_millis(args.hold_ms.unwrap_or_default().into());
    let mut presses = match &args.keys {
        Some(keys) => shortcuts(action, &frame, keys).await?,
        None => typing(action, &frame, element.as_ref(), args.text.as_deref().unwrap_or_default()).await?,
    };
    presses.keys = presses.keys.iter().cycle().take(presses.keys.len() * repeat).cloned().collect();
    let did = || {
        let times = if repeat > 1 { format!(" {repeat} times") } else { String::new() };
        let times = if hold.is_zero() { times } else { format!(" for {} ms{times}", hold.as_millis()) };
        match &args.keys {
            Some(_) if !action.recorded().private.is_empty() => format!("Pressed {HIDDEN} in {place}."),
            Some(keys) => format!("Pressed {}{times} in {place}.", one_line(&keys.to_string())),
            None => format!("Typed in {place}."),
        }
    };
    let unit = if args.keys.is_some() { "keys" } else { "characters" };
    Sending::new(action, frame, element, presses.confined, unit).holding(hold).send(&presses.keys, did).await
}

/// What takes no focus by script, such as a canvas, may take it from a click.
async fn focus_on(action: &Action, target: &Target) -> Result<()> {
    action
        .with_target(target, async |element, attempt| {
            let (judged, node) = (action.judge(&element).await?, element.node);
            let reading = judged.reading();
            let (field, place) =
                try_join(action.ask(&reading, DescribeField { node }), action.ask(&reading, KeyPlace { node })).await?;
            if field.disabled {
                return Err(disabled(&element));
            }
            let shown =
                if place.shown == node { element.clone() } else { Element { node: place.shown, ..element.clone() } };
            action.aim(&shown, attempt, true).await?;
            let node = place.focusable.filter(|_| field.node == node).unwrap_or(field.node);
            if action.change(&judged, Focus { node, select: false }).await? {
                return Ok(());
            }
            action.press(&judged, Press::default(), attempt).await?;
            action.say(Part::Did(format!("Clicked {element} first, since it takes the focus no other way.")));
            Ok(())
        })
        .await
}

async fn shortcuts(action: &Action, frame: &Frame, keys: &Chords) -> Result<Presses> {
    let pastes = |Chord { modifiers, key }: &Chord| {
        (key.code == "KeyV" && modifiers.make_a_shortcut()) || (key.code == "Insert" && modifiers.shift)
    };
    let confined = keys.0.iter().any(pastes);
    if confined {
        // The clipboard is the person's, and holds whatever they last copied anywhere.
        action.admit::<Full>(frame).await?;
    }
    let press = |chord: &Chord| {
        let text = chord.key.text.filter(|text| !text.is_control() && !chord.modifiers.make_a_shortcut());
        let typed = text.map(|text| Piece { text: text.into(), written: 0..0, secret: None });
        KeyPress { strokes: Keystroke::of(chord, action.driver().on_mac()), typed }
    };
    Ok(Presses { keys: keys.0.iter().map(press).collect(), confined })
}

async fn typing(action: &Action, frame: &Frame, element: Option<&Element>, written: &str) -> Result<Presses> {
    action.admit::<Act>(frame).await?;
    let pieces = action.gate.expand_secrets(&action.call, frame, written).await?;
    let mut multiline = false;
    if let Some(element) = element {
        let field = action.ask_in(frame, DescribeField { node: element.node }).await?;
        field.check_writable(element, "")?;
        multiline = field.is_multiline();
    }
    let press = |(character, piece): (char, Piece)| {
        let strokes = match Chord::typing(if character == '\r' { '\n' } else { character }) {
            // No key of the layout makes it, or the key would leave the text.
            chord if chord.key.code.is_empty() || (character == '\t' && multiline) => {
                vec![Keystroke::Insert(character.into())]
            }
            chord => Keystroke::of(&chord, action.driver().on_mac()),
        };
        KeyPress { strokes, typed: (multiline || !matches!(character, '\t' | '\r' | '\n')).then_some(piece) }
    };
    let mut characters: Vec<(char, Piece)> = pieces.iter().flat_map(Piece::characters).collect();
    characters.dedup_by(|later, earlier| {
        let is_one_break = (earlier.0, later.0) == ('\r', '\n');
        if is_one_break {
            (earlier.0, earlier.1.written.end) = ('\n', later.1.written.end);
            earlier.1.text.push('\n');
        }
        is_one_break
    });
    let confined = pieces.iter().any(|piece| piece.secret.is_some());
    Ok(Presses { keys: characters.into_iter().map(press).collect(), confined })
}
