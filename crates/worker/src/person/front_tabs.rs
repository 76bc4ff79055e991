//! The tab in front of each window. Only those get a badge or an indicator, so work in the background pays for neither.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use tabreins_protocol::TabId;
use tabreins_webext::{Listener, tabs, windows};

use super::PersonUi;

pub struct FrontTabs(RefCell<HashMap<i32, TabId>>);

impl FrontTabs {
    pub async fn find() -> Self {
        let active = tabs::query(tabs::Query { active: Some(true), ..Default::default() }).await.unwrap_or_default();
        Self(RefCell::new(active.into_iter().map(|tab| (tab.window_id, TabId(tab.id))).collect()))
    }

    pub fn tabs(&self) -> Vec<TabId> {
        self.0.borrow().values().copied().collect()
    }
}

pub(super) fn follow(ui: &Rc<PersonUi>) -> [Listener; 2] {
    let (on_activated, on_removed) = (ui.clone(), ui.clone());
    [
        tabs::on_activated(move |now| {
            on_activated.front_tabs.0.borrow_mut().insert(now.window_id, TabId(now.tab_id));
            on_activated.redraw.ring();
        }),
        windows::on_removed(move |window| {
            on_removed.front_tabs.0.borrow_mut().remove(&window);
        }),
    ]
}
