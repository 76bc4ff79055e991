//! Fields that take a value as it is written: text, editors, dates and sliders.

use futures::future::try_join;
use tabreins_protocol::{
    ErrorCode,
    keys::{KeyDef, Modifiers},
};

use super::{Expected, ReadyField};
use crate::{
    Result,
    action::Judged,
    driver::Keystroke,
    gate::Act,
    probe::{Focus, Paste, SetValue, TryValue},
};

const MOST_SLIDER_STEPS: usize = 1_000;

impl ReadyField<'_> {
    pub(super) async fn set_text(&self) -> Result<Expected> {
        let value = if self.field.input_type == "number" { self.value.trim() } else { &self.value };
        if self.field.input_type == "number" && !value.is_empty() && value.parse::<f64>().is_err() {
            return Err(self.unfit("Give a plain number, such as 1200.5."));
        }
        self.replace_text(value).await?;
        Ok(Expected::Text(value.to_owned()))
    }

    pub(super) async fn take_focus(&self, judged: &Judged<Act>, select: bool) -> Result<()> {
        if self.action.change(judged, Focus { node: self.field.node, select }).await? {
            return Ok(());
        }
        Err(ErrorCode::Rejected
            .with(format!("{} would not take the focus, so nothing was typed. Close what holds it.", self.element)))
    }

    pub(super) async fn replace_text(&self, value: &str) -> Result<()> {
        try_join(self.action.before_typing(&self.judged, self.private.as_ref()), self.take_focus(&self.judged, true))
            .await?;
        if self.field.editable {
            // An editor keeps a selection of its own, and a long document is not all in the page.
            self.action.press_key(&self.judged, "mod+a").await?;
            self.action.press_key(&self.judged, "Backspace").await?;
        } else if value.is_empty() && !self.field.value.is_empty() {
            self.action.press_key(&self.judged, "Delete").await?;
        }
        // Editors lose lines that are inserted at once, and Enter would indent them or send a chat message.
        let pastes = self.field.editable && value.contains('\n');
        if value.is_empty() || pastes && self.action.change(&self.judged, Paste { text: value.into() }).await? {
            return Ok(());
        }
        // Some pages search or validate on `keyup`. This is the one that an input method ends its text with.
        let key =
            KeyDef { key: "Unidentified".into(), code: String::new(), key_code: 0, text: None, needs_shift: false };
        let release = Keystroke::Up { key, modifiers: Modifiers::default() };
        self.action.send_keys(&self.judged, &[Keystroke::Insert(value.to_owned()), release]).await
    }

    pub(super) async fn set_formatted(&self) -> Result<Expected> {
        let written = match (self.field.input_type.as_str(), self.value.trim()) {
            ("datetime-local", value) => value.replace(' ', "T"),
            // An ISO date with a time is still that date.
            ("date", value) => value.split('T').next().unwrap_or_default().to_owned(),
            (_, value) => value.to_owned(),
        };
        let node = self.field.node;
        let taken = self.action.ask(&self.judged.reading(), TryValue { node, value: written.clone() }).await?;
        let understood = match self.field.input_type.as_str() {
            "range" => written.parse::<f64>().is_ok(),
            "color" => taken != "#000000" || ["#000000", "#000", "black"].contains(&written.as_str()),
            _ => written.is_empty() || !taken.is_empty(),
        };
        if !understood {
            return Err(self.unfit(&format!("Write it like {}.", example(&self.field.input_type))));
        }
        self.action.change(&self.judged, SetValue { node, value: written.clone() }).await?;
        Ok(Expected::Text(if self.field.input_type == "range" { written } else { taken }))
    }

    /// A slider drawn by the page moves by arrow keys.
    pub(super) async fn set_slider(&self) -> Result<Expected> {
        let wanted: f64 = self.value.trim().parse().map_err(|_| self.unfit("Give a number."))?;
        self.take_focus(&self.judged, false).await?;
        let mut gap = wanted - self.field.value.parse().unwrap_or(0.0);
        for _ in 0..MOST_SLIDER_STEPS {
            if gap == 0.0 {
                break;
            }
            self.action.press_key(&self.judged, if gap > 0.0 { "ArrowUp" } else { "ArrowDown" }).await?;
            let now = self.now().await?.and_then(|field| field.value.parse::<f64>().ok());
            match now.map(|now| wanted - now).filter(|left| left.abs() < gap.abs()) {
                Some(left) => gap = left,
                None => break,
            }
        }
        Ok(Expected::Text(self.value.trim().to_owned()))
    }
}

fn example(input_type: &str) -> &'static str {
    match input_type {
        "date" => "2026-03-31",
        "time" => "14:30",
        "datetime-local" => "2026-03-31T14:30",
        "month" => "2026-03",
        "week" => "2026-W14",
        "color" => "#336699",
        _ => "42",
    }
}
