//! Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, Question, SYSTEM_PROMPT, StopReason, append, calls, sent_arguments};
use crate::{
    context::Sent,
    conversation::{Block, ChatToolCall, Picture},
    failure::Failure,
    settings::Provider,
    toolbox::{ToolSpec, identifier},
    web::{self, Headers},
};

/// Thinking counts towards it.
const REPLY_TOKENS: u32 = 16_000;

pub fn headers(provider: &Provider) -> Headers {
    let headers = [
        ("x-api-key", &*provider.key),
        ("anthropic-workspace-id", &*provider.workspace),
        ("anthropic-version", "2023-06-01"),
        // The API refuses any request with an `Origin` that lacks this. The key is the person's own.
        ("anthropic-dangerous-direct-browser-access", "true"),
    ];
    headers
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// One cache mark covers the tools and the system prompt for every conversation, and one this conversation so far.
pub fn body(Question { model, sent, tools, .. }: &Question) -> Value {
    let cached = json!({"type": "ephemeral"});
    let mut turns: Vec<(&str, Vec<Value>)> = sent.iter().flat_map(turns_of).collect();
    turns.retain(|(_, content)| !content.is_empty());
    if let Some(last) = turns.last_mut().and_then(|(_, content)| content.last_mut()) {
        last["cache_control"] = cached.clone();
    }
    let messages: Vec<Value> = turns.iter().map(|(role, content)| json!({"role": role, "content": content})).collect();
    let tool = |it: &ToolSpec| json!({"name": it.name, "description": it.description, "input_schema": it.schema});
    json!({
        "model": model,
        "max_tokens": REPLY_TOKENS,
        "stream": true,
        "system": [{"type": "text", "text": SYSTEM_PROMPT, "cache_control": cached}],
        "tools": tools.iter().map(tool).collect::<Vec<_>>(),
        "messages": messages,
    })
}

fn turns_of(sent: &Sent) -> Vec<(&'static str, Vec<Value>)> {
    match sent {
        Sent::Message { text, pictures } => {
            vec![("user", pictures.iter().copied().map(image).chain([text_block(text)]).collect())]
        }
        Sent::Reply(blocks) => {
            let reply = blocks.iter().filter_map(sent_block).collect();
            vec![("assistant", reply), ("user", calls(blocks).map(result).collect())]
        }
    }
}

fn image(picture: &Picture) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": picture.mime, "data": picture.data}})
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn sent_block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text(text) => text_block(text),
        Block::Thought(thought) => thought.clone(),
        Block::Reasoning { .. } => return None,
        Block::Call(call) => {
            json!({"type": "tool_use", "id": identifier(&call.id), "name": identifier(&call.name), "input": sent_arguments(call)})
        }
    })
}

fn result(call: &ChatToolCall) -> Value {
    let failed = call.output.as_ref().is_none_or(|output| output.failed);
    // The API takes only text in an error.
    let pictures = call.sent_pictures().filter(|_| !failed).map(image);
    let content: Vec<Value> = [text_block(&call.sent_text())].into_iter().chain(pictures).collect();
    json!({"type": "tool_result", "tool_use_id": identifier(&call.id), "is_error": failed, "content": content})
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum StreamEvent {
    MessageStart {
        message: Started,
    },
    ContentBlockStart {
        index: usize,
        content_block: Value,
    },
    ContentBlockDelta {
        index: usize,
        delta: Delta,
    },
    MessageDelta {
        delta: StopDelta,
        usage: Option<Counts>,
    },
    MessageStop,
    Error,
    /// Pings, and whatever the API gains later.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Started {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct StopDelta {
    stop_reason: Option<String>,
}

/// Each count is a running total.
#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

/// Each kind of delta has one of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    text: String,
    partial_json: String,
    thinking: String,
    signature: String,
}

pub fn take(draft: &mut Draft, data: &str) -> Result<(), Failure> {
    match web::parsed(data)? {
        StreamEvent::MessageStart { message } => count(draft, message.usage),
        StreamEvent::ContentBlockStart { index, content_block } => {
            draft.blocks.extend(begun(content_block).map(|it| (index, it)))
        }
        StreamEvent::ContentBlockDelta { index, delta } => match draft.block(index) {
            Some(Block::Text(text)) => text.push_str(&delta.text),
            Some(Block::Call(call)) => call.arguments.push_str(&delta.partial_json),
            Some(Block::Thought(thought)) => {
                for (field, more) in [("thinking", delta.thinking), ("signature", delta.signature)] {
                    append(&mut thought[field], &more);
                }
            }
            Some(Block::Reasoning { .. }) | None => {}
        },
        StreamEvent::MessageDelta { delta, usage } => {
            count(draft, usage);
            draft.ending = delta.stop_reason.map(|reason| match reason.as_str() {
                "max_tokens" | "model_context_window_exceeded" => StopReason::TooLong,
                "refusal" => StopReason::Refused,
                _ => StopReason::Done,
            });
        }
        StreamEvent::MessageStop => draft.is_over = true,
        StreamEvent::Error => return Err(draft.failure(data)),
        StreamEvent::Other => {}
    }
    Ok(())
}

fn begun(block: Value) -> Option<Block> {
    let field = |name: &str| block[name].as_str().unwrap_or_default().to_owned();
    match field("type").as_str() {
        "text" => Some(Block::Text(field("text"))),
        "tool_use" => {
            Some(Block::Call(ChatToolCall { id: field("id"), name: field("name"), ..ChatToolCall::default() }))
        }
        "thinking" | "redacted_thinking" => Some(Block::Thought(block)),
        _ => None,
    }
}

fn count(Draft { usage, .. }: &mut Draft, counts: Option<Counts>) {
    let Some(counts) = counts else { return };
    let input = [counts.input_tokens, counts.cache_creation_input_tokens, counts.cache_read_input_tokens];
    usage.input = usage.input.max(input.into_iter().flatten().sum());
    usage.cached = counts.cache_read_input_tokens.unwrap_or(usage.cached);
    usage.output = counts.output_tokens.unwrap_or(usage.output);
}
