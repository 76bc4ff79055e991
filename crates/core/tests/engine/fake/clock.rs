//! Time that passes only when a test says so.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    rc::Rc,
    time::Duration,
};

use futures::future::LocalBoxFuture;
use tabreins_core::{Clock, signal::Signal};

#[derive(Clone, Default)]
pub struct FakeClock(Rc<Timers>);

#[derive(Default)]
struct Timers {
    now: Cell<Duration>,
    ends: RefCell<BTreeSet<Duration>>,
    moved: Signal,
}

impl FakeClock {
    /// Moves on to the end of the next sleep, or to `limit` if that comes first.
    pub fn advance(&self, limit: Duration) {
        let next = self.0.ends.borrow().iter().copied().find(|end| *end > self.now());
        self.0.now.set(next.map_or(limit, |next| next.min(limit)));
        self.0.moved.ring();
    }
}

impl Clock for FakeClock {
    fn now(&self) -> Duration {
        self.0.now.get()
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        let (timers, end) = (self.0.clone(), self.now().saturating_add(time));
        timers.ends.borrow_mut().insert(end);
        Box::pin(async move { timers.moved.until(|| (timers.now.get() >= end).then_some(())).await })
    }
}
