//! HTTP, as far as providers and MCP servers need it.

use std::{borrow::Cow, collections::VecDeque, num::NonZeroUsize, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, future::LocalBoxFuture, stream::LocalBoxStream};
use serde::de::DeserializeOwned;
use sse_core::{SseDecoder, SseEvent};

use crate::failure::{Failure, FailureKind};

const LARGEST_ANSWER: NonZeroUsize = NonZeroUsize::new(32_000_000).expect("it is not zero");

pub type Headers = Vec<(Cow<'static, str>, String)>;

/// It has no `Debug`, because its headers hold a key.
pub struct HttpRequest {
    pub url: String,
    pub headers: Headers,
    /// JSON to post. Without it, the request is a GET.
    pub body: Option<String>,
    /// It goes as a program's request would, with no `Origin` header.
    pub without_origin: bool,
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
    /// Runs work that nothing waits for.
    fn spawn(&self, work: LocalBoxFuture<'static, ()>);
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
    Vec::from_iter((!token.is_empty()).then(|| ("authorization".into(), format!("Bearer {token}"))))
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
        let framing = match self.is_event_stream {
            true => Framing::Events(Box::new(SseDecoder::with_limit(LARGEST_ANSWER))),
            false => Framing::Lines(Vec::new()),
        };
        Events { response: self, read: 0, framing, ready: VecDeque::new() }
    }

    async fn chunk(&mut self, read: &mut usize) -> Result<Option<Vec<u8>>, Failure> {
        let chunk = self.body.next().await.transpose().map_err(|cause| FailureKind::Dropped.with(cause))?;
        *read += chunk.as_ref().map_or(0, Vec::len);
        if *read > LARGEST_ANSWER.get() { Err(FailureKind::Garbled.with("> 32 MB")) } else { Ok(chunk) }
    }
}

/// The data of server-sent events, or the lines of any other stream.
pub(crate) struct Events {
    response: HttpResponse,
    read: usize,
    framing: Framing,
    ready: VecDeque<String>,
}

enum Framing {
    Events(Box<SseDecoder>),
    /// It holds the start of a line.
    Lines(Vec<u8>),
}

impl Events {
    pub async fn next(&mut self) -> Result<Option<String>, Failure> {
        while self.ready.is_empty() {
            let Some(chunk) = self.response.chunk(&mut self.read).await? else {
                // The last line need not end.
                self.take(b"\n");
                break;
            };
            self.take(&chunk);
        }
        Ok(self.ready.pop_front())
    }

    fn take(&mut self, mut unread: &[u8]) {
        match &mut self.framing {
            Framing::Events(decoder) => {
                while let Some(event) = decoder.next(&mut unread) {
                    if let Ok(SseEvent::Message(message)) = event {
                        self.ready.push_back(message.data);
                    }
                }
            }
            Framing::Lines(line) => {
                for piece in unread.split_inclusive(|byte| *byte == b'\n') {
                    line.extend(piece);
                    if line.ends_with(b"\n") {
                        self.ready.push_back(String::from_utf8_lossy(&std::mem::take(line)).into_owned());
                    }
                }
            }
        }
        self.ready.retain(|data| !data.trim().is_empty());
    }
}
