//! A tab's frames, as `chrome.webNavigation` describes them.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::document_gone,
    frame::{DocumentId, Frame, FrameId, NodeId},
};
use tabreins_protocol::TabId;
use tabreins_webext::call;

use super::DomTab;
use crate::tab::{crashed, facts, origin_of};

pub const TOP: i64 = 0;

/// The members that the browser's frames and its events about them have between them.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameFacts {
    pub tab_id: i32,
    pub frame_id: i64,
    pub parent_frame_id: Option<i64>,
    pub document_id: Option<String>,
    /// Chromium also lists the frames of pages that it has cached or prepared.
    pub document_lifecycle: Option<String>,
    pub url: String,
    pub error_occurred: bool,
    pub error: String,
}

impl FrameFacts {
    pub fn is_shown(&self) -> bool {
        self.document_lifecycle.as_ref().is_none_or(|state| state == "active")
    }

    pub fn id(&self) -> FrameId {
        frame_id(self.frame_id)
    }
}

pub fn frame_id(number: i64) -> FrameId {
    FrameId(number.to_string())
}

/// Parents come before their children.
#[derive(Default)]
pub struct FrameTable {
    frames: Vec<Frame>,
    /// The element that holds each frame, in its parent's document.
    pub holders: HashMap<FrameId, NodeId>,
    /// Counts changes, so that a list which an event has overtaken is not believed.
    revision: u32,
}

impl FrameTable {
    pub fn all(&self) -> Vec<Frame> {
        self.frames.clone()
    }

    pub fn get(&self, id: &FrameId) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.id == *id)
    }

    /// Fails unless the frame still holds the document that the gate judged.
    pub fn check(&self, judged: &Frame) -> Result<()> {
        let is_same = |frame: &&Frame| frame.document == judged.document && frame.origin == judged.origin;
        self.get(&judged.id).filter(is_same).map(drop).ok_or_else(document_gone)
    }

    pub fn holds(&self, document: &DocumentId) -> bool {
        self.frames.iter().any(|frame| frame.document == *document)
    }

    /// Notes a frame's document. If it is another one, the frames of the last go with it.
    pub fn show(&mut self, tab: TabId, facts: &FrameFacts) -> Option<Frame> {
        let id = facts.id();
        let parent = match facts.parent_frame_id.filter(|parent| *parent >= TOP) {
            _ if facts.frame_id == TOP => None,
            Some(parent) => Some(frame_id(parent)),
            None => Some(self.get(&id)?.parent.clone()?),
        };
        let failed = || format!("failed {}", self.revision);
        let document = DocumentId(facts.document_id.clone().unwrap_or_else(failed));
        if let Some(known) = self.frames.iter_mut().find(|frame| frame.document == document) {
            if known.url != facts.url {
                self.revision += 1;
                known.url.clone_from(&facts.url);
            }
            return Some(known.clone());
        }
        let inherited = match &parent {
            Some(parent) => self.get(parent)?.origin.clone(),
            None => "null".to_owned(),
        };
        self.remove(&id);
        self.revision += 1;
        let (url, origin) = (facts.url.clone(), origin_of(&facts.url).unwrap_or(inherited));
        let frame = Frame { tab, id, parent, document, url, origin, failed: facts.error_occurred };
        self.frames.insert(if frame.parent.is_none() { 0 } else { self.frames.len() }, frame.clone());
        Some(frame)
    }

    /// A document without an address of its own may have been written by another site than its parent's.
    pub fn learn_origin(&mut self, document: &DocumentId, origin: &str) {
        let frame = self.frames.iter_mut().find(|frame| frame.document == *document);
        frame.into_iter().zip(origin_of(origin)).for_each(|(frame, origin)| frame.origin = origin);
    }

    fn remove(&mut self, id: &FrameId) {
        let mut gone = vec![id.clone()];
        self.frames.retain(|frame| {
            let goes = frame.id == *id || frame.parent.as_ref().is_some_and(|parent| gone.contains(parent));
            gone.extend(goes.then(|| frame.id.clone()));
            !goes
        });
        self.holders.retain(|frame, _| frame == id || !gone.contains(frame));
    }

    fn replace_with(&mut self, tab: TabId, mut listed: Vec<FrameFacts>) {
        let missing = self.frames.iter().filter(|frame| listed.iter().all(|facts| facts.id() != frame.id));
        missing.map(|frame| frame.id.clone()).collect::<Vec<_>>().iter().for_each(|id| self.remove(id));
        let mut parents = vec![None];
        while !parents.is_empty() {
            let is_next = |facts: &mut FrameFacts| parents.contains(&facts.parent_frame_id.filter(|id| *id >= TOP));
            let level: Vec<_> = listed.extract_if(.., is_next).collect();
            parents = level.iter().map(|facts| Some(facts.frame_id)).collect();
            for facts in level {
                // Only events tell of error pages. The list also calls a page failed if a navigation from it did.
                if !self.get(&facts.id()).is_some_and(|frame| frame.failed) {
                    self.show(tab, &FrameFacts { error_occurred: false, ..facts });
                }
            }
        }
    }
}

impl DomTab {
    pub(super) fn frames(&self) -> Vec<Frame> {
        self.live.borrow().frames.all()
    }

    pub(super) fn frame(&self, id: &FrameId) -> Option<Frame> {
        self.live.borrow().frames.get(id).cloned()
    }

    pub(super) fn check(&self, judged: &Frame) -> Result<()> {
        self.live.borrow().frames.check(judged)
    }

    /// Nothing announces that a frame was removed, or that a cached page has brought its own back.
    pub(super) async fn refresh_frames(&self) -> Result<()> {
        let listed = loop {
            let revision = self.live.borrow().frames.revision;
            let listed = call::<Option<Vec<FrameFacts>>, _>("webNavigation.getAllFrames", (json!({"tabId": self.id}),));
            let listed = listed.await.ok().flatten().unwrap_or_default();
            if revision == self.live.borrow().frames.revision {
                break listed.into_iter().filter(FrameFacts::is_shown).collect::<Vec<_>>();
            }
        };
        if listed.iter().any(|facts| facts.frame_id == TOP) {
            self.live.borrow_mut().frames.replace_with(self.id, listed);
        } else {
            // Chromium lists no frame for a page that it keeps from extensions, that has not begun, or that crashed.
            let url = facts(self.id).await?.url;
            if origin_of(&url).is_some() && url.starts_with("http") {
                return Err(crashed());
            }
            let url = if url.is_empty() { "about:blank".to_owned() } else { url };
            let unlisted = FrameFacts { document_id: Some(url.clone()), url, ..FrameFacts::default() };
            self.live.borrow_mut().frames.show(self.id, &unlisted);
        }
        self.frames_changed();
        Ok(())
    }

    pub(super) fn frames_changed(&self) {
        let live = &mut *self.live.borrow_mut();
        live.probe_ports.retain(|document, _| live.frames.holds(document));
        self.changed.ring();
    }
}
