//! A gate whose person and host are at a test's command.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use async_trait::async_trait;
use futures::executor::block_on;
use tabreins_protocol::{
    TabId,
    screens::Question,
    wire::{AuditEntry, StoredSecret},
};

use super::{Gate, Host, Limits, Person, Surroundings};
use crate::{browser::TabInfo, clock::JumpingClock, store::MemoryStore};

#[derive(Default)]
pub struct World {
    pub store: Rc<MemoryStore>,
    pub front_tab: RefCell<Option<TabInfo>>,
    pub secrets: RefCell<HashMap<String, StoredSecret>>,
    pub announced: RefCell<Vec<Question>>,
    pub shown: RefCell<Vec<TabId>>,
    pub audited: RefCell<Vec<AuditEntry>>,
}

impl World {
    /// Starting a second gate is like restarting the worker.
    pub fn gate(self: &Rc<Self>, launch: Option<Limits>) -> Rc<Gate> {
        let clock = Rc::new(JumpingClock::default());
        let around = Surroundings { store: self.store.clone(), clock, person: self.clone(), host: self.clone() };
        block_on(Gate::start(around, launch))
    }
}

#[async_trait(?Send)]
impl Person for World {
    fn announce(&self, question: &Question, _again: bool) {
        self.announced.borrow_mut().push(question.clone());
    }

    async fn front_tab(&self) -> Option<TabInfo> {
        self.front_tab.borrow().clone()
    }

    async fn show(&self, tab: TabId) {
        self.shown.borrow_mut().push(tab);
    }
}

#[async_trait(?Send)]
impl Host for World {
    async fn secret(&self, name: &str) -> Option<StoredSecret> {
        self.secrets.borrow().get(name).cloned()
    }

    fn audit(&self, entry: AuditEntry) {
        self.audited.borrow_mut().push(entry);
    }
}
