//! `keyboard`: text and shortcuts, key by key.

use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Target,
    keys::{Chord, Chords},
    quote::one_line,
    tools::Keyboard,
};

use super::fill::field::Field;
use crate::{
    Result,
    driver::{Frame, Keystroke},
    gate::{Act, Full},
    page::{Page, aim::disabled, keys::keystrokes, press::Press},
    view::Element,
};

const MOST_KEYS: usize = 10_000;
/// A key that has been sent cannot be called back, and the person's click on Stop queues behind it.
const KEYS_AT_ONCE: usize = 6;

struct Presses {
    keys: Vec<Vec<Keystroke>>,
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
    let (mut presses, did) = match &args.keys {
        Some(keys) => {
            let times = if repeat > 1 { format!(" {repeat} times") } else { String::new() };
            (
                shortcuts(page, &frame, keys).await?,
                format!("Pressed {}{times} in {place}.", one_line(&keys.to_string())),
            )
        }
        None => {
            let text = args.text.as_deref().unwrap_or_default();
            (typing(page, &frame, element.as_ref(), text).await?, format!("Typed in {place}."))
        }
    };
    presses.keys = presses.keys.iter().cycle().take(presses.keys.len() * repeat).cloned().collect();
    let frame = send(page, frame, &presses, did).await?;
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
    Ok(Presses { keys: keys.0.iter().map(|chord| keystrokes(chord, page.driver().on_mac())).collect(), confined })
}

async fn typing(page: &Page, frame: &Frame, element: Option<&Element>, written: &str) -> Result<Presses> {
    let pass = page.admit::<Act>(frame).await?;
    let text = page.gate.expand_secrets(&page.call, frame, written).await?;
    let mut multiline = false;
    if let Some(element) = element {
        let field = Field::behind(page, element).await?;
        field.check_writable(element)?;
        multiline = field.is_multiline();
        if text.holds_secret {
            page.probe::<()>(&pass.reading(), "guardSecret", &json!({"node": field.node})).await?;
        } else if element.sensitive {
            page.hide_from_logs(text.text.trim_end());
        }
    }
    let press = |character: char| match Chord::typing(character) {
        // No key of the layout makes it, or the key would leave the text.
        chord if chord.key.code.is_empty() || (character == '\t' && multiline) => {
            vec![Keystroke::Insert(character.into())]
        }
        chord => keystrokes(&chord, page.driver().on_mac()),
    };
    let keys = text.text.replace("\r\n", "\n").replace('\r', "\n").chars().map(press).collect();
    Ok(Presses { keys, confined: text.holds_secret })
}

/// Keys go out together, but only up to one that may move the focus: the gate must judge where the next ones land.
async fn send(page: &Page, mut frame: Frame, presses: &Presses, did: String) -> Result<Frame> {
    let all_permitted = page.frames().iter().all(|frame| page.gate.check::<Act>(&page.call, frame).is_ok());
    let moves_focus = |press: &Vec<Keystroke>| {
        let leaves = |stroke: &Keystroke| matches!(stroke, Keystroke::Down { key, .. } if key.key == "Tab" || key.key == "Enter");
        !all_permitted || press.iter().any(leaves)
    };
    let first_document = page.admit::<Act>(&frame).await?.frame().document.clone();
    page.begin_action(&frame).await?;
    let runs: Vec<_> = presses.keys.split_inclusive(moves_focus).flat_map(|run| run.chunks(KEYS_AT_ONCE)).collect();
    for (number, run) in runs.iter().enumerate() {
        if number > 0 {
            page.finish_loading().await?;
            frame = page.focus().await?.0;
        }
        if presses.confined && frame.document != first_document {
            return Err(ErrorCode::Rejected.with(
                "the focus left the document part way, so the rest was not sent. Send it in a call of its own.",
            ));
        }
        if number + 1 == runs.len() {
            page.finishing_with(did.clone());
        }
        let strokes = run.concat();
        page.strike(&page.admit(&frame).await?, &strokes).await?;
        if strokes.iter().any(|stroke| matches!(stroke, Keystroke::Down { key, .. } if key.key == "Tab")) {
            page.let_focus_land().await;
        }
    }
    page.finished();
    Ok(frame)
}
