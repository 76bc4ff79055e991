//! A tab's requests through `chrome.webRequest`: logging them, and judging documents.

use std::{collections::VecDeque, rc::Weak};

use futures::FutureExt;
use tabreins_core::{
    browser::StartedDownload,
    driver::{Bodies, PageEvent, RequestId, asks_for_password},
    frame::Frame,
    page::CANCELLED,
};
use tabreins_protocol::quote::shortened;
use tabreins_webext::web_request::{self, BlockingResponse, Request, RequestListener};
use url::Url;

use super::{
    DomTab,
    fence::requested,
    frames::{TOP, frame_id},
    loads::was_given_up,
};
use crate::{sign_in, tab::origin_of};

const KEPT_URL_CHARS: usize = 2_000;
const NO_CONTENT: u32 = 204;
const UNAUTHORIZED: u32 = 401;
const KEPT_REQUESTS: usize = 200;
const KEPT_BODY_BYTES: usize = 100_000;

#[derive(Default)]
pub struct Requests {
    listeners: Vec<RequestListener>,
    latest: VecDeque<Known>,
    /// Why the top frame's last request failed. Firefox's other events give only a number.
    pub failure: Option<String>,
    /// Alive while a call waits for a load that it asked for, and holds the origin that it has credentials for.
    pub awaited_load: Weak<Option<String>>,
}

struct Known {
    id: String,
    url: String,
    source: Frame,
    bodies: Bodies,
    is_logged: bool,
    was_answered: bool,
    state: RequestState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequestState {
    Open,
    /// It has ended with something that a page or a download may come of.
    Answered,
    Fruitless,
    Downloaded,
}

impl Requests {
    fn get(&mut self, id: &str) -> Option<&mut Known> {
        self.latest.iter_mut().rev().find(|known| known.id == id)
    }

    fn latest_to(&self, url: &str) -> Option<&Known> {
        self.latest.iter().rev().find(|known| known.url.split('#').next() == url.split('#').next())
    }

    /// How the latest request for an address stands, wherever it was redirected.
    pub fn state_of(&self, url: &str) -> RequestState {
        let id = self.latest_to(url).map(|known| &known.id);
        self.latest.iter().rev().find(|known| Some(&known.id) == id).map_or(RequestState::Answered, |known| known.state)
    }
}

type Handler = fn(&DomTab, Request) -> BlockingResponse;

impl DomTab {
    pub(super) fn follow_requests(&self) {
        let before: &[&str] = if web_request::can_block() { &["requestBody", "blocking"] } else { &["requestBody"] };
        let handlers: [(&str, &[&str], Handler); 6] = [
            ("onBeforeRequest", before, Self::before_request),
            ("onSendHeaders", &["requestHeaders"], |tab, request| {
                tab.log_sent(&request);
                BlockingResponse::Pass
            }),
            ("onResponseStarted", &["responseHeaders"], |tab, request| {
                tab.log_response(&request);
                BlockingResponse::Pass
            }),
            ("onBeforeRedirect", &["responseHeaders"], |tab, request| {
                tab.log_end(request);
                BlockingResponse::Pass
            }),
            ("onCompleted", &["responseHeaders"], |tab, request| {
                tab.log_end(request);
                BlockingResponse::Pass
            }),
            ("onErrorOccurred", &[], |tab, request| {
                tab.log_end(request);
                BlockingResponse::Pass
            }),
        ];
        let listen = |(event, extras, handle): (&str, &[&str], Handler)| {
            let me = self.me.clone();
            let hear = move |request| me.upgrade().map_or(BlockingResponse::Pass, |tab| handle(&tab, request));
            RequestListener::in_tab(self.id.0, event, extras, hear)
        };
        let sign_in =
            web_request::can_block().then_some(("onAuthRequired", &["blocking"][..], Self::before_sign_in as Handler));
        self.live.borrow_mut().requests.listeners = handlers.into_iter().chain(sign_in).map(listen).collect();
    }

    /// Firefox would bring the tab to the front for its sign-in box, and hold the load until the person answers.
    fn before_sign_in(&self, request: Request) -> BlockingResponse {
        let awaited = self.live.borrow().requests.awaited_load.upgrade();
        let is_agents =
            awaited.map_or_else(|| self.follows_gesture(), |origin| !sign_in::is_answered(&request, origin.as_deref()));
        if !is_agents || request.kind != "main_frame" || request.status_code != Some(UNAUTHORIZED) {
            return BlockingResponse::Pass;
        }
        (self.events)(PageEvent::LoadRefused { top: true, error: asks_for_password(&request.url) });
        BlockingResponse::Cancel
    }

    fn before_request(&self, request: Request) -> BlockingResponse {
        let is_document = request.kind.ends_with("_frame");
        let Some(mut source) = self.frame(&frame_id(request.frame_id)).or_else(|| self.frame(&frame_id(TOP))) else {
            return BlockingResponse::Pass;
        };
        if is_document {
            // A document's request belongs to the site it goes to, in a frame that may not be known yet.
            let parent = (request.frame_id != TOP).then(|| frame_id(request.parent_frame_id));
            let origin = origin_of(&request.url).unwrap_or(source.origin);
            source = Frame { url: request.url.clone(), origin, parent, failed: false, ..source };
        }
        let refusal = Url::parse(&request.url).ok().and_then(|url| self.refusal_of(&url, requested(&request.kind)));
        if let Some(error) = refusal.filter(|_| web_request::can_block()) {
            (self.events)(PageEvent::LoadRefused { top: request.kind == "main_frame", error });
            return BlockingResponse::Cancel;
        }
        self.remember(&request, source);
        if is_document {
            BlockingResponse::After(self.early_script(&request.url).boxed_local())
        } else {
            BlockingResponse::Pass
        }
    }

