//! Dates that are picked from a calendar.

use tabreins_protocol::{ErrorCode, ToolError};

use super::{Expected, ReadyField, dates, field::read_only};
use crate::{
    Result,
    probe::{Calendar, DescribeCalendar},
};

impl Calendar {
    fn months_until(&self, [year, month, _]: [u32; 3]) -> i64 {
        (i64::from(year) - i64::from(self.year)) * 12 + i64::from(month) - i64::from(self.month)
    }

    /// The inner two arrows turn a month. Where there are four, the outer two turn a year.
    fn arrow_for(&self, months: i64) -> usize {
        let (count, by_year) = (self.arrows.len(), self.arrows.len() == 4 && months.abs() >= 12);
        match (months > 0, by_year) {
            (true, true) => count - 1,
            (true, false) => count / 2,
            (false, true) => 0,
            (false, false) => (count / 2).saturating_sub(1),
        }
    }
}

impl ReadyField<'_> {
    pub(super) async fn pick_from_calendar(&self) -> Result<Expected> {
        let ends = dates::ends(&self.value);
        if self.calendar().await?.is_none() {
            self.action.click(&self.element, None).await?;
        }
        if self.calendar().await?.is_none() {
            return Err(if self.field.read_only { read_only(&self.element) } else { self.unturned() });
        }
        let picking = async {
            for date in ends.iter().filter_map(|(_, end)| end.date()) {
                self.pick_day(date).await?;
            }
            Ok(())
        };
        let picked: Result<()> = picking.await;
        self.close_calendar().await?;
        self.leave(self.field.node).await?;
        picked?;
        let now = self.now().await?.map(|now| now.value).unwrap_or_default();
        if ends.iter().all(|(_, end)| end.is_shown_in(&now)) {
            Ok(Expected::Seen(format!("Picked {} in the calendar of {}.", self.shown(&now), self.element)))
        } else {
            Err(self.refused(&format!("after the click in its calendar it shows {}", self.shown(&now))))
        }
    }

    /// With no calendar to close, Escape would close the dialog that the field is in.
    pub(super) async fn close_calendar(&self) -> Result<()> {
        self.action.settle().await?;
        if self.calendar().await?.is_some() {
            self.press("Escape").await?;
            self.action.settle().await?;
        }
        Ok(())
    }

    async fn calendar(&self) -> Result<Option<Calendar>> {
        self.action.ask(&self.judged.reading(), DescribeCalendar { node: self.field.node }).await
    }

    fn unturned(&self) -> ToolError {
        ErrorCode::Rejected.with(format!(
            "{} shows no calendar that turns to {}. `click` it and look.",
            self.element,
            self.shown(&self.value)
        ))
    }

    async fn pick_day(&self, date @ [year, _, day]: [u32; 3]) -> Result<()> {
        let mut calendar = self.calendar().await?.ok_or_else(|| self.unturned())?;
        if let Some(input) = calendar.year_input.filter(|_| calendar.year != year) {
            self.focus_on(&self.judged, input, true).await?;
            self.insert(&year.to_string()).await?;
            self.action.settle().await?;
            calendar = self.calendar().await?.ok_or_else(|| self.unturned())?;
        }
        while calendar.months_until(date) != 0 {
            let months = calendar.months_until(date);
            self.click_on(*calendar.arrows.get(calendar.arrow_for(months)).ok_or_else(|| self.unturned())?).await?;
            let turned = self.calendar().await?.filter(|now| now.months_until(date).abs() < months.abs());
            calendar = turned.ok_or_else(|| self.unturned())?;
        }
        match calendar.days.get(day as usize - 1).filter(|day| !day.disabled) {
            Some(day) => self.click_on(day.node).await,
            None => Err(ErrorCode::Disabled.with(format!(
                "the calendar of {} does not offer {}. Pick another day.",
                self.element,
                self.shown(&self.value)
            ))),
        }
    }
}
