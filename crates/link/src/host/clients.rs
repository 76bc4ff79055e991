//! One client of the host. Whatever it does wrong costs only its own connection.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use tabreins_protocol::wire::{ClientId, Method, Progress, SessionSpec, ToExtension, ToolCall};
use tabreins_protocol::{ErrorCode, Outcome, ToolError};
use tokio::io::{AsyncRead, AsyncWrite, BufReader, split};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::time::timeout;

use super::queue::{Queued, Room};
use super::{CLIENTS_AT_ONCE, HostState};
use crate::socket::{self, CALLS_AT_ONCE, FromClient, Hello, ToClient};
use crate::{frames, same_token};

const HELLO_BYTES: usize = 1_000_000;
const HELLO_TIME: Duration = Duration::from_secs(5);
/// How long a client may leave one message unread.
const READING_TIME: Duration = Duration::from_secs(30);
/// Messages that may wait for a client. Each open call reserves one for its answer.
const OUTBOX_MESSAGES: usize = 4 * CALLS_AT_ONCE;

/// Where an open call's answer goes.
pub struct Caller {
    /// The client's own number for the call.
    id: u64,
    outbox: mpsc::Sender<Queued>,
    room_for_answer: mpsc::OwnedPermit<Queued>,
    room: Room,
}

/// Where a client's DevTools messages go.
#[derive(Clone)]
pub struct Relayed {
    queue: mpsc::UnboundedSender<Queued>,
    room: Room,
}

impl Relayed {
    /// A client that would miss a message hears that the router has hung up, and nothing after that.
    pub fn send(&self, text: Option<String>) {
        if !self.room.is_closed() {
            let hanging_up = || (self.room.close(), Queued::small(&ToClient::Cdp(None))).1;
            let _ = self.queue.send(self.room.take(&ToClient::Cdp(text)).unwrap_or_else(hanging_up));
        }
    }
}

impl Caller {
    pub fn answer(self, outcome: Outcome) {
        let answer = |outcome| ToClient::Answer { id: self.id, outcome: Box::new(outcome) };
        let full =
            "the call has ended, but its answer was dropped: this client has 200 MB of answers that it has not read.";
        let refusal = || {
            Queued::small(&answer(ErrorCode::TooLarge.with(full).and("Look at the page before you repeat it.").into()))
        };
        self.room_for_answer.send(self.room.take(&answer(outcome)).unwrap_or_else(refusal));
    }

    /// A client that has fallen behind misses progress, never an answer.
    pub fn tell(&self, progress: Progress) {
        let _ = self.outbox.try_send(Queued::small(&ToClient::Progress { id: self.id, progress }));
    }
}

#[derive(Clone, Copy)]
pub(super) enum Disconnect {
    Lost,
    Quit { end_session: bool },
}

pub(super) async fn serve_client(
    host: Arc<HostState>,
    stream: impl AsyncRead + AsyncWrite,
    permit: Option<OwnedSemaphorePermit>,
) {
    let (outbox, waiting) = mpsc::channel(OUTBOX_MESSAGES);
    let (queue, waiting_relayed) = mpsc::unbounded_channel();
    let relayed = Relayed { queue, room: Room::default() };
    let (reader, writer) = split(stream);
    let mut client = HostClient { host, reader: BufReader::new(reader), outbox, relayed };
    let conversation = async move {
        let served = match permit {
            Some(_permit) => client.serve().await,
            None => Err(ErrorCode::TooLarge.with(format!("{CLIENTS_AT_ONCE} clients use this browser. Close some."))),
        };
        if let Err(refusal) = served {
            let _ = client.outbox.try_send(Queued::small(&ToClient::Refused(refusal)));
        }
    };
    tokio::join!(conversation, deliver(waiting, waiting_relayed, writer));
}

async fn deliver(
    mut waiting: mpsc::Receiver<Queued>,
    mut relayed: mpsc::UnboundedReceiver<Queued>,
    mut writer: impl AsyncWrite + Unpin,
) {
    loop {
        let next = tokio::select! { Some(message) = relayed.recv() => Some(message), next = waiting.recv() => next };
        let Some(message) = next else { return };
        if !matches!(timeout(READING_TIME, frames::send(&mut writer, &message.json)).await, Ok(Ok(()))) {
            return;
        }
    }
}

struct HostClient<R> {
    host: Arc<HostState>,
    reader: BufReader<R>,
    outbox: mpsc::Sender<Queued>,
    relayed: Relayed,
}

