//! Waits that count down.

use gloo_timers::callback::Interval;
use sycamore::prelude::*;

use crate::runner::now_ms;

const TICK_MS: u32 = 200;

/// The seconds that are left until the time that `end_ms` gives, rounded up. Its timer runs only while some are.
pub fn seconds_until(end_ms: impl Fn() -> u64 + 'static) -> ReadSignal<u64> {
    let (end_ms, tick) = (create_selector(end_ms), create_signal(()));
    let left = create_selector(move || {
        tick.track();
        end_ms.get().saturating_sub(now_ms()).div_ceil(1000)
    });
    let is_running = create_selector(move || left.get() > 0);
    create_effect(move || {
        let ticking = is_running.get().then(|| Interval::new(TICK_MS, move || tick.set(())));
        on_cleanup(move || drop(ticking));
    });
    left
}
