//! A tab's frames and script contexts, as the debugger's events describe them.

use serde::Deserialize;
use tabreins_core::{
    Result,
    driver::document_gone,
    frame::{DocumentId, Frame, FrameId},
};

use super::link::Link;
use crate::tab::origin_of;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameFacts {
    pub id: FrameId,
    pub parent_id: Option<FrameId>,
    loader_id: DocumentId,
    url: String,
    url_fragment: Option<String>,
    unreachable_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTree {
    frame: FrameFacts,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    Page,
    /// One of the extension's. The browser makes these anew, and empty, for a frame's next document.
    Ours,
    /// One of the extension's that holds the probe.
    Probe,
}

#[derive(Clone, Debug)]
pub struct Context {
    pub link: Link,
    pub frame: FrameId,
    pub world: World,
    /// Made by the debugger, where content scripts cannot go.
    pub is_fallback: bool,
    pub id: i32,
    /// Unlike `id`, never reused by another process, so a command sent to it lands in this document or fails.
    pub unique_id: String,
    pub origin: String,
}

/// Parents come before their children.
#[derive(Default)]
pub struct FrameTable {
    frames: Vec<(Link, Frame)>,
    contexts: Vec<Context>,
}

impl FrameTable {
    pub fn navigated(&mut self, link: &Link, facts: FrameFacts) {
        match facts.parent_id {
            Some(_) => self.remove(&facts.id),
            None => self.frames.clear(),
        }
        self.add(link, facts);
    }

    /// Adds the frames that no event has told of yet.
    pub fn discover(&mut self, link: &Link, tree: FrameTree) {
        let mut pending = vec![tree];
        while let Some(FrameTree { frame, child_frames }) = pending.pop() {
            if self.link(&frame.id).is_none() {
                self.add(link, frame);
            }
            pending.extend(child_frames.into_iter().rev());
        }
    }

    fn add(&mut self, link: &Link, facts: FrameFacts) {
        let top = facts.parent_id.is_none();
        let failed = facts.unreachable_url.is_some();
        let url = match facts.unreachable_url.unwrap_or(facts.url + &facts.url_fragment.unwrap_or_default()) {
            url if url.len() > 1 => url,
            _ if top => "about:blank".to_owned(),
            _ => return,
        };
        let (id, parent, document) = (facts.id, facts.parent_id, facts.loader_id);
        let frame = Frame { tab: link.tab_id, id, parent, document, url, origin: String::new(), failed };
        self.frames.insert(if top { 0 } else { self.frames.len() }, (link.clone(), frame));
    }

    pub fn moved(&mut self, id: &FrameId, url: String) {
        if let Some((_, frame)) = self.frames.iter_mut().find(|(_, frame)| frame.id == *id) {
            frame.url = url;
        }
    }

    /// A frame that moved to another process is announced there before or after it is detached here.
    pub fn detached(&mut self, link: &Link, id: &FrameId) {
        if self.link(id) == Some(link) {
            self.remove(id);
        }
    }

    fn remove(&mut self, id: &FrameId) {
        let mut gone = vec![id.clone()];
        self.frames.retain(|(_, frame)| {
            let goes = frame.id == *id || frame.parent.as_ref().is_some_and(|parent| gone.contains(parent));
            gone.extend(goes.then(|| frame.id.clone()));
            !goes
        });
    }

    pub fn session_ended(&mut self, link: &Link) {
        self.frames.retain(|(host, _)| host != link);
        self.forget_contexts(|context| context.link == *link);
    }

    pub fn link(&self, id: &FrameId) -> Option<&Link> {
        self.frames.iter().find(|(_, frame)| frame.id == *id).map(|(link, _)| link)
    }

    /// The way to a frame, if it still holds the document that the gate judged.
    pub fn link_to_judged(&self, judged: &Frame) -> Result<Link> {
        let same = |frame: &Frame| frame.id == judged.id && frame.document == judged.document;
        self.frames.iter().find(|(_, frame)| same(frame)).map(|(link, _)| link.clone()).ok_or_else(document_gone)
    }

    pub fn all(&self) -> Vec<Frame> {
        self.frames.iter().map(|(_, frame)| self.with_origin(frame)).collect()
    }

    pub fn get(&self, id: &FrameId) -> Option<Frame> {
        self.frames.iter().find(|(_, frame)| frame.id == *id).map(|(_, frame)| self.with_origin(frame))
    }

    pub fn top(&self) -> Option<Frame> {
        self.frames.first().map(|(_, frame)| self.with_origin(frame))
    }

    pub fn is_top(&self, id: &FrameId) -> bool {
        self.frames.first().is_some_and(|(_, frame)| frame.id == *id)
    }

    fn with_origin(&self, frame: &Frame) -> Frame {
        let inherited = || self.context(&frame.id, World::Page).and_then(|context| origin_of(&context.origin));
        // Only a parent can have written a sandboxed `srcdoc` or `data:` frame.
        let parents = || self.get(frame.parent.as_ref()?).map(|parent| parent.origin);
        let origin = origin_of(&frame.url).or_else(inherited).or_else(parents).unwrap_or_else(|| "null".into());
        Frame { origin, ..frame.clone() }
    }

    pub fn add_context(&mut self, context: Context) {
        self.contexts.push(context);
    }

    pub fn forget_contexts(&mut self, gone: impl Fn(&Context) -> bool) {
        self.contexts.retain(|context| !gone(context));
    }

    pub fn context(&self, frame: &FrameId, world: World) -> Option<&Context> {
        self.contexts(frame, world).last()
    }

    pub fn contexts(&self, frame: &FrameId, world: World) -> impl Iterator<Item = &Context> {
        let (link, frame) = (self.link(frame), frame.clone());
        self.contexts.iter().filter(move |it| it.frame == frame && it.world == world && Some(&it.link) == link)
    }

    pub fn set_world(&mut self, context: &Context, world: World) {
        self.contexts.iter_mut().filter(|it| it.unique_id == context.unique_id).for_each(|it| it.world = world);
    }

    /// The frame whose own scripts run in this context.
    pub fn frame_of_context(&self, link: &Link, id: i32) -> Option<Frame> {
        let context = self.contexts.iter().find(|it| it.id == id && it.link == *link && it.world == World::Page)?;
        self.get(&context.frame)
    }
}
