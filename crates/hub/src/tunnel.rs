//! Carries a client's stream to its host inside a WebSocket, which proxies pass on. Both ends run this.

use axum::body::Bytes;
use axum::extract::ws;
use futures::{Sink, SinkExt, Stream, StreamExt};
use tabreins_protocol::hub::{HEARTBEAT, OPENING_TIME, SILENCE};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, split};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;

pub const PIECE_BYTES: usize = 64 * 1024;
/// A WebSocket clears its buffer before each read, so a large one would slow every small message.
pub const READ_BYTES: usize = 8 * 1024;

/// A WebSocket message, of the server's kind or the client's.
pub trait SocketMessage: From<Vec<u8>> {
    fn bytes(self) -> Bytes;
}

impl SocketMessage for ws::Message {
    fn bytes(self) -> Bytes {
        if let Self::Binary(bytes) = self { bytes } else { Bytes::new() }
    }
}

impl SocketMessage for tungstenite::Message {
    fn bytes(self) -> Bytes {
        if self.is_binary() { self.into_data() } else { Bytes::new() }
    }
}

/// Ends when either side does, or when the socket falls silent. An empty piece is a heartbeat.
pub async fn carry<M: SocketMessage, E>(socket: impl Stream<Item = Result<M, E>> + Sink<M>, stream: DuplexStream) {
    let (mut sending, mut receiving) = socket.split();
    let (mut reader, mut writer) = split(stream);
    let outward = async {
        let mut piece = vec![0; PIECE_BYTES];
        loop {
            let length = match timeout(HEARTBEAT, reader.read(&mut piece)).await {
                Ok(Ok(0) | Err(_)) => break,
                Ok(Ok(length)) => length,
                Err(_) => 0,
            };
            if sending.send(piece[..length].to_vec().into()).await.is_err() {
                break;
            }
        }
        let _ = timeout(OPENING_TIME, sending.close()).await;
    };
    let inward = async {
        loop {
            let Ok(Some(Ok(message))) = timeout(SILENCE, receiving.next()).await else { break };
            // If the stream has ended, its last words are still to go out.
            let _ = writer.write_all(&message.bytes()).await;
        }
    };
    tokio::select! { () = outward => {}, () = inward => {} }
}
