//! A call's way from its door to its tab.

use std::rc::Rc;

use tabreins_protocol::{
    Action, ErrorCode, Outcome, Part, Request, TabId,
    wire::{Progress, ToolCall},
};

use super::{Engine, clients::Session, ownership::Seat};
use crate::{
    Call, Result,
    clock::unless,
    gate::SessionGate,
    page::Page,
    sessions::{Choice, Origin, Turn, Wish},
    tools::{self, Report},
    view::parse_cursor,
};

/// Refs are reserved in the store this many at a time, so that most calls write nothing.
const REFS_RESERVED: u32 = 500;
const HISTORY_WORDS: [&str; 4] = ["back", "forward", "reload", "hard_reload"];

/// A call that is understood and ready to run.
pub struct Job {
    run: Run,
    call: Call,
    request: Request,
}

/// One call in progress, through all of its steps.
pub(super) struct Run {
    pub engine: Rc<Engine>,
    pub session: Rc<Session>,
    pub gate: Rc<SessionGate>,
    /// Where a batch's steps go unless they say otherwise.
    pub here: Option<TabId>,
    /// Kept from step to step, so that no other call comes between them.
    pub work: Option<Work>,
}

/// The turn on one tab.
pub(super) struct Work {
    engine: Rc<Engine>,
    pub seat: Rc<Seat>,
    _turn: Turn,
}

impl Engine {
    pub fn accept(self: &Rc<Self>, asked: ToolCall, progress: impl Fn(Progress) + 'static) -> Result<Job> {
        let request = Request::parse(&asked.tool, asked.args)?;
        let (session, gate) = self.session_for(&asked.client_id)?;
        let call = Call::new(self.parts.clock.clone(), request.timeout(), asked.attachments, progress);
        session.presence.borrow_mut().call_began();
        Ok(Job { run: Run { engine: self.clone(), session, gate, here: None, work: None }, call, request })
    }

    fn report_work(&self, tab: TabId, working: bool) {
        self.work_watchers.borrow().iter().for_each(|watcher| watcher(tab, working));
    }
}

impl Job {
    /// For cancelling.
    pub fn call(&self) -> Call {
        self.call.clone()
    }

    /// Calls take their turns on a tab in the order in which these futures are first polled.
    pub async fn execute(self) -> Outcome {
        let Self { mut run, call, request } = self;
        let gate = run.gate.clone();
        let work = async {
            match &request.action {
                Action::Batch(batch) => run.batch(&call, &request, batch).await,
                _ => run.step(&call, &request, false, Report::Now).await,
            }
        };
        let mut outcome = gate.supervise(&call, request.tool.name, work).await;
        run.work = None;
        let Run { engine, session, .. } = &run;
        let news = engine.pool.borrow_mut().news_for(&engine.ledger.borrow(), &session.id, engine.now());
        outcome.parts.splice(..0, news.map(Part::Note));
        run.reserve_refs();
        engine.save().await;
        outcome
    }
}

impl Run {
    /// Runs any tool but `batch`.
    pub async fn step(&mut self, call: &Call, request: &Request, optional: bool, report: Report) -> Outcome {
        let outcome = match &request.action {
            Action::Tabs(tabs) => self.tabs(call, request, tabs, report).await,
            Action::Record(record) => self.record(record),
            _ => self.on_page(call, request, optional, report).await,
        };
        outcome.unwrap_or_else(Outcome::from)
    }

    async fn on_page(&mut self, call: &Call, request: &Request, optional: bool, report: Report) -> Result<Outcome> {
        let tab = match self.choose(request).await? {
            Some(tab) => tab,
            None => return self.in_new_tab(call, request, Origin::Navigated, false, report).await,
        };
        self.in_tab(call, request, tab, optional, report).await
    }

