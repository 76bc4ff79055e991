//! Where the page shows what no result may hold.

use tabreins_hiding::is_word_of;
use tabreins_page::Key;

use super::{Viewer, capture::LookSpec};
use crate::{
    Result,
    frame::{FrameId, NodeId},
    probe::Reach,
};

const EVERYTHING: LookSpec = LookSpec { listeners: false, ..LookSpec::WHOLE };

impl Viewer {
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

    /// The filled password and card fields, and the elements whose own text holds something that results hide.
    pub(crate) async fn showing_secrets(&self, beyond_viewport: bool) -> Result<Vec<(FrameId, NodeId)>> {
        let reach = if beyond_viewport { Reach::Changes } else { Reach::Glance };
        let (look, hider) = (self.look(LookSpec { reach, ..LookSpec::CHANGES }).await?, self.hider());
        let look = if beyond_viewport && hider.seeks_anything() { look.whole()? } else { look };
        let in_frame = |key: Key| {
            let (_, pass) = look.passes.iter().find(|(document, _)| *document == key.document)?;
            Some((pass.frame().id.clone(), key.node))
        };
        let find = |text: &str| hider.find_in_text(text).into_iter().map(|found| found.range).collect();
        Ok(look.tree().showing_secrets(find).into_iter().filter_map(in_frame).collect())
    }

    /// Whether `value` is a plain word that `label` has, or that the page had when it was last shown.
    pub(crate) fn shows_word(&self, label: &str, value: &str) -> bool {
        let view = self.view.borrow();
        let seen = view.baseline.as_ref().map(|baseline| &baseline.outline);
        let outline = seen.or(view.current().map(|(_, outline)| outline));
        is_word_of(label, value) || outline.is_some_and(|outline| is_word_of(outline.tree.visible_text(), value))
    }
}
