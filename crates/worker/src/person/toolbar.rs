//! The toolbar button: it shares the tab or takes it back, and its badge says which.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use futures::future::join_all;
use tabreins_core::engine::Holder;
use tabreins_protocol::{SitePattern, TabId};
use tabreins_webext::{
    Listener,
    action::{self, Appearance},
    i18n, run, tabs,
};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{PersonUi, needs_no_host, warn_if_failed};
use crate::gateway::GatewayState;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ToolbarState {
    NotShared,
    Shared,
    Connecting,
    NothingListens,
    /// Only a hub or a web app is in use, and neither takes a tab from this button.
    NobodyToShareWith,
    Stopped,
    /// The tab is the person's own, and its agent is stopped.
    SharedAndStopped,
    /// The person has turned the gateway on, and no other agent has this tab.
    Gateway(Option<GatewayState>),
}

impl ToolbarState {
    fn look(self) -> Appearance {
        let (badge, colour, tooltip) = match self {
            Self::NotShared => ("", "#5F6368", "toolbarShare"),
            Self::Shared => ("ON", "#FF5A36", "toolbarShared"),
            Self::Connecting => ("…", "#F59E0B", "toolbarConnecting"),
            Self::NothingListens => ("!", "#B91C1C", "toolbarNoHost"),
            Self::Stopped => ("OFF", "#5F6368", "toolbarStopped"),
            Self::SharedAndStopped => ("OFF", "#5F6368", "toolbarSharedStopped"),
            Self::NobodyToShareWith => ("", "#5F6368", "toolbarOptions"),
            Self::Gateway(state_of) => {
                let (like, tooltip) = match state_of {
                    None => (Self::NotShared, "toolbarGatewayShare"),
                    Some(GatewayState::Shared) => (Self::Shared, "toolbarGatewayShared"),
                    Some(GatewayState::Connecting) => (Self::Connecting, "toolbarGatewayConnecting"),
                    Some(GatewayState::Lost) => (Self::Connecting, "toolbarGatewayLost"),
                    Some(GatewayState::NothingListens) => (Self::NothingListens, "toolbarGatewayMissing"),
                };
                return Appearance { tooltip: i18n::text(tooltip), ..like.look() };
            }
        };
        Appearance { badge, colour, tooltip: i18n::text(tooltip) }
    }
}

pub struct Toolbar {
    ui: Rc<PersonUi>,
    painted: RefCell<HashMap<TabId, ToolbarState>>,
    host_was_heard: Cell<bool>,
}

impl Toolbar {
    pub(super) fn start(ui: Rc<PersonUi>) -> [Listener; 3] {
        let toolbar = Rc::new(Self { ui, painted: RefCell::default(), host_was_heard: Cell::default() });
        let [painting, on_click, on_update] = std::array::from_fn(|_| toolbar.clone());
        spawn_local(async move {
            let paint_and_go_on = || {
                painting.paint();
                None
            };
            let PersonUi { redraw, gateway, hubs, .. } = &*painting.ui;
            let _: Vec<()> =
                join_all([redraw, &gateway.changed, &hubs.changed].map(|it| it.until(paint_and_go_on))).await;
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
                toolbar.ui.gateway.forget(TabId(tab));
            }),
        ]
    }

    fn state(&self, tab: TabId) -> ToolbarState {
        let PersonUi { gate, engine, native_host, gateway, .. } = &*self.ui;
        let (holder, problem) = (engine.holder(tab), native_host.problem());
        self.host_was_heard.set(self.host_was_heard.get() || problem.is_none());
        let is_stopped = match &holder {
            Some(Holder::Session(session)) => gate.is_stopped(&session.0),
            _ => gate.is_all_stopped(),
        };
        let state_of = gateway.state_of(tab);
        let has_no_host = problem.as_ref().is_some_and(|it| !it.is_empty()) && !self.host_was_heard.get();
        match (holder, problem) {
            _ if is_stopped && engine.is_shared(tab) => ToolbarState::SharedAndStopped,
            _ if is_stopped => ToolbarState::Stopped,
            (holder, _) if gateway.is_enabled() && (holder.is_none() || state_of.is_some()) => {
                ToolbarState::Gateway(state_of)
            }
            (Some(Holder::Session(session)), _) if needs_no_host(&session.0) => ToolbarState::Shared,
            (None, _) if has_no_host => self.state_without_host(),
            (Some(Holder::Offered), _) if has_no_host && self.ui.chat_has_model.get() == Some(true) => {
                ToolbarState::Shared
            }
            (Some(_), Some(_)) => ToolbarState::Connecting,
            (Some(_), None) => ToolbarState::Shared,
            (None, _) => ToolbarState::NotShared,
        }
    }

    /// A missing native host is a fault only if no other way in has been set up.
    fn state_without_host(&self) -> ToolbarState {
        let PersonUi { gate, hubs, chat_has_model, .. } = &*self.ui;
        match chat_has_model.get() {
            Some(true) | None => ToolbarState::NotShared,
            Some(false) if hubs.is_paired() || !gate.web_apps().is_empty() => ToolbarState::NobodyToShareWith,
            Some(false) => ToolbarState::NothingListens,
        }
    }

    fn paint(&self) {
        let mut painted = self.painted.borrow_mut();
        let tabs: Vec<_> = painted.keys().copied().chain(self.ui.front_tabs.tabs()).collect();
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
            (
                ToolbarState::Shared
                | ToolbarState::SharedAndStopped
                | ToolbarState::Connecting
                | ToolbarState::Gateway(Some(GatewayState::Shared)),
                _,
            ) => {
                self.ui.engine.take_back(tab).await;
            }
            (ToolbarState::Gateway(Some(GatewayState::Connecting)), _) => {}
            (ToolbarState::Gateway(_), Some(url)) => self.ui.gateway.share(tab, &url).await,
            (ToolbarState::NotShared, Some(url)) => {
                self.ui.gate.offer(tab, &url);
                self.ui.engine.share(tab).await;
            }
            _ => warn_if_failed("open the options", run("runtime.openOptionsPage", ()).await),
        }
    }
}
