//! A tab's console and network logs. They are bounded, and survive navigation.

use std::{collections::VecDeque, time::Duration};

use tabreins_protocol::{
    limits::LOG_ENTRIES,
    outcome::{ConsoleEntry, NetworkEntry, StreamMessage},
};

use crate::{
    driver::{Headers, RequestId},
    frame::Frame,
};

/// So many errors outlast the other lines of a full console.
const KEPT_ERRORS: usize = 100;
/// Of each WebSocket or event stream.
const KEPT_MESSAGES: usize = 50;

#[derive(Default)]
pub struct Logs {
    pub console: VecDeque<(Frame, ConsoleEntry)>,
    pub requests: VecDeque<LoggedRequest>,
    /// How many entries each log has lost since it was last cleared.
    pub dropped_console: u32,
    pub dropped_requests: u32,
    /// Whether each log began anew with this worker, in a tab that an earlier one had worked in.
    pub console_restarted: bool,
    pub requests_restarted: bool,
    last_number: u32,
    /// Those that a mock answered before they were announced.
    mocked: VecDeque<RequestId>,
}

#[derive(Clone)]
pub struct LoggedRequest {
    pub id: RequestId,
    pub source: Frame,
    pub entry: NetworkEntry,
    pub request_headers: Headers,
    pub response_headers: Headers,
    /// By the driver's own clock.
    pub sent_at_ms: f64,
    /// Since 1970.
    pub heard_at: Duration,
    pub messages: VecDeque<StreamMessage>,
}

pub fn push_bounded<T>(entries: &mut VecDeque<T>, entry: T, limit: usize) {
    if entries.len() >= limit {
        entries.pop_front();
    }
    entries.push_back(entry);
}

impl Logs {
    pub fn add_line(&mut self, source: Frame, entry: ConsoleEntry) {
        if self.console.len() >= LOG_ENTRIES {
            let oldest_other = self.console.iter().take(KEPT_ERRORS + 1).position(|(_, entry)| !entry.is_error());
            self.console.remove(oldest_other.unwrap_or(0));
            self.note_dropped(1, 0);
        }
        self.console.push_back((source, entry));
    }

    pub fn note_dropped(&mut self, console: u32, requests: u32) {
        self.dropped_console = self.dropped_console.saturating_add(console);
        self.dropped_requests = self.dropped_requests.saturating_add(requests);
    }

    pub fn add_request(&mut self, mut request: LoggedRequest) {
        self.last_number += 1;
        request.entry.id = self.last_number;
        request.entry.mocked =
            self.mocked.iter().position(|id| *id == request.id).and_then(|at| self.mocked.remove(at)).is_some();
        self.note_dropped(0, u32::from(self.requests.len() >= LOG_ENTRIES));
        push_bounded(&mut self.requests, request, LOG_ENTRIES);
    }

    pub fn note_mocked(&mut self, id: RequestId) {
        match self.request(&id).filter(|request| request.entry.status.is_none()) {
            Some(request) => request.entry.mocked = true,
            None => push_bounded(&mut self.mocked, id, LOG_ENTRIES),
        }
    }

    pub fn add_message(&mut self, id: &RequestId, message: Option<StreamMessage>) {
        let Some(request) = self.request(id) else { return };
        *request.entry.message_count.get_or_insert(0) += 1;
        message.into_iter().for_each(|message| push_bounded(&mut request.messages, message, KEPT_MESSAGES));
    }

    /// The number of the latest request.
    pub fn last_number(&self) -> u32 {
        self.last_number
    }

    /// The hops of a redirect share an id; this is the latest.
    pub fn request(&mut self, id: &RequestId) -> Option<&mut LoggedRequest> {
        self.requests.iter_mut().rev().find(|request| request.id == *id)
    }
}
