//! Ending what a stopped agent's scripts have scheduled, and knowing the tabs in which more of them may be left.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashSet},
    rc::Rc,
};

use serde::Deserialize;
use serde_json::json;
use tabreins_core::engine::SessionId;
use tabreins_protocol::TabId;
use tabreins_webext::{Listener, call, tabs};
use wasm_bindgen_futures::spawn_local;

use super::PersonUi;

thread_local! {
    /// The tabs whose page has run a script of a stopped agent's. Only a reload is sure to end all of it.
    static SCRIPTED: RefCell<HashSet<TabId>> = RefCell::default();
}

pub fn may_be_left_in(tab: TabId) -> bool {
    SCRIPTED.with_borrow(|tabs| tabs.contains(&tab))
}

pub fn forget(tab: TabId) {
    SCRIPTED.with_borrow_mut(|tabs| tabs.remove(&tab));
}

pub(super) fn follow(ui: &Rc<PersonUi>) -> Listener {
    let on_load = ui.clone();
    ui.engine.on_work(|tab, working| {
        if working {
            forget(tab);
        }
    });
    spawn_local(follow_stops(ui.clone()));
    // The browser reports a move within the page as a load too, so the page is asked again.
    tabs::on_updated(move |tab, change| {
        if change.status.is_some() && may_be_left_in(TabId(tab)) {
            spawn_local(end_in(on_load.clone(), TabId(tab)));
        }
    })
}

async fn follow_stops(ui: Rc<PersonUi>) {
    let (mut seen, mut stopped) = (0, BTreeSet::new());
    loop {
        seen = ui.gate.changed_since(seen).await;
        let sessions = ui.engine.sessions().into_iter().map(|(SessionId(id), _)| id);
        let now: BTreeSet<_> = sessions.filter(|id| ui.gate.is_stopped(id)).collect();
        now.difference(&stopped).for_each(|session| end(&ui, session));
        stopped = now;
    }
}

/// Ends the session's scripts in all of its tabs.
pub(in crate::person) fn end(ui: &Rc<PersonUi>, session: &str) {
    for tab in ui.engine.tabs_of(&SessionId(session.into())) {
        spawn_local(end_in(ui.clone(), tab));
    }
}

async fn end_in(ui: Rc<PersonUi>, tab: TabId) {
    #[derive(Deserialize)]
    struct ScriptAnswer {
        result: Option<bool>,
    }
    let target = json!({"tabId": tab, "allFrames": true});
    let injection = json!({"target": target, "files": ["page-world/end-scripts.js"], "injectImmediately": true});
    // This fails where no script can run.
    let answers: Vec<ScriptAnswer> = call("scripting.executeScript", (injection,)).await.unwrap_or_default();
    if answers.iter().any(|answer| answer.result == Some(true)) {
        SCRIPTED.with_borrow_mut(|tabs| tabs.insert(tab));
    } else {
        forget(tab);
    }
    ui.redraw.ring();
}
