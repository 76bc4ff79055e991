//! What has been happening in a tab. Calls wait on it, and report from it.

use std::{
    cell::{Ref, RefCell, RefMut},
    collections::{HashMap, VecDeque},
    rc::Rc,
    time::Duration,
};

use tabreins_protocol::{
    TabId, ToolError,
    outcome::{NetworkEntry, OpenDialog},
};

use super::logs::{LoggedRequest, Logs, push_bounded};
use crate::{
    Clock,
    browser::StartedDownload,
    driver::{LoadPhase, PageEvent, Starting},
    frame::{Frame, FrameId},
    signal::Signal,
};

const KEPT_COMPLAINTS: usize = 50;
const KEPT_DOWNLOADS: usize = 100;
/// The browser dates a request by a clock that may tick more coarsely than the worker's.
const CLOCK_TICK: Duration = Duration::from_millis(16);
/// A request that the page itself gave up is no failure.
pub const CANCELLED: &str = "net::ERR_ABORTED";

pub struct Journal {
    clock: Rc<dyn Clock>,
    state: RefCell<State>,
    changed: Signal,
}

#[derive(Default)]
pub struct State {
    pub logs: Logs,
    pub downloads: VecDeque<StartedDownload>,
    pub dialog: Option<PendingDialog>,
    pub answered_dialog: Option<(PendingDialog, Option<String>)>,
    pub lost: Option<ToolError>,
    /// Since the current action began.
    pub recent: Recent,
    /// Since the last report.
    pub untold: Untold,
    pub sent: Sent,
}

/// What the agent has given to the tab's document, and whose requests may therefore carry something.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sent {
    #[default]
    Nothing,
    /// In the call that is running.
    Input,
    /// At any time.
    Script,
}

#[derive(Default)]
pub struct Recent {
    pub began: Option<Duration>,
    ended: Option<Duration>,
    pub has_moved: bool,
    pub top_load: Option<LoadPhase>,
    pub frame_loads: HashMap<FrameId, LoadPhase>,
    pub refusal: Option<ToolError>,
    pub popups_requested: usize,
    pub popups: Vec<TabId>,
    /// Of a frame or a new tab.
    pub side_refusal: Option<ToolError>,
    pub is_download_announced: bool,
    /// Only one that the tab asked for after the action began.
    pub download: Option<StartedDownload>,
    pub download_refusal: Option<ToolError>,
    /// The download of a file that the browser shows.
    pub fetching: Option<Starting>,
    pub file_chooser: Option<FrameId>,
    /// Requests numbered above this are recent.
    pub after_request: u32,
}

#[derive(Default)]
pub struct Untold {
    pub moved: Option<Frame>,
    pub new_document: bool,
    pub print_requested: bool,
    pub other_program: Option<(Frame, String)>,
    pub popups: VecDeque<(TabId, String)>,
    pub downloads: VecDeque<StartedDownload>,
    pub refusals: VecDeque<ToolError>,
    pub failed_requests: VecDeque<LoggedRequest>,
    pub console_errors: VecDeque<(Frame, String)>,
}

#[derive(Clone)]
pub struct PendingDialog {
    pub source: Frame,
    pub dialog: OpenDialog,
    pub default_text: String,
}

impl Journal {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        Self { clock, state: RefCell::default(), changed: Signal::default() }
    }

    pub fn record(&self, event: PageEvent) {
        self.state.borrow_mut().record(event, &*self.clock);
        self.changed.ring();
    }

    pub(crate) fn read(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    pub(crate) fn edit(&self) -> RefMut<'_, State> {
        self.state.borrow_mut()
    }

    pub(crate) async fn until<T>(&self, look: impl Fn(&State) -> Option<T>) -> T {
        self.changed.until(|| look(&self.read())).await
    }

    pub(crate) fn begin_action(&self) {
        let mut state = self.edit();
        state.recent =
            Recent { began: Some(self.clock.now()), after_request: state.logs.last_number(), ..Recent::default() };
    }

    pub(crate) fn end_action(&self) {
        let mut state = self.edit();
        state.recent.ended.get_or_insert(self.clock.now());
        if state.sent == Sent::Input {
            state.sent = Sent::Nothing;
        }
    }
}

impl State {
    pub fn note_sent(&mut self, sent: Sent) {
        self.sent = self.sent.max(sent);
    }

    pub fn recent_requests(&self) -> impl Iterator<Item = &LoggedRequest> {
        self.logs.requests.iter().rev().take_while(|request| request.entry.id > self.recent.after_request)
    }

    /// Whatever a page still fetches after its load has been waited for is not waited for again.
    pub fn finish_load(&mut self) {
        self.recent.top_load = None;
        self.recent.frame_loads.clear();
        self.recent.after_request = self.logs.last_number();
    }

