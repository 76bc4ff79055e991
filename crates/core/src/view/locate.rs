//! From targets and nodes to the elements that tools work on.

use std::rc::Rc;

use tabreins_page::{Key, Tree, facts::NodeId, matching::Visibility};
use tabreins_protocol::{ErrorCode, Target, quote::quoted, target::TargetStep};

use super::{
    Element, Viewer,
    capture::{Look, LookSpec, too_large},
};
use crate::{
    Result,
    driver::document_gone,
    frame::Frame,
    probe::{Matching, Reach},
};

/// More than any one report needs.
const HANDLED_KEPT: usize = 200;

impl Viewer {
    /// One attempt to find the one visible element that a target names.
    pub async fn locate(&self, target: &Target) -> Result<Element> {
        self.locate_with(target, Visibility::Required).await
    }

    pub async fn locate_even_hidden(&self, target: &Target) -> Result<Element> {
        self.locate_with(target, Visibility::Preferred).await
    }

    async fn locate_with(&self, target: &Target, visibility: Visibility) -> Result<Element> {
        let mut look = self.look(LookSpec::CHANGES).await?;
        let mut found = self.resolve(&look, target, visibility).await;
        // CSS and listeners change with no mutation, so a miss is confirmed on the whole page.
        if found.as_ref().is_err_and(|error| matches!(error.code, ErrorCode::NotFound | ErrorCode::NotVisible)) {
            look = self.look(LookSpec::WHOLE).await?;
            found = self.resolve(&look, target, visibility).await;
        }
        self.hand_out(&look, found?)
    }

    pub(crate) async fn resolve(&self, look: &Look, target: &Target, visibility: Visibility) -> Result<usize> {
        let found = async {
            let mut given = Vec::new();
            for step in target.steps() {
                match step {
                    TargetStep::Ref(reference) => {
                        given.push((step, vec![self.view.borrow().refs.resolve(look.tree(), *reference)?]))
                    }
                    TargetStep::Css(selector) => given.push((step, self.select(look, selector).await?)),
                    TargetStep::Role { .. } | TargetStep::Text(_) => {}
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
            let nodes = match self.ask(pass, Matching { selector: selector.into() }).await {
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

    /// The same, for a node that a look has already met.
    pub(crate) fn element_in(&self, look: &Look, frame: &Frame, node: NodeId) -> Option<Element> {
        let document = self.view.borrow().key_of(&frame.document)?;
        self.element(look, look.tree().index_of(Key { document, node })?).ok()
    }

    /// The name and the text of each node that a person can see and reach.
    pub(crate) async fn names_and_texts(
        &self,
        frame: &Frame,
        nodes: &[NodeId],
    ) -> Result<Vec<Option<(String, String)>>> {
        let mut texts = Vec::new();
        // Styles can show a list with no mutation.
        for spec in [LookSpec::CHANGES, LookSpec::WHOLE] {
            let look = self.look(spec).await?;
            let document = self.view.borrow().key_of(&frame.document).ok_or_else(document_gone)?;
            texts = nodes.iter().map(|&node| look.tree().name_and_text(Key { document, node })).collect();
            if texts.iter().any(Option::is_some) {
                break;
            }
        }
        Ok(texts)
    }

    pub async fn controls_in_view(&self) -> Result<Vec<Element>> {
        let look = self.look(LookSpec { reach: Reach::Glance, viewport: true, listeners: true }).await?;
        look.in_view.controls(look.tree()).map(|control| self.element(&look, control)).collect()
    }

    /// The tree of the last look, and the node's place in it.
    pub(crate) fn last_seen(&self, frame: &Frame, node: NodeId) -> Option<(Rc<Tree>, usize)> {
        let view = self.view.borrow();
        let tree = &view.current()?.1.tree;
        Some((tree.clone(), tree.index_of(Key { document: view.key_of(&frame.document)?, node })?))
    }

    /// The tree as last seen, or else afresh, and the node's place in it. Without a node, that of the frame's root.
    pub(crate) async fn tree_with(&self, frame: &Frame, node: Option<NodeId>) -> Result<(Rc<Tree>, usize)> {
        let node = match node {
            Some(node) => node,
            None => self.view.borrow().root_of(&frame.document).ok_or_else(document_gone)?,
        };
        match self.last_seen(frame, node) {
            Some(known) => Ok(known),
            None => self.look_at(frame, node).await.map(|(look, index)| (look.tree().clone(), index)),
        }
    }

    /// The node that a bare ref was given to in this frame, whatever has become of it since.
    pub(crate) fn node_of_ref(&self, frame: &Frame, target: &Target) -> Option<NodeId> {
        let (reference, view) = (target.first_ref().filter(|_| target.steps().count() == 1)?, self.view.borrow());
        view.refs.key_of(reference).filter(|key| Some(key.document) == view.key_of(&frame.document)).map(|key| key.node)
    }

    async fn look_at(&self, frame: &Frame, node: NodeId) -> Result<(Look, usize)> {
        for spec in [LookSpec::CHANGES, LookSpec::WHOLE] {
            let look = self.look(spec).await?;
            let document = self.view.borrow().key_of(&frame.document).ok_or_else(document_gone)?;
            if let Some(index) = look.tree().index_of(Key { document, node }) {
                return Ok((look, index));
            }
        }
        Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot."))
    }

    fn hand_out(&self, look: &Look, index: usize) -> Result<Element> {
        let element = self.element(look, index)?;
        let handled = &mut self.view.borrow_mut().handled;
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
            form: tree.form_of(index).map(|form| tree.key(form).node),
            sensitive: tree.is_sensitive(index),
        })
    }
}