impl<R: AsyncRead + Unpin> HostClient<R> {
    async fn serve(&mut self) -> Result<(), ToolError> {
        let joining = self.authenticate().await?;
        let _ = self.outbox.try_send(Queued::small(&ToClient::Welcome));
        let Some((client_id, session)) = joining else { return Ok(()) };

        let host = self.host.clone();
        host.extension.send(&ToExtension::ClientJoined { client_id: client_id.clone(), session }).await;
        let disconnect = self.pass_on_messages(&client_id).await;
        let abandoned: Vec<u64> = {
            let mut calls = host.calls();
            calls.relayed.remove(&client_id);
            calls.open.extract_if(|_, caller| caller.outbox.same_channel(&self.outbox)).map(|(id, _)| id).collect()
        };
        for id in abandoned {
            host.extension.send(&ToExtension::Cancel { id }).await;
        }
        if let Ok(Disconnect::Quit { end_session: true }) = disconnect {
            host.extension.send(&ToExtension::EndSession { client_id: client_id.clone() }).await;
        }
        host.extension
            .send(&ToExtension::ClientLeft { client_id, quit: matches!(disconnect, Ok(Disconnect::Quit { .. })) })
            .await;
        disconnect.map(drop)
    }

    async fn authenticate(&mut self) -> Result<Option<(ClientId, SessionSpec)>, ToolError> {
        let hello = timeout(HELLO_TIME, frames::receive::<Hello>(&mut self.reader, HELLO_BYTES)).await;
        let hello = hello.map_err(|_| ErrorCode::Timeout.with("no greeting came."))?.map_err(unreadable)?;
        if !same_token(&hello.token, &self.host.token) {
            return Err(ErrorCode::NoBrowser
                .with("the tabreins process that serves the browser refused the token. Run `tabreins doctor`."));
        }
        if hello.version != socket::VERSION {
            let older = if hello.version < socket::VERSION { "the agent" } else { "the hub or the native host" };
            let problem =
                format!("{older} runs an older tabreins than the other end. Update tabreins there, and restart it.");
            return Err(ErrorCode::Unsupported.with(problem));
        }
        Ok(hello.joining)
    }

    async fn pass_on_messages(&mut self, client_id: &ClientId) -> Result<Disconnect, ToolError> {
        let mut ended = self.host.ended.subscribe();
        loop {
            let received = tokio::select! {
                biased;
                _ = ended.wait_for(|ended| *ended) => return Ok(Disconnect::Lost),
                received = frames::receive(&mut self.reader, socket::FRAME_BYTES) => received,
                () = self.outbox.closed() => return Ok(Disconnect::Lost),
            };
            let message = match received {
                Ok(FromClient::Call { id, tool, args, attachments }) => {
                    let Some(id) = self.open_call(id).await else { return Ok(Disconnect::Lost) };
                    let params = ToolCall { tool, args, client_id: client_id.clone(), attachments };
                    ToExtension::ToolRequest { id, method: Method::ExecuteTool, params }
                }
                Ok(FromClient::Cancel { id }) => {
                    let Some(id) = self.close_call(id) else { continue };
                    ToExtension::Cancel { id }
                }
                Ok(FromClient::Piece { id, file, start, data }) => {
                    let Some(id) = self.number_of(id) else { continue };
                    ToExtension::Piece { id, file, start, data }
                }
                Ok(FromClient::Heartbeat) => ToExtension::Heartbeat { client_id: client_id.clone() },
                Ok(FromClient::Cdp(text)) => {
                    self.host.calls().relayed.entry(client_id.clone()).or_insert_with(|| self.relayed.clone());
                    ToExtension::Cdp { client_id: client_id.clone(), text }
                }
                Ok(FromClient::Quit { end_session }) => return Ok(Disconnect::Quit { end_session }),
                Err(error) if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::FileTooLarge) => {
                    return Err(unreadable(error));
                }
                Err(_) => return Ok(self.host.hanging_up),
            };
            self.host.extension.send(&message).await;
        }
    }

    /// Waits while the client's outbox is full, which stops reading from a client that does not read.
    async fn open_call(&self, id: u64) -> Option<u64> {
        let room_for_answer = self.outbox.clone().reserve_owned().await.ok()?;
        let mut calls = self.host.calls();
        calls.last_id += 1;
        let number = calls.last_id;
        calls.open.insert(
            number,
            Caller { id, outbox: self.outbox.clone(), room_for_answer, room: self.relayed.room.clone() },
        );
        Some(number)
    }

    /// The number by which the extension knows an open call of this client.
    fn number_of(&self, id: u64) -> Option<u64> {
        let calls = self.host.calls();
        let own = calls.open.iter().find(|(_, caller)| caller.id == id && caller.outbox.same_channel(&self.outbox));
        own.map(|(number, _)| *number)
    }

    fn close_call(&self, id: u64) -> Option<u64> {
        self.number_of(id).filter(|number| self.host.calls().open.remove(number).is_some())
    }
}

fn unreadable(error: io::Error) -> ToolError {
    let code = if error.kind() == ErrorKind::FileTooLarge { ErrorCode::TooLarge } else { ErrorCode::InvalidArgument };
    code.with(format!("the tabreins process that serves the browser could not read this client's message: {error}."))
}
