//! Finding a call its tab, or opening one for it.

use tabreins_protocol::{ErrorCode, Outcome, Request, TabId};

use super::execute::CallRun;
use crate::{
    Call, Result,
    action::Report,
    sessions::{Choice, Origin, TabRequest},
    tools,
    view::parse_cursor,
};

impl CallRun {
    pub async fn on_page(&mut self, call: &Call, request: &Request, optional: bool, report: Report) -> Result<Outcome> {
        let acts = request.traits().acts;
        if acts {
            self.follow_new_tabs(call, request).await?;
        }
        let tab = match self.choose(request).await? {
            Some(tab) => tab,
            None => return self.in_new_tab(call, request, Origin::Navigated, false, report).await,
        };
        if acts {
            self.move_to(call, tab).await?;
            self.may_act()?;
        }
        self.in_tab(call, request, tab, optional, report).await
    }

    /// An action that names no tab means the one that an earlier call is still opening, and not the one before that.
    async fn follow_new_tabs(&mut self, call: &Call, request: &Request) -> Result<()> {
        let names_tab = request.tab.or(self.here).is_some() || request.first_ref().is_some();
        if names_tab || !self.session.opening.is_busy() || tools::address_to_load(&request.args)?.is_some() {
            return Ok(());
        }
        call.awaiting("an earlier call to open its tab");
        let place = self.session.opening.join();
        let verdict = call.bound(async { Ok(place.reached().await) }).await?.may_act();
        call.awaiting("");
        self.is_held_back |= verdict.is_err();
        verdict
    }

    /// The tab that a call is about, or `None` if it should get a new one.
    pub async fn choose(&self, request: &Request) -> Result<Option<TabId>> {
        let named_ref = request.first_ref();
        let implied = self.implied_tab(request);
        let loads_address = tools::address_to_load(&request.args)?.is_some();
        let asked = TabRequest { tab: request.tab.or(implied).or(self.here), loads_address };
        let choice = self.engine.ledger.borrow().choose(&self.session.id, asked);
        let tab = match (choice, asked.tab, named_ref) {
            (Ok(Choice::New), ..) => return Ok(None),
            (Ok(Choice::Held(tab)), ..) => tab,
            (Ok(Choice::Offered(tab)), ..) => {
                drop(self.engine.begin_claim(&self.session, tab));
                tab
            }
            (Err(_), Some(tab), _) if self.engine.deps.browser.tab(tab).await.is_none() => {
                return Err(ErrorCode::NoTab.with(format!("there is no tab {tab}. `tabs` lists this session's.")));
            }
            (Err(_), None, Some(named)) => {
                return Err(ErrorCode::StaleRef
                    .with(format!("{named} is in no open tab of this session. Take a new snapshot.")));
            }
            (Err(error), ..) => return Err(error),
        };
        match named_ref.zip(implied).filter(|(_, implied)| *implied != tab) {
            Some((named, implied)) => Err(ErrorCode::InvalidArgument
                .with(format!("{named} is in tab {implied}, not tab {tab}. Leave `tab` out: a ref implies it."))),
            None => Ok(Some(tab)),
        }
    }

    /// A ref implies its tab, and so does a cursor.
    pub fn implied_tab(&self, request: &Request) -> Option<TabId> {
        let of_cursor = || Some(parse_cursor(request.traits().cursor?)?.0);
        self.session.refs.borrow().tab_of(request.first_ref().or_else(of_cursor)?)
    }

    /// If no tab comes of it, the actions that wait for one are not run.
    pub async fn in_new_tab(
        &mut self,
        call: &Call,
        request: &Request,
        origin: Origin,
        private: bool,
        report: Report,
    ) -> Result<Outcome> {
        let opening = self.session.opening.join();
        let loaded = self.open_and_load(call, request, origin, private, report).await;
        loaded.inspect_err(|error| opening.hold_back(request.tool.name, error.code))
    }

    /// A tab whose first page never came is closed again, so that failures do not fill the pool.
    async fn open_and_load(
        &mut self,
        call: &Call,
        request: &Request,
        origin: Origin,
        private: bool,
        report: Report,
    ) -> Result<Outcome> {
        let Some(url) = tools::address_to_load(&request.args)? else {
            return Err(ErrorCode::InvalidArgument.with("a new tab has no history. Give `url` an address."));
        };
        call.note_privacy(private);
        call.bound(self.gate.destination(call, &url)).await?;
        let (engine, session) = (self.engine.clone(), self.session.clone());
        let before = engine.ledger.borrow().sessions.get(&session.id).and_then(|record| record.current);
        let tab = call.bound(engine.open(&session, origin, private)).await?;
        let outcome = self.in_tab(call, request, tab, false, report).await?;
        let Some(error) =
            outcome.error.clone().filter(|error| !matches!(error.code, ErrorCode::Timeout | ErrorCode::DialogOpen))
        else {
            return Ok(outcome);
        };
        (self.work, self.here) = (None, None);
        if error.code == ErrorCode::NeedsApproval {
            engine.deps.gate.keep_questions_about(tab);
        }
        if let Some(removed) = engine.remove_tab(tab, &error) {
            engine.set_current(&session.id, before);
            let _ = engine.close(removed).await;
        }
        Err(error)
    }
}
