//! One connection to one host, with many calls open at once.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use serde_json::Value;
use tabreins_protocol::wire::{ClientId, Progress, SessionSpec};
use tabreins_protocol::{ErrorCode, Outcome, ToolError};
use tokio::io::{AsyncRead, AsyncWrite, BufReader, DuplexStream, split};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{Instant, timeout, timeout_at};

use super::guards;
use crate::directory::HostListing;
use crate::frames;
use crate::socket::{self, FromClient, Hello, ToClient};
use crate::uploads::Uploads;

const GREETING_TIME: Duration = Duration::from_secs(5);
const DISCONNECT_TIME: Duration = Duration::from_secs(1);

/// An authenticated stream, or none if the host is no longer there.
pub async fn greet(
    listing: &HostListing,
    joining: Option<(ClientId, SessionSpec)>,
) -> Result<Option<Stream>, ToolError> {
    listing.compatible()?;
    let wanted = joining.as_ref().map(|(_, spec)| spec.guards.clone()).unwrap_or_default();
    let exchange = async {
        let mut stream = socket::connect(&listing.address).await?;
        frames::send(&mut stream, &Hello { version: socket::VERSION, token: listing.token.clone(), joining }).await?;
        let reply = frames::receive(&mut stream, socket::FRAME_BYTES).await?;
        std::io::Result::Ok((reply, stream))
    };
    let failure =
        |what: &str| ErrorCode::NoBrowser.with(format!("the tabreins process that serves {:?} {what}", listing.name));
    match timeout(GREETING_TIME, exchange).await.map_err(|_| failure("does not answer. Restart that browser."))? {
        Ok((ToClient::Refused(refusal), _)) => Err(refusal),
        Ok((_, mut stream)) => Ok(guards::confirm(&mut stream, &wanted).await?.then_some(stream)),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(failure(
            "may not be reached from this process. If the agent runs in a sandbox, allow it local sockets.",
        )),
        Err(_) => Ok(None),
    }
}

/// Joins a [`crate::host::DistantHost`], which takes no token because its hub has asked for one.
pub async fn greet_distant(
    mut stream: DuplexStream,
    joining: (ClientId, SessionSpec),
) -> Result<Connection, ToolError> {
    let wanted = joining.1.guards.clone();
    let hello = Hello { version: socket::VERSION, token: String::new(), joining: Some(joining) };
    let exchange = async {
        frames::send(&mut stream, &hello).await?;
        frames::receive::<ToClient>(&mut stream, socket::FRAME_BYTES).await
    };
    let reply = timeout(GREETING_TIME, exchange).await;
    match reply {
        Ok(Ok(ToClient::Refused(refusal))) => Err(refusal),
        Ok(Ok(_)) if guards::confirm(&mut stream, &wanted).await? => {
            Ok(Connection { is_distant: true, ..Connection::over(stream) })
        }
        _ => {
            Err(ErrorCode::NoBrowser.with("the connection to the browser broke while it was being opened. Try again."))
        }
    }
}

#[derive(Default)]
struct OpenCalls {
    last_id: u64,
    open: HashMap<u64, mpsc::UnboundedSender<ToClient>>,
    closed: bool,
}

#[derive(Clone, Default)]
struct SharedCalls(Arc<Mutex<OpenCalls>>);

impl SharedCalls {
    fn lock(&self) -> MutexGuard<'_, OpenCalls> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Connection {
    outbox: mpsc::UnboundedSender<FromClient>,
    calls: SharedCalls,
    turns: Semaphore,
    pub is_distant: bool,
    asks_for_pieces: bool,
}

impl Connection {
    pub fn over(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (outbox, waiting) = mpsc::unbounded_channel();
        let calls = SharedCalls::default();
        let routed = calls.clone();
        tokio::spawn(async move {
            let (reader, writer) = split(stream);
            tokio::select! { () = route_replies(reader, &routed) => {}, () = deliver(waiting, writer) => {} }
            *routed.lock() = OpenCalls { closed: true, ..OpenCalls::default() };
        });
        Self { outbox, calls, turns: Semaphore::new(socket::CALLS_AT_ONCE), is_distant: false, asks_for_pieces: false }
    }

    pub fn asking_for_pieces(self, asks_for_pieces: bool) -> Self {
        Self { asks_for_pieces, ..self }
    }

    pub fn is_open(&self) -> bool {
        !self.calls.lock().closed
    }

    pub fn heartbeat(&self) {
        let _ = self.outbox.send(FromClient::Heartbeat);
    }

    /// Returns when the host has passed the farewell on and hung up.
    pub async fn quit(&self, end_session: bool) {
        let _ = self.outbox.send(FromClient::Quit { end_session });
        let _ = timeout(DISCONNECT_TIME, self.outbox.closed()).await;
    }

