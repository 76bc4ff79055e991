//! `chrome.alarms`, the only timers that wake a stopped worker.

use serde::{Deserialize, Serialize};

use crate::{Listener, Result, run};

#[derive(Debug, Deserialize)]
pub struct Alarm {
    pub name: String,
}

/// Replaces any alarm of that name. The browser allows half a minute at least.
pub async fn repeat(name: &str, period_in_minutes: f64) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Schedule {
        period_in_minutes: f64,
    }
    run("alarms.create", (name, Schedule { period_in_minutes })).await
}

pub fn on_alarm(handle: impl Fn(Alarm) + 'static) -> Listener {
    Listener::of("alarms.onAlarm", handle)
}
