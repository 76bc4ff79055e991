//! OpenAI's Chat Completions API, which llama.cpp, Ollama and many others speak too. They cache a repeated start of a
//! request by themselves.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{Draft, SYSTEM_PROMPT, StopReason, calls, sent_arguments};
use crate::{
    context::message_text,
    conversation::{Block, ChatEntry, ChatToolCall, Conversation, Picture, Usage},
    failure::Failure,
    toolbox::{ToolSpec, identifier},
    web,
};

/// The index of the one text block, which no call has.
const TEXT: usize = usize::MAX;

pub fn body(model: &str, conversation: &Conversation, tools: &[ToolSpec]) -> Value {
    let system = json!({"role": "system", "content": SYSTEM_PROMPT});
    let messages: Vec<Value> = [system].into_iter().chain(conversation.sent().flat_map(messages_of)).collect();
    let function = |it: &ToolSpec| json!({"name": it.name, "description": it.description, "parameters": it.schema});
    let tools: Vec<Value> = tools.iter().map(|it| json!({"type": "function", "function": function(it)})).collect();
    json!({"model": model, "stream": true, "stream_options": {"include_usage": true}, "tools": tools, "messages": messages})
}

fn messages_of(entry: &ChatEntry) -> Vec<Value> {
    match entry {
        ChatEntry::Message { text, page } => {
            vec![json!({"role": "user", "content": message_text(text, page.as_ref())})]
        }
        ChatEntry::Reply(blocks) => {
            let result =
                |call: &ChatToolCall| json!({"role": "tool", "tool_call_id": call.id, "content": call.sent_text()});
            [reply(blocks)].into_iter().chain(calls(blocks).map(result)).chain(pictures(blocks)).collect()
        }
        ChatEntry::Fragment(_) | ChatEntry::Notice(_) => Vec::new(),
    }
}

fn reply(blocks: &[Block]) -> Value {
    let texts = blocks.iter().filter_map(|block| if let Block::Text(text) = block { Some(&**text) } else { None });
    let mut reply = json!({"role": "assistant", "content": texts.collect::<Vec<_>>().join("\n\n")});
    let function =
        |it: &ChatToolCall| json!({"name": identifier(&it.name), "arguments": sent_arguments(it).to_string()});
    let made: Vec<Value> =
        calls(blocks).map(|call| json!({"id": call.id, "type": "function", "function": function(call)})).collect();
    if !made.is_empty() {
        reply["tool_calls"] = made.into();
    }
    reply
}

/// A tool's message holds only text, so its pictures follow in a user's.
fn pictures(blocks: &[Block]) -> Option<Value> {
    let image = |picture: &Picture| json!({"type": "image_url", "image_url": {"url": picture.data_url()}});
    let mut content = vec![json!({"type": "text", "text": "The pictures from those tool calls:"})];
    content.extend(calls(blocks).flat_map(|call| call.sent_pictures()).map(image));
    (content.len() > 1).then(|| json!({"role": "user", "content": content}))
}

/// Servers write `null` for any of these as often as they leave it out.
#[derive(Deserialize)]
struct StreamChunk {
    choices: Option<Vec<StreamChoice>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct StreamChoice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
}

#[derive(Default, Deserialize)]
struct FunctionDelta {
    name: Option<String>,
    arguments: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CachedCount>,
}

#[derive(Deserialize)]
struct CachedCount {
    cached_tokens: Option<u64>,
}

/// Adds one event to the draft. True if the event is an error.
pub fn take(draft: &mut Draft, data: &str) -> Result<bool, Failure> {
    if data.trim() == "[DONE]" {
        draft.is_over = true;
        return Ok(false);
    }
    let StreamChunk { choices, usage, error } = web::parsed(data)?;
    if let Some(counts) = usage {
        draft.usage = Usage {
            input: counts.prompt_tokens.unwrap_or(0),
            cached: counts.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0),
            output: counts.completion_tokens.unwrap_or(0),
        };
    }
    for StreamChoice { delta, finish_reason } in choices.into_iter().flatten() {
        let Delta { content, refusal, tool_calls } = delta.unwrap_or_default();
        for more in content.into_iter().chain(refusal) {
            match draft.block(TEXT) {
                Some(Block::Text(text)) => text.push_str(&more),
                _ => draft.blocks.push((TEXT, Block::Text(more))),
            }
        }
        tool_calls.into_iter().flatten().for_each(|call| add_to_call(draft, call));
        draft.ending = match finish_reason.as_deref() {
            None | Some("") => draft.ending,
            Some("length") => Some(StopReason::TooLong),
            Some("content_filter") => Some(StopReason::Refused),
            Some(_) => Some(StopReason::Done),
        };
    }
    Ok(error.is_some())
}

/// Some servers give every call the index 0, so a new id starts a new call too.
fn add_to_call(draft: &mut Draft, CallDelta { index, id, function }: CallDelta) {
    let (index, id) = (index.unwrap_or(0), id.unwrap_or_default());
    let FunctionDelta { name, arguments } = function.unwrap_or_default();
    let (name, arguments) = (name.unwrap_or_default(), arguments.unwrap_or_default());
    match draft.block(index) {
        Some(Block::Call(call)) if id.is_empty() || id == call.id => {
            if call.name != name {
                call.name.push_str(&name);
            }
            call.arguments.push_str(&arguments);
        }
        _ => draft.blocks.push((index, Block::Call(ChatToolCall { id, name, arguments, output: None }))),
    }
}
