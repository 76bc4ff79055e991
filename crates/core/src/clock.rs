//! Time, which core is handed so that tests need not wait for it.

use std::{pin::pin, time::Duration};

use futures::future::{Either, LocalBoxFuture, select};

pub trait Clock {
    /// Since 1970.
    fn now(&self) -> Duration;
    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()>;
}

impl dyn Clock {
    /// `None` if `work` takes longer than `time`.
    pub async fn within<T>(&self, time: Duration, work: impl Future<Output = T>) -> Option<T> {
        unless(self.sleep(time), work).await.ok()
    }
}

/// Runs `work` until it ends or `interruption` does. When both are ready, the work wins.
pub async fn unless<T, I>(interruption: impl Future<Output = I>, work: impl Future<Output = T>) -> Result<T, I> {
    match select(pin!(work), pin!(interruption)).await {
        Either::Left((done, _)) => Ok(done),
        Either::Right((interrupted, _)) => Err(interrupted),
    }
}

/// A clock that jumps ahead whenever something sleeps on it.
#[cfg(test)]
#[derive(Default)]
pub struct JumpingClock(std::rc::Rc<std::cell::Cell<Duration>>);

#[cfg(test)]
impl Clock for JumpingClock {
    fn now(&self) -> Duration {
        self.0.get()
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        let (now, end) = (self.0.clone(), self.now() + time);
        Box::pin(async move { now.set(now.get().max(end)) })
    }
}