    fn record(&mut self, event: PageEvent, clock: &dyn Clock) {
        match event {
            PageEvent::Load { frame, top, phase } => {
                if top && phase == LoadPhase::Committed {
                    (self.untold.new_document, self.sent) = (true, Sent::Nothing);
                }
                self.recent.note_load(frame, top, phase);
            }
            PageEvent::Moved(frame) => (self.untold.moved, self.recent.has_moved) = (Some(frame), true),
            PageEvent::LoadRefused { top: true, error } => {
                self.recent.refusal = Some(error.clone());
                push_bounded(&mut self.untold.refusals, error, KEPT_COMPLAINTS);
            }
            PageEvent::LoadRefused { error, .. } => {
                self.recent.side_refusal = Some(error.clone());
                push_bounded(&mut self.untold.refusals, error, KEPT_COMPLAINTS);
            }
            PageEvent::DialogOpened { source, dialog, default_text } => {
                self.dialog = Some(PendingDialog { source, dialog, default_text });
            }
            PageEvent::DialogAnswered(answer) => self.answered_dialog = self.dialog.clone().zip(Some(answer)),
            PageEvent::DialogClosed => self.dialog = None,
            PageEvent::PopupRequested => self.recent.popups_requested += 1,
            PageEvent::Popup { tab, url } => {
                self.recent.popups.push(tab);
                push_bounded(&mut self.untold.popups, (tab, url), KEPT_COMPLAINTS);
            }
            PageEvent::DownloadAnnounced => self.recent.is_download_announced = true,
            PageEvent::DownloadStarted(download) => {
                push_bounded(&mut self.downloads, download.clone(), KEPT_DOWNLOADS);
                push_bounded(&mut self.untold.downloads, download.clone(), KEPT_COMPLAINTS);
                if self.recent.had_begun(download.asked_at) {
                    self.recent.download = Some(download);
                }
            }
            PageEvent::DownloadRefused { error, asked_at } => {
                if self.recent.had_begun(asked_at) {
                    self.recent.download_refusal = Some(error.clone());
                }
                if !self.untold.refusals.contains(&error) {
                    push_bounded(&mut self.untold.refusals, error, KEPT_COMPLAINTS);
                }
            }
            PageEvent::FileChooser(frame) => self.recent.file_chooser = Some(frame),
            PageEvent::Console { source, entry } => {
                if matches!(entry.level.as_str(), "error" | "uncaught") {
                    push_bounded(
                        &mut self.untold.console_errors,
                        (source.clone(), entry.text.clone()),
                        KEPT_COMPLAINTS,
                    );
                }
                self.logs.add_line(source, entry);
            }
            PageEvent::Dropped { console, requests } => self.logs.note_dropped(console, requests),
            PageEvent::PrintRequested => self.untold.print_requested = true,
            PageEvent::OtherProgramRequested { source, url } => self.untold.other_program = Some((source, url)),
            PageEvent::RequestSent { id, source, method, url, kind, headers, at_ms } => {
                self.logs.add_request(LoggedRequest {
                    id,
                    source,
                    entry: NetworkEntry { method, url, kind, ..NetworkEntry::default() },
                    request_headers: headers,
                    response_headers: Vec::new(),
                    sent_at_ms: at_ms,
                    heard_at: clock.now(),
                    messages: VecDeque::new(),
                });
            }
            PageEvent::Responded { id, status, headers } => {
                let Some(request) = self.logs.request(&id) else { return };
                (request.entry.status, request.response_headers) = (Some(status), headers);
                if status >= 400 {
                    self.untold.note_failure(request);
                }
            }
            PageEvent::Mocked(id) => self.logs.note_mocked(id),
            PageEvent::Message { id, message } => self.logs.add_message(&id, message),
            PageEvent::RequestEnded { id, at_ms, bytes, failure } => {
                let Some(request) = self.logs.request(&id) else { return };
                request.entry.duration_ms = Some((at_ms - request.sent_at_ms).round() as u32);
                (request.entry.bytes, request.entry.failure) = (Some(bytes), failure);
                let broke = request.entry.failure.as_ref().is_some_and(|failure| failure != CANCELLED);
                let noted = self.untold.failed_requests.iter().any(|noted| noted.entry.id == request.entry.id);
                if broke || noted {
                    self.untold.note_failure(request);
                }
            }
            PageEvent::Lost(error) => (self.lost, self.dialog) = (Some(error), None),
        }
    }
}

impl Recent {
    fn had_begun(&self, at: Duration) -> bool {
        self.began.is_some_and(|began| began <= at + CLOCK_TICK)
    }

    pub fn was_acting(&self, at: Duration) -> bool {
        self.had_begun(at) && self.ended.is_none_or(|ended| at <= ended)
    }

    pub fn has_download_update(&self) -> bool {
        self.download.is_some() || self.download_refusal.is_some()
    }

    /// A load that began before the action is not the action's, so only a beginning starts an entry.
    fn note_load(&mut self, frame: FrameId, top: bool, phase: LoadPhase) {
        let begins = matches!(phase, LoadPhase::Requested | LoadPhase::Started | LoadPhase::Committed);
        if top {
            self.top_load = (begins || self.top_load.is_some()).then_some(phase);
        } else if begins {
            self.frame_loads.insert(frame, phase);
        } else if phase == LoadPhase::Stopped {
            self.frame_loads.remove(&frame);
        }
    }
}

impl Untold {
    fn note_failure(&mut self, request: &LoggedRequest) {
        // The browser asks for an icon by itself, and the top document's fate is reported as the navigation's.
        let top_document = request.entry.kind == "document" && request.source.parent.is_none();
        if !top_document && !request.entry.url.ends_with("/favicon.ico") {
            self.failed_requests.retain(|noted| noted.entry.id != request.entry.id);
            push_bounded(&mut self.failed_requests, request.clone(), KEPT_COMPLAINTS);
        }
    }
}
