//! `keyboard`: text and shortcuts, key by key.

use serde_json::json;
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Target,
    keys::{Chord, Chords},
    quote::one_line,
    tools::Keyboard,
};

use super::fill::field::Field;
use crate::{
    Result,
    driver::{DocumentId, Frame, Keystroke, NodeId},
    gate::{Act, Full, Permitted, Piece},
    page::{Page, aim::disabled, keys::keystrokes, press::Press},
    view::Element,
};

const MOST_KEYS: usize = 10_000;
/// A key that has been sent cannot be called back, and the person's click on Stop queues behind it.
const KEYS_AT_ONCE: usize = 6;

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

pub async fn keyboard(page: &Page, args: &Keyboard) -> Result<()> {
    let repeat = args.repeat.unwrap_or(1) as usize;
    let count =
        args.keys.as_ref().map_or_else(|| args.text.iter().flat_map(|text| text.chars()).count(), |keys| keys.0.len());
    if count * repeat > MOST_KEYS {
        return Err(ErrorCode::TooLarge.with(format!("that is over {MOST_KEYS} keys. `fill` takes long text at once.")));
    }
    page.admit::<Act>(&page.top()?).await?;
    page.remember().await?;
    if let Some(target) = &args.target {
        focus_on(page, target).await?;
    }
    let (frame, node) = page.focus().await?;
    let element = match node {
        Some(node) => Some(page.describe(&frame, node).await?),
        None => None,
    };
    let place = element.as_ref().map_or("the page, with no field in focus".to_owned(), ToString::to_string);
    let mut presses = match &args.keys {
        Some(keys) => shortcuts(page, &frame, keys).await?,
        None => typing(page, &frame, element.as_ref(), args.text.as_deref().unwrap_or_default()).await?,
    };
    presses.keys = presses.keys.iter().cycle().take(presses.keys.len() * repeat).cloned().collect();
    let did = || {
        let times = if repeat > 1 { format!(" {repeat} times") } else { String::new() };
        match &args.keys {
            Some(_) if !page.private_arguments.borrow().is_empty() => format!("Pressed {HIDDEN} in {place}."),
            Some(keys) => format!("Pressed {}{times} in {place}.", one_line(&keys.to_string())),
            None => format!("Typed in {place}."),
        }
    };
    let frame = send(page, frame, element, &presses, did).await?;
    page.settle(Some(&frame)).await
}

/// What takes no focus by script, such as a canvas, may take it from a click.
async fn focus_on(page: &Page, target: &Target) -> Result<()> {
    page.with_target(target, async |element, attempt| {
        let pass = page.admit::<Act>(&element.frame).await?;
        let field = Field::behind(page, &element).await?;
        if field.disabled {
            return Err(disabled(&element));
        }
        page.aim(&element, attempt, true).await?;
        if page.probe(&pass.reading(), "focus", &json!({"node": field.node, "select": false})).await? {
            return Ok(());
        }
        page.press_on(&element, Press::default(), attempt).await
    })
    .await
}

async fn shortcuts(page: &Page, frame: &Frame, keys: &Chords) -> Result<Presses> {
    let pastes = |Chord { modifiers, key }: &Chord| {
        (key.code == "KeyV" && modifiers.make_a_shortcut()) || (key.code == "Insert" && modifiers.shift)
    };
    let confined = keys.0.iter().any(pastes);
    if confined {
        // The clipboard is the person's, and holds whatever they last copied anywhere.
        page.admit::<Full>(frame).await?;
    }
    let press = |chord: &Chord| {
        let text = chord.key.text.filter(|text| !text.is_control() && !chord.modifiers.make_a_shortcut());
        let typed = text.map(|text| Piece { text: text.into(), written: 0..0, secret: None });
        KeyPress { strokes: keystrokes(chord, page.driver().on_mac()), typed }
    };
    Ok(Presses { keys: keys.0.iter().map(press).collect(), confined })
}

