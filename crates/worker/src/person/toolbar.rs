//! The toolbar button: it shares the tab or takes it back, and its badge says which.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use tabreins_core::engine::Holder;
use tabreins_protocol::{SitePattern, TabId};
use tabreins_webext::{
    Listener,
    action::{self, Look},
    i18n, run, tabs,
};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{Stage, warn_if_failed};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NotShared,
    Shared,
    Connecting,
    NothingListens,
    Stopped,
}

impl State {
    fn look(self) -> Look {
        let (badge, colour, tooltip) = match self {
            Self::NotShared => ("", "#5F6368", "toolbarShare"),
            Self::Shared => ("ON", "#FF5A36", "toolbarShared"),
            Self::Connecting => ("…", "#F59E0B", "toolbarConnecting"),
            Self::NothingListens => ("!", "#B91C1C", "toolbarNoHost"),
            Self::Stopped => ("OFF", "#5F6368", "toolbarStopped"),
        };
        Look { badge, colour, tooltip: i18n::text(tooltip) }
    }
}

pub struct Toolbar {
    stage: Rc<Stage>,
    painted: RefCell<HashMap<TabId, State>>,
    host_was_heard: Cell<bool>,
}

impl Toolbar {
    pub(super) fn start(stage: Rc<Stage>) -> [Listener; 3] {
        let toolbar = Rc::new(Self { stage, painted: RefCell::default(), host_was_heard: Cell::default() });
        let [painting, on_click, on_update] = std::array::from_fn(|_| toolbar.clone());
        spawn_local(async move {
            let paint_and_go_on = || {
                painting.paint();
                None
            };
            painting.stage.stirred.until(paint_and_go_on).await
        });
        [
            action::on_clicked(move |tab| spawn_local(on_click.clone().clicked(tab))),
            // The browser resets a tab's badge when it navigates.
            tabs::on_updated(move |tab, change| {
                if change.status.is_some() && on_update.painted.borrow_mut().remove(&TabId(tab)).is_some() {
                    on_update.paint();
                }
            }),
            tabs::on_removed(move |tab| {
                toolbar.painted.borrow_mut().remove(&TabId(tab));
            }),
        ]
    }

    fn state(&self, tab: TabId) -> State {
        let Stage { gate, engine, line, .. } = &*self.stage;
        let (holder, problem) = (engine.holder(tab), line.problem());
        self.host_was_heard.set(self.host_was_heard.get() || problem.is_none());
        let is_stopped = match &holder {
            Some(Holder::Session(session)) => gate.is_stopped(&session.0),
            _ => gate.is_all_stopped(),
        };
        match (holder, problem) {
            _ if is_stopped => State::Stopped,
            (_, Some(failure)) if !failure.is_empty() && !self.host_was_heard.get() => State::NothingListens,
            (Some(_), Some(_)) => State::Connecting,
            (Some(_), None) => State::Shared,
            (None, _) => State::NotShared,
        }
    }

    fn paint(&self) {
        let mut painted = self.painted.borrow_mut();
        let tabs: Vec<_> = painted.keys().copied().chain(self.stage.fronts.tabs()).collect();
        for tab in tabs {
            let state = self.state(tab);
            if painted.insert(tab, state) != Some(state) {
                // This fails only if the tab has just closed.
                spawn_local(async move { drop(action::set_look(tab.0, &state.look()).await) });
            }
        }
    }

    async fn clicked(self: Rc<Self>, tab: tabs::Tab) {
        let site = Url::parse(&tab.url).ok().filter(|url| SitePattern::origin_of(url).is_some());
        let tab = TabId(tab.id);
        match (self.state(tab), site) {
            (State::Shared | State::Connecting, _) => self.stage.engine.take_back(tab).await,
            (State::NotShared, Some(url)) => {
                self.stage.gate.offer(tab, &url);
                self.stage.engine.share(tab).await;
            }
            _ => warn_if_failed("open the options", run("runtime.openOptionsPage", ()).await),
        }
    }
}
