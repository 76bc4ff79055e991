//! The focus and the keys, as every kind of field uses them.

use tabreins_protocol::{
    ErrorCode,
    keys::{Chord, KeyDef, Modifiers},
};

use super::ReadyField;
use crate::{
    Result,
    action::Judged,
    driver::Keystroke,
    frame::NodeId,
    gate::Act,
    probe::{DescribeField, Focus, LeaveField},
};

/// A key that has been sent cannot be called back, and the person's click on Stop queues behind it.
const KEYS_AT_ONCE: usize = 12;

/// A key that types nothing by itself, around whatever arrives while it is down.
fn silent_key(name: &str, code: &str, key_code: u32, meanwhile: Option<Keystroke>) -> Vec<Keystroke> {
    let key = KeyDef { key: name.into(), code: code.into(), key_code, text: None, needs_shift: false };
    let modifiers = Modifiers::default();
    let down = Keystroke::Down { key: key.clone(), modifiers, command: None };
    [down].into_iter().chain(meanwhile).chain([Keystroke::Up { key, modifiers }]).collect()
}

impl ReadyField<'_> {
    pub(super) async fn take_focus(&self, judged: &Judged<Act>, select: bool) -> Result<()> {
        self.focus_on(judged, self.field.node, select).await
    }

    /// For the field itself, or a part of it.
    pub(super) async fn focus_on(&self, judged: &Judged<Act>, node: NodeId, select: bool) -> Result<()> {
        self.check_focus(self.action.change(judged, Focus { node, select }).await?)
    }

    pub(super) fn check_focus(&self, has_focus: bool) -> Result<()> {
        if has_focus {
            return Ok(());
        }
        Err(ErrorCode::Rejected
            .with(format!("{} would not take the focus, so nothing was typed. Close what holds it.", self.element)))
    }

    /// Ends an edit as a person does, by going elsewhere, and waits for what the page makes of it.
    pub(super) async fn leave(&self, node: NodeId) -> Result<()> {
        let leaving = self.action.unless_leaving(self.action.change(&self.judged, LeaveField { node }));
        if leaving.await? == Some(true) {
            self.action.note_left_field(&self.element.frame, node);
        }
        self.action.settle().await
    }

    /// Puts text in place of the selection at once, between a key's press and its release, as an input method does.
    pub(super) async fn insert(&self, text: &str) -> Result<()> {
        if text.is_empty() {
            return self.press("Backspace").await;
        }
        self.action
            .send_keys(&self.judged, &silent_key("Unidentified", "", 0, Some(Keystroke::Insert(text.into()))))
            .await
    }

    /// For the input of a widget, which may reset its text as it takes the focus or opens its popup.
    pub(super) async fn replace_steadily(&self, node: NodeId, text: &str) -> Result<()> {
        self.focus_on(&self.judged, node, true).await?;
        self.action.settle().await?;
        for _ in 0..2 {
            self.focus_on(&self.judged, node, true).await?;
            self.insert(text).await?;
            self.action.settle().await?;
            let now = self.action.ask(&self.judged.reading(), DescribeField { node }).await?.value;
            // It may complete the text.
            if text.is_empty() || now.to_lowercase().starts_with(&text.to_lowercase()) {
                break;
            }
        }
        Ok(())
    }

    /// For a field that builds its value from single keys.
    pub(super) async fn type_keys(&self, text: &str) -> Result<()> {
        let press = |character: char| match Chord::typing(character) {
            chord if chord.key.code.is_empty() || character.is_control() => vec![Keystroke::Insert(character.into())],
            chord => Keystroke::of(&chord, self.action.driver().on_mac()),
        };
        self.send_presses(text.chars().map(press).collect()).await
    }

    pub(super) async fn press(&self, key: &str) -> Result<()> {
        self.action.press_key(&self.judged, key).await
    }

    pub(super) async fn press_times(&self, key: &str, times: usize) -> Result<()> {
        self.send_presses(vec![Keystroke::of(&key.parse()?, self.action.driver().on_mac()); times]).await
    }

    /// An Enter that the page hears, but that the browser does not submit a form for.
    pub(super) async fn confirm_with_enter(&self) -> Result<()> {
        self.action.send_keys(&self.judged, &silent_key("Enter", "Enter", 13, None)).await?;
        self.action.settle().await
    }

    async fn send_presses(&self, presses: Vec<Vec<Keystroke>>) -> Result<()> {
        for some in presses.chunks(KEYS_AT_ONCE) {
            self.action.send_keys(&self.judged, &some.concat()).await?;
        }
        Ok(())
    }

    /// Clicks a part of the field, or of its popup.
    pub(super) async fn click_on(&self, node: NodeId) -> Result<()> {
        self.action.click(&self.action.element_at(&self.element.frame, node).await?, None).await
    }
}
