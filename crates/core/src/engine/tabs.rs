//! The `tabs` tool.

use futures::future::join_all;
use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Level, Outcome, Part, Request, TabId,
    outcome::{Place, TabHeading, TabRow},
    tools::{Plan, Tabs, TabsAction},
};

use super::{Holder, execute::CallRun};
use crate::{Call, Result, action::Report, browser::TabInfo, sessions::Origin};

impl CallRun {
    pub async fn tabs(&mut self, call: &Call, request: &Request, args: &Tabs, report: Report) -> Result<Outcome> {
        match action_of(args)? {
            TabsAction::List => Ok(self.list().await),
            TabsAction::Open => self.open(call, args, report).await,
            TabsAction::Request => self.request(call, args, report).await,
            TabsAction::Use => Err(ErrorCode::Unsupported.with("`tabs use` must be a call of its own, not a step.")),
            action @ (TabsAction::Close | TabsAction::Release | TabsAction::Show) => {
                let no_tab = || ErrorCode::NoTab.with("this session has no tab.");
                let tab = self.choose(request).await?.ok_or_else(no_tab)?;
                let did = match action {
                    TabsAction::Show => self.engine.show(tab).await.map(|()| "Brought the tab to the front.")?,
                    _ => self.give_up(call, tab, action).await?,
                };
                Ok(about(tab, did))
            }
        }
    }

    pub async fn list(&self) -> Outcome {
        let offered = self.engine.ledger.borrow().offered_to(&self.session.id);
        let tabs = self.engine.tabs_of(&self.session.id).into_iter().chain(offered);
        let open = join_all(tabs.map(|tab| self.engine.deps.browser.tab(tab))).await;
        Part::Tabs(open.into_iter().flatten().filter_map(|tab| self.row(tab)).collect()).into()
    }

    fn row(&self, tab: TabInfo) -> Option<TabRow> {
        let ledger = self.engine.ledger.borrow();
        let holding = ledger.tabs.get(&tab.id)?;
        let marks = [
            (ledger.sessions.get(&self.session.id)?.current == Some(tab.id), "current"),
            (holding.origin == Origin::Shared, "shared"),
            (holding.origin == Origin::Popup, "popup"),
            (tab.private, "private"),
            (tab.discarded, "discarded"),
        ];
        Some(TabRow {
            id: tab.id,
            place: tab
                .url
                .parse()
                .is_ok_and(|url| self.gate.may_see_tab(tab.id, &url))
                .then_some(Place { title: tab.title, url: tab.url }),
            marks: marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark.into()).collect(),
        })
    }

    async fn open(&mut self, call: &Call, args: &Tabs, report: Report) -> Result<Outcome> {
        if let Some(url) = &args.url {
            let navigate = Request::parse("navigate", json!({"url": url}))?;
            return self.in_new_tab(call, &navigate, Origin::Opened, args.private, report).await;
        }
        let tab = call.bound(self.engine.open(&self.session, Origin::Opened, args.private)).await?;
        self.here = Some(tab);
        Ok(about(tab, "Opened a blank tab."))
    }

    async fn give_up(&mut self, call: &Call, tab: TabId, action: TabsAction) -> Result<&'static str> {
        let shared = self.turn_on(call, tab).await?.state.shared.get();
        self.may_act()?;
        let gone = ErrorCode::NoTab.with(format!("this session gave up tab {tab} in an earlier call."));
        let removed = self.engine.remove_tab(tab, &gone).ok_or(gone)?;
        self.engine.leave_tab(&self.session.id, tab);
        self.work = None;
        self.here.take_if(|here| *here == tab);
        if action == TabsAction::Close && !shared {
            self.engine.close(removed).await?;
            self.engine.edit_flow(&self.session, |flow| flow.note_closed(tab));
            return Ok("Closed the tab.");
        }
        self.engine.hand_over(removed).await;
        Ok(if shared {
            "Gave the tab back to the user. It is theirs, so it stays open."
        } else {
            "Handed the tab to the user."
        })
    }

    pub async fn plan(&self, call: &Call, plan: &Plan) -> Result<Outcome> {
        call.set_plan(plan.steps.clone().unwrap_or_default());
        call.bound(self.gate.request_sites(call, &plan.sites, Level::Act)).await?;
        Ok(Part::Did("The sites are allowed.".into()).into())
    }

    async fn request(&mut self, call: &Call, args: &Tabs, report: Report) -> Result<Outcome> {
        if let Some(sites) = &args.sites {
            let level = args.level.unwrap_or(Level::Act);
            call.bound(self.gate.request_sites(call, sites, level)).await?;
            return Ok(Part::Did("The sites are allowed.".into()).into());
        }
        let tab = call.bound(self.gate.request_tab(call)).await?;
        match self.engine.holder(tab) {
            Some(Holder::Session(holder)) if holder == self.session.id => {}
            Some(Holder::Session(_)) => {
                return Err(
                    ErrorCode::NotYours.with("another session holds the tab in front. Ask the user for another.")
                );
            }
            _ => self.engine.claim(&self.session, tab).await,
        }
        self.in_tab(call, &Request::parse("snapshot", json!({}))?, tab, false, report).await
    }
}

/// An argument that the action would ignore is refused, since the agent meant something by it.
fn action_of(args: &Tabs) -> Result<TabsAction> {
    let action = args.action.unwrap_or_default();
    let belonging = [
        ("url", args.url.is_some(), TabsAction::Open),
        ("private", args.private, TabsAction::Open),
        ("sites", args.sites.is_some(), TabsAction::Request),
        ("browser", args.browser.is_some(), TabsAction::Use),
    ];
    match belonging.into_iter().find(|(_, given, owner)| *given && *owner != action) {
        Some((name, _, owner)) => Err(ErrorCode::InvalidArgument.with(format!(
            "`{name}` goes with `action: {}`, not `{}`.",
            owner.word(),
            action.word()
        ))),
        None => Ok(action),
    }
}

fn about(tab: TabId, did: &str) -> Outcome {
    Outcome { tab: Some(TabHeading { id: tab, place: None }), ..Part::Did(did.into()).into() }
}
