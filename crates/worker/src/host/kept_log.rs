//! The audit log while no native host is there to write it. The browser keeps it, and hands it to the next host.

use std::rc::Rc;

use futures::{StreamExt, channel::mpsc};
use serde::{Deserialize, Serialize};
use tabreins_core::{
    gate::Gate,
    store::{Lifetime, Record, Store, StoreError},
};
use tabreins_protocol::{
    screens::{KEPT_CALLS, LOG_KEY, LOG_TAIL_KEY},
    wire::{AuditEntry, ToHost},
};

use super::NativeHost;

/// A call rewrites only the tail, which joins the rest at this length.
const TAIL_CALLS: usize = 50;

pub(super) enum LogEvent {
    Call(AuditEntry),
    HostIsReady,
}

#[derive(Default, Serialize, Deserialize)]
struct Body(Vec<AuditEntry>);

impl Record for Body {
    const KEY: &'static str = LOG_KEY;
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

#[derive(Default, Serialize, Deserialize)]
struct Tail(Vec<AuditEntry>);

impl Record for Tail {
    const KEY: &'static str = LOG_TAIL_KEY;
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

/// Never ends.
pub fn keep_log(native_host: Rc<NativeHost>, gate: Rc<Gate>, store: Rc<dyn Store>) -> impl Future<Output = ()> {
    let (sender, events) = mpsc::unbounded();
    native_host.send_log_events_to(sender);
    async move {
        let (body, tail) = futures::join!(store.load::<Body>(), store.load::<Tail>());
        let (mut body, mut tail) = (told(body).flatten().unwrap_or_default(), told(tail).flatten().unwrap_or_default());
        gate.recall_activity(body.0.iter().chain(&tail.0));
        let mut events = events.ready_chunks(TAIL_CALLS);
        while let Some(batch) = events.next().await {
            let (mut body_changed, mut tail_changed) = (false, false);
            for event in batch {
                match event {
                    LogEvent::Call(entry) => {
                        tail.0.push(entry);
                        tail_changed = true;
                    }
                    LogEvent::HostIsReady if native_host.problem().is_none() => {
                        body_changed |= !body.0.is_empty();
                        tail_changed |= !tail.0.is_empty();
                        body.0
                            .drain(..)
                            .chain(tail.0.drain(..))
                            .for_each(|entry| native_host.send(&ToHost::Audit(entry)));
                    }
                    LogEvent::HostIsReady => {}
                }
            }
            if tail.0.len() >= TAIL_CALLS {
                body.0.append(&mut tail.0);
                body.0.drain(..body.0.len().saturating_sub(KEPT_CALLS));
                body_changed = true;
            }
            if body_changed {
                told(store.save(&body).await);
            }
            if tail_changed {
                told(store.save(&tail).await);
            }
        }
    }
}

fn told<T>(result: Result<T, StoreError>) -> Option<T> {
    result.inspect_err(|error| crate::warn(&format!("The audit log may be incomplete: {error}"))).ok()
}
