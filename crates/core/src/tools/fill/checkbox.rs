//! Checkboxes, switches and single radios.

use tabreins_protocol::tools::truth;

use super::{Expected, FieldKind, ReadyField, matching::plain};
use crate::{Result, probe::Field};

impl ReadyField<'_> {
    pub(super) async fn set_checked(&self) -> Result<Expected> {
        let names_itself = [&self.element.name, &self.field.value].iter().any(|own| plain(own) == plain(&self.value));
        let wanted =
            truth(&self.value).or(names_itself.then_some(true)).ok_or_else(|| self.unfit("Give true or false."))?;
        if self.field.checked != wanted {
            if self.kind == FieldKind::Radio && !wanted {
                return Err(self.unfit("A radio button is turned off by choosing another."));
            }
            self.action.click(&self.element, None).await?;
        }
        Ok(Expected::Checked(wanted))
    }

    pub(super) fn read_checked(&self, wanted: bool, now: &Field) -> Result<String> {
        match (now.checked == wanted, now.checked) {
            (true, true) => Ok(format!("Checked {}.", self.element)),
            (true, false) => Ok(format!("Unchecked {}.", self.element)),
            (false, checked) => Err(self.refused(&format!("it is still {}checked", if checked { "" } else { "un" }))),
        }
    }
}
