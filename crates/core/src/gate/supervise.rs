//! What surrounds every call: Stop before and during it, and hiding and the audit entry after it.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, Outcome, SitePattern, ToolError, wire::AuditEntry};

use super::{Gate, SessionGate, judge::THEIR_DECISION};
use crate::Call;

/// How many calls the options page lists.
const RECENT_CALLS: usize = 50;

pub struct Running {
    session: String,
    call: Call,
    site: Option<SitePattern>,
}

/// Ends a call's supervision, also when its future is dropped.
struct Supervision<'a> {
    session: &'a SessionGate,
    call: &'a Call,
}

impl Drop for Supervision<'_> {
    fn drop(&mut self) {
        self.session.gate.running.borrow_mut().remove(&self.call.id());
        self.session.spend_once(self.call);
    }
}

impl Gate {
    /// Cancels the running calls of one session, or of all, and refuses further ones until [`Self::resume`].
    pub fn stop(&self, session: Option<&str>) {
        self.change_run(|run| run.set_stopped(session, true));
        let running = self.running.borrow();
        for Running { call, .. } in running.values().filter(|it| session.is_none_or(|id| id == it.session)) {
            call.cancel(stopped().and(call.whether_input_was_sent()));
        }
    }

    pub fn resume(&self, session: Option<&str>) {
        self.change_run(|run| run.set_stopped(session, false));
    }

    pub fn is_stopped(&self, session: &str) -> bool {
        self.run.borrow().is_stopped(session)
    }

    pub fn is_all_stopped(&self) -> bool {
        self.run.borrow().all_stopped
    }

    /// What the person knows the session as.
    pub fn name_of(&self, session: &str) -> Option<String> {
        self.run.borrow().sessions.get(session).map(|state| state.name.clone())
    }

    pub(super) fn cancel_calls_of(&self, session: &str, reason: &ToolError) {
        let running = self.running.borrow();
        running.values().filter(|it| it.session == session).for_each(|it| it.call.cancel(reason.clone()));
    }

    /// Lists calls from before this worker started, which come oldest first, behind any since.
    pub fn recall_activity<'a>(&self, earlier: impl DoubleEndedIterator<Item = &'a AuditEntry>) {
        let mut activity = self.activity.borrow_mut();
        let room = RECENT_CALLS.saturating_sub(activity.len());
        activity.extend(earlier.rev().take(room).cloned());
        self.updates.ring();
    }

    pub(super) fn audit(&self, entry: AuditEntry) {
        let mut activity = self.activity.borrow_mut();
        activity.truncate(RECENT_CALLS - 1);
        activity.push_front(entry.clone());
        self.deps.host.audit(entry);
        self.updates.ring();
    }
}

impl SessionGate {
    /// Runs one whole call. `work` must end when `call` is cancelled.
    pub async fn supervise(&self, call: &Call, tool: &str, work: impl Future<Output = Outcome>) -> Outcome {
        let gate = &self.gate;
        let started = gate.deps.clock.now();
        gate.running
            .borrow_mut()
            .insert(call.id(), Running { session: self.id.clone(), call: call.clone(), site: None });
        let _watch = Supervision { session: self, call };

        gate.recall_secrets().await;
        let outcome = if gate.is_stopped(&self.id) { stopped().into() } else { work.await };
        if call.is_private() {
            self.note_private_work();
        }
        let outcome = self.store_marks().await.map_or_else(Outcome::from, |()| self.hider().outcome(outcome));

        let error = outcome.error.as_ref().map(|error| error.code);
        let site = gate.running.borrow_mut().get_mut(&call.id()).and_then(|running| running.site.take());
        self.log(tool, site.as_ref().filter(|_| !call.is_private()), started, error);
        outcome
    }

    /// For a client whose own work goes on between its calls. This is no call of the agent's, so it is not logged.
    pub async fn until_stopped(&self) -> ToolError {
        self.gate.changed.until(|| self.gate.is_stopped(&self.id).then(stopped)).await
    }

    /// Adds a finished call to the audit log.
    pub fn log(&self, tool: &str, site: Option<&SitePattern>, started: Duration, error: Option<ErrorCode>) {
        let gate = &self.gate;
        gate.audit(AuditEntry {
            time_ms: started.as_millis() as u64,
            session: self.spec.title.clone(),
            door: self.spec.door,
            tool: tool.into(),
            site: site.map(|site| self.hider().text(&site.to_string()).into_owned()),
            decision: error.filter(is_refusal).map_or_else(|| "allowed".into(), |code| code.to_string()),
            duration_ms: gate.deps.clock.now().saturating_sub(started).as_millis() as u64,
            error,
        });
    }

    /// Ends the grants that were for this call alone.
    pub fn spend_once(&self, call: &Call) {
        let spent = self
            .gate
            .run
            .borrow_mut()
            .sessions
            .get_mut(&self.id)
            .is_some_and(|state| state.once.extract_if(.., |once| once.taken_by == Some(call.id())).count() > 0);
        if spent {
            self.gate.note_change();
        }
    }

    pub(super) fn note_site(&self, call: &Call, site: &SitePattern) {
        if let Some(running) = self.gate.running.borrow_mut().get_mut(&call.id()) {
            running.site = Some(site.clone());
        }
    }
}

pub(super) fn stopped() -> ToolError {
    ErrorCode::Stopped.with("the person pressed Stop, which holds until they resume.").and(THEIR_DECISION)
}

fn is_refusal(code: &ErrorCode) -> bool {
    use ErrorCode::{Blocked, Denied, NeedsApproval, NotYours, RestrictedPage, Stopped};
    matches!(code, Blocked | Denied | NeedsApproval | NotYours | RestrictedPage | Stopped)
}
