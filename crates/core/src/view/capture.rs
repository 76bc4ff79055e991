//! Brings the view up to date with every frame that the gate lets it read.

use std::{rc::Rc, time::Duration};

use futures::future::join_all;
use tabreins_page::{
    Document, DocumentKey, Embedded, Key, Mirror, Outline, Tree,
    facts::{FactUpdate, NodeId},
    snapshot::InView,
};
use tabreins_protocol::{ErrorCode, ToolError, quote::quoted};

use super::{View, Viewer};
use crate::{
    Result,
    frame::{DocumentId, Frame, FrameId},
    gate::{Permitted, Read},
    probe::{Reach, See},
};

/// Of a larger document only the viewport is read.
const MAX_ELEMENTS: usize = 300_000;
const MAX_FRAMES: usize = 100;
/// A frame that is stuck must not hold up the page around it.
const FRAME_TIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq)]
pub struct LookSpec {
    pub reach: Reach,
    pub viewport: bool,
    /// Ask the debugger which elements have listeners.
    pub listeners: bool,
}

impl LookSpec {
    pub const CHANGES: LookSpec = LookSpec { reach: Reach::Changes, viewport: false, listeners: false };
    pub const WHOLE: LookSpec = LookSpec { reach: Reach::Whole, viewport: false, listeners: true };
}

/// One document of the tab.
pub struct SeenDocument {
    id: DocumentId,
    key: DocumentKey,
    mirror: Mirror,
    frames: Vec<(NodeId, Embedded)>,
    /// Which frame each `iframe` element holds.
    owners: Vec<(NodeId, FrameId)>,
}

/// The tab at one moment.
pub struct Look {
    pub outline: Rc<Outline>,
    /// The frames that were read, the top one first.
    pub passes: Vec<(DocumentKey, Permitted<Read>)>,
    /// Those of them that may offer tools.
    pub with_tools: Vec<Permitted<Read>>,
    pub in_view: InView,
    pub focused: Option<Key>,
    /// No document was read in the viewport only.
    pub is_whole: bool,
    pub too_large: bool,
    /// Elements were met for the first time.
    pub has_new_elements: bool,
}

impl Look {
    pub fn tree(&self) -> &Rc<Tree> {
        &self.outline.tree
    }

    pub fn top(&self) -> Option<DocumentKey> {
        self.passes.first().map(|(key, _)| *key)
    }

    pub fn whole(self) -> Result<Look> {
        if self.too_large { Err(too_large()) } else { Ok(self) }
    }
}

pub fn too_large() -> ToolError {
    let way_out = "Only its viewport can be read: scroll, and take snapshots with scope=viewport.";
    ErrorCode::TooLarge.with(format!("the page has more than {MAX_ELEMENTS} elements. {way_out}"))
}

/// One document that was read, less its facts.
pub(super) struct DocRead {
    key: DocumentKey,
    pass: Permitted<Read>,
    capture: FactUpdate,
    has_new_elements: bool,
}

impl Viewer {
    pub(crate) async fn look(&self, spec: LookSpec) -> Result<Look> {
        let frames = self.frames();
        self.view.borrow_mut().forget_all_but(&frames);
        let mut readings = vec![self.read_top(spec, false).await?];
        let mut entered = 0;
        while entered < readings.len() {
            let room = MAX_FRAMES.saturating_sub(readings.len()) / (readings.len() - entered);
            let level =
                join_all(readings[entered..].iter().map(|parent| self.read_frames_of(parent, spec, room))).await;
            entered = readings.len();
            readings.extend(level.into_iter().flatten());
        }
        Ok(self.view.borrow_mut().assemble(readings))
    }

    /// The tab as it was when one of its documents gave all of these facts. The others are as they were last seen.
    pub(crate) fn tree_as_of(&self, frame: &Frame, mut capture: FactUpdate) -> (Tree, DocumentKey) {
        self.gate.hider_for([frame]).facts(&frame.url, &mut capture.facts);
        let (mut mirror, view) = (Mirror::default(), self.view.borrow());
        mirror.update(&mut capture);
        let key = view.key_of(&frame.document).unwrap_or_default();
        let keys = view.current().into_iter().flat_map(|(keys, _)| keys);
        let held = keys.filter_map(|key| view.documents.iter().find(|held| held.key == *key));
        let documents = Vec::from_iter(held.map(|held| Document {
            key: held.key,
            mirror: if held.key == key { &mirror } else { &held.mirror },
            frames: &held.frames,
        }));
        let joined = documents.iter().any(|document| document.key == key).then(|| Tree::new(&documents));
        let joined = joined.filter(|tree| tree.index_of(Key { document: key, node: mirror.root() }).is_some());
        (joined.unwrap_or_else(|| Tree::new(&[Document { key, mirror: &mirror, frames: &[] }])), key)
    }

