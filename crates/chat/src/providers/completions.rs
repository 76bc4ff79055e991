//! OpenAI's Chat Completions API, which most other providers speak, each with demands of its own. They cache a repeated
//! start of a request by themselves.
//!
//! A reply's state holds `message` (fields of the assistant's message), `thinking` (Mistral's chunk of its content) and
//! `calls` (the `extra_content` of each call, by its place).

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{
    Draft, PICTURES_FOLLOW, Question, SYSTEM_PROMPT, Service, StopReason, append, calls, sent_arguments, text_of,
};
use crate::{
    context::Sent,
    conversation::{Block, ChatToolCall, Picture, Usage},
    failure::Failure,
    toolbox::identifier,
    web,
};

/// The index of the one text block, which no call has.
const TEXT: usize = usize::MAX;
/// Gemini takes this for the signature of a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";
const MISTRAL_ID_CHARS: usize = 9;

pub fn body(question: &Question) -> Value {
    let mut messages = vec![json!({"role": "system", "content": SYSTEM_PROMPT})];
    for sent in &question.sent {
        match sent {
            Sent::Message { text, pictures } => add_from_user(question, &mut messages, text, pictures),
            Sent::Reply(blocks) => {
                messages.push(reply(question, blocks));
                let result = |it: &ChatToolCall| json!({"role": "tool", "tool_call_id": id_of(question, it), "content": it.sent_text()});
                messages.extend(calls(blocks).map(result));
                let pictures: Vec<_> = calls(blocks).flat_map(ChatToolCall::sent_pictures).collect();
                if !pictures.is_empty() {
                    add_from_user(question, &mut messages, PICTURES_FOLLOW, &pictures);
                }
            }
        }
    }
    let mut body =
        json!({"model": question.model, "stream": true, "tools": question.functions(), "messages": messages});
    // Mistral refuses a field that it does not know, and counts the tokens anyway.
    if question.service != Service::Mistral {
        body["stream_options"] = json!({"include_usage": true});
    }
    body
}

/// Mistral's models hold to its rules on whichever server they run.
fn is_mistrals(question: &Question) -> bool {
    let model = question.model.to_lowercase();
    question.service == Service::Mistral || model.contains("stral") || model.contains("xtral")
}

/// Many models' templates refuse two messages of the user's in a row, so a second joins the first.
fn add_from_user(question: &Question, messages: &mut Vec<Value>, text: &str, pictures: &[&Picture]) {
    let earlier = messages.pop_if(|last| last["role"] == "user").map(|mut last| last["content"].take());
    if is_mistrals(question) && messages.last().is_some_and(|last| last["role"] == "tool") {
        messages.push(json!({"role": "assistant", "content": "I have the results."}));
    }
    let text_part = |text: &str| json!({"type": "text", "text": text});
    let (mut parts, text) = match earlier {
        Some(Value::Array(parts)) => (parts, text.to_owned()),
        Some(Value::String(earlier)) => (Vec::new(), format!("{earlier}\n\n{text}")),
        _ => (Vec::new(), text.to_owned()),
    };
    let content: Value = if parts.is_empty() && pictures.is_empty() {
        text.into()
    } else {
        parts.push(text_part(&text));
        parts.extend(pictures.iter().map(|it| json!({"type": "image_url", "image_url": {"url": it.data_url()}})));
        parts.into()
    };
    messages.push(json!({"role": "user", "content": content}));
}

fn reply(question: &Question, blocks: &[Block]) -> Value {
    let (state, text) = (question.state_of(blocks), text_of(blocks));
    let mut reply = json!({"role": "assistant", "content": text});
    if let Some(thinking) = state.get("thinking") {
        let said = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
        reply["content"] = [thinking.clone()].into_iter().chain(said).collect();
    }
    // DeepSeek wants it with every reply, even with one that another model gave.
    if question.service == Service::DeepSeek {
        reply["reasoning_content"] = "".into();
    }
    for (field, kept) in state["message"].as_object().into_iter().flatten() {
        reply[field] = kept.clone();
    }
    let sent_call = |(place, call): (usize, &ChatToolCall)| {
        let function = json!({"name": identifier(&call.name), "arguments": sent_arguments(call).to_string()});
        let mut sent = json!({"id": id_of(question, call), "type": "function", "function": function});
        if let Some(extra) = state["calls"].get(place.to_string()) {
            sent["extra_content"] = extra.clone();
        } else if question.service == Service::Gemini && place == 0 {
            sent["extra_content"] = json!({"google": {"thought_signature": UNSIGNED}});
        }
        sent
    };
    let made: Vec<Value> = calls(blocks).enumerate().map(sent_call).collect();
    if !made.is_empty() {
        reply["tool_calls"] = made.into();
    }
    reply
}

