//! The handle that a tool works on: one call, one tab, and the session's gate.

pub(crate) mod aim;
pub(crate) mod journal;
pub(crate) mod keys;
mod logs;
pub(crate) mod press;
mod private_input;
mod report;
mod settle;
mod tab;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

pub use journal::{CANCELLED, Journal};
pub use private_input::PrivateArgument;
pub(crate) use private_input::PrivateInput;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
pub(crate) use settle::Unfinished;
pub use tab::TabState;
use tabreins_conversion::film;
use tabreins_protocol::{ErrorCode, Part, Target, quote::one_line};

use crate::{
    Call, Result,
    driver::{Frame, FrameId, NodeId, PageDriver, asks_for_password, document_gone},
    gate::{Access, Act, Permitted, Read, SessionGate},
    view::{Refs, View},
};

const UNAUTHORIZED: u32 = 401;

pub struct Page {
    pub call: Call,
    pub tab: Rc<TabState>,
    pub gate: Rc<SessionGate>,
    refs: Rc<RefCell<Refs>>,
    /// What the tool has to say so far. It outlives a tool that is cut short.
    pub(crate) said: RefCell<Vec<Part>>,
    /// What the tool will have done if a dialog opens now.
    pub(crate) last_step: Cell<Option<String>>,
    /// The tool has sent all that it was asked to.
    pub(crate) all_sent: Cell<bool>,
    /// The tool scrolled in order to see more, so its result shows the viewport.
    pub(crate) scrolled: Cell<bool>,
    /// The agent set the deadline itself, so a missing target is waited for until then.
    pub(crate) patient: Cell<bool>,
    /// Each target that held a ref, with one that names the same element by role and name.
    pub(crate) stable_targets: RefCell<Vec<(Target, Target)>>,
    /// Where this call's arguments spell out a password or the like.
    pub(crate) private_arguments: RefCell<Vec<PrivateArgument>>,
    /// While a GIF is recorded: the page as it was before each press of this call.
    pub(crate) frames_taken: RefCell<Option<Vec<film::Frame>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ProbeAnswer<T> {
    Ok(T),
    Gone,
    Failed(String),
}

fn broken_probe(method: &str, cause: &dyn std::fmt::Display) -> tabreins_protocol::ToolError {
    ErrorCode::Internal.with(format!("the page probe failed in `{method}`: {}", one_line(&cause.to_string())))
}

/// The value in the probe's JSON text. A node that has gone gives `stale_ref`.
pub fn read_answer<T: DeserializeOwned>(method: &str, answer: &str) -> Result<T> {
    match serde_json::from_str(answer).map_err(|cause| broken_probe(method, &cause))? {
        ProbeAnswer::Ok(value) => Ok(value),
        ProbeAnswer::Gone => Err(ErrorCode::StaleRef.with("the element has left the page. Take a new snapshot.")),
        ProbeAnswer::Failed(cause) => Err(broken_probe(method, &cause)),
    }
}

impl Page {
    pub fn new(call: Call, tab: Rc<TabState>, gate: Rc<SessionGate>, refs: Rc<RefCell<Refs>>) -> Self {
        let (said, last_step, all_sent, scrolled, patient, stable_targets, private_arguments, frames_taken) =
            Default::default();
        Self {
            call,
            tab,
            gate,
            refs,
            said,
            last_step,
            all_sent,
            scrolled,
            patient,
            stable_targets,
            private_arguments,
            frames_taken,
        }
    }

    /// The same call on the same tab, for another tool.
    pub(crate) fn afresh(&self) -> Self {
        Self::new(self.call.clone(), self.tab.clone(), self.gate.clone(), self.refs.clone())
    }

    pub fn driver(&self) -> &dyn PageDriver {
        &*self.tab.driver
    }

    pub fn view(&self) -> &RefCell<View> {
        &self.tab.view
    }

    pub fn refs(&self) -> &RefCell<Refs> {
        &self.refs
    }

    pub fn say(&self, part: Part) {
        self.said.borrow_mut().push(part);
    }

    /// Announces the tool's last input, so that a dialog that it opens does not make it look undone.
    pub(crate) fn finishing_with(&self, did: String) {
        self.last_step.set(Some(did));
    }

    /// That input has gone through.
    pub(crate) fn finished(&self) {
        self.all_sent.set(true);
        self.said.borrow_mut().extend(self.last_step.take().map(Part::Did));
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
    pub async fn probe<T: DeserializeOwned>(
        &self,
        pass: &Permitted<Read>,
        method: &str,
        args: &impl Serialize,
    ) -> Result<T> {
        let args = serde_json::to_string(args).map_err(|cause| broken_probe(method, &cause))?;
        read_answer(method, &self.driver().probe(pass, method, &args).await?)
    }

    /// Has the probe change something in the page.
    pub async fn perform<T: DeserializeOwned>(
        &self,
        pass: &Permitted<Act>,
        method: &str,
        args: &impl Serialize,
    ) -> Result<T> {
        self.call.sending_input();
        self.probe(&pass.reading(), method, args).await
    }

    /// The frame that an `iframe` element holds, once it has a document.
    pub async fn child_frame(&self, pass: &Permitted<Read>, owner: NodeId) -> Result<Option<Frame>> {
        Ok(self.driver().child_frame(pass, owner).await?.and_then(|id| self.frame(&id).ok()))
    }

    pub async fn mark_listeners(&self, pass: &Permitted<Read>) -> Result<()> {
        self.driver().mark_listeners(pass).await
    }

    /// For a flow: the targets of this call that held refs, each with its lasting form.
    pub fn take_stable_targets(&self) -> Vec<(Target, Target)> {
        self.stable_targets.take()
    }
}
