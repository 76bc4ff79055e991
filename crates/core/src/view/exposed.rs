//! Where the page shows what no result may hold.

use tabreins_page::Key;

use super::capture::Wish;
use crate::{
    Result,
    driver::{FrameId, NodeId},
    page::Page,
};

const EVERYTHING: Wish = Wish { listeners: false, ..Wish::WHOLE };

impl Page {
    /// Those of the top frame's nodes whose values are never shown.
    pub(crate) async fn sensitive_among(&self, nodes: Vec<NodeId>) -> Result<Vec<NodeId>> {
        if nodes.is_empty() {
            return Ok(nodes);
        }
        let look = self.look(EVERYTHING).await?.whole()?;
        let index = |node| look.tree().index_of(Key { document: look.top()?, node });
        // Nothing is known of a node that the tree lacks, such as a hidden input with a token.
        Ok(nodes.into_iter().filter(|node| index(*node).is_none_or(|index| look.tree().is_sensitive(index))).collect())
    }

    /// The filled password and card fields, and the elements whose own text holds a secret.
    pub(crate) async fn showing_secrets(&self) -> Result<Vec<(FrameId, NodeId)>> {
        let look = self.look(EVERYTHING).await?.whole()?;
        let in_frame = |key: Key| {
            let (_, pass) = look.passes.iter().find(|(document, _)| *document == key.document)?;
            Some((pass.frame().id.clone(), key.node))
        };
        Ok(look.tree().showing_secrets().filter_map(in_frame).collect())
    }
}
