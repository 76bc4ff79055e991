//! Telling each download's tab. It listens to all tabs, since another's request is what makes a download doubtful,
//! but only while an agent has a tab.

use std::{
    cell::RefCell,
    collections::VecDeque,
    rc::{Rc, Weak},
    time::Duration,
};

use serde::Deserialize;
use tabreins_core::{
    Clock,
    browser::{BrowserEvent, DownloadId, StartedDownload},
    driver::{DownloadCauses, LoadStep, Shown, without_fragment},
    frame::Frame,
    signal::Signal,
};
use tabreins_protocol::TabId;
use tabreins_webext::{
    Listener,
    web_request::{self, BlockingResponse, Request, RequestListener},
};
use wasm_bindgen_futures::spawn_local;

use super::DownloadItem;
use crate::{clock::WorkerClock, tab::origin_of};

/// A page's word that it has made a file, and the browser's download of it, come within this of each other.
const NOTICE_GAP: Duration = Duration::from_secs(3);
/// For a second download of the same address to show up.
const SECOND_LOOK: Duration = Duration::from_millis(250);

const BROKEN_KEPT: usize = 50;

type DownloadHandler = Rc<dyn Fn(&StartedDownload)>;
type DownloadReport = Rc<dyn Fn(BrowserEvent)>;

thread_local! {
    static TRACKER: RefCell<Weak<Tracker>> = RefCell::default();
    static REPORT: RefCell<Option<DownloadReport>> = RefCell::default();
}

#[derive(Default)]
struct Tracker {
    causes: RefCell<DownloadCauses>,
    /// Downloads of `blob:` and `data:` addresses that no tab has been given.
    made_files: RefCell<Vec<(DownloadId, String, Duration)>>,
    file_made: Signal,
    /// The addresses whose latest request the network broke off.
    broken: RefCell<VecDeque<String>>,
    handlers: RefCell<Vec<(TabId, DownloadHandler)>>,
    _listeners: (Vec<Listener>, Vec<RequestListener>),
}

fn tracker() -> Option<Rc<Tracker>> {
    TRACKER.with_borrow(Weak::upgrade)
}

pub fn report_to(report: DownloadReport) {
    REPORT.set(Some(report));
}

pub fn shown_in(tab: TabId, url: &str) -> Option<Shown> {
    Some(tracker()?.causes.borrow().shown_in(tab, url))
}

/// Firefox lists a download as running for ever if its request fails in the first moments.
pub fn has_broken_off(url: &str) -> bool {
    tracker().is_some_and(|tracker| tracker.broken.borrow().iter().any(|broken| broken == without_fragment(url)))
}

/// Downloads are tracked while one of these lives.
pub struct Watch(Rc<Tracker>, DownloadHandler);

impl Watch {
    pub fn new(tab: TabId, hear: impl Fn(&StartedDownload) + 'static) -> Self {
        let (tracker, hear): (_, DownloadHandler) = (tracker().unwrap_or_else(Tracker::start), Rc::new(hear));
        tracker.handlers.borrow_mut().push((tab, hear.clone()));
        Self(tracker, hear)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.0.handlers.borrow_mut().retain(|(_, hear)| !Rc::ptr_eq(hear, &self.1));
    }
}

fn is_made_by_a_page(url: &str) -> bool {
    url.starts_with("blob:") || url.starts_with("data:")
}