    /// The tab that a call is about, or `None` if it should get a new one.
    pub async fn choose(&self, request: &Request) -> Result<Option<TabId>> {
        let named_ref = request.first_ref();
        let implied = self.implied_tab(request);
        let loads_address = matches!(&request.action, Action::Navigate(to) if !HISTORY_WORDS.contains(&to.url.trim().to_lowercase().as_str()));
        let wish = Wish { tab: request.tab.or(implied).or(self.here), loads_address };
        let choice = self.engine.ledger.borrow().choose(&self.session.id, wish);
        let tab = match (choice, wish.tab, named_ref) {
            (Ok(Choice::New), ..) => return Ok(None),
            (Ok(Choice::Held(tab)), ..) => tab,
            (Ok(Choice::Offered(tab)), ..) => {
                self.engine.claim(&self.session, tab).await;
                tab
            }
            (Err(_), Some(tab), _) if self.engine.parts.browser.tab(tab).await.is_none() => {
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
        let of_cursor = || match &request.action {
            Action::Snapshot(snapshot) => Some(parse_cursor(snapshot.cursor.as_ref()?)?.0),
            _ => None,
        };
        self.session.refs.borrow().tab_of(request.first_ref().or_else(of_cursor)?)
    }

    /// A tab whose first page never came is closed again, so that failures do not fill the pool.
    pub async fn in_new_tab(
        &mut self,
        call: &Call,
        request: &Request,
        origin: Origin,
        private: bool,
        report: Report,
    ) -> Result<Outcome> {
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
        if let Some(vacated) = engine.vacate(tab, &error) {
            engine.set_current(&session.id, before);
            let _ = engine.close(vacated).await;
        }
        Err(error)
    }

    pub async fn in_tab(
        &mut self,
        call: &Call,
        request: &Request,
        tab: TabId,
        optional: bool,
        report: Report,
    ) -> Result<Outcome> {
        let page = self.page(call, tab).await?;
        if matches!(request.action, Action::Fill(_) | Action::Keyboard(_) | Action::Upload(_)) {
            self.engine.edit_holding(tab, |holding| holding.typed_in = true);
        }
        if let Action::Viewport(viewport) = &request.action
            && let Some(size) = tools::requested_size(viewport)?.filter(|_| viewport.window)
        {
            self.engine.resize_window(&self.session, tab, size.width, size.height).await?;
        }
        let outcome = self.while_held(&page, tools::run(&page, request, report)).await?;
        if outcome.error.is_none() {
            let hidden = |value: &str| page.tab.journal.read().sensitive_values.iter().any(|known| known == value);
            self.session.flow.borrow_mut().add(request, optional, tab, &page.take_stable_targets(), hidden);
        }
        Ok(outcome)
    }

    /// Waits for the turn on a held tab, and makes it the session's current one.
    pub async fn page(&mut self, call: &Call, tab: TabId) -> Result<Page> {
        self.engine.set_current(&self.session.id, Some(tab));
        self.here = Some(tab);
        let state = self.turn_on(call, tab).await?.state.clone();
        Ok(Page::new(call.clone(), state, self.gate.clone(), self.session.refs.clone()))
    }

    pub async fn turn_on(&mut self, call: &Call, tab: TabId) -> Result<Rc<Seat>> {
        self.engine.ledger.borrow().choose(&self.session.id, Wish { tab: Some(tab), loads_address: false })?;
        let seat = self.engine.seat(tab);
        if self.work.as_ref().is_some_and(|work| Rc::ptr_eq(&work.seat, &seat)) {
            return Ok(seat);
        }
        // Holding one turn at a time rules out a deadlock between two batches.
        self.work = None;
        call.awaiting(format!("an earlier call on tab {tab} to end"));
        let turn = seat.lane.join().reached();
        let turn = call.bound(async { unless(turn, seat.vacated()).await.map_or_else(Ok, Err) }).await?;
        call.awaiting("");
        self.engine.report_work(tab, true);
        self.work = Some(Work { engine: self.engine.clone(), seat: seat.clone(), _turn: turn });
        Ok(seat)
    }

    /// Drops `work` the moment that its tab closes or is taken back.
    pub async fn while_held(&self, page: &Page, work: impl Future<Output = Outcome>) -> Result<Outcome> {
        let Some(Work { seat, .. }) = &self.work else { return Ok(work.await) };
        match unless(work, seat.vacated()).await {
            Ok(reason) => Err(reason.and(page.call.whether_input_was_sent())),
            Err(outcome) => Ok(outcome),
        }
    }

    fn reserve_refs(&self) {
        let last = self.session.refs.borrow().last();
        if let Some(record) = self.engine.ledger.borrow_mut().sessions.get_mut(&self.session.id)
            && last > record.ref_ceiling
        {
            record.ref_ceiling = last + REFS_RESERVED;
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.session.presence.borrow_mut().call_ended(self.engine.now());
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.seat.worked_at.set(self.engine.now());
        self.engine.report_work(self.seat.state.id, false);
    }
}
