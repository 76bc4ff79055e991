//! What the client is told, in its door's envelope. Events wait here while Stop holds.

use std::cell::{Cell, RefCell};

use tabreins_protocol::wire::Door;

use super::{
    Router,
    message::{CdpResult, text},
};

/// A client that would miss events is better cut off: it can connect again and learn how things stand.
const WAITING_BYTES: usize = 10_000_000;

#[derive(Default)]
pub struct Outbox {
    waiting: RefCell<Vec<String>>,
    bytes: Cell<usize>,
}

impl Outbox {
    pub fn has_overflowed(&self) -> bool {
        self.bytes.get() > WAITING_BYTES
    }
}

impl Router {
    pub(super) fn reply(&self, id: i64, session: &str, answer: CdpResult) {
        let session = session_member(session);
        self.say(match (self.deps.door, answer) {
            (Door::Gateway, Ok(result)) => format!(r#"{{"id":{id},"result":{result}}}"#),
            (Door::Gateway, Err(fault)) => format!(r#"{{"id":{id},"error":{}}}"#, text(&fault.message)),
            (_, Ok(result)) => format!(r#"{{"id":{id},"result":{result}{session}}}"#),
            (_, Err(fault)) => format!(r#"{{"id":{id},"error":{}{session}}}"#, text(&fault)),
        });
    }

    pub(super) fn emit(&self, session: &str, method: &str, params: &str) {
        let mut event = format!(r#"{{"method":"{method}","params":{params}{}}}"#, session_member(session));
        if self.deps.door == Door::Gateway {
            event = format!(r#"{{"method":"forwardCDPEvent","params":{event}}}"#);
        }
        if !self.is_stopped() {
            self.send_waiting();
            return self.say(event);
        }
        self.outbox.bytes.update(|bytes| bytes + event.len());
        self.outbox.waiting.borrow_mut().push(event);
        if self.outbox.has_overflowed() {
            self.changed.ring();
        }
    }

    pub(super) fn send_waiting(&self) {
        self.outbox.bytes.set(0);
        self.outbox.waiting.take().into_iter().for_each(|event| self.say(event));
    }

    pub(super) fn say(&self, message: String) {
        if !self.closed.get() {
            (self.deps.say)(Some(message));
        }
    }
}

fn session_member(session: &str) -> String {
    if session.is_empty() { String::new() } else { format!(r#","sessionId":{}"#, text(session)) }
}
