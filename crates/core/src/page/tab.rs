//! A tab's driver and state, kept between calls.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use tabreins_protocol::{TabId, ToolError, outcome::Place, tools::Mock};
use url::Url;

use super::{Journal, journal::Sent, writes::WriteHold};
use crate::{
    canvas::Canvas,
    driver::{Emulation, PageDriver, Requested},
    frame::Point,
    gate::{Permitted, Read, SessionGate},
    sessions::SetUp,
};

/// Who last did something in a tab that could make it load or open another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum LastActor {
    /// Or nobody, since the agent asked for help.
    #[default]
    Person,
    /// In a call that is still running.
    AgentNow,
    Agent,
}

pub struct TabState {
    pub id: TabId,
    pub driver: Rc<dyn PageDriver>,
    pub(crate) canvas: Rc<dyn Canvas>,
    pub journal: Rc<Journal>,
    /// The person browses in this tab too, so loads are judged only while a call runs.
    pub shared: Cell<bool>,
    pub(crate) in_call: Cell<bool>,
    last_actor: Cell<LastActor>,
    /// The title and address that the agent last heard.
    pub(crate) place: RefCell<Option<Place>>,
    /// What the browser calls the page at an address, if that has no title.
    pub(super) untitled: RefCell<Option<Place>>,
    /// CSS pixels to one pixel of the last viewport screenshot.
    pub(crate) picture_scale: Cell<Option<f64>>,
    /// Where the agent's pointer last was, in the top frame.
    pub(crate) pointer: Cell<Option<Point>>,
    /// The frames that a capture has changed, and that are yet to be put back.
    pub(crate) to_restore: RefCell<Vec<Permitted<Read>>>,
    pub(crate) emulation: RefCell<Emulation>,
    /// The latest comes last.
    pub(crate) mocks: RefCell<Vec<Mock>>,
    /// What an earlier worker had set up here, until the agent has heard that it has ended.
    pub(crate) lost_set_up: Cell<SetUp>,
    /// The last call timed out, so the page may be stuck.
    pub(crate) suspect: Cell<bool>,
    pub(crate) was_synthetic: Cell<Option<bool>>,
    /// Each driver has its own names for the same documents.
    pub(crate) changed_drivers: Cell<bool>,
    pub(crate) writes: WriteHold,
    /// The first address, in this call, that would have taken something from a sensitive site to another.
    pub(crate) stopped_load: RefCell<Option<Url>>,
}

impl TabState {
    pub fn new(id: TabId, driver: Rc<dyn PageDriver>, canvas: Rc<dyn Canvas>, journal: Rc<Journal>) -> Self {
        Self {
            id,
            driver,
            canvas,
            journal,
            shared: Cell::default(),
            in_call: Cell::default(),
            last_actor: Cell::default(),
            place: RefCell::default(),
            untitled: RefCell::default(),
            picture_scale: Cell::default(),
            pointer: Cell::default(),
            to_restore: RefCell::default(),
            emulation: RefCell::default(),
            mocks: RefCell::default(),
            lost_set_up: Cell::default(),
            suspect: Cell::default(),
            was_synthetic: Cell::default(),
            changed_drivers: Cell::default(),
            writes: WriteHold::default(),
            stopped_load: RefCell::default(),
        }
    }

    pub(crate) fn set_up(&self) -> SetUp {
        match (self.mocks.borrow().is_empty(), *self.emulation.borrow() == Emulation::default()) {
            (false, _) => SetUp::Mocks,
            (true, false) => SetUp::Emulation,
            (true, true) => SetUp::Nothing,
        }
    }

    /// Why a request must not leave. What a page takes in by itself holds nothing of the agent's.
    pub(crate) fn refuses(&self, gate: &SessionGate, url: &Url, requested: Requested) -> Option<ToolError> {
        if let Some(refusal) = (requested != Requested::Part).then(|| gate.refuses_load(url)).flatten() {
            return Some(refusal);
        }
        let may_carry = match requested {
            Requested::Tab => true,
            Requested::Frame => self.journal.read().sent >= Sent::Input,
            Requested::Part => self.journal.read().sent == Sent::Script,
        };
        let refusal = may_carry.then(|| gate.refuses_carrying(url)).flatten()?;
        // The person is not asked about a site that is blocked.
        if gate.refuses_load(url).is_none() {
            self.stopped_load.borrow_mut().get_or_insert_with(|| url.clone());
        }
        Some(refusal)
    }

    pub(crate) fn leave_to_person(&self) {
        self.last_actor.set(LastActor::Person);
    }

    pub(crate) fn begin_acting(&self) {
        self.last_actor.set(LastActor::AgentNow);
    }

    pub(crate) fn end_acting(&self) {
        if self.is_acted_in() {
            self.last_actor.set(LastActor::Agent);
        }
    }

    /// Whether a call that may send input is running.
    pub(crate) fn is_acted_in(&self) -> bool {
        self.last_actor.get() == LastActor::AgentNow
    }

    /// Whether the tab is handed over and the agent has kept out since, so that what loads or opens is the person's doing.
    pub(crate) fn is_left_to_person(&self, gate: &SessionGate) -> bool {
        self.last_actor.get() == LastActor::Person && gate.is_handed_over(self.id)
    }
}
