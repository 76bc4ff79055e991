//! HTTP, as far as providers and MCP servers need it.

use std::{collections::VecDeque, num::NonZeroUsize, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream::LocalBoxStream};
use serde::de::DeserializeOwned;
use sse_core::{SseDecoder, SseEvent};

use crate::failure::{Failure, FailureKind};

const LARGEST_ANSWER: NonZeroUsize = NonZeroUsize::new(32_000_000).expect("it is not zero");

pub type Headers = Vec<(&'static str, String)>;

/// It has no `Debug`, because its headers hold a key.
pub struct HttpRequest {
    pub url: String,
    pub headers: Headers,
    /// JSON to post. Without it, the request is a GET.
    pub body: Option<String>,
}

pub struct HttpResponse {
    pub status: u16,
    pub is_event_stream: bool,
    pub retry_after: Option<Duration>,
    pub mcp_session: Option<String>,
    /// Dropping it ends the request. An error says why it broke off.
    pub body: LocalBoxStream<'static, Result<Vec<u8>, String>>,
}

#[async_trait(?Send)]
pub trait Web {
    /// An error says why no answer came.
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, String>;
    async fn sleep(&self, time: Duration);
}

/// Any status but success is a failure. `secret` is kept out of it, for servers quote a key that they refuse.
pub(crate) async fn ask(web: &dyn Web, request: HttpRequest, secret: &str) -> Result<HttpResponse, Failure> {
    let url = request.url.clone();
    let response = web.send(request).await.map_err(|cause| FailureKind::Unreachable.with(format!("{url}: {cause}")))?;
    let (status, retry_after) = (response.status, response.retry_after);
    if (200..300).contains(&status) {
        return Ok(response);
    }
    let body = response.text().await.unwrap_or_default();
    Err(Failure { retry_after, ..Failure::of_answer(Some(status), &body, secret) })
}

pub(crate) fn bearer(token: &str) -> Headers {
    Vec::from_iter((!token.is_empty()).then(|| ("authorization", format!("Bearer {token}"))))
}

pub(crate) fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    serde_json::from_str(json).map_err(|cause| FailureKind::Garbled.with(cause.to_string()))
}

impl HttpResponse {
    pub(crate) async fn text(mut self) -> Result<String, Failure> {
        let (mut bytes, mut read) = (Vec::new(), 0);
        while let Some(chunk) = self.chunk(&mut read).await? {
            bytes.extend(chunk);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub(crate) fn events(self) -> Events {
        Events { response: self, read: 0, decoder: SseDecoder::with_limit(LARGEST_ANSWER), ready: VecDeque::new() }
    }

    async fn chunk(&mut self, read: &mut usize) -> Result<Option<Vec<u8>>, Failure> {
        let chunk = self.body.next().await.transpose().map_err(|cause| FailureKind::Dropped.with(cause))?;
        *read += chunk.as_ref().map_or(0, Vec::len);
        if *read > LARGEST_ANSWER.get() { Err(FailureKind::Garbled.with("> 32 MB")) } else { Ok(chunk) }
    }
}

/// The data of server-sent events.
pub(crate) struct Events {
    response: HttpResponse,
    read: usize,
    decoder: SseDecoder,
    ready: VecDeque<String>,
}

impl Events {
    pub async fn next(&mut self) -> Result<Option<String>, Failure> {
        while self.ready.is_empty() {
            let Some(chunk) = self.response.chunk(&mut self.read).await? else { break };
            let mut unread = chunk.as_slice();
            while let Some(event) = self.decoder.next(&mut unread) {
                match event {
                    Ok(SseEvent::Message(message)) if !message.data.is_empty() => self.ready.push_back(message.data),
                    _ => {}
                }
            }
        }
        Ok(self.ready.pop_front())
    }
}
