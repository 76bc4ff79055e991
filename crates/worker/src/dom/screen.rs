//! Chromium pictures only the tab in front. This brings one there, and puts the person's back.

use std::{cell::RefCell, sync::Arc};

use futures::lock::{Mutex, OwnedMutexGuard};
use tabreins_core::{Result, browser::BrowserEvent};
use tabreins_protocol::TabId;
use tabreins_webext::tabs;

use crate::tab::tab_closed;

thread_local! {
    /// Two tabs cannot be in front at once, and the second would take the first for the person's.
    static SCREEN: Arc<Mutex<()>> = Arc::default();
    /// The activations that were asked for here and have not been announced yet.
    static EXPECTED: RefCell<Vec<TabId>> = RefCell::default();
}

/// Whether this is a tab coming to the front for a picture, and so not the person looking at it.
pub fn is_only_a_capture(event: &BrowserEvent) -> bool {
    let BrowserEvent::Activated { tab, .. } = event else { return false };
    EXPECTED
        .with_borrow_mut(|expected| expected.iter().position(|it| it == tab).map(|at| expected.remove(at)).is_some())
}

async fn bring_to_front(tab: TabId) -> Result<()> {
    EXPECTED.with_borrow_mut(|expected| expected.push(tab));
    let activated = tabs::update(tab.0, tabs::Update { active: Some(true), ..Default::default() }).await;
    activated.map_err(|_| {
        EXPECTED.with_borrow_mut(|expected| expected.retain(|it| *it != tab));
        tab_closed()
    })
}

struct Loan {
    tab: TabId,
    persons: Option<TabId>,
    _turn: OwnedMutexGuard<()>,
}

impl Loan {
    /// A person who has switched tabs meanwhile stays where they went.
    async fn end(self) {
        if let Some(persons) = self.persons
            && tabs::get(self.tab.0).await.is_ok_and(|tab| tab.active)
        {
            bring_to_front(persons).await.unwrap_or_default();
        }
    }
}

/// The front of a window, which is given back when this is dropped.
pub struct Borrowed(Option<Loan>);

impl Borrowed {
    pub async fn take(tab: TabId) -> Result<Self> {
        let turn = SCREEN.with(Arc::clone).lock_owned().await;
        let window = tabs::get(tab.0).await.map_err(|_| tab_closed())?.window_id;
        let front =
            tabs::query(tabs::Query { active: Some(true), window_id: Some(window), ..Default::default() }).await;
        let persons = front.unwrap_or_default().first().map(|front| TabId(front.id)).filter(|front| *front != tab);
        let borrowed = Self(Some(Loan { tab, persons, _turn: turn }));
        if persons.is_some() {
            bring_to_front(tab).await?;
        }
        Ok(borrowed)
    }

    pub async fn give_back(mut self) {
        if let Some(loan) = self.0.take() {
            loan.end().await;
        }
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        self.0.take().map(Loan::end).into_iter().for_each(wasm_bindgen_futures::spawn_local);
    }
}