async fn typing(page: &Page, frame: &Frame, element: Option<&Element>, written: &str) -> Result<Presses> {
    page.admit::<Act>(frame).await?;
    let pieces = page.gate.expand_secrets(&page.call, frame, written).await?;
    let mut multiline = false;
    if let Some(element) = element {
        let field = Field::behind(page, element).await?;
        field.check_writable(element)?;
        multiline = field.is_multiline();
    }
    let press = |(character, piece): (char, Piece)| {
        let strokes = match Chord::typing(if character == '\r' { '\n' } else { character }) {
            // No key of the layout makes it, or the key would leave the text.
            chord if chord.key.code.is_empty() || (character == '\t' && multiline) => {
                vec![Keystroke::Insert(character.into())]
            }
            chord => keystrokes(&chord, page.driver().on_mac()),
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

/// Sends the keys one field at a time, since each field may take what must be hidden.
async fn send(
    page: &Page,
    frame: Frame,
    element: Option<Element>,
    presses: &Presses,
    did: impl Fn() -> String,
) -> Result<Frame> {
    let first_document = page.admit::<Act>(&frame).await?.frame().document.clone();
    page.begin_action(&frame).await?;
    let mut keyboard = Sending {
        page,
        frame,
        node: element.as_ref().map(|element| element.node),
        focus_is_known: true,
        confined_to: presses.confined.then_some(first_document),
        keys_left: presses.keys.len(),
    };
    let leaves_field = |press: &KeyPress| press.typed.is_none() && press.may_move_focus();
    for keys in presses.keys.split_inclusive(leaves_field) {
        let pieces = Piece::joined(keys.iter().filter_map(|press| press.typed.clone()));
        let mut private = None;
        if !pieces.is_empty() {
            let pass = keyboard.follow_focus().await?;
            let target = match (keyboard.node, &element) {
                (Some(node), Some(first)) if first.node == node && first.frame.document == pass.frame().document => {
                    Some(first.clone())
                }
                (Some(node), _) => Some(page.element_at(pass.frame(), node).await?),
                (None, _) => None,
            };
            private = page.before_typing(&pass, target.as_ref(), 0, &pieces).await?;
        }
        match private {
            Some(private) => {
                // What the field made of the value must be known before Enter sends it.
                let (inside, leaving) = keys.split_at(keys.len() - usize::from(keys.last().is_some_and(leaves_field)));
                keyboard.press(inside, &did).await?;
                page.after_typing(&private).await?;
                keyboard.press(leaving, &did).await?;
            }
            None => keyboard.press(keys, &did).await?,
        }
    }
    page.finished();
    Ok(keyboard.frame)
}

/// Keys on their way into the page.
struct Sending<'a> {
    page: &'a Page,
    frame: Frame,
    node: Option<NodeId>,
    /// No key has been sent since `frame` and `node` had the focus.
    focus_is_known: bool,
    confined_to: Option<DocumentId>,
    keys_left: usize,
}

impl Sending<'_> {
    async fn follow_focus(&mut self) -> Result<Permitted<Act>> {
        if !std::mem::replace(&mut self.focus_is_known, true) {
            self.page.finish_loading().await?;
            (self.frame, self.node) = self.page.focus().await?;
        }
        if self.confined_to.as_ref().is_some_and(|document| *document != self.frame.document) {
            return Err(ErrorCode::Rejected.with(
                "the focus left the document part way, so the rest was not sent. Send it in a call of its own.",
            ));
        }
        self.page.admit(&self.frame).await
    }

    /// Keys go out together, but only up to one that may move the focus: the gate must judge where the next ones land.
    async fn press(&mut self, keys: &[KeyPress], did: impl Fn() -> String) -> Result<()> {
        let page = self.page;
        let all_permitted = page.frames().iter().all(|frame| page.gate.check::<Act>(&page.call, frame).is_ok());
        let runs = keys.split_inclusive(|press| !all_permitted || press.may_move_focus());
        for run in runs.flat_map(|run| run.chunks(KEYS_AT_ONCE)).collect::<Vec<_>>() {
            let pass = self.follow_focus().await?;
            self.keys_left -= run.len();
            if self.keys_left == 0 {
                page.finishing_with(did());
            }
            self.focus_is_known = false;
            page.strike(&pass, &run.iter().flat_map(|press| press.strokes.clone()).collect::<Vec<_>>()).await?;
            if run.iter().any(|press| press.is_of("Tab")) {
                page.let_focus_land().await;
            }
        }
        Ok(())
    }
}
