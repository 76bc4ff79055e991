//! A call's way from its door to its tab.

use std::{cell::RefCell, rc::Rc};

use futures::FutureExt;
use tabreins_protocol::{
    ErrorCode, Outcome, Part, Request, TabId, ToolArgs,
    outcome::Base64,
    wire::{Progress, ToolCall},
};

use super::{Engine, clients::Session, ownership::LiveTab};
use crate::{
    Call, Result,
    action::{Action, Report},
    clock::unless,
    gate::SessionGate,
    paging::Collector,
    pictures::Indicator,
    sessions::{TabRequest, Turn},
};

/// Refs are reserved in the store this many at a time, so that most calls write nothing.
const REFS_RESERVED: u32 = 500;

/// A call that is understood and ready to run.
pub struct ReadyCall {
    run: CallRun,
    call: Call,
    request: Request,
}

/// One call in progress, through all of its steps.
pub(super) struct CallRun {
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
    pub live_tab: Rc<LiveTab>,
    turn: Turn,
}

impl Engine {
    pub fn accept(self: &Rc<Self>, asked: ToolCall, progress: impl Fn(Progress) + 'static) -> Result<ReadyCall> {
        let request = Request::parse_any(&asked.tool, asked.args)?;
        let (session, gate) = self.session_for(&asked.client_id)?;
        let call = Call::new(self.deps.clock.clone(), request.timeout(), asked.attachments, progress);
        session.activity.borrow_mut().call_began();
        Ok(ReadyCall {
            run: CallRun {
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

impl ReadyCall {
    /// For cancelling.
    pub fn call(&self) -> Call {
        self.call.clone()
    }

    /// Calls take their turns on a tab in the order in which these futures are first polled.
    pub async fn execute(self) -> Outcome {
        self.execute_for(None).await
    }

    /// Also gives a small JPEG of the page afterwards, where the call may have changed it.
    pub async fn execute_with_thumbnail(self) -> (Outcome, Option<Base64>) {
        let mut thumbnail = None;
        (self.execute_for(Some(&mut thumbnail)).await, thumbnail)
    }

    async fn execute_for(self, thumbnail: Option<&mut Option<Base64>>) -> Outcome {
        let Self { mut run, call, request } = self;
        let gate = run.gate.clone();
        if let ToolArgs::AwaitStop(_) = request.args {
            return call.bound(gate.until_stopped().map(Err)).await.unwrap_or_else(Outcome::from);
        }
        let work = async {
            let mut outcome = match &request.args {
                ToolArgs::Batch(batch) => run.batch(&call, &request, batch).await,
                _ => run.step(&call, &request, false, Report::Now).await,
            };
            if let Some(thumbnail) = thumbnail.filter(|_| request.traits().changes_page) {
                *thumbnail = run.thumbnail(&call, Indicator::Kept).await;
            }
            if !request.traits().is_download {
                run.show_popup(&call, &mut outcome).boxed_local().await;
            }
            outcome
        };
        let mut outcome = gate.supervise(&call, request.tool.name, work).await;
        if let Some((work, error)) = run.work.take().zip(outcome.error.as_ref()).filter(|_| !run.is_held_back) {
            work.turn.hold_back_if_refused(request.tool.name, error.code);
        }
        let CallRun { engine, session, .. } = &run;
        let notice = engine.pool.borrow_mut().notice_for(&engine.ledger.borrow(), &session.id, engine.now());
        outcome.parts.splice(..0, notice.map(Part::Note));
        run.save().await;
        outcome
    }
}

impl CallRun {
    /// Runs any tool but `batch`.
    pub async fn step(&mut self, call: &Call, request: &Request, optional: bool, report: Report) -> Outcome {
        let outcome = match &request.args {
            ToolArgs::Tabs(tabs) => self.tabs(call, request, tabs, report).await,
            ToolArgs::Plan(plan) => self.plan(call, plan).await,
            ToolArgs::Pool(pool) => Ok(self.pool(pool).await),
            ToolArgs::Record(record) => self.record(call, request.tab, record).boxed_local().await,
            ToolArgs::RecordGif(gif) => self.gif(call, request.tab, gif).boxed_local().await,
            ToolArgs::Teach(teach) => self.teach(call, teach).boxed_local().await,
            ToolArgs::Code(_) => Err(ErrorCode::Unsupported.with("`code` runs only in the `tabreins` program.")),
            ToolArgs::SavedPrompts(wanted) => self.saved_prompts(wanted).await,
            _ => self.on_page(call, request, optional, report).await,
        };
        outcome.unwrap_or_else(Outcome::from)
    }

    /// Waits for the turn on a held tab, and makes it the session's current one.
    pub async fn move_to(&mut self, call: &Call, tab: TabId) -> Result<Rc<LiveTab>> {
        self.engine.set_current(&self.session.id, Some(tab));
        self.here = Some(tab);
        let live_tab = self.turn_on(call, tab).await?;
        call.note_privacy(self.engine.ledger.borrow().tabs.get(&tab).is_some_and(|holding| holding.private));
        Ok(live_tab)
    }

    pub async fn action(&mut self, call: &Call, tab: TabId) -> Result<Action> {
        let live_tab = self.move_to(call, tab).await?;
        Ok(live_tab.state.action(call.clone(), self.gate.clone(), self.session.refs.clone()))
    }

    pub async fn turn_on(&mut self, call: &Call, tab: TabId) -> Result<Rc<LiveTab>> {
        self.engine.ledger.borrow().choose(&self.session.id, TabRequest { tab: Some(tab), loads_address: false })?;
        call.works_in(tab);
        let live_tab = self.engine.live_tab(tab);
        if self.work.as_ref().is_some_and(|work| Rc::ptr_eq(&work.live_tab, &live_tab)) {
            return Ok(live_tab);
        }
        // Holding one turn at a time rules out a deadlock between two batches.
        self.work = None;
        call.awaiting(format!("an earlier call on tab {tab} to end"));
        let turn = live_tab.queue.join().reached();
        let turn = call.bound(async { unless(turn, live_tab.removed()).await.map_or_else(Ok, Err) }).await?;
        call.awaiting("");
        self.engine.report_work(tab, true);
        self.work = Some(Work { engine: self.engine.clone(), live_tab: live_tab.clone(), turn });
        Ok(live_tab)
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

impl Drop for CallRun {
    fn drop(&mut self) {
        self.session.activity.borrow_mut().call_ended(self.engine.now());
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.live_tab.worked_at.set(self.engine.now());
        self.engine.report_work(self.live_tab.state.id, false);
    }
}
