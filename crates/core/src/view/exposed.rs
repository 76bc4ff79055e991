//! Where a picture of the page would show what no result may hold.

use super::capture::Wish;
use crate::{
    Result,
    driver::{FrameId, NodeId},
    page::Page,
};

impl Page {
    /// The filled password and card fields, and the elements whose own text holds a secret.
    pub(crate) async fn showing_secrets(&self) -> Result<Vec<(FrameId, NodeId)>> {
        let look = self.look(Wish { listeners: false, ..Wish::WHOLE }).await?.whole()?;
        let in_frame = |key: tabreins_page::Key| {
            let (_, pass) = look.passes.iter().find(|(document, _)| *document == key.document)?;
            Some((pass.frame().id.clone(), key.node))
        };
        Ok(look.tree().showing_secrets().filter_map(in_frame).collect())
    }
}
