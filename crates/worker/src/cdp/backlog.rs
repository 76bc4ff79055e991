//! Sharing the worker fairly. A tab's log events are read at once up to a rate. Beyond it they wait, unread and in
//! order, and those that the logs would no longer keep by their turn are only counted.

use std::{
    collections::{HashSet, VecDeque},
    time::Duration,
};

use tabreins_core::driver::{PageEvent, RequestId};
use tabreins_protocol::limits::LOG_ENTRIES;
use tabreins_webext::Event;
use wasm_bindgen_futures::spawn_local;

use super::{CdpTab, Link, events::Handler};

/// So many events are read at once, and as many again each second.
const BURST: f64 = 600.0;
const PAUSE: Duration = Duration::from_millis(10);
/// A full log of lines, and one of requests with their three events each, fit.
const MOST_WAITING: usize = 5 * LOG_ENTRIES;

#[derive(Clone, Copy, PartialEq, Eq)]
enum EventKind {
    Line,
    Request,
    Response,
    RequestEnd,
    Message,
}

struct Waiting {
    kind: EventKind,
    link: Link,
    event: Event,
    handle: Handler,
}

#[derive(Default)]
pub struct Backlog {
    waiting: VecDeque<Waiting>,
    lines: usize,
    requests: usize,
    /// Requests that were only counted, and have yet to end.
    skipped: HashSet<String>,
    /// How much of the burst is used up, and as of when.
    spent: (f64, Duration),
    is_worked_off: bool,
}

enum BacklogStep {
    Read(Waiting),
    Skip(Option<PageEvent>),
}

fn kind_of(method: &str, event: &Event) -> Option<EventKind> {
    match method {
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => Some(EventKind::Line),
        // Calls wait on a document's request, and report from it.
        _ if method.starts_with("Network.") && event.text_in(2, "type").as_deref() == Some("Document") => None,
        "Network.requestWillBeSent" => Some(EventKind::Request),
        "Network.responseReceived" => Some(EventKind::Response),
        "Network.loadingFinished" | "Network.loadingFailed" => Some(EventKind::RequestEnd),
        "Network.webSocketFrameSent" | "Network.webSocketFrameReceived" | "Network.eventSourceMessageReceived" => {
            Some(EventKind::Message)
        }
        _ => None,
    }
}

impl Backlog {
    fn push(&mut self, waiting: Waiting) {
        self.lines += usize::from(waiting.kind == EventKind::Line);
        self.requests += usize::from(waiting.kind == EventKind::Request);
        self.waiting.push_back(waiting);
    }

    fn has_time(&mut self, now: Duration) -> bool {
        let (spent, since) = self.spent;
        self.spent = ((spent - now.saturating_sub(since).as_secs_f64() * BURST).max(0.0), now);
        self.spent.0 < BURST
    }

    fn next(&mut self) -> Option<BacklogStep> {
        let first = self.waiting.pop_front()?;
        self.lines -= usize::from(first.kind == EventKind::Line);
        self.requests -= usize::from(first.kind == EventKind::Request);
        let id = || first.event.text_in(2, "requestId").unwrap_or_default();
        Some(match first.kind {
            EventKind::Line if self.lines >= LOG_ENTRIES => {
                BacklogStep::Skip(Some(PageEvent::Dropped { console: 1, requests: 0 }))
            }
            EventKind::Request if self.requests >= LOG_ENTRIES => {
                self.skipped.insert(id());
                BacklogStep::Skip(Some(PageEvent::Dropped { console: 0, requests: 1 }))
            }
            EventKind::Message if self.waiting.len() >= LOG_ENTRIES => {
                BacklogStep::Skip(Some(PageEvent::Message { id: RequestId(id()), message: None }))
            }
            EventKind::Response if !self.skipped.is_empty() && self.skipped.contains(&id()) => BacklogStep::Skip(None),
            EventKind::RequestEnd if !self.skipped.is_empty() && self.skipped.remove(&id()) => BacklogStep::Skip(None),
            kind => {
                if kind == EventKind::Request && !self.skipped.is_empty() {
                    self.skipped.remove(&id());
                }
                self.spent.0 = (self.spent.0 + 1.0).min(BURST + 1.0);
                BacklogStep::Read(first)
            }
        })
    }
}

impl CdpTab {
    pub(super) fn hear(&self, method: &str, link: Link, event: Event, handle: Handler) {
        let Some(kind) = kind_of(method, &event) else {
            // What waits belongs to the frames as they are now, and the gate judges it by them.
            self.clear_backlog();
            return self.read(&link, &event, handle);
        };
        let mut live = self.live.borrow_mut();
        live.backlog.push(Waiting { kind, link, event, handle });
        let (is_worked_off, is_overfull) = (live.backlog.is_worked_off, live.backlog.waiting.len() > MOST_WAITING);
        drop(live);
        if is_overfull {
            self.take_turn();
        }
        if !is_worked_off && self.work_off_some() {
            self.work_off_rest();
        }
    }

    pub(super) fn clear_backlog(&self) {
        while self.take_turn() {}
    }

    /// Answers whether any are left.
    fn work_off_some(&self) -> bool {
        let now = self.clock.now();
        let has_time = || self.live.borrow_mut().backlog.has_time(now);
        while has_time() && self.take_turn() {}
        let backlog = &mut self.live.borrow_mut().backlog;
        backlog.is_worked_off = !backlog.waiting.is_empty();
        backlog.is_worked_off
    }

    fn work_off_rest(&self) {
        let Some(tab) = self.me.upgrade() else { return };
        spawn_local(async move {
            tab.clock.sleep(PAUSE).await;
            while tab.work_off_some() {
                tab.clock.sleep(PAUSE).await;
            }
        });
    }

    /// Answers whether anything was waiting.
    fn take_turn(&self) -> bool {
        let turn = self.live.borrow_mut().backlog.next();
        match turn {
            Some(BacklogStep::Read(Waiting { link, event, handle, .. })) => self.read(&link, &event, handle),
            Some(BacklogStep::Skip(loss)) => loss.into_iter().for_each(&*self.events),
            None => return false,
        }
        true
    }

    fn read(&self, link: &Link, event: &Event, handle: Handler) {
        // A message of an unknown shape is one that this driver has no use for.
        handle(self, link, event).unwrap_or_default();
    }
}
