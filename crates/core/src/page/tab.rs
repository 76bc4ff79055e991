//! What a session keeps about one of its tabs between calls.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use tabreins_protocol::{TabId, outcome::Place};

use super::Journal;
use crate::{
    Clock,
    driver::{Drivers, Emulation, PageDriver},
    easel::Easel,
    gate::{Permitted, Read},
    view::View,
};

pub struct TabState {
    pub id: TabId,
    pub driver: Rc<dyn PageDriver>,
    pub(crate) easel: Rc<dyn Easel>,
    pub journal: Rc<Journal>,
    /// The person browses in this tab too, so loads are judged only while a call runs.
    pub shared: Cell<bool>,
    pub(super) view: RefCell<View>,
    pub(crate) in_call: Cell<bool>,
    /// The title and address that the agent last heard.
    pub(crate) place: RefCell<Option<Place>>,
    /// CSS pixels to one pixel of the last viewport screenshot.
    pub(crate) picture_scale: Cell<Option<f64>>,
    /// The frames that a capture has changed, and that are yet to be put back.
    pub(crate) dressed: RefCell<Vec<Permitted<Read>>>,
    pub(crate) emulation: Cell<Emulation>,
    /// The last call timed out, so the page may be stuck.
    pub(crate) suspect: Cell<bool>,
    pub(crate) was_synthetic: Cell<Option<bool>>,
    /// Each driver has its own names for the same documents.
    pub(crate) changed_drivers: Cell<bool>,
}

impl TabState {
    pub fn new(id: TabId, drivers: &dyn Drivers, easel: Rc<dyn Easel>, clock: Rc<dyn Clock>) -> Rc<Self> {
        let journal = Rc::new(Journal::new(clock));
        let sink = journal.clone();
        Rc::new(Self {
            id,
            driver: drivers.for_tab(id, Rc::new(move |event| sink.record(event))),
            easel,
            journal,
            shared: Cell::default(),
            view: RefCell::default(),
            in_call: Cell::default(),
            place: RefCell::default(),
            picture_scale: Cell::default(),
            dressed: RefCell::default(),
            emulation: Cell::default(),
            suspect: Cell::default(),
            was_synthetic: Cell::default(),
            changed_drivers: Cell::default(),
        })
    }
}
