//! JSON-RPC lines on standard input and output. rmcp's own transport drops a malformed line without a word, which
//! leaves its sender waiting.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json, value::RawValue};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdout};
use tokio::sync::{Mutex, mpsc};

/// Well above the limit on a call's arguments, so that a call which passes that limit is still read and answered.
const LINE_BYTES: u64 = 64_000_000;

type Output = Arc<Mutex<Stdout>>;

pub struct Stdio {
    received: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Output,
}

impl Stdio {
    pub fn open() -> Self {
        let output = Arc::new(Mutex::new(tokio::io::stdout()));
        let (messages, received) = mpsc::channel(1);
        tokio::spawn(read_lines(messages, output.clone()));
        Self { received, output }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = self.output.clone();
        async move { write_line(&output, serde_json::to_vec(&message)?).await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.received.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}

async fn write_line(output: &Output, mut line: Vec<u8>) -> io::Result<()> {
    line.push(b'\n');
    let mut output = output.lock().await;
    output.write_all(&line).await?;
    output.flush().await
}

async fn read_lines(messages: mpsc::Sender<ClientJsonRpcMessage>, output: Output) -> io::Result<()> {
    let mut input = BufReader::with_capacity(64 * 1024, tokio::io::stdin());
    let mut in_long_line = false;
    loop {
        let mut line = Vec::new();
        let length = (&mut input).take(LINE_BYTES).read_until(b'\n', &mut line).await?;
        let cut = length as u64 == LINE_BYTES && !line.ends_with(b"\n");
        let parsed = match std::mem::replace(&mut in_long_line, cut) {
            _ if length == 0 => return Ok(()),
            true => continue,
            false if cut => {
                Err(refusal(None, ErrorCode::INVALID_REQUEST, "too_large: a message may be 10 MB at most."))
            }
            false => parse(&line),
        };
        match parsed {
            Ok(Some(message)) => messages.send(message).await.map_err(io::Error::other)?,
            Ok(None) => {}
            Err(refusal) => write_line(&output, refusal).await?,
        }
    }
}

/// A message, nothing where no answer is due, or the line to answer with.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Vec<u8>> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let mut message: Value = serde_json::from_slice(line).map_err(|error| {
        let advice = format!("invalid_argument: this line cannot be read as JSON ({error}). Send one message a line.");
        // Half an emoji or endless nesting fails a full reading, but not one that only looks for the id.
        let members = serde_json::from_slice::<HashMap<String, &RawValue>>(line).ok();
        let id = members.and_then(|members| serde_json::from_str(members.get("id")?.get()).ok());
        refusal(id, ErrorCode::PARSE_ERROR, &advice)
    })?;
    let id = message.get("id").filter(|id| id.is_number() || id.is_string()).cloned();
    if id.is_some() && message["method"] == "tools/call" {
        tidy_call(&mut message).map_err(|advice| refusal(id.clone(), ErrorCode::INVALID_PARAMS, advice))?;
    }
    // Answering a notification or a response could set off an endless exchange of errors.
    let wants_answer = if message.get("method").is_some() { id.is_some() } else { message.get("error").is_none() };
    match serde_json::from_value(message) {
        Ok(message) => Ok(Some(message)),
        Err(_) if wants_answer => {
            Err(refusal(id, ErrorCode::INVALID_REQUEST, "invalid_argument: not a JSON-RPC 2.0 request."))
        }
        Err(_) => Ok(None),
    }
}

/// Clients send `arguments` as null or as JSON text, which rmcp would take for an unknown method.
pub fn tidy_call(message: &mut Value) -> Result<(), &'static str> {
    const ADVICE: &str = "invalid_argument: tools/call needs params with a `name`, and `arguments` that are an object.";
    if !message["params"]["name"].is_string() {
        return Err(ADVICE);
    }
    let arguments = &mut message["params"]["arguments"];
    match arguments {
        Value::Null => *arguments = json!({}),
        Value::String(text) if text.trim().is_empty() => *arguments = json!({}),
        Value::String(text) => *arguments = serde_json::from_str(text).map_err(|_| ADVICE)?,
        _ => {}
    }
    if arguments.is_object() { Ok(()) } else { Err(ADVICE) }
}

fn refusal(id: Option<Value>, code: ErrorCode, message: &str) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}).to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(arguments: &str) -> Result<Value, Value> {
        let line = format!(
            r#"{{"method":"tools/call","params":{{"name":"find","arguments":{arguments}}},"jsonrpc":"2.0","id":7}}"#
        );
        let message = parse(line.as_bytes()).map_err(|answer| serde_json::from_slice::<Value>(&answer).unwrap())?;
        Ok(json!(message)["params"]["arguments"].clone())
    }

    #[test]
    fn arguments_may_be_null_empty_or_written_as_text() {
        assert_eq!([call("null"), call(r#""""#), call(r#""{}""#)], [Ok(json!({})), Ok(json!({})), Ok(json!({}))]);
    }

    #[test]
    fn a_request_that_cannot_be_used_is_refused_by_its_id() {
        let nested = format!("{}{}", "[".repeat(1_000), "]".repeat(1_000));
        for arguments in [r#"{"query":"half \ud83d"}"#, "[1]", &nested] {
            assert_eq!(call(arguments).unwrap_err()["id"], 7);
        }
    }
}