    pub(super) async fn read_top(&self, spec: LookSpec, once_settled: bool) -> Result<DocRead> {
        let pass = self.readable(&self.top()?)?;
        let ahead = self.ahead.take().filter(|(ahead, _)| ahead.pass.frame().document == pass.frame().document);
        let had_new_elements = ahead.as_ref().is_some_and(|(ahead, _)| ahead.has_new_elements);
        let reading = match ahead {
            Some((ahead, true)) if spec == LookSpec::CHANGES && !once_settled => ahead,
            _ => self.read_document(pass, spec, once_settled).await?,
        };
        self.title_seen.replace(Some((reading.pass.frame().clone(), reading.capture.title.clone())));
        Ok(DocRead { has_new_elements: reading.has_new_elements || had_new_elements, ..reading })
    }

    async fn read_document(&self, pass: Permitted<Read>, spec: LookSpec, once_settled: bool) -> Result<DocRead> {
        if spec.listeners {
            self.driver().mark_listeners(&pass).await?;
        }
        let document = &pass.frame().document;
        let (key, version, is_new) = {
            let mut view = self.view.borrow_mut();
            let held = view.held(document);
            (held.key, held.mirror.version(), held.mirror.size() == 0)
        };
        if is_new {
            self.restore_refs(key, &pass).await?;
        }
        let see = See { version, reach: spec.reach, viewport: spec.viewport, max_elements: MAX_ELEMENTS, once_settled };
        let mut capture = self.ask(&pass, see).await?;
        self.gate.hider_for([pass.frame()]).facts(&pass.frame().url, &mut capture.facts);

        let mut view = self.view.borrow_mut();
        view.note_observations(key, std::mem::take(&mut capture.observations));
        let held = view.held(document);
        let has_new_elements = held.mirror.lacks_any_of(&capture);
        if held.mirror.update(&mut capture) {
            view.is_outdated = true;
        }
        Ok(DocRead { key, pass, capture, has_new_elements })
    }

    async fn read_frames_of(&self, parent: &DocRead, spec: LookSpec, room: usize) -> Vec<DocRead> {
        let document = &parent.pass.frame().document;
        let owners = self.view.borrow_mut().held(document).mirror.frames().to_vec();
        let results = join_all(owners.iter().enumerate().map(|(place, owner)| async move {
            if place >= room {
                return Err(format!("the page has more than {MAX_FRAMES} frames"));
            }
            let reading = self.call.clock().within(FRAME_TIME, self.read_frame(&parent.pass, *owner, spec)).await;
            reading.unwrap_or_else(|| Err("it does not answer".into()))
        }));
        let (mut readings, mut frames) = (Vec::new(), Vec::new());
        for (owner, result) in owners.iter().zip(results.await) {
            frames.push((
                *owner,
                result.as_ref().map_or_else(|why| Embedded::Unread(why.clone()), |read| Embedded::Document(read.key)),
            ));
            readings.extend(result.ok());
        }
        let mut view = self.view.borrow_mut();
        if view.held(document).frames != frames {
            view.held(document).frames = frames;
            view.is_outdated = true;
        }
        readings
    }

    /// The error is why the frame was not read, for its line.
    async fn read_frame(&self, parent: &Permitted<Read>, owner: NodeId, spec: LookSpec) -> Result<DocRead, String> {
        const LOADING: &str = "it has not loaded yet";
        let frame = self.frame_in(parent, owner).await.ok_or(LOADING)?;
        let site = quoted(&frame.origin);
        let pass = self.readable(&frame).map_err(|refusal| match refusal.code {
            ErrorCode::NavigationFailed => "it failed to load".to_owned(),
            ErrorCode::NeedsApproval => {
                format!("no permission for {site}; `tabs` with action=request and sites asks for it")
            }
            code => format!("{code}: {site}"),
        })?;
        self.read_document(pass, spec, false).await.map_err(|error| match error.code {
            ErrorCode::StaleRef => LOADING.to_owned(),
            code => code.to_string(),
        })
    }

