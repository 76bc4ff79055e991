//! One call's hold on one tab: its frames, the gate's leave to read them, and the probe in them.

pub(crate) mod journal;
mod loading;
mod logs;
pub(crate) mod mocks;
mod report;
mod tab;
mod writes;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use futures::FutureExt;
pub use journal::{CANCELLED, Journal};
pub(crate) use loading::{ARRIVAL, parts_are_loading, top_is_loading};
pub(crate) use logs::LoggedRequest;
pub use tab::TabState;
use tabreins_hiding::Hider;
use tabreins_protocol::{ErrorCode, Part, Target, ToolError, quote::one_line};

use crate::{
    Call, Result,
    driver::{PageDriver, asks_for_password, document_gone},
    frame::{Frame, FrameId, NodeId, Point},
    gate::{Access, Permitted, Read, SessionGate},
    probe::{Operation, OuterPoint, PointInParent, ProbeCall, read_answer},
};

const UNAUTHORIZED: u32 = 401;
const APPEARING: Duration = Duration::from_secs(2);
const BECOMING_READY: Duration = Duration::from_millis(1100);

pub struct Page {
    pub call: Call,
    pub tab: Rc<TabState>,
    pub gate: Rc<SessionGate>,
    /// What the tool has to say so far. It outlives a tool that is cut short.
    pub(crate) said: RefCell<Vec<Part>>,
    /// The agent set the deadline itself, so a missing target is waited for until then.
    pub(crate) patient: Cell<bool>,
    /// The top frame and its document's own title, as of a look that no input has followed.
    pub(crate) title_seen: RefCell<Option<(Frame, String)>>,
}

impl Page {
    pub fn new(call: Call, tab: Rc<TabState>, gate: Rc<SessionGate>) -> Self {
        Self { call, tab, gate, said: RefCell::default(), patient: Cell::default(), title_seen: RefCell::default() }
    }

    pub fn driver(&self) -> &dyn PageDriver {
        &*self.tab.driver
    }

    pub fn say(&self, part: Part) {
        self.said.borrow_mut().push(part);
    }

    /// For text from any frame of the tab as it is now.
    pub(crate) fn hider(&self) -> Hider {
        self.gate.hider_for(&self.frames())
    }

    /// How long an obstacle is waited out.
    pub(crate) fn patience(&self, error: &ToolError) -> Duration {
        match error.code {
            ErrorCode::NotFound if self.patient.get() => Duration::MAX,
            ErrorCode::NotFound => APPEARING,
            ErrorCode::NotVisible | ErrorCode::Covered | ErrorCode::Disabled => BECOMING_READY,
            _ => Duration::ZERO,
        }
    }

    /// Only a ref names one element for good. Any other target may match again after a render.
    pub(crate) fn patience_for(&self, target: &Target, error: &ToolError) -> Duration {
        if error.code == ErrorCode::StaleRef && target.first_ref().is_none() {
            BECOMING_READY
        } else {
            self.patience(error)
        }
    }

    /// The frames that hold a document, the top one first.
    pub fn frames(&self) -> Vec<Frame> {
        self.driver().frames()
    }

    pub fn frame(&self, id: &FrameId) -> Result<Frame> {
        self.frames().into_iter().find(|frame| frame.id == *id).ok_or_else(document_gone)
    }

    pub fn top(&self) -> Result<Frame> {
        self.frames().into_iter().next().ok_or_else(document_gone)
    }

    /// Only a debugger gets into a blank tab, where there is nothing to see anyway.
    pub(crate) fn is_closed_blank(&self) -> bool {
        self.driver().is_synthetic() && self.top().is_ok_and(|top| top.url == "about:blank" && top.origin == "null")
    }

    /// Leave to read a frame. Never prompts.
    pub fn readable(&self, frame: &Frame) -> Result<Permitted<Read>> {
        self.loaded(self.gate.check(&self.call, frame)?)
    }

    /// Leave to work in a frame, for which the person may be asked.
    pub async fn admit<L: Access>(&self, frame: &Frame) -> Result<Permitted<L>> {
        self.loaded(self.gate.admit(&self.call, frame).await?)
    }

    fn loaded<L: Access>(&self, pass: Permitted<L>) -> Result<Permitted<L>> {
        if !pass.frame().failed {
            return Ok(pass);
        }
        let request = self.request_for(pass.frame()).unwrap_or_default();
        if request.status == Some(UNAUTHORIZED) {
            return Err(asks_for_password(&pass.frame().url));
        }
        let cause = request.status.map(|status| format!("HTTP {status}")).or(request.failure);
        let (url, cause) = (one_line(&pass.frame().url), cause.unwrap_or("error page".into()));
        Err(ErrorCode::NavigationFailed.with(format!("{url} did not load ({cause}). Reload it, or go elsewhere.")))
    }

    /// Asks the probe. A node or document that has gone gives `stale_ref`.
    pub async fn ask<O: Operation<Level = Read>>(&self, pass: &Permitted<Read>, operation: O) -> Result<O::Answer> {
        read_answer(O::NAME, &self.driver().ask(ProbeCall::new(pass, &operation)).await?)
    }

    pub async fn ask_in<O: Operation<Level = Read>>(&self, frame: &Frame, operation: O) -> Result<O::Answer> {
        self.ask(&self.readable(frame)?, operation).await
    }

    /// For a probe that has answered before, and whose answer now would change nothing.
    pub(crate) fn tell<O: Operation<Level = Read>>(&self, pass: &Permitted<Read>, operation: O) {
        self.ask(pass, operation).now_or_never();
    }

    /// The frame that an `iframe` element holds, once it has a document.
    pub async fn child_frame(&self, pass: &Permitted<Read>, owner: NodeId) -> Result<Option<Frame>> {
        Ok(self.driver().child_frame(pass, owner).await?.and_then(|id| self.frame(&id).ok()))
    }

    /// Where a point of a frame lies in its parent, if it has one.
    pub(crate) async fn point_in_parent(&self, frame: &Frame, point: Point) -> Result<Option<(Frame, OuterPoint)>> {
        let Some(parent) = &frame.parent else { return Ok(None) };
        let pass = self.readable(&self.frame(parent)?)?;
        let node = self.driver().frame_owner(&pass, &frame.id).await?;
        Ok(Some((pass.frame().clone(), self.ask(&pass, PointInParent { node, point }).await?)))
    }
}
