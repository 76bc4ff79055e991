//! The steps of translation that both dialects need.

use serde_json::json;
use tabreins_protocol::keys::Chords;
use tabreins_protocol::outcome::{Event, PoolState, TabRow};
use tabreins_protocol::{ErrorCode, Outcome, Part, TabId, ToolError};

use super::{CallContext, DialectResult};

const USUAL_ENTRIES: u32 = 100;
/// About 8,000 tokens.
const LISTED_CHARS: usize = 30_000;

pub fn judged(outcome: Outcome) -> DialectResult {
    if outcome.error.is_some() { Err(outcome) } else { Ok(outcome) }
}

pub fn failed_with(answer: &DialectResult, code: ErrorCode) -> bool {
    answer.as_ref().is_err_and(|failed| failed.error.as_ref().is_some_and(|error| error.code == code))
}

/// Only an extension of another version leaves out what a tool always gives.
pub fn missing_part() -> ToolError {
    ErrorCode::Internal.with("the extension's answer lacks its content. Run `tabreins doctor`.")
}

pub fn needed<T>(value: Option<T>, name: &str) -> Result<T, ToolError> {
    value.ok_or_else(|| ErrorCode::InvalidArgument.with(format!("give {name}.")))
}

pub fn notes(outcome: &Outcome) -> Vec<String> {
    outcome.parts.iter().filter(|part| matches!(part, Part::Note(_))).map(ToString::to_string).collect()
}

/// A budget that brings at least this many characters, whatever their script, and a heading.
pub fn tokens_for(chars: u32) -> u32 {
    chars.saturating_add(200)
}

/// Cuts the text of a reading to `limit` characters, at the end of a line if there is one. Tells whether more exists.
pub fn cut_to(outcome: &mut Outcome, limit: usize) -> bool {
    outcome.parts.iter_mut().any(|part| {
        let Part::Lines { text, cursor } = part else { return false };
        let end = text.trim_end().char_indices().nth(limit).map(|(end, _)| end);
        if let Some(end) = end {
            text.truncate(text[..end].rfind('\n').filter(|line_end| *line_end > end / 2).unwrap_or(end));
        }
        cursor.take().is_some() || end.is_some()
    })
}

/// Keeps the latest entries that fit, and tells how many came before them.
pub fn keep_latest<T: ToString>(entries: &mut Vec<T>, limit: Option<u32>) -> usize {
    let mut room = LISTED_CHARS;
    let fits = |entry: &&T| room.checked_sub(entry.to_string().len()).map(|left| room = left).is_some();
    let kept = entries.iter().rev().take(limit.unwrap_or(USUAL_ENTRIES) as usize).take_while(fits).count();
    entries.drain(..entries.len() - kept).count()
}

/// Neither dialect has a tool for dialogs, so [`CallContext::press`] answers them as a person's keyboard does.
pub fn with_way_out_of_dialog(mut outcome: Outcome) -> Outcome {
    let is_frozen = outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::DialogOpen);
    if is_frozen || outcome.parts.iter().any(|part| matches!(part, Part::Event(Event::Dialog(_)))) {
        outcome.parts.push(Part::Note(DIALOG_KEYS.into()));
    }
    outcome
}

pub const DIALOG_KEYS: &str = "Press the key Enter to accept the dialog, or Escape to dismiss it.";

/// The session's own tabs, and what it may know of everyone's.
pub struct TabsInUse {
    pub own: Vec<TabRow>,
    pub pool: PoolState,
    pub notes: Vec<String>,
}

impl CallContext<'_> {
    pub(super) async fn tabs_in_use(self, queue: bool) -> Result<TabsInUse, Outcome> {
        let outcome = self.ask("pool", json!({"queue": queue})).await?;
        let notes = notes(&outcome);
        match outcome.parts.as_slice() {
            [.., Part::Tabs(own), Part::Pool(pool)] => Ok(TabsInUse { own: own.clone(), pool: pool.clone(), notes }),
            _ => Err(missing_part().into()),
        }
    }

    pub(super) async fn press(self, keys: &str, repeat: Option<u32>, tab: Option<TabId>) -> DialectResult {
        let pressed = self.ask("keyboard", json!({"keys": keys, "repeat": repeat, "tab": tab})).await;
        // One key is sent whole or not at all, so this dialog was open before the call.
        let met_dialog = failed_with(&pressed, ErrorCode::DialogOpen) && repeat.is_none_or(|times| times == 1);
        match keys.parse::<Chords>()?.0.as_slice() {
            [only] if met_dialog && ["Enter", "Escape"].contains(&only.key.key.as_str()) => {
                self.ask("dialog", json!({"accept": only.key.key == "Enter", "tab": tab})).await
            }
            _ => pressed,
        }
    }

    /// The size is emulated too, because a background tab does not follow its window, and the person's is never resized.
    pub(super) async fn resize(self, width: u32, height: u32, tab: Option<TabId>) -> DialectResult {
        let ask =
            |window| self.ask("viewport", json!({"width": width, "height": height, "window": window, "tab": tab}));
        let resized = ask(true).await;
        if resized.is_err() && !failed_with(&resized, ErrorCode::Unsupported) {
            return resized;
        }
        let emulated = ask(false).await;
        if failed_with(&emulated, ErrorCode::Unsupported) { resized } else { emulated }
    }
}
