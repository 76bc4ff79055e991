//! Recording a trace of the kind that DevTools opens.

use std::cell::Cell;

use async_trait::async_trait;
use futures::{
    FutureExt,
    channel::oneshot,
    future::{LocalBoxFuture, Shared},
};
use serde::Deserialize;
use serde_json::json;
use tabreins_core::{Result, driver::Trace};
use tabreins_protocol::ErrorCode;
use tabreins_webext::Listener;
use wasm_bindgen_futures::spawn_local;

use super::{Link, link::detached};

/// No screenshots, which could show a secret, and no script sources.
const CATEGORIES: [&str; 9] = [
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "loading",
    "v8",
    "v8.execute",
];
/// Other sessions' calls get a turn between two pieces.
const PIECE_BYTES: u32 = 256 * 1024;

pub struct CdpTrace {
    link: Link,
    /// The stream to read it from, once it has been told to end.
    stream: Option<Shared<LocalBoxFuture<'static, Result<String>>>>,
    is_read: bool,
}

impl CdpTrace {
    pub async fn start(link: Link) -> Result<Self> {
        let config = json!({"includedCategories": CATEGORIES, "excludedCategories": ["*"]});
        let started = link.send("Tracing.start", json!({"traceConfig": config, "transferMode": "ReturnAsStream"}));
        // Made first, so that a call that is cancelled now ends the recording too.
        let trace = Self { link, stream: None, is_read: false };
        started.await.map(|()| trace).map_err(|error| match error.code {
            ErrorCode::Internal => ErrorCode::Unsupported
                .with("the browser records one trace at a time, and did not start this one. Try again, or leave out `save`.")
                .and(&error.message),
            _ => error,
        })
    }

    fn stream(&mut self) -> Shared<LocalBoxFuture<'static, Result<String>>> {
        self.stream.get_or_insert_with(|| end(self.link.clone()).boxed_local().shared()).clone()
    }
}

async fn end(link: Link) -> Result<String> {
    let (sender, receiver) = oneshot::channel();
    let (sender, own) = (Cell::new(Some(sender)), link.clone());
    let _listener = Listener::new("debugger.onEvent", move |event| {
        if event.raw(1).as_string().as_deref() == Some("Tracing.tracingComplete")
            && event.arg::<Link>(0).is_ok_and(|source| source == own)
            && let Some(sender) = sender.take()
        {
            _ = sender.send(event.text_in(2, "stream"));
        }
    });
    link.send("Tracing.end", json!({})).await?;
    receiver.await.ok().flatten().ok_or_else(detached)
}

#[async_trait(?Send)]
impl Trace for CdpTrace {
    async fn stop(&mut self) -> Result<()> {
        self.stream().await.map(drop)
    }

    async fn read(&mut self) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct Piece {
            data: String,
            eof: bool,
        }
        if self.is_read {
            return Ok(None);
        }
        let handle = self.stream().await?;
        let Piece { data, eof } = self.link.ask("IO.read", json!({"handle": handle, "size": PIECE_BYTES})).await?;
        self.is_read = eof;
        Ok(Some(data))
    }
}

impl Drop for CdpTrace {
    fn drop(&mut self) {
        let (stream, link) = (self.stream(), self.link.clone());
        spawn_local(async move { stream.await.iter().for_each(|it| link.post("IO.close", json!({"handle": it}))) });
    }
}
