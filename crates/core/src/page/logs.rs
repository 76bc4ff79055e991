//! A tab's console and network logs. They are bounded, and survive navigation.

use std::collections::VecDeque;

use tabreins_protocol::{
    limits::LOG_ENTRIES,
    outcome::{ConsoleEntry, NetworkEntry},
};

use crate::{
    driver::{Headers, RequestId},
    frame::Frame,
};

/// So many errors outlast the other lines of a full console.
const KEPT_ERRORS: usize = 100;

#[derive(Default)]
pub struct Logs {
    pub console: VecDeque<(Frame, ConsoleEntry)>,
    pub requests: VecDeque<LoggedRequest>,
    /// How many entries each log has lost since it was last cleared.
    pub dropped_console: u32,
    pub dropped_requests: u32,
    last_number: u32,
}

#[derive(Clone)]
pub struct LoggedRequest {
    pub id: RequestId,
    pub source: Frame,
    pub entry: NetworkEntry,
    pub request_headers: Headers,
    pub response_headers: Headers,
    pub sent_at_ms: f64,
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
        self.note_dropped(0, u32::from(self.requests.len() >= LOG_ENTRIES));
        push_bounded(&mut self.requests, request, LOG_ENTRIES);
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
