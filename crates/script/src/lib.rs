//! Runs an agent's JavaScript in QuickJS, on a thread of its own. A script has no page, network or file. It can only
//! ask for tool calls, which whoever started it makes as any client would.

mod engine;
mod globals;
mod source;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use serde_json::{Map, Value};
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

/// Far more than the engine lets a script use, because its own count leaves out some of its frames.
const THREAD_STACK_BYTES: usize = 32 << 20;

/// What a script has to say. `Ended` comes last.
#[derive(Debug)]
pub enum Message {
    Call(ToolCall),
    Log(String),
    /// The log is full, and later lines are left out.
    LogFull,
    /// `None` stands for `undefined`.
    Ended(Result<Option<Value>, Failure>),
}

#[derive(Debug)]
pub struct ToolCall {
    /// Counts from 1.
    pub number: usize,
    pub tool: &'static str,
    pub args: Value,
    pub line: Option<u32>,
}

#[derive(Debug)]
pub struct Failure {
    pub error: ToolError,
    pub line: Option<u32>,
    /// The number of the call whose error this is.
    pub call: Option<usize>,
}

impl From<ToolError> for Failure {
    fn from(error: ToolError) -> Self {
        Self { error, line: None, call: None }
    }
}

/// A call's number, and its result as JSON text.
type Answer = (usize, Result<String, ToolError>);

/// A script at work. Dropping this ends it, even in an endless loop.
pub struct Script {
    messages: UnboundedReceiver<Message>,
    answers: mpsc::Sender<Answer>,
    is_dropped: Arc<AtomicBool>,
}

impl Script {
    pub fn start(source: String, vars: Map<String, Value>) -> Result<Self, ToolError> {
        let ((said, messages), (answers, answered)) = (unbounded_channel(), mpsc::channel());
        let is_dropped = Arc::new(AtomicBool::new(false));
        let job = engine::Job { source, vars, said, answered, is_dropped: is_dropped.clone() };
        let thread = std::thread::Builder::new().name("script".into()).stack_size(THREAD_STACK_BYTES);
        thread.spawn(move || job.run()).map_err(|error| ErrorCode::Internal.with(format!("no thread: {error}.")))?;
        Ok(Self { messages, answers, is_dropped })
    }

    pub async fn next(&mut self) -> Message {
        let broken = || Message::Ended(Err(ErrorCode::Internal.with("the script's engine failed.").into()));
        self.messages.recv().await.unwrap_or_else(broken)
    }

    pub fn answer(&self, call: usize, result: Result<Value, ToolError>) {
        // The script may have failed meanwhile, which its last message says.
        let _ = self.answers.send((call, result.map(|value| value.to_string())));
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests;
