//! A tab's console and network logs. They are bounded, and survive navigation.

use std::collections::VecDeque;

use tabreins_protocol::{
    limits::LOG_ENTRIES,
    outcome::{ConsoleEntry, NetworkEntry},
};

use crate::driver::{Frame, Headers, RequestId};

#[derive(Default)]
pub struct Logs {
    pub console: VecDeque<(Frame, ConsoleEntry)>,
    pub requests: VecDeque<LoggedRequest>,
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
    pub fn add_request(&mut self, mut request: LoggedRequest) {
        self.last_number += 1;
        request.entry.id = self.last_number;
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
