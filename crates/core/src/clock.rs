//! Time, which core is handed so that tests need not wait for it.

use std::time::Duration;

use futures::future::{Either, FutureExt, LocalBoxFuture, select};

pub trait Clock {
    /// Since 1970.
    fn now(&self) -> Duration;
    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()>;
}

impl dyn Clock {
    /// `None` if `work` takes longer than `time`.
    pub fn within<W: Future>(&self, time: Duration, work: W) -> impl Future<Output = Option<W::Output>> + use<W> {
        unless(self.sleep(time), work).map(Result::ok)
    }
}

/// Runs `work` until it ends or `interruption` does. When both are ready, the work wins.
///
/// Both go on the heap at once: every async layer that held them would double their size, and WASM's stack is small.
pub fn unless<I: Future, W: Future>(interruption: I, work: W) -> impl Future<Output = Result<W::Output, I::Output>> {
    select(Box::pin(work), Box::pin(interruption)).map(|first| match first {
        Either::Left((done, _)) => Ok(done),
        Either::Right((interrupted, _)) => Err(interrupted),
    })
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
