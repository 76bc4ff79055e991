//! A gate whose person and host are at a test's command.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use async_trait::async_trait;
use futures::executor::block_on;
use tabreins_protocol::{
    TabId,
    screens::Question,
    wire::{AuditEntry, LookupFailure, StoredSecret},
};

use super::{Gate, GateDeps, Host, Limits, Lookup, Person};
use crate::{browser::TabInfo, clock::JumpingClock, store::MemoryStore};

#[derive(Clone, Copy, Default)]
pub enum Keychain {
    #[default]
    Open,
    Locked,
    Silent,
}

#[derive(Default)]
pub struct FakeDeps {
    pub store: Rc<MemoryStore>,
    pub front_tab: RefCell<Option<TabInfo>>,
    pub secrets: RefCell<HashMap<String, StoredSecret>>,
    pub keychain: Cell<Keychain>,
    pub announced: RefCell<Vec<Question>>,
    pub shown: RefCell<Vec<TabId>>,
    pub audited: RefCell<Vec<AuditEntry>>,
}

impl FakeDeps {
    /// Starting a second gate is like restarting the worker.
    pub fn gate(self: &Rc<Self>, launch: Option<Limits>) -> Rc<Gate> {
        let clock = Rc::new(JumpingClock::default());
        let deps = GateDeps { store: self.store.clone(), clock, person: self.clone(), host: self.clone() };
        block_on(Gate::start(deps, launch))
    }
}

#[async_trait(?Send)]
impl Person for FakeDeps {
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
impl Host for FakeDeps {
    async fn secret(&self, name: &str) -> Lookup {
        let secret = self.secrets.borrow().get(name).cloned();
        match (self.keychain.get(), secret) {
            (Keychain::Locked, Some(StoredSecret { sites, .. })) => {
                Err(LookupFailure { cause: "locked".into(), sites })
            }
            (Keychain::Silent, Some(_)) => std::future::pending().await,
            (_, secret) => Ok(secret),
        }
    }

    fn audit(&self, entry: AuditEntry) {
        self.audited.borrow_mut().push(entry);
    }
}