/// A frame has asked for `url`. If that is a file of the page's own making, no request will tell of it.
pub fn made_by_page(maker: Frame, url: &str) {
    let Some(tracker) = tracker().filter(|_| is_made_by_a_page(url)) else { return };
    let (url, asked_at) = (without_fragment(url).to_owned(), WorkerClock.now());
    spawn_local(async move {
        let clock: &dyn Clock = &WorkerClock;
        let matching = || -> Vec<DownloadId> {
            let files = tracker.made_files.borrow();
            files.iter().filter(|(_, made, at)| *made == url && *at + NOTICE_GAP > asked_at).map(|it| it.0).collect()
        };
        if clock.within(NOTICE_GAP, tracker.file_made.until(|| matching().pop())).await.is_none() {
            return;
        }
        // A blob's address is its page's alone, but any page can write the same `data:` address.
        if url.starts_with("data:") {
            clock.sleep(SECOND_LOOK).await;
        }
        let id = match matching()[..] {
            [] => return,
            [only] => Some(only),
            _ => None,
        };
        tracker.made_files.borrow_mut().retain(|(made, ..)| Some(*made) != id);
        let tab = maker.tab;
        let source = if origin_of(&url).is_some() { Frame::of_file(tab, &url) } else { maker };
        tracker.tell(tab, StartedDownload { id, sources: vec![source], asked_at });
    });
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Navigation {
    tab_id: i32,
    #[serde(default)]
    frame_id: i64,
    url: String,
    time_stamp: f64,
}

fn since_1970(ms: f64) -> Duration {
    Duration::from_millis(ms as u64)
}

fn step_of(request: &Request) -> LoadStep {
    let (id, url, at) = (request.request_id.clone(), request.url.clone(), since_1970(request.time_stamp));
    LoadStep { request: Some(id), tab: request.tab_id, frame: request.frame_id, url, at }
}

fn answered(causes: &mut DownloadCauses, request: &Request) {
    let header = |name: &str| request.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    let status = request.status_code.unwrap_or_default();
    let leads_on = matches!(status, 301..=303 | 307 | 308) && header("location").is_some();
    if !leads_on && !matches!(status, 204 | 205) {
        let is_pdf = header("content-type").is_some_and(|it| it.pair().1.to_lowercase().starts_with("application/pdf"));
        causes.answered(step_of(request), is_pdf, request.method != "GET");
    }
}

fn on_request(event: &str, extras: &[&str], note: fn(&mut DownloadCauses, &Request)) -> RequestListener {
    RequestListener::of_possible_downloads(event, extras, move |request| {
        if let Some(tracker) = tracker() {
            note(&mut tracker.causes.borrow_mut(), &request);
            tracker.note_whether_broken(&request);
        }
        BlockingResponse::Pass
    })
}

fn on_navigation(event: &str, note: fn(&mut DownloadCauses, LoadStep)) -> Listener {
    Listener::of(&format!("webNavigation.{event}"), move |it: Navigation| {
        let at = since_1970(it.time_stamp);
        let step = LoadStep { request: None, tab: it.tab_id, frame: it.frame_id, url: it.url, at };
        tracker().inspect(|tracker| note(&mut tracker.causes.borrow_mut(), step));
    })
}

impl Tracker {
    fn start() -> Rc<Self> {
        // Firefox tells a listener that does not block late, and of the download first.
        let in_order: &[&str] = if web_request::can_block() { &["blocking"] } else { &[] };
        let requests = vec![
            on_request("onBeforeRequest", in_order, |causes, request| causes.requested(step_of(request))),
            on_request("onHeadersReceived", &[in_order, &["responseHeaders"]].concat(), answered),
            on_request("onCompleted", &[], |causes, request| causes.ended(&step_of(request))),
            on_request("onErrorOccurred", &[], |causes, request| causes.ended(&step_of(request))),
        ];
        let mut others = vec![
            on_navigation("onCommitted", |causes, step| causes.committed(&step)),
            Listener::of("webNavigation.onCreatedNavigationTarget", |it: Navigation| {
                made_by_page(Frame::of_file(TabId(it.tab_id), &it.url), &it.url);
            }),
            Listener::of("downloads.onCreated", |item| {
                if let Some(tracker) = tracker() {
                    tracker.created(item);
                }
            }),
        ];
        // Only Chromium hides the requests that a service worker answers.
        if !web_request::can_block() {
            others.push(on_navigation("onBeforeNavigate", DownloadCauses::navigating));
            others.push(on_navigation("onErrorOccurred", |causes, step| causes.ended(&step)));
        }
        let tracker = Rc::new(Self { _listeners: (others, requests), ..Self::default() });
        TRACKER.set(Rc::downgrade(&tracker));
        tracker
    }

    fn note_whether_broken(&self, request: &Request) {
        let (url, mut broken) = (without_fragment(&request.url), self.broken.borrow_mut());
        broken.retain(|other| other != url);
        if request.error.as_ref().is_some_and(|error| error.starts_with("NS_ERROR_NET_")) {
            broken.truncate(BROKEN_KEPT - 1);
            broken.push_front(url.to_owned());
        }
    }

    fn created(&self, item: DownloadItem) {
        let Some(start) = item.start_time.filter(|_| item.by_extension_id.is_none()) else { return };
        let (first, at) = (without_fragment(&item.url), since_1970(js_sys::Date::parse(&start)));
        if is_made_by_a_page(first) {
            let mut files = self.made_files.borrow_mut();
            files.retain(|(.., made_at)| *made_at + NOTICE_GAP * 3 > at);
            files.push((item.id, first.to_owned(), at));
            return self.file_made.ring();
        }
        let last = item.final_url.as_deref().map_or(first, without_fragment);
        let causes = self.causes.borrow_mut().settle(item.id, [first, last], at);
        causes.into_iter().for_each(|(tab, download)| self.tell(tab, download));
    }

    fn tell(&self, tab: TabId, download: StartedDownload) {
        if let Some(report) = REPORT.with_borrow(Clone::clone) {
            report(BrowserEvent::Download { tab, download: download.clone() });
        }
        let handlers = self.handlers.borrow().clone();
        handlers.iter().filter(|(watched, _)| *watched == tab).for_each(|(_, hear)| hear(&download));
    }
}
