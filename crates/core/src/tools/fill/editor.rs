//! Editors of code and rich text, which are replaced whole.

use super::{
    Expected, ReadyField,
    matching::{Kept, kept},
};
use crate::{Result, probe::Field};

impl ReadyField<'_> {
    pub(super) async fn set_editor(&self) -> Result<Expected> {
        self.replace_text(&self.value).await?;
        Ok(Expected::Document(self.value.clone()))
    }

    pub(super) async fn read_editor(&self, wanted: &str, now: &Field) -> Result<String> {
        match kept(wanted, &now.value, true) {
            Kept::Exactly => Ok(format!("Filled {}.", self.element)),
            Kept::Reformatted => Ok(format!("Filled {}, which now holds {}.", self.element, self.shown(&now.value))),
            Kept::No => Err(self.refused(&format!("it now holds {}", self.shown(&now.value)))),
        }
    }
}
