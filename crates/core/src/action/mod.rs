//! The one way through an action. A handler *prepares* by finding its element, has it *judged*, and *commits* input
//! with what the judge returned. Whoever ran the handler then *finishes* the action, however it ended.
#![cfg_attr(doctest, doc = include_str!("../../tests/does-not-compile.md"))]

pub(crate) mod awake;
mod carry;
mod clipboard;
mod commit;
mod finish;
mod focus;
mod judge;
mod prepare;
mod press;
mod private_input;
mod progress;
mod requests;
mod risky;
mod settle;

use std::{cell::RefCell, ops::Deref, rc::Rc};

pub(crate) use carry::Carrier;
pub use finish::Report;
pub use judge::Judged;
pub(crate) use prepare::{Aiming, disabled};
pub use press::Press;
pub(crate) use private_input::PrivateInput;
use progress::Progress;
pub(crate) use risky::trigger_of;
use tabreins_protocol::TabId;

use crate::{
    Call, Clock,
    canvas::Canvas,
    driver::{Drivers, InputDriver},
    gate::SessionGate,
    page::{Journal, Page, TabState},
    view::{Refs, View, Viewer},
};

/// All that a session keeps about one of its tabs between calls.
pub struct Tab {
    state: Rc<TabState>,
    view: Rc<RefCell<View>>,
    /// Private, so that nothing outside this module can send input.
    input: Rc<dyn InputDriver>,
    left_field: Rc<RefCell<Option<focus::LeftField>>>,
    approvals: Rc<RefCell<risky::Approvals>>,
}

/// One tool's work on a tab. It can do all that a [`Viewer`] can.
pub struct Action {
    viewer: Viewer,
    input: Rc<dyn InputDriver>,
    left_field: Rc<RefCell<Option<focus::LeftField>>>,
    approvals: Rc<RefCell<risky::Approvals>>,
    progress: RefCell<Progress>,
}

impl Tab {
    pub fn new(id: TabId, drivers: &dyn Drivers, canvas: Rc<dyn Canvas>, clock: Rc<dyn Clock>) -> Rc<Self> {
        let journal = Rc::new(Journal::new(clock));
        let sink = journal.clone();
        let input = drivers.for_tab(id, Rc::new(move |event| sink.record(event)));
        Rc::new(Self {
            state: Rc::new(TabState::new(id, input.clone(), canvas, journal)),
            view: Rc::default(),
            input,
            left_field: Rc::default(),
            approvals: Rc::default(),
        })
    }

    pub fn action(&self, call: Call, gate: Rc<SessionGate>, refs: Rc<RefCell<Refs>>) -> Action {
        let viewer = Viewer::new(Page::new(call, self.state.clone(), gate), self.view.clone(), refs);
        Action {
            viewer,
            input: self.input.clone(),
            left_field: self.left_field.clone(),
            approvals: self.approvals.clone(),
            progress: RefCell::default(),
        }
    }
}

impl Deref for Tab {
    type Target = TabState;

    fn deref(&self) -> &TabState {
        &self.state
    }
}

impl Action {
    /// The same call on the same tab, for another tool.
    pub(crate) fn next(&self) -> Self {
        Self {
            viewer: self.viewer.afresh(),
            input: self.input.clone(),
            left_field: self.left_field.clone(),
            approvals: self.approvals.clone(),
            progress: RefCell::default(),
        }
    }
}

impl Deref for Action {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.viewer
    }
}
