//! How long to wait before connecting again.

use std::time::Duration;

/// A connection that was working is tried again at once, because a client may be waiting for it.
const AFTER_LOSS: Duration = Duration::from_millis(100);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Backoff(Duration);

impl Default for Backoff {
    fn default() -> Self {
        Self(FIRST_PAUSE)
    }
}

impl Backoff {
    pub fn pause(&mut self, was_working: bool) -> Duration {
        let pause = if was_working { AFTER_LOSS } else { self.0 };
        self.0 = if was_working { FIRST_PAUSE } else { self.0.mul_f32(1.5).min(LONGEST_PAUSE) };
        pause
    }
}
