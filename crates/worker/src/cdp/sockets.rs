//! WebSockets as requests, and their messages and those of event streams.

use std::collections::BTreeMap;

use serde::Deserialize;
use tabreins_core::{
    driver::{Headers, PageEvent, RequestId},
    frame::Frame,
};
use tabreins_protocol::{outcome::StreamMessage, quote::shortened};

use super::{CdpTab, Link, events, network::KEPT_URL_CHARS};

const MESSAGE_CHARS: usize = 600;
const TEXT: u8 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Created {
    request_id: String,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handshake {
    request_id: String,
    timestamp: f64,
    request: HandshakeRequest,
}

#[derive(Deserialize)]
struct HandshakeRequest {
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Framed {
    request_id: String,
    response: Payload,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    opcode: u8,
    payload_data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Streamed {
    request_id: String,
    event_name: String,
    data: String,
}

pub(super) fn created(tab: &CdpTab, _: &Link, it: Created) {
    tab.live.borrow_mut().opening_sockets.insert(it.request_id, shortened(&it.url, KEPT_URL_CHARS));
}

/// No event names a socket's frame, so the origin that it gives its server says whose it is.
pub(super) fn opening(tab: &CdpTab, _: &Link, Handshake { request_id, timestamp, request }: Handshake) {
    let url = tab.live.borrow_mut().opening_sockets.remove(&request_id);
    let origin =
        request.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("origin")).map(|(_, origin)| origin.clone());
    let Some(((url, origin), top)) = url.zip(origin).zip(events::source(tab, None)) else { return };
    let own = tab.live.borrow().frames.all().into_iter().find(|frame| frame.origin == origin);
    (tab.events)(PageEvent::RequestSent {
        id: RequestId(request_id),
        source: own.unwrap_or(Frame { url: origin.clone(), origin, parent: Some(top.id.clone()), ..top }),
        method: "GET".into(),
        url,
        kind: "websocket".into(),
        headers: Headers::from_iter(request.headers),
        at_ms: timestamp * 1000.0,
    });
}

pub(super) fn closed(tab: &CdpTab, link: &Link, it: super::network::Ended) {
    tab.live.borrow_mut().opening_sockets.remove(&it.request_id);
    super::network::ended(tab, link, it);
}

pub(super) fn framed(tab: &CdpTab, sent: bool, Framed { request_id, response }: Framed) {
    let bytes = response.payload_data.trim_end_matches('=').len() * 3 / 4;
    tell(
        tab,
        request_id,
        sent,
        &if response.opcode == TEXT { response.payload_data } else { format!("({bytes} bytes, not text)") },
    );
}

pub(super) fn streamed(tab: &CdpTab, _: &Link, Streamed { request_id, event_name, data }: Streamed) {
    tell(tab, request_id, false, &if event_name == "message" { data } else { format!("{event_name}: {data}") });
}

fn tell(tab: &CdpTab, id: String, sent: bool, text: &str) {
    let message = StreamMessage { sent, text: shortened(text, MESSAGE_CHARS) };
    (tab.events)(PageEvent::Message { id: RequestId(id), message: Some(message) });
}
