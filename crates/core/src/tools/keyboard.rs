//! `keyboard`: text and shortcuts, key by key.

use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Target,
    keys::{Chord, Chords},
    quote::one_line,
    tools::Keyboard,
};

use crate::{
    Result,
    action::{Action, Judged, Press, disabled},
    driver::Keystroke,
    frame::{DocumentId, Frame},
    gate::{Act, Full, Piece},
    probe::{DescribeField, Focus},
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

pub async fn keyboard(action: &Action, args: &Keyboard) -> Result<()> {
    let repeat = args.repeat.unwrap_or(1) as usize;
    let count =
        args.keys.as_ref().map_or_else(|| args.text.iter().flat_map(|text| text.chars()).count(), |keys| keys.0.len());
    if count * repeat > MOST_KEYS {
        return Err(ErrorCode::TooLarge.with(format!("that is over {MOST_KEYS} keys. `fill` takes long text at once.")));
    }
    action.admit::<Act>(&action.top()?).await?;
    action.remember().await?;
    if let Some(target) = &args.target {
        focus_on(action, target).await?;
    }
    let (frame, node) = action.focus(true).await?;
    let element = match node {
        Some(node) => Some(action.describe(&frame, node).await?),
        None => None,
    };
    let place = element.as_ref().map_or("the page, with no field in focus".to_owned(), ToString::to_string);
    let mut presses = match &args.keys {
        Some(keys) => shortcuts(action, &frame, keys).await?,
        None => typing(action, &frame, element.as_ref(), args.text.as_deref().unwrap_or_default()).await?,
    };
    presses.keys = presses.keys.iter().cycle().take(presses.keys.len() * repeat).cloned().collect();
    let did = || {
        let times = if repeat > 1 { format!(" {repeat} times") } else { String::new() };
        match &args.keys {
            Some(_) if !action.recorded().private.is_empty() => format!("Pressed {HIDDEN} in {place}."),
            Some(keys) => format!("Pressed {}{times} in {place}.", one_line(&keys.to_string())),
            None => format!("Typed in {place}."),
        }
    };
    let confined_to = presses.confined.then(|| frame.document.clone());
    let (keys_left, focus_is_known) = (presses.keys.len(), true);
    let mut sending = Sending { action, frame, element, focus_is_known, has_begun: false, confined_to, keys_left };
    sending.send(&presses.keys, did).await
}

/// What takes no focus by script, such as a canvas, may take it from a click.
async fn focus_on(action: &Action, target: &Target) -> Result<()> {
    action
        .with_target(target, async |element, attempt| {
            let judged = action.judge(&element).await?;
            let field = action.ask(&judged.reading(), DescribeField { node: element.node }).await?;
            if field.disabled {
                return Err(disabled(&element));
            }
            action.aim(&element, attempt, true).await?;
            if action.change(&judged, Focus { node: field.node, select: false }).await? {
                return Ok(());
            }
            action.press(&judged, Press::default(), attempt).await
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
        field.check_writable(element)?;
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

/// Keys on their way into the page.
struct Sending<'a> {
    action: &'a Action,
    frame: Frame,
    element: Option<Element>,
    /// No key has been sent since `frame` and `element` had the focus.
    focus_is_known: bool,
    has_begun: bool,
    confined_to: Option<DocumentId>,
    keys_left: usize,
}

impl Sending<'_> {
    /// One field at a time, since each may take what must be hidden.
    async fn send(&mut self, keys: &[KeyPress], did: impl Fn() -> String) -> Result<()> {
        let (action, leaves_field) = (self.action, |press: &KeyPress| press.typed.is_none() && press.may_move_focus());
        for keys in keys.split_inclusive(leaves_field) {
            let pieces = Piece::joined(keys.iter().filter_map(|press| press.typed.clone()));
            let judged = self.judge_focus(!pieces.is_empty()).await?;
            let private = action.private_input(&judged, 0, &pieces);
            // What the field made of a private value must be known before Enter sends it.
            let holds_back = private.is_some() && keys.last().is_some_and(leaves_field);
            let (inside, leaving) = keys.split_at(keys.len() - usize::from(holds_back));
            action.before_typing(&judged, private.as_ref()).await?;
            self.press(inside, &did).await?;
            action.after_typing(&judged, private.as_ref()).await?;
            self.press(leaving, &did).await?;
        }
        Ok(())
    }

    async fn judge_focus(&mut self, takes_text: bool) -> Result<Judged<Act>> {
        if !std::mem::replace(&mut self.focus_is_known, true) {
            self.action.finish_loading().await?;
            let (frame, node) = self.action.focus(true).await?;
            let known = self.element.take().filter(|it| Some(it.node) == node && it.frame.document == frame.document);
            self.element = match (known, node) {
                // Only the field tells whether its text must be hidden.
                (None, Some(node)) if takes_text => Some(self.action.element_at(&frame, node).await?),
                (known, _) => known,
            };
            self.frame = frame;
        }
        if self.confined_to.as_ref().is_some_and(|document| *document != self.frame.document) {
            return Err(ErrorCode::Rejected.with(
                "the focus left the document part way, so the rest was not sent. Send it in a call of its own.",
            ));
        }
        let judged = match &self.element {
            Some(element) => self.action.judge(element).await?,
            None => self.action.judge_frame(&self.frame).await?,
        };
        Ok(judged.carrying_on(self.has_begun))
    }

    /// Keys go out together, but only up to one that may move the focus: the gate must judge where the next ones land.
    async fn press(&mut self, keys: &[KeyPress], did: impl Fn() -> String) -> Result<()> {
        let action = self.action;
        let all_permitted = action.frames().iter().all(|frame| action.gate.check::<Act>(&action.call, frame).is_ok());
        let runs = keys.split_inclusive(|press| !all_permitted || press.may_move_focus());
        for run in runs.flat_map(|run| run.chunks(KEYS_AT_ONCE)).collect::<Vec<_>>() {
            let judged = self.judge_focus(false).await?;
            (self.keys_left, self.focus_is_known, self.has_begun) = (self.keys_left - run.len(), false, true);
            let strokes: Vec<_> = run.iter().flat_map(|press| press.strokes.clone()).collect();
            action.send_keys(if self.keys_left == 0 { judged.last(did()) } else { &judged }, &strokes).await?;
            if run.iter().any(|press| press.is_of("Tab")) {
                action.let_focus_land().await;
            }
        }
        Ok(())
    }
}
