//! When a session counts as abandoned.

use std::time::Duration;

/// Clients send a heartbeat many times in this span, however idle their agent is.
const SILENCE: Duration = Duration::from_secs(120);
const LASTING: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy, Debug)]
pub struct Activity {
    heard_at: Duration,
    called_at: Duration,
    calls_running: usize,
}

impl Activity {
    pub fn new(now: Duration) -> Self {
        Self { heard_at: now, called_at: now, calls_running: 0 }
    }

    pub fn hear(&mut self, now: Duration) {
        self.heard_at = now;
    }

    pub fn call_began(&mut self) {
        self.calls_running += 1;
    }

    pub fn call_ended(&mut self, now: Duration) {
        *self = Self { calls_running: self.calls_running - 1, ..Self::new(now) };
    }

    pub fn is_abandoned(&self, lasting: bool, now: Duration) -> bool {
        let since = |then| now.saturating_sub(then);
        self.calls_running == 0 && since(self.heard_at) >= SILENCE && (!lasting || since(self.called_at) >= LASTING)
    }
}
