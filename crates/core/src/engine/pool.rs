//! The unlisted `pool`: who holds the tabs that agents have opened, and who waits for one.

use tabreins_protocol::{
    Outcome, Part,
    outcome::{PoolState, PooledTab},
    tools::Pool,
};

use super::execute::CallRun;
use crate::sessions::{Origin, SessionId};

impl CallRun {
    pub async fn pool(&self, args: &Pool) -> Outcome {
        let mut outcome = self.list().await;
        let (me, now, limit) = (&self.session.id, self.engine.now(), self.engine.settings().tab_limit as usize);
        let (ledger, mut pool) = (self.engine.ledger.borrow(), self.engine.pool.borrow_mut());
        if args.queue && pool.queue_if_full(&ledger, me, limit, now).is_none() {
            pool.leave(me);
        }
        let queue = pool.queue(&ledger, now);
        let title = |session: &SessionId| Some(ledger.sessions.get(session)?.spec.title.clone());
        let pooled = ledger.tabs.iter().filter(|(_, held)| held.origin != Origin::Shared).filter_map(|(id, held)| {
            Some(PooledTab { id: *id, owner: title(held.session()?)?, own: held.session() == Some(me) })
        });
        outcome.parts.push(Part::Pool(PoolState {
            limit,
            tabs: pooled.collect(),
            waiting: queue.iter().filter(|session| *session != me).filter_map(title).collect(),
            place: queue.iter().position(|session| session == me).map(|ahead| ahead + 1),
            group: ledger.held_by(me).find_map(|(_, held)| held.group).map(|group| group.0),
        }));
        outcome
    }
}