    fn remember(&self, request: &Request, source: Frame) {
        let (id, url) = (request.request_id.clone(), request.url.clone());
        let requests = &mut self.live.borrow_mut().requests;
        if request.kind == "main_frame" {
            requests.failure = None;
        }
        if request.kind == "xmlhttprequest" {
            let (me, id) = (self.me.clone(), id.clone());
            web_request::copy_response(&request.request_id, KEPT_BODY_BYTES, move |text| {
                let Some(tab) = me.upgrade() else { return };
                let requests = &mut tab.live.borrow_mut().requests;
                requests.get(&id).into_iter().zip([text]).for_each(|(known, text)| known.bodies.response = Some(text));
            });
        }
        if requests.latest.len() == KEPT_REQUESTS && requests.latest.pop_front().is_some_and(|it| !it.is_logged) {
            (self.events)(PageEvent::Dropped { console: 0, requests: 1 });
        }
        let bodies = Bodies { request: request.body_text(KEPT_BODY_BYTES), ..Bodies::default() };
        let (is_logged, was_answered, state) = (false, false, RequestState::Open);
        requests.latest.push_back(Known { id, url, source, bodies, is_logged, was_answered, state });
    }

    /// A request that the cache answers, or that fails at once, sends no headers and is logged when it ends.
    fn log_sent(&self, request: &Request) {
        let mut live = self.live.borrow_mut();
        let Some(known) = live.requests.get(&request.request_id).filter(|known| !known.is_logged) else { return };
        known.is_logged = true;
        let kind = match request.kind.as_str() {
            "main_frame" | "sub_frame" => "document",
            "xmlhttprequest" => "fetch",
            kind => kind,
        };
        (self.events)(PageEvent::RequestSent {
            id: RequestId(request.request_id.clone()),
            source: known.source.clone(),
            method: request.method.clone(),
            url: shortened(&request.url, KEPT_URL_CHARS),
            kind: kind.to_owned(),
            headers: request.request_headers.iter().map(web_request::Header::pair).collect(),
            at_ms: request.time_stamp,
        });
    }

    fn log_response(&self, request: &Request) {
        self.log_sent(request);
        let mut live = self.live.borrow_mut();
        let known = live.requests.get(&request.request_id).filter(|known| !known.was_answered);
        let Some((known, status)) = known.zip(request.status_code) else { return };
        known.was_answered = true;
        let headers = request.response_headers.iter().map(web_request::Header::pair).collect();
        (self.events)(PageEvent::Responded { id: RequestId(request.request_id.clone()), status, headers });
    }

    fn log_end(&self, request: Request) {
        self.log_response(&request);
        let declared =
            request.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let bytes = request.response_size.or(declared.and_then(|header| header.pair().1.parse().ok())).unwrap_or(0.0);
        let failure = request.error.map(|error| if was_given_up(&error) { CANCELLED.to_owned() } else { error });
        if request.kind == "main_frame" {
            self.live.borrow_mut().requests.failure.clone_from(&failure);
        }
        if let Some(known) =
            self.live.borrow_mut().requests.get(&request.request_id).filter(|it| it.state == RequestState::Open)
        {
            let is_fruitless =
                request.status_code == Some(NO_CONTENT) || !known.was_answered && !web_request::can_block();
            known.state = if is_fruitless { RequestState::Fruitless } else { RequestState::Answered };
        }
        self.changed.ring();
        let (id, at_ms) = (RequestId(request.request_id), request.time_stamp);
        (self.events)(PageEvent::RequestEnded { id, at_ms, bytes: bytes as u64, failure });
    }

    pub(super) fn kept_bodies(&self, request: &RequestId) -> Bodies {
        let bodies = self.live.borrow_mut().requests.get(&request.0).map(|known| known.bodies.clone());
        let bodies = bodies.unwrap_or_default();
        if bodies.response.is_none() {
            self.remark("Without a debugger, only Firefox shows a response's body, and only that of a recent fetch.");
        }
        bodies
    }

    /// Ends the load that has turned out to be this download.
    pub(super) fn note_download(&self, download: &StartedDownload) {
        let mut live = self.live.borrow_mut();
        let last = download.sources.last().and_then(|file| live.requests.latest_to(&file.url));
        let request = last.map(|known| known.id.clone());
        let mut addresses: Vec<_> = download.sources.iter().map(|source| source.url.clone()).collect();
        for known in live.requests.latest.iter_mut().filter(|known| Some(&known.id) == request.as_ref()) {
            known.state = RequestState::Downloaded;
            addresses.push(known.url.clone());
        }
        drop(live);
        (self.events)(PageEvent::DownloadAnnounced);
        self.became_download(&addresses);
        self.changed.ring();
    }
}