    async fn frame_in(&self, parent: &Permitted<Read>, owner: NodeId) -> Option<Frame> {
        let document = &parent.frame().document;
        let known = self.view.borrow_mut().held(document).owners.iter().find(|(node, _)| *node == owner).cloned();
        if let Some(frame) = known.and_then(|(_, id)| self.frame(&id).ok()) {
            return Some(frame);
        }
        let frame = self.child_frame(parent, owner).await.ok()??;
        let mut view = self.view.borrow_mut();
        let owners = &mut view.held(document).owners;
        owners.retain(|(node, _)| *node != owner);
        owners.push((owner, frame.id.clone()));
        Some(frame)
    }
}

impl View {
    /// The outline of the last look and its documents, unless one of them has changed since.
    pub(super) fn current(&self) -> Option<&(Vec<DocumentKey>, Rc<Outline>)> {
        self.current.as_ref().filter(|_| !self.is_outdated)
    }

    fn held(&mut self, id: &DocumentId) -> &mut SeenDocument {
        let place = self.documents.iter().position(|held| held.id == *id).unwrap_or_else(|| {
            self.documents_met += 1;
            let (key, (mirror, frames, owners)) = (DocumentKey(self.documents_met), Default::default());
            self.documents.push(SeenDocument { id: id.clone(), key, mirror, frames, owners });
            self.documents.len() - 1
        });
        &mut self.documents[place]
    }

    pub(super) fn key_of(&self, id: &DocumentId) -> Option<DocumentKey> {
        self.documents.iter().find(|held| held.id == *id).map(|held| held.key)
    }

    pub(super) fn root_of(&self, id: &DocumentId) -> Option<NodeId> {
        self.documents.iter().find(|held| held.id == *id).map(|held| held.mirror.root())
    }

    fn forget_all_but(&mut self, frames: &[Frame]) {
        let before = self.documents.len();
        self.documents.retain(|held| frames.iter().any(|frame| frame.document == held.id));
        if self.documents.len() < before {
            self.refs.keep_documents(|key| self.documents.iter().any(|held| held.key == key));
        }
    }

    fn assemble(&mut self, readings: Vec<DocRead>) -> Look {
        let keys: Vec<DocumentKey> = readings.iter().map(|reading| reading.key).collect();
        let held = || keys.iter().filter_map(|key| self.documents.iter().find(|held| held.key == *key));
        let documents =
            Vec::from_iter(held().map(|held| Document { key: held.key, mirror: &held.mirror, frames: &held.frames }));
        let outline = match self.current.take() {
            Some((built_from, outline)) if built_from == keys && !self.is_outdated => outline,
            Some((built_from, outline)) if built_from.first() == keys.first() => Rc::new(outline.after(&documents)),
            _ => Rc::new(Outline::new(Rc::new(Tree::new(&documents)))),
        };
        let mut look = Look {
            outline: outline.clone(),
            passes: Vec::new(),
            with_tools: Vec::new(),
            in_view: InView::default(),
            focused: None,
            is_whole: held().all(|held| held.mirror.is_whole()),
            too_large: readings.iter().any(|reading| reading.capture.too_large),
            has_new_elements: readings.iter().any(|reading| reading.has_new_elements),
        };
        // The focus is in a frame only if it is on that frame's element in the parent.
        let mut focused_document = keys.first().copied();
        for (DocRead { key, pass, capture, .. }, held) in readings.into_iter().zip(held()) {
            if focused_document == Some(key)
                && let Some(node) = capture.focused
            {
                look.focused = Some(Key { document: key, node });
                focused_document = held.frames.iter().find_map(|(owner, inner)| match inner {
                    Embedded::Document(inner) if *owner == node => Some(*inner),
                    _ => None,
                });
            }
            if let Some(viewport) = capture.viewport {
                let keyed = |node| Key { document: key, node };
                look.in_view.elements.extend(viewport.elements.into_iter().map(keyed));
                look.in_view.outside.extend(viewport.outside.into_iter().map(keyed));
                if look.passes.is_empty() {
                    (look.in_view.above, look.in_view.below) = (viewport.above, viewport.below);
                }
            }
            look.with_tools.extend(capture.may_have_tools.then(|| pass.clone()));
            look.passes.push((key, pass));
        }
        (self.current, self.is_outdated) = (Some((keys, outline)), false);
        look
    }
}
