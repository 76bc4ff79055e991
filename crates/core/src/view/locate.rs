//! From targets and nodes to the elements that tools work on.

use tabreins_page::{Key, facts::NodeId, matching::Visibility};
use tabreins_protocol::{ErrorCode, Target, quote::quoted, target::Step};

use super::{
    Element,
    capture::{Look, Reach, Wish, too_large},
};
use crate::{
    Result,
    driver::{Frame, document_gone},
    page::Page,
};

/// More than any one report needs.
const HANDLED_KEPT: usize = 200;

impl Page {
    /// One attempt to find the one visible element that a target names.
    pub async fn locate(&self, target: &Target) -> Result<Element> {
        self.locate_with(target, Visibility::Required).await
    }

    pub async fn locate_even_hidden(&self, target: &Target) -> Result<Element> {
        self.locate_with(target, Visibility::Preferred).await
    }

    async fn locate_with(&self, target: &Target, visibility: Visibility) -> Result<Element> {
        let mut look = self.look(Wish::CHANGES).await?;
        let mut found = self.resolve(&look, target, visibility).await;
        // CSS and listeners change with no mutation, so a miss is confirmed on the whole page.
        if found.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::NotFound | ErrorCode::NotVisible)) {
            look = self.look(Wish::WHOLE).await?;
            found = self.resolve(&look, target, visibility).await;
        }
        self.hand_out(&look, found?)
    }

    pub(crate) async fn resolve(&self, look: &Look, target: &Target, visibility: Visibility) -> Result<usize> {
        let found = async {
            let mut given = Vec::new();
            for step in target.steps() {
                match step {
                    Step::Ref(reference) => {
                        given.push((step, vec![self.view().borrow().refs.resolve(look.tree(), *reference)?]))
                    }
                    Step::Css(selector) => given.push((step, self.select(look, selector).await?)),
                    Step::Role { .. } | Step::Text(_) => {}
                }
            }
            self.numbered(|numbering| look.outline.locate(target, &given, visibility, numbering))
        };
        let may_be_out_of_view = |code| look.too_large && matches!(code, ErrorCode::NotFound | ErrorCode::StaleRef);
        found.await.map_err(|error| if may_be_out_of_view(error.code) { too_large() } else { error })
    }

    pub(crate) async fn select(&self, look: &Look, selector: &str) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for (document, pass) in &look.passes {
            let nodes: Option<Vec<NodeId>> =
                match self.probe(pass, "matching", &serde_json::json!({"selector": selector})).await {
                    Err(gone) if gone.code == ErrorCode::StaleRef => continue,
                    answer => answer?,
                };
            let way_out = "To match by text, write text=Save or button \"Save\".";
            let nodes = nodes.ok_or_else(|| {
                ErrorCode::InvalidArgument.with(format!("{} is not a CSS selector. {way_out}", quoted(selector)))
            })?;
            found.extend(nodes.into_iter().filter_map(|node| look.tree().index_of(Key { document: *document, node })));
        }
        Ok(found)
    }

    /// The nearest element, from this node up, that means something to a person.
    pub async fn describe(&self, frame: &Frame, node: NodeId) -> Result<Element> {
        let (look, index) = self.look_at(frame, node).await?;
        self.hand_out(&look, look.tree().meaningful(index))
    }

    /// This very node, however little it means to a person.
    pub(crate) async fn element_at(&self, frame: &Frame, node: NodeId) -> Result<Element> {
        let (look, index) = self.look_at(frame, node).await?;
        self.hand_out(&look, index)
    }

    /// The visible options of an open combobox, listbox or autocomplete, or the radios of a group.
    pub async fn options_for(&self, widget: &Element) -> Result<Vec<Element>> {
        let (look, index) = self.look_at(&widget.frame, widget.node).await?;
        look.tree().options_for(index).into_iter().map(|option| self.element(&look, option)).collect()
    }

    pub async fn controls_in_view(&self) -> Result<Vec<Element>> {
        let look = self.look(Wish { reach: Reach::Glance, viewport: true, listeners: true }).await?;
        look.in_view.controls(look.tree()).map(|control| self.element(&look, control)).collect()
    }

    /// A target that names the element by role and name, and so holds on a later visit.
    pub async fn stable_target(&self, element: &Element) -> Result<Target> {
        let current = self.view().borrow().current.as_ref().map(|(_, outline)| outline.tree.clone());
        let document = self.view().borrow().key_of(&element.frame.document).ok_or_else(document_gone)?;
        let tree = match current {
            Some(tree) => tree,
            None => self.look(Wish::CHANGES).await?.tree().clone(),
        };
        let index = tree.index_of(Key { document, node: element.node }).ok_or_else(document_gone)?;
        tree.stable_target(index)
            .ok_or_else(|| ErrorCode::Ambiguous.with(format!("only its ref tells {element} from others like it.")))
    }

    async fn look_at(&self, frame: &Frame, node: NodeId) -> Result<(Look, usize)> {
        for wish in [Wish::CHANGES, Wish::WHOLE] {
            let look = self.look(wish).await?;
            let document = self.view().borrow().key_of(&frame.document).ok_or_else(document_gone)?;
            if let Some(index) = look.tree().index_of(Key { document, node }) {
                return Ok((look, index));
            }
        }
        Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot."))
    }

    fn hand_out(&self, look: &Look, index: usize) -> Result<Element> {
        let element = self.element(look, index)?;
        let handled = &mut self.view().borrow_mut().handled;
        handled.drain(..handled.len().saturating_sub(HANDLED_KEPT));
        handled.extend(look.tree().control_around(index).map(|control| look.tree().key(control)));
        Ok(element)
    }

    fn element(&self, look: &Look, index: usize) -> Result<Element> {
        let tree = look.tree();
        let (key, (role, name)) = (tree.key(index), tree.label(index));
        let (_, pass) = look.passes.iter().find(|(document, _)| *document == key.document).ok_or_else(document_gone)?;
        Ok(Element {
            frame: pass.frame().clone(),
            node: key.node,
            role: role.to_string(),
            name,
            reference: self.numbered(|numbering| numbering.reference(tree, index)),
            sensitive: tree.is_sensitive(index),
        })
    }
}
