//! Speaking to the native host, and the state of the connection.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

use async_trait::async_trait;
use futures::channel::{mpsc, oneshot};
use tabreins_core::gate::{Host, Lookup};
use tabreins_protocol::wire::{AuditEntry, LookupFailure, ToHost, chunks};
use tabreins_webext::{Error, Port, convert::from_json};

use super::kept_log::LogEvent;

#[derive(Default)]
pub struct NativeHost {
    port: RefCell<Option<Port>>,
    answered: Cell<bool>,
    failure: RefCell<String>,
    last_question: Cell<u64>,
    questions: RefCell<HashMap<u64, oneshot::Sender<Lookup>>>,
    kept_log: RefCell<Option<mpsc::UnboundedSender<LogEvent>>>,
    watchers: RefCell<Vec<Box<dyn Fn()>>>,
}

impl NativeHost {
    /// A message with no host to hear it is dropped: the host that asked for it has gone, and its clients know.
    pub fn send(&self, message: &ToHost) {
        if let Some(port) = &*self.port.borrow()
            && let Err(error) = post(port, message)
        {
            crate::warn(&format!("A message to the native host was lost: {error}"));
        }
    }

    /// What the browser said about the last attempt, or `None` while connected.
    pub fn problem(&self) -> Option<String> {
        (!self.answered.get()).then(|| self.failure.borrow().clone())
    }

    /// Calls `watcher` whenever [`NativeHost::problem`] may have changed.
    pub fn on_change(&self, watcher: impl Fn() + 'static) {
        self.watchers.borrow_mut().push(Box::new(watcher));
    }

    pub(super) fn opened(&self, port: Port) {
        self.port.replace(Some(port));
    }

    /// A port opens even when there is no host, so only a message shows that one is there.
    pub(super) fn heard(&self) {
        if !self.answered.replace(true) {
            self.announce();
        }
    }

    pub(super) fn closed(&self, cause: Error) {
        self.port.take();
        self.questions.take();
        self.answered.set(false);
        self.failure.replace(cause.message);
        self.announce();
    }

    pub(super) fn deliver_secret(&self, id: u64, lookup: Lookup) {
        if let Some(asker) = self.questions.borrow_mut().remove(&id) {
            let _ = asker.send(lookup);
        }
    }

    pub(super) fn send_log_events_to(&self, kept_log: mpsc::UnboundedSender<LogEvent>) {
        self.kept_log.replace(Some(kept_log));
    }

    /// The page bridge alone keeps no log.
    pub(super) fn tell_kept_log(&self, event: LogEvent) {
        if let Some(kept_log) = &*self.kept_log.borrow() {
            let _ = kept_log.unbounded_send(event);
        }
    }

    fn announce(&self) {
        self.watchers.borrow().iter().for_each(|watcher| watcher());
    }
}

#[async_trait(?Send)]
impl Host for NativeHost {
    async fn secret(&self, name: &str) -> Lookup {
        let no_host =
            || Err(LookupFailure { cause: "the `tabreins` program is not connected".into(), sites: Vec::new() });
        if !self.answered.get() {
            return no_host();
        }
        let (id, (answer, answered)) = (self.last_question.get() + 1, oneshot::channel());
        self.last_question.set(id);
        self.questions.borrow_mut().insert(id, answer);
        self.send(&ToHost::SecretRequest { id, name: name.into() });
        answered.await.unwrap_or_else(|_| no_host())
    }

    fn audit(&self, entry: AuditEntry) {
        if self.answered.get() { self.send(&ToHost::Audit(entry)) } else { self.tell_kept_log(LogEvent::Call(entry)) }
    }
}

fn post(port: &Port, message: &ToHost) -> Result<(), Error> {
    let json = serde_json::to_string(message).map_err(|error| Error::new(error.to_string()))?;
    if json.len() <= chunks::CHUNK_BYTES {
        return port.post_raw(&from_json(&json)?);
    }
    chunks::split(&json).try_for_each(|chunk| port.post(&ToHost::Chunk(chunk)))
}