    /// Dropping the future cancels the call. `patience` only matters if the extension overruns its own deadline.
    pub async fn call(
        &self,
        (tool, args, mut uploads): (&str, Value, Uploads),
        patience: Duration,
        report: impl Fn(Progress),
    ) -> Result<Outcome, ToolError> {
        let _turn = self.turns.acquire().await;
        let attachments = uploads.take_attachments(self.asks_for_pieces)?;
        let mut call = self.open();
        let _ = self.outbox.send(FromClient::Call { id: call.id, tool: tool.to_owned(), args, attachments });
        let (deadline, mut input_sent) = (Instant::now() + patience, false);
        let failure = loop {
            match timeout_at(deadline, call.replies.recv()).await {
                Ok(Some(ToClient::Answer { outcome, .. })) => return Ok(*outcome),
                Ok(Some(ToClient::Progress { progress: Progress::PieceWanted { file, start }, .. })) => {
                    match uploads.piece(file, start) {
                        Ok(data) => drop(self.outbox.send(FromClient::Piece { id: call.id, file, start, data })),
                        Err(unreadable) => break unreadable,
                    }
                }
                Ok(Some(ToClient::Progress { progress, .. })) => {
                    input_sent |= matches!(progress, Progress::InputSent);
                    report(progress);
                }
                Ok(Some(ToClient::Refused(refusal))) => break refusal,
                Ok(Some(ToClient::Welcome | ToClient::Cdp(_))) => {}
                Ok(None) => {
                    break ErrorCode::Interrupted.with("the browser or its extension went away during the call.");
                }
                Err(_) => break ErrorCode::Timeout.with("the extension stopped answering. Run `tabreins doctor`."),
            }
        };
        Err(failure.and(if input_sent {
            "Input was already sent: look at the page before you repeat the call."
        } else if self.is_distant {
            "The call was not repeated, but its input may have been sent: look at the page before you repeat it."
        } else {
            "No input was reported as sent. The call was not repeated."
        }))
    }

    fn open(&self) -> OpenCall<'_> {
        let (sender, replies) = mpsc::unbounded_channel();
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        if !calls.closed {
            calls.open.insert(id, sender);
        }
        OpenCall { connection: self, id, replies }
    }
}

struct OpenCall<'a> {
    connection: &'a Connection,
    id: u64,
    replies: mpsc::UnboundedReceiver<ToClient>,
}

impl Drop for OpenCall<'_> {
    fn drop(&mut self) {
        if self.connection.calls.lock().open.remove(&self.id).is_some() {
            let _ = self.connection.outbox.send(FromClient::Cancel { id: self.id });
        }
    }
}

async fn route_replies(reader: impl AsyncRead + Unpin, calls: &SharedCalls) {
    let mut reader = BufReader::new(reader);
    while let Ok(frame) = frames::read(&mut reader, socket::FRAME_BYTES).await {
        let Some(reply) = read_reply(&frame) else { continue };
        let mut calls = calls.lock();
        let call = match &reply {
            ToClient::Answer { id, .. } => calls.open.remove(id),
            ToClient::Progress { id, .. } => calls.open.get(id).cloned(),
            ToClient::Welcome | ToClient::Cdp(_) => None,
            ToClient::Refused(refusal) => {
                calls.open.values().for_each(|call| drop(call.send(ToClient::Refused(refusal.clone()))));
                None
            }
        };
        if let Some(call) = call {
            let _ = call.send(reply);
        }
    }
}

/// The host may be newer than this process. An answer that cannot be read still ends its call.
fn read_reply(frame: &[u8]) -> Option<ToClient> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Unreadable {
        Answer { id: u64 },
    }
    let refusal = |cause| {
        let Unreadable::Answer { id } = serde_json::from_slice(frame).ok()?;
        Some(ToClient::Answer { id, outcome: Box::new(socket::too_old_to_read(cause).into()) })
    };
    serde_json::from_slice(frame).map_or_else(refusal, Some)
}

async fn deliver(mut waiting: mpsc::UnboundedReceiver<FromClient>, mut writer: impl AsyncWrite + Unpin) {
    while let Some(message) = waiting.recv().await {
        // Answers that came before a failed write are still to be read.
        let _ = frames::send(&mut writer, &message).await;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_newer_hosts_answer_says_to_update_and_keeps_the_connection() {
        let (near, mut far) = tokio::io::duplex(1024);
        let connection = Connection::over(near);
        let host = async {
            frames::read(&mut far, 1024).await.unwrap();
            frames::send(&mut far, &json!({"progress": {"id": 1, "progress": "novel"}})).await.unwrap();
            frames::send(&mut far, &json!({"answer": {"id": 1, "outcome": {"parts": [{"novel": 1}]}}})).await.unwrap();
        };
        let call = connection.call(("tabs", json!({}), Uploads::default()), Duration::from_secs(60), drop);
        let text = tokio::join!(call, host).0.unwrap().text();
        assert!(text.starts_with("unsupported:") && text.contains("Update tabreins"), "{text}");
        assert!(connection.is_open());
    }
}
