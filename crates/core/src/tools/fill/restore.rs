//! What follows when a field did not keep its value: another way to set it, or else the way back.

use tabreins_protocol::{ErrorCode, ToolError};

use super::{Expected, FieldKind, ReadyField};
use crate::{
    Result,
    probe::{Field, SelectOptions, SetValue},
};

pub(super) fn outcome(is_restored: bool) -> &'static str {
    if is_restored { "It is as it was before." } else { "It could not be put back as it was." }
}

impl ReadyField<'_> {
    /// Gives what the field can be expected to hold after all, or `error` with what was done about it.
    pub(super) async fn recover(&self, expected: &Expected, error: ToolError) -> Result<Expected> {
        if error.code != ErrorCode::Rejected {
            return Err(error);
        }
        if let (FieldKind::Text, Expected::Text(typed)) = (self.kind, expected) {
            match self.set_text_another_way(typed).await {
                Ok(Some(expected)) => return Ok(expected),
                Err(other) if !matches!(other.code, ErrorCode::Rejected | ErrorCode::StaleRef) => return Err(other),
                _ => {}
            }
        }
        Err(error.and(outcome(self.restore().await.unwrap_or(false))))
    }

    async fn restore(&self) -> Result<bool> {
        let (before, node) = (&self.field, self.field.node);
        let is_as_before = |now: Option<Field>| {
            now.is_some_and(|now| {
                let selected = now.values(&now.selected()) == before.values(&before.selected());
                selected && now.checked == before.checked && (now.tag == "select" || now.value == before.value)
            })
        };
        if is_as_before(self.now().await?) {
            return Ok(true);
        }
        match self.kind {
            FieldKind::Text => {
                self.take_focus(&self.judged, true).await?;
                self.insert(&before.value).await?;
                self.leave(node).await?;
            }
            FieldKind::Formatted => {
                self.action.change(&self.judged, SetValue { node, value: before.value.clone() }).await?
            }
            FieldKind::Select => {
                self.action.change(&self.judged, SelectOptions { node, chosen: before.selected() }).await?
            }
            FieldKind::Slider => self.slide(node, before.value.parse().unwrap_or(0.0)).await?,
            _ => return Ok(false),
        }
        self.action.settle().await?;
        Ok(is_as_before(self.now().await?))
    }
}
