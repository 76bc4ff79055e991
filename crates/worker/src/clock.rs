//! Core's [`Clock`], on the worker's timers.

use std::time::Duration;

use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use tabreins_core::Clock;

/// A timer set for longer than this fires at once.
const LONGEST_TIMER_MS: u128 = i32::MAX as u128;

pub struct WorkerClock;

impl Clock for WorkerClock {
    fn now(&self) -> Duration {
        Duration::from_millis(js_sys::Date::now() as u64)
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        Box::pin(TimeoutFuture::new(time.as_micros().div_ceil(1000).min(LONGEST_TIMER_MS) as u32))
    }
}
