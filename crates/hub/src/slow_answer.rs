//! Keeps a client waiting for a long call. Claude Code, and many proxies, give up after 60 s without a byte.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::time::timeout;

const EVENT_STREAM: &str = "text/event-stream";
/// Longer than a call takes unless it asks for more, so that most answers are plain JSON.
const PLAIN_TIME: Duration = Duration::from_secs(45);
const SIGN_OF_LIFE_EVERY: Duration = Duration::from_secs(15);

/// The answer as it is if it comes soon, or else an event stream that starts now and ends with it.
pub async fn in_time(answer: impl Future<Output = Response> + Send + 'static) -> Response {
    let mut answer = Box::pin(answer);
    if let Ok(response) = timeout(PLAIN_TIME, &mut answer).await {
        return response;
    }
    let sign_of_life = || stream::iter([Bytes::from_static(b":\n\n")]).boxed();
    let rest = stream::unfold(Some(answer), move |answer| async move {
        let mut answer = answer?;
        Some(match timeout(SIGN_OF_LIFE_EVERY, &mut answer).await {
            Ok(response) => (as_events(response).await, None),
            Err(_) => (sign_of_life(), Some(answer)),
        })
    });
    let body = Body::from_stream(sign_of_life().chain(rest.flatten()).map(Ok::<_, Infallible>));
    ([(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")], body).into_response()
}

async fn as_events(response: Response) -> BoxStream<'static, Bytes> {
    if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes())) {
        return response.into_body().into_data_stream().filter_map(async |bytes| bytes.ok()).boxed();
    }
    // A cancelled call has no answer.
    let message = to_bytes(response.into_body(), usize::MAX).await.ok().filter(|message| !message.is_empty());
    stream::iter(message.map(|message| [b"data: ", &message[..], b"\n\n"].concat().into())).boxed()
}

#[cfg(test)]
mod tests {
    use tokio::time::{Instant, sleep};

    use super::*;

    async fn after(seconds: u64) -> Response {
        in_time(async move {
            sleep(Duration::from_secs(seconds)).await;
            ([(CONTENT_TYPE, "application/json")], "{}").into_response()
        })
        .await
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_call_starts_its_answer_within_a_minute() {
        assert_eq!(after(31).await.headers()[CONTENT_TYPE], "application/json");
        let start = Instant::now();
        let response = after(70).await;
        assert!(start.elapsed() < Duration::from_secs(60));
        assert_eq!(to_bytes(response.into_body(), 100).await.unwrap(), ":\n\n:\n\ndata: {}\n\n");
    }
}
