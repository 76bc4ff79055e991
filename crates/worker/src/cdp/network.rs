//! Requests: logging them, fetching their bodies, stopping those that the gate refuses, and answering mocked ones.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use tabreins_core::{
    Result,
    driver::{Bodies, Headers, MockAnswer, PageEvent, PausedRequest, RequestId, Requested},
    frame::{Frame, FrameId},
};
use tabreins_protocol::{outcome::Base64, quote::shortened};
use url::Url;
use wasm_bindgen_futures::spawn_local;

use super::{CdpTab, Link, events};
use crate::tab::origin_of;

pub const KEPT_URL_CHARS: usize = 2_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sent {
    request_id: String,
    frame_id: Option<FrameId>,
    request: Request,
    #[serde(rename = "type", default)]
    kind: String,
    timestamp: f64,
    redirect_response: Option<Response>,
    #[serde(default)]
    has_user_gesture: bool,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    method: String,
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Response {
    status: u32,
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Responded {
    request_id: String,
    response: Response,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ended {
    pub request_id: String,
    timestamp: f64,
    #[serde(default)]
    encoded_data_length: f64,
    error_text: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paused {
    pub request_id: String,
    frame_id: FrameId,
    resource_type: String,
    /// The id that the log knows it by.
    network_id: Option<String>,
    request: PausedFacts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PausedFacts {
    url: String,
    method: String,
    headers: BTreeMap<String, String>,
    #[serde(default)]
    post_data: String,
}

pub(super) fn sent(tab: &CdpTab, link: &Link, it: Sent) {
    let Sent { request_id, request, timestamp, .. } = it;
    if it.has_user_gesture {
        tab.note_gesture(&request.method, &request.url);
    }
    if let Some(response) = it.redirect_response {
        responded(tab, link, Responded { request_id: request_id.clone(), response });
        ended(
            tab,
            link,
            Ended { request_id: request_id.clone(), timestamp, encoded_data_length: 0.0, error_text: None },
        );
    }
    let Some(mut source) = events::source(tab, it.frame_id.as_ref()).filter(|_| !request.url.starts_with("data:"))
    else {
        return;
    };
    if it.kind == "Document" {
        // A document's request belongs to the site it goes to, in a frame that may not be known yet.
        let parent =
            source.parent.clone().or_else(|| Some(source.id.clone()).filter(|id| Some(id) != it.frame_id.as_ref()));
        let origin = origin_of(&request.url).unwrap_or(source.origin);
        source = Frame { url: request.url.clone(), origin, parent, failed: false, ..source };
    }
    (tab.events)(PageEvent::RequestSent {
        id: RequestId(request_id),
        source,
        method: request.method,
        url: shortened(&request.url, KEPT_URL_CHARS),
        kind: it.kind.to_lowercase(),
        headers: Headers::from_iter(request.headers),
        at_ms: timestamp * 1000.0,
    });
}

pub(super) fn responded(tab: &CdpTab, _: &Link, Responded { request_id, response }: Responded) {
    let (id, headers) = (RequestId(request_id), Headers::from_iter(response.headers));
    (tab.events)(PageEvent::Responded { id, status: response.status, headers });
}

pub(super) fn ended(tab: &CdpTab, _: &Link, it: Ended) {
    let (id, at_ms, bytes) = (RequestId(it.request_id), it.timestamp * 1000.0, it.encoded_data_length as u64);
    (tab.events)(PageEvent::RequestEnded { id, at_ms, bytes, failure: it.error_text });
}

pub(super) fn judge(tab: &CdpTab, link: &Link, it: Paused) {
    let requested = match it.resource_type.as_str() {
        "Document" if tab.live.borrow().frames.is_top(&it.frame_id) => Requested::Tab,
        "Document" => Requested::Frame,
        _ => Requested::Part,
    };
    let (judge, url) = (tab.judge.borrow().clone(), Url::parse(&it.request.url).ok());
    let refusal = judge.zip(url.as_ref()).and_then(|(judge, url)| judge(url, requested));
    let mocker = tab.mocker.borrow().clone().filter(|_| refusal.is_none());
    if let Some((mocker, url)) = mocker.zip(url.as_ref()) {
        let (source, headers) = (tab.live.borrow().frames.get(&it.frame_id), Headers::from_iter(it.request.headers));
        let paused =
            PausedRequest { source: source.as_ref(), requested, method: &it.request.method, url, headers: &headers };
        if let Some(answer) = mocker(&paused) {
            it.network_id.into_iter().for_each(|id| (tab.events)(PageEvent::Mocked(RequestId(id))));
            return give(tab, link, it.request_id, answer);
        }
    }
    if refusal.is_none() && url.is_none_or(|url| tab.lets_pass(&it.request.method, &url, &it.request.post_data)) {
        return link.post("Fetch.continueRequest", json!({"requestId": it.request_id}));
    }
    // Aborting keeps the page that the tab shows. A frame gets an error page, so that it is seen to be refused.
    let reason = if requested == Requested::Frame && refusal.is_some() { "BlockedByClient" } else { "Aborted" };
    link.post("Fetch.failRequest", json!({"requestId": it.request_id, "errorReason": reason}));
    if let Some(error) = refusal {
        (tab.events)(PageEvent::LoadRefused { top: requested == Requested::Tab, error });
    }
}

fn give(tab: &CdpTab, link: &Link, request: String, MockAnswer { delay, status, headers, body }: MockAnswer) {
    let (link, pause) = (link.clone(), tab.clock.sleep(delay));
    let headers = Vec::from_iter(headers.into_iter().map(|(name, value)| json!({"name": name, "value": value})));
    spawn_local(async move {
        pause.await;
        let Some(status) = status else {
            return link.post("Fetch.failRequest", json!({"requestId": request, "errorReason": "Failed"}));
        };
        // The browser refuses a status that it has no phrase for, and the request would hang.
        let answer = json!({"requestId": request, "responseCode": status, "responseHeaders": headers, "body": Base64::encode(body)});
        if link.send("Fetch.fulfillRequest", answer.clone()).await.is_err() {
            let mut phrased = answer;
            phrased["responsePhrase"] = "Mocked".into();
            link.post("Fetch.fulfillRequest", phrased);
        }
    });
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(alias = "postData")]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
}

impl Body {
    fn text(self) -> String {
        if self.base64_encoded { Bodies::text_of(&Base64(self.body)) } else { self.body }
    }
}

impl CdpTab {
    /// A body is absent when there was none, or when the browser has let it go.
    pub(super) async fn fetch_bodies(&self, source: &Frame, request: &RequestId) -> Result<Bodies> {
        let link = self.live.borrow().frames.link(&source.id).unwrap_or(&self.root).clone();
        let body = |method| link.ask::<Body>(method, json!({"requestId": request.0}));
        let (request, response) = (body("Network.getRequestPostData"), body("Network.getResponseBody"));
        let (request, response) = (request.await.ok(), response.await.ok());
        let encoded = response.as_ref().filter(|body| body.base64_encoded).map(|body| Base64(body.body.clone()));
        let binary = encoded.filter(|body| body.decode().is_ok_and(|bytes| str::from_utf8(&bytes).is_err()));
        Ok(Bodies { request: request.map(Body::text), response: response.map(Body::text), binary })
    }
}
