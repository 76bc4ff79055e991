//! The host's end of the native messaging port. Long messages cross it in chunks, both ways.

use serde::Deserialize;
use tabreins_protocol::wire::chunks::{self, CHUNK_BYTES, Joiner};
use tabreins_protocol::wire::{ToExtension, ToHost};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::sync::Mutex;

use crate::frames;

/// The most that a browser sends in one message.
const FRAME_BYTES: usize = 64 * 1024 * 1024;

pub struct PortWriter {
    output: Mutex<Box<dyn AsyncWrite + Send + Unpin>>,
    /// Short messages may pass between a long one's chunks, but another long one must wait.
    chunking: Mutex<()>,
}

impl PortWriter {
    pub fn new(output: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self { output: Mutex::new(Box::new(output)), chunking: Mutex::default() }
    }

    /// Returns once the browser has taken the message. If the port is closed, its reader ends the host.
    pub async fn send(&self, message: &ToExtension) {
        let Ok(json) = serde_json::to_string(message) else { return };
        if json.len() <= CHUNK_BYTES {
            let _ = frames::write(&mut *self.output.lock().await, json.as_bytes()).await;
            return;
        }
        let _turn = self.chunking.lock().await;
        for chunk in chunks::split(&json) {
            let _ = frames::send(&mut *self.output.lock().await, &ToExtension::Chunk(chunk)).await;
        }
    }
}

pub enum PortMessage {
    Message(Box<ToHost>),
    UnreadableAnswer {
        id: u64,
        reason: String,
    },
    /// Some call in the browser now waits for an answer that this host cannot give.
    UnreadableQuestion {
        reason: String,
    },
}

/// What every version of a message has in common.
#[derive(Deserialize)]
struct Envelope {
    r#type: String,
    id: u64,
}

pub struct Incoming<R> {
    input: BufReader<R>,
    joiner: Joiner,
}

impl<R: AsyncRead + Unpin> Incoming<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(64 * 1024, input), joiner: Joiner::default() }
    }

    /// Passes over messages that only a newer host would know, since nothing waits on it.
    pub async fn next(&mut self) -> Option<PortMessage> {
        let mut joined = None;
        loop {
            let json = match joined.take() {
                Some(json) => json,
                None => frames::read(&mut self.input, FRAME_BYTES).await.ok()?,
            };
            match serde_json::from_slice(&json) {
                Ok(ToHost::Chunk(chunk)) => joined = self.joiner.push(chunk).ok().flatten().map(String::into_bytes),
                Ok(message) => return Some(PortMessage::Message(Box::new(message))),
                Err(error) => match serde_json::from_slice(&json) {
                    Ok(Envelope { r#type, id }) if r#type == "tool_response" => {
                        return Some(PortMessage::UnreadableAnswer { id, reason: error.to_string() });
                    }
                    Ok(Envelope { r#type, .. }) if r#type != "progress" => {
                        return Some(PortMessage::UnreadableQuestion { reason: error.to_string() });
                    }
                    _ => {}
                },
            }
        }
    }
}
