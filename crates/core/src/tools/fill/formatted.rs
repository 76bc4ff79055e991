//! The browser's own dates, times, ranges and colours, whose insides take no typing from outside.

use super::{Expected, ReadyField};
use crate::{
    Result,
    probe::{SetValue, TryValue},
};

impl ReadyField<'_> {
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