/// Mistral takes nine letters and digits and nothing else, so any other id is hashed to that (FNV-1a).
fn id_of(question: &Question, ChatToolCall { id, .. }: &ChatToolCall) -> String {
    if !is_mistrals(question) || id.len() == MISTRAL_ID_CHARS && id.bytes().all(|it| it.is_ascii_alphanumeric()) {
        return id.clone();
    }
    let hash =
        id.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, it| (hash ^ u64::from(it)).wrapping_mul(0x100_0000_01b3));
    format!("{hash:016x}").split_off(16 - MISTRAL_ID_CHARS)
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
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta>>,
    /// DeepSeek's, and that of llama.cpp and many others.
    reasoning_content: Option<String>,
    /// OpenRouter's.
    reasoning_details: Option<Vec<Value>>,
    /// Gemini's.
    extra_content: Option<Value>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    /// From Mistral's reasoning models.
    Chunks(Vec<Value>),
}

#[derive(Deserialize)]
struct CallDelta {
    index: Option<usize>,
    id: Option<String>,
    function: Option<FunctionDelta>,
    extra_content: Option<Value>,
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

pub fn take(draft: &mut Draft, data: &str) -> Result<(), Failure> {
    if data.trim() == "[DONE]" {
        draft.is_over = true;
        return Ok(());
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
        add(draft, delta.unwrap_or_default());
        draft.ending = match finish_reason.as_deref() {
            None | Some("") => draft.ending,
            Some("length" | "model_length") => Some(StopReason::TooLong),
            Some("content_filter") => Some(StopReason::Refused),
            Some(_) => Some(StopReason::Done),
        };
    }
    if error.is_some() { Err(draft.failure(data)) } else { Ok(()) }
}

fn add(draft: &mut Draft, delta: Delta) {
    match delta.content {
        Some(Content::Text(text)) => draft.write(TEXT, &text),
        Some(Content::Chunks(chunks)) => chunks.iter().for_each(|chunk| add_chunk(draft, chunk)),
        None => {}
    }
    draft.write(TEXT, &delta.refusal.unwrap_or_default());
    if let Some(more) = delta.reasoning_content {
        append(&mut draft.state["message"]["reasoning_content"], &more);
    }
    for detail in delta.reasoning_details.into_iter().flatten() {
        join(&mut draft.state["message"]["reasoning_details"], detail);
    }
    if let Some(extra) = delta.extra_content {
        draft.state["message"]["extra_content"] = extra;
    }
    delta.tool_calls.into_iter().flatten().for_each(|call| add_to_call(draft, call));
}

fn add_chunk(draft: &mut Draft, chunk: &Value) {
    if chunk["type"] != "thinking" {
        return draft.write(TEXT, chunk["text"].as_str().unwrap_or_default());
    }
    let kept = &mut draft.state["thinking"];
    for (field, value) in chunk.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match value.as_array() {
            Some(pieces) if !kept[field].is_null() || !pieces.is_empty() => {
                pieces.iter().for_each(|piece| join(&mut kept[field], piece.clone()));
            }
            _ => kept[field] = value.clone(),
        }
    }
}

/// Adds a piece of reasoning to a list. One that goes on with the text of the last becomes part of it, because a
/// signature is for the whole.
fn join(list: &mut Value, piece: Value) {
    let Value::Array(pieces) = list else { return *list = json!([piece]) };
    let goes_on = |last: &&mut Value| {
        let is_open = last["signature"].as_str().is_none_or(str::is_empty);
        let is_text = last["text"].is_string() || last["summary"].is_string();
        is_open && is_text && last["type"] == piece["type"] && last["index"] == piece["index"]
    };
    let Some(last) = pieces.last_mut().filter(goes_on) else { return pieces.push(piece) };
    for (field, value) in piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match value.as_str() {
            Some(more) if field == "text" || field == "summary" => append(&mut last[field], more),
            _ => last[field] = value.clone(),
        }
    }
}

/// Some servers give every call the index 0 or none at all, so a new id, or a name with neither, starts a new call too.
fn add_to_call(draft: &mut Draft, CallDelta { index, id, function, extra_content }: CallDelta) {
    let FunctionDelta { name, arguments } = function.unwrap_or_default();
    let (id, name, arguments) = (id.unwrap_or_default(), name.unwrap_or_default(), arguments.unwrap_or_default());
    let may_go_on = id.is_empty() && (index.is_some() || name.is_empty());
    let index = index.unwrap_or(0);
    match draft.block(index) {
        Some(Block::Call(call)) if may_go_on || !id.is_empty() && id == call.id => {
            if call.name != name {
                call.name.push_str(&name);
            }
            call.arguments.push_str(&arguments);
        }
        _ => draft.blocks.push((index, Block::Call(ChatToolCall { id, name, arguments, ..ChatToolCall::default() }))),
    }
    if let Some(extra) = extra_content {
        let calls = draft.blocks.iter().filter(|(_, block)| matches!(block, Block::Call(_)));
        let place = calls.enumerate().filter(|(_, (named, _))| *named == index).map(|(place, _)| place).max();
        draft.state["calls"][place.unwrap_or(0).to_string()] = extra;
    }
}
