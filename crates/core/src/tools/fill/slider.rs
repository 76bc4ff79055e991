//! Sliders that the page draws itself, which move by keys.

use futures::future::try_join_all;

use super::{Expected, ReadyField, kept::is_same_number, matching::several, restore};
use crate::{
    Result,
    frame::NodeId,
    probe::{DescribeField, SetValue},
};

/// The keys for less and for more, in the order in which they are tried.
const PAGE_KEYS: [&str; 2] = ["PageDown", "PageUp"];
const ARROW_KEYS: [[&str; 2]; 2] = [["ArrowDown", "ArrowUp"], ["ArrowLeft", "ArrowRight"]];
/// A longer way begins with the large steps.
const FAR_IN_STEPS: f64 = 30.0;
const MOST_PRESSES: f64 = 1_000.0;
/// Each round measures the step anew, since the steps may be uneven.
const MOST_ROUNDS: usize = 12;

impl ReadyField<'_> {
    pub(super) async fn set_slider(&self) -> Result<Expected> {
        if self.field.parts.iter().any(|part| part.is_thumb) {
            return self.set_thumbs().await;
        }
        let wanted: f64 = self
            .value
            .trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite())
            .ok_or_else(|| self.unfit("Give a number."))?;
        if let (Some(min), Some(max)) = (self.field.min, self.field.max)
            && !(min..=max).contains(&wanted)
        {
            return Err(self.unfit(&format!("It goes from {min} to {max}.")));
        }
        self.slide(self.field.node, wanted).await?;
        Ok(Expected::Text(self.value.trim().to_owned()))
    }

    /// A group's thumbs take one number each.
    async fn set_thumbs(&self) -> Result<Expected> {
        let thumbs = &self.field.parts;
        let numbers = several(&self.value).and_then(|items| items.iter().map(|it| it.parse().ok()).collect());
        let wanted: Vec<f64> = numbers.filter(|numbers: &Vec<f64>| numbers.len() == thumbs.len()).ok_or_else(|| {
            self.unfit(&format!("Give a JSON array of {} numbers, or target one thumb.", thumbs.len()))
        })?;
        let before: Vec<f64> = thumbs.iter().flat_map(|it| it.number.as_ref().unwrap_or(&it.text).parse()).collect();
        let move_all = async |from: &[f64], to: &[f64]| -> Result<Vec<f64>> {
            // One thumb cannot pass another, so the one in front goes first.
            let rising = (0..to.len()).rev().filter(|&at| to.get(at) > from.get(at));
            for at in rising.chain((0..to.len()).filter(|&at| to.get(at) < from.get(at))) {
                self.slide(thumbs[at].node, to[at]).await?;
            }
            self.action.settle().await?;
            try_join_all(thumbs.iter().map(|thumb| self.position(thumb.node))).await
        };
        let now = move_all(&before, &wanted).await?;
        if now.iter().zip(&wanted).all(|(now, wanted)| is_same_number(*now, *wanted)) {
            return Ok(Expected::Seen(format!("Filled {}.", self.element)));
        }
        let is_restored = move_all(&now, &before).await? == before;
        Err(self.refused(&format!("it became {now:?}")).and(restore::outcome(is_restored)))
    }

    async fn position(&self, node: NodeId) -> Result<f64> {
        Ok(self.action.ask(&self.judged.reading(), DescribeField { node }).await?.value.trim().parse().unwrap_or(0.0))
    }

    pub(super) async fn slide(&self, node: NodeId, wanted: f64) -> Result<()> {
        let thumb = self.action.ask(&self.judged.reading(), DescribeField { node }).await?;
        let (gap, step) = (wanted - thumb.value.parse().unwrap_or(0.0), thumb.step.unwrap_or(1.0));
        self.focus_on(&self.judged, node, false).await?;
        if thumb.input_type == "range" && gap.abs() > step {
            // The last step is left to a key, as the page may take a value only when a key or a drag ends.
            let value = (wanted - step.copysign(gap)).to_string();
            self.action.change(&self.judged, SetValue { node, value }).await?;
        }
        if (wanted - self.position(node).await?).abs() > FAR_IN_STEPS * step {
            self.step_towards(node, wanted, PAGE_KEYS).await?;
        }
        for keys in ARROW_KEYS {
            if self.step_towards(node, wanted, keys).await? {
                break;
            }
        }
        Ok(())
    }

    /// Goes as near as these keys can. Answers false if they do nothing.
    async fn step_towards(&self, node: NodeId, wanted: f64, mut keys: [&str; 2]) -> Result<bool> {
        let (mut now, mut step) = (self.position(node).await?, None::<f64>);
        for _ in 0..MOST_ROUNDS {
            let gap = wanted - now;
            let presses = step.map_or(1.0, |step| (gap.abs() / step).round().min(MOST_PRESSES));
            if is_same_number(wanted, now) || presses == 0.0 {
                break;
            }
            self.press_times(keys[usize::from(gap > 0.0)], presses as usize).await?;
            self.action.settle().await?;
            let moved = self.position(node).await? - now;
            if moved == 0.0 {
                return Ok(step.is_some());
            } else if moved.signum() != gap.signum() {
                keys.reverse();
            }
            (now, step) = (now + moved, Some(moved.abs() / presses));
        }
        Ok(true)
    }
}
