//! A call's way from its door to its tab.

use std::{cell::RefCell, rc::Rc};

use futures::FutureExt;
use tabreins_protocol::{
    Outcome, Part, Request, TabId, ToolArgs,
    outcome::Base64,
    wire::{Progress, ToolCall},
};

use super::{Engine, clients::Session, ownership::Seat};
use crate::{
    Call, Result,
    action::{Action, Report},
    clock::unless,
    gate::SessionGate,
    paging::Collector,
    pictures::Indicator,
    sessions::{Turn, Wish},
};

/// Refs are reserved in the store this many at a time, so that most calls write nothing.
const REFS_RESERVED: u32 = 500;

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
    /// For a step that reads one page of a list in each round.
    pub collector: Option<Rc<RefCell<Collector>>>,
    /// The call was not run, because one ahead of it was refused.
    pub is_held_back: bool,
}

/// The turn on one tab.
pub(super) struct Work {
    engine: Rc<Engine>,
    pub seat: Rc<Seat>,
    turn: Turn,
}

impl Engine {
    pub fn accept(self: &Rc<Self>, asked: ToolCall, progress: impl Fn(Progress) + 'static) -> Result<Job> {
        let request = Request::parse_any(&asked.tool, asked.args)?;
        let (session, gate) = self.session_for(&asked.client_id)?;
        let call = Call::new(self.parts.clock.clone(), request.timeout(), asked.attachments, progress);
        session.presence.borrow_mut().call_began();
        Ok(Job {
            run: Run {
                engine: self.clone(),
                session,
                gate,
                here: None,
                work: None,
                collector: None,
                is_held_back: false,
            },
            call,
            request,
        })
    }

    pub(super) fn report_work(&self, tab: TabId, working: bool) {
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
        self.execute_for(None).await
    }

    /// Also gives a small JPEG of the page afterwards, where the call may have changed it.
    pub async fn execute_with_still(self) -> (Outcome, Option<Base64>) {
        let mut still = None;
        (self.execute_for(Some(&mut still)).await, still)
    }

    async fn execute_for(self, still: Option<&mut Option<Base64>>) -> Outcome {
        let Self { mut run, call, request } = self;
        let gate = run.gate.clone();
        let work = async {
            let outcome = match &request.args {
                ToolArgs::Batch(batch) => run.batch(&call, &request, batch).await,
                _ => run.step(&call, &request, false, Report::Now).await,
            };
            if let Some(still) = still.filter(|_| request.traits().changes_page) {
                *still = run.still(&call, Indicator::Kept).await;
            }
            outcome
        };
        let mut outcome = gate.supervise(&call, request.tool.name, work).await;
        if let Some((work, error)) = run.work.take().zip(outcome.error.as_ref()).filter(|_| !run.is_held_back) {
            work.turn.hold_back_if_refused(request.tool.name, error.code);
        }
        let Run { engine, session, .. } = &run;
        let news = engine.pool.borrow_mut().news_for(&engine.ledger.borrow(), &session.id, engine.now());
        outcome.parts.splice(..0, news.map(Part::Note));
        run.save().await;
        outcome
    }
}

impl Run {
    /// Runs any tool but `batch`.
    pub async fn step(&mut self, call: &Call, request: &Request, optional: bool, report: Report) -> Outcome {
        let outcome = match &request.args {
            ToolArgs::Tabs(tabs) => self.tabs(call, request, tabs, report).await,
            ToolArgs::Pool(pool) => Ok(self.pool(pool).await),
            ToolArgs::Record(record) => self.record(call, request.tab, record).boxed_local().await,
            ToolArgs::Film(film) => self.film(call, request.tab, film).boxed_local().await,
            ToolArgs::SavedPrompts(wanted) => self.saved_prompts(wanted).await,
            _ => self.on_page(call, request, optional, report).await,
        };
        outcome.unwrap_or_else(Outcome::from)
    }

    /// Waits for the turn on a held tab, and makes it the session's current one.
    pub async fn move_to(&mut self, call: &Call, tab: TabId) -> Result<Rc<Seat>> {
        self.engine.set_current(&self.session.id, Some(tab));
        self.here = Some(tab);
        self.turn_on(call, tab).await
    }

    pub async fn action(&mut self, call: &Call, tab: TabId) -> Result<Action> {
        let seat = self.move_to(call, tab).await?;
        Ok(seat.state.action(call.clone(), self.gate.clone(), self.session.refs.clone()))
    }

    pub async fn turn_on(&mut self, call: &Call, tab: TabId) -> Result<Rc<Seat>> {
        self.engine.ledger.borrow().choose(&self.session.id, Wish { tab: Some(tab), loads_address: false })?;
        call.works_in(tab);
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
        self.work = Some(Work { engine: self.engine.clone(), seat: seat.clone(), turn });
        Ok(seat)
    }

    /// Fails if a call that was ahead of this one on its tab was refused.
    pub fn may_act(&mut self) -> Result<()> {
        let verdict = self.work.as_ref().map_or(Ok(()), |work| work.turn.may_act());
        self.is_held_back |= verdict.is_err();
        verdict
    }

    /// The agent may see new refs only once their numbers are stored. Nothing else is worth its waiting for.
    async fn save(&self) {
        let last = self.session.refs.borrow().last();
        let mut reserved = false;
        if let Some(record) = self.engine.ledger.borrow_mut().sessions.get_mut(&self.session.id) {
            if last > record.ref_ceiling {
                record.ref_ceiling = last + REFS_RESERVED;
            }
            reserved =
                self.engine.saved.borrow().sessions.get(&self.session.id).is_some_and(|it| last <= it.ref_ceiling);
        }
        if reserved { self.engine.save_soon() } else { self.engine.save().await }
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
