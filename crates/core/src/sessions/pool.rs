//! The tabs that all sessions share, and the queue for them. Nobody's tab is ever taken.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, ToolError, order::Order, quote::quoted};

use super::{Ledger, SessionId};

/// A place lapses when its session stops asking, so that a free tab is not held back for nobody.
const PLACE_KEPT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Pool {
    /// In order of arrival.
    waiters: Vec<Waiter>,
    /// Tabs that were admitted and are not in the ledger yet.
    opening: usize,
}

struct Waiter {
    session: SessionId,
    asked_at: Duration,
    /// The holders that have heard of it.
    told: Vec<SessionId>,
}

impl Pool {
    /// Lets the session open one tab, to be followed by [`Pool::opened`], or gives it a place in the queue.
    pub fn admit(
        &mut self,
        ledger: &Ledger,
        session: &SessionId,
        limit: usize,
        now: Duration,
    ) -> Result<(), ToolError> {
        if let Some(ahead) = self.queue_if_full(ledger, session, limit, now) {
            return Err(refusal(ledger, session, limit, ahead));
        }
        self.leave(session);
        self.opening += 1;
        Ok(())
    }

    /// Gives or renews the session's place. If no tab is free for it yet, answers with how many are ahead of it.
    pub fn queue_if_full(
        &mut self,
        ledger: &Ledger,
        session: &SessionId,
        limit: usize,
        now: Duration,
    ) -> Option<usize> {
        self.drop_lapsed(now);
        match self.waiters.iter_mut().find(|waiter| waiter.session == *session) {
            Some(waiter) => waiter.asked_at = now,
            None => self.waiters.push(Waiter { session: session.clone(), asked_at: now, told: Vec::new() }),
        }
        let used = self.opening + ledger.sessions.keys().map(|session| ledger.pooled(session)).sum::<usize>();
        let ahead = self.queue(ledger, now).iter().position(|waiter| waiter == session).unwrap_or_default();
        (used + ahead >= limit).then_some(ahead)
    }

    /// The admitted tab is in the ledger now, or could not be opened.
    pub fn opened(&mut self) {
        self.opening -= 1;
    }

    pub fn leave(&mut self, session: &SessionId) {
        self.waiters.retain(|waiter| waiter.session != *session);
    }

    /// Tells a holder of each waiter once.
    pub fn notice_for(&mut self, ledger: &Ledger, holder: &SessionId, now: Duration) -> Option<String> {
        self.drop_lapsed(now);
        let is_new = |waiter: &&mut Waiter| {
            waiter.session != *holder && !waiter.told.contains(holder) && ledger.pooled(holder) > 0
        };
        let names = self.waiters.iter_mut().filter(is_new).filter_map(|waiter| {
            waiter.told.push(holder.clone());
            Some(quoted(&ledger.sessions.get(&waiter.session)?.spec.title))
        });
        let names = names.collect::<Vec<_>>().join(", ");
        (!names.is_empty())
            .then(|| format!("Other sessions are waiting for a tab: {names}. Close any that you no longer need."))
    }

    /// Whoever holds fewer tabs goes first, and then whoever came first.
    pub fn queue(&mut self, ledger: &Ledger, now: Duration) -> Vec<SessionId> {
        self.drop_lapsed(now);
        let mut order: Vec<_> = self.waiters.iter().map(|waiter| waiter.session.clone()).collect();
        order.order_by_key(|waiter| ledger.pooled(waiter));
        order
    }

    fn drop_lapsed(&mut self, now: Duration) {
        self.waiters.retain(|waiter| now.saturating_sub(waiter.asked_at) < PLACE_KEPT);
    }
}

fn refusal(ledger: &Ledger, asker: &SessionId, limit: usize, ahead: usize) -> ToolError {
    let holders = ledger.sessions.iter().filter(|(id, _)| ledger.pooled(id) > 0).map(|(id, record)| {
        let name = if id == asker { "this session".into() } else { quoted(&record.spec.title) };
        format!(" {name} holds {}.", ledger.pooled(id))
    });
    ErrorCode::TabLimit.with(format!(
        "all {limit} tabs that agents may open are in use or promised.{} This session is number {} in the queue, and \
         keeps its place by asking again within {} s. Reuse or close a tab of your own, or ask the user to raise the \
         limit in the extension's options.",
        holders.collect::<String>(),
        ahead + 1,
        PLACE_KEPT.as_secs()
    ))
}
