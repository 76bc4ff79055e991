//! The chat's [`Web`], on `fetch`.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use futures::{
    StreamExt,
    future::{Either, LocalBoxFuture, select},
    stream,
};
use gloo_timers::future::sleep;
use js_sys::{Date, Promise, Reflect, Uint8Array};
use serde_json::json;
use tabreins_chat::web::{HttpRequest, HttpResponse, Web};
use tabreins_webext::{Error, Result, convert::to_js, without_origin::mark};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

/// A model on a slow computer reads a long conversation for minutes before its first word.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);
/// The cause of a request that was given up. It is the key of a message, since the runner cannot reach the locales.
pub const SILENT: &str = "failureSilent";

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str, options: &JsValue) -> Promise;

    type AbortController;
    #[wasm_bindgen(constructor)]
    fn new() -> AbortController;
    #[wasm_bindgen(method, getter)]
    fn signal(this: &AbortController) -> JsValue;
    #[wasm_bindgen(method)]
    fn abort(this: &AbortController);

    type Fetched;
    #[wasm_bindgen(method, getter)]
    fn status(this: &Fetched) -> u16;
    #[wasm_bindgen(method, getter)]
    fn headers(this: &Fetched) -> FetchedHeaders;
    #[wasm_bindgen(method, getter)]
    fn body(this: &Fetched) -> Option<FetchedBody>;

    type FetchedHeaders;
    #[wasm_bindgen(method, js_name = get)]
    fn named(this: &FetchedHeaders, name: &str) -> Option<String>;

    type FetchedBody;
    #[wasm_bindgen(method, js_name = getReader)]
    fn reader(this: &FetchedBody) -> BodyReader;

    type BodyReader;
    #[wasm_bindgen(method)]
    fn read(this: &BodyReader) -> Promise;
}

/// Ends its request when it is dropped, so that Stop also stops what the provider charges for.
struct Underway(AbortController);

impl Drop for Underway {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Fetch;

#[async_trait(?Send)]
impl Web for Fetch {
    async fn send(&self, request: HttpRequest) -> std::result::Result<HttpResponse, String> {
        send(request).await.map_err(|error| error.message)
    }

    async fn sleep(&self, time: Duration) {
        sleep(time).await;
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        spawn_local(work);
    }
}

async fn send(HttpRequest { url, headers, body, without_origin }: HttpRequest) -> Result<HttpResponse> {
    let marked = if without_origin { Some(mark(&url).await?) } else { None };
    let url = marked.as_ref().map_or(&url, |marked| &marked.url);
    let mut headers = BTreeMap::from_iter(headers);
    headers.extend(body.is_some().then(|| ("content-type".into(), "application/json".to_owned())));
    let method = if body.is_some() { "POST" } else { "GET" };
    // A redirect would carry the key to wherever it leads, and the person's cookies are no part of this.
    let options =
        json!({"method": method, "headers": headers, "body": body, "redirect": "error", "credentials": "omit"});
    let (options, underway) = (to_js(&options)?, Underway(AbortController::new()));
    Reflect::set(&options, &"signal".into(), &underway.0.signal())?;
    let fetched: Fetched = in_time(fetch(url, &options)).await?.unchecked_into();

    let (headers, reader) = (fetched.headers(), fetched.body().map(|body| body.reader()));
    let chunks = stream::unfold((reader, underway), |(reader, underway)| async move {
        let chunk = next_chunk(reader.as_ref()?).await.map_err(|error| error.message).transpose()?;
        Some((chunk, (reader, underway)))
    });
    Ok(HttpResponse {
        status: fetched.status(),
        is_event_stream: headers.named("content-type").is_some_and(|kind| kind.contains("text/event-stream")),
        retry_after: headers.named("retry-after").and_then(|written| wait_of(&written)),
        mcp_session: headers.named("mcp-session-id"),
        body: chunks.fuse().boxed_local(),
    })
}

async fn next_chunk(reader: &BodyReader) -> Result<Option<Vec<u8>>> {
    let value = Reflect::get(&in_time(reader.read()).await?, &"value".into())?;
    Ok(value.dyn_into::<Uint8Array>().ok().map(|bytes| bytes.to_vec()))
}

async fn in_time(promise: Promise) -> Result<JsValue> {
    match select(JsFuture::from(promise), sleep(LONGEST_SILENCE)).await {
        Either::Left((settled, _)) => Ok(settled?),
        Either::Right(_) => Err(Error::new(SILENT)),
    }
}

/// The header holds seconds or a date.
fn wait_of(written: &str) -> Option<Duration> {
    let seconds = written.trim().parse().unwrap_or_else(|_| (Date::parse(written) - Date::now()) / 1000.0);
    Duration::try_from_secs_f64(seconds).ok()
}
