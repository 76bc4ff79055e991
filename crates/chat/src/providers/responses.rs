//! OpenAI's Responses API, outside which its reasoning models take no tools. Nothing is stored there, so the items of
//! each reply, its encrypted reasoning among them, go back as they came.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Draft, Question, SYSTEM_PROMPT, StopReason, calls, sent_arguments, text_of};
use crate::{
    context::Sent,
    conversation::{Block, ChatToolCall, Picture, Usage},
    failure::Failure,
    toolbox::{ToolSpec, identifier},
    web,
};

pub fn body(question: &Question) -> Value {
    // Strict, which is the default here, would make every optional argument required.
    let tool = |it: &ToolSpec| json!({"type": "function", "name": it.name, "description": it.description, "parameters": it.schema, "strict": false});
    json!({
        "model": question.model,
        "stream": true,
        "store": false,
        "instructions": SYSTEM_PROMPT,
        "tools": question.tools.iter().map(tool).collect::<Vec<_>>(),
        "input": question.sent.iter().flat_map(|sent| items_of(question, sent)).collect::<Vec<_>>(),
    })
}

fn items_of(question: &Question, sent: &Sent) -> Vec<Value> {
    match sent {
        Sent::Message { text, pictures } => vec![json!({"role": "user", "content": content(text, pictures)})],
        Sent::Reply(blocks) => {
            let kept = question.state_of(blocks).as_array().filter(|items| items.iter().all(can_go_back));
            kept.cloned().unwrap_or_else(|| rebuilt(blocks)).into_iter().chain(calls(blocks).map(result)).collect()
        }
    }
}

/// Without its content, a reasoning item only names something that was never stored.
fn can_go_back(item: &Value) -> bool {
    item["type"] != "reasoning" || item["encrypted_content"].is_string()
}

/// A reply that another model gave.
fn rebuilt(blocks: &[Block]) -> Vec<Value> {
    let text = Some(text_of(blocks)).filter(|text| !text.is_empty());
    let call = |it: &ChatToolCall| {
        let (id, name, arguments) = (identifier(&it.id), identifier(&it.name), sent_arguments(it).to_string());
        json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
    };
    text.map(|text| json!({"role": "assistant", "content": text})).into_iter().chain(calls(blocks).map(call)).collect()
}

fn result(call: &ChatToolCall) -> Value {
    let output = content(&call.sent_text(), &call.sent_pictures().collect::<Vec<_>>());
    json!({"type": "function_call_output", "call_id": identifier(&call.id), "output": output})
}

fn content(text: &str, pictures: &[&Picture]) -> Value {
    if pictures.is_empty() {
        return text.into();
    }
    let images = pictures.iter().map(|it| json!({"type": "input_image", "image_url": it.data_url(), "detail": "auto"}));
    [json!({"type": "input_text", "text": text})].into_iter().chain(images).collect()
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum StreamEvent {
    #[serde(rename = "response.output_text.delta", alias = "response.refusal.delta")]
    Text { output_index: usize, delta: String },
    #[serde(rename = "response.output_item.done")]
    Item { output_index: usize, item: Value },
    #[serde(rename = "response.completed", alias = "response.incomplete", alias = "response.failed")]
    End { response: Ended },
    #[serde(rename = "error")]
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Ended {
    error: Option<Value>,
    incomplete_details: Option<Incomplete>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_details: Option<CachedCount>,
}

#[derive(Deserialize)]
struct CachedCount {
    cached_tokens: Option<u64>,
}

pub fn take(draft: &mut Draft, data: &str) -> Result<(), Failure> {
    match web::parsed(data)? {
        StreamEvent::Text { output_index, delta } => draft.write(output_index, &delta),
        StreamEvent::Item { output_index, item } => {
            if item["type"] == "function_call" {
                let [id, name, arguments] =
                    ["call_id", "name", "arguments"].map(|field| item[field].as_str().unwrap_or_default().to_owned());
                let call = ChatToolCall { id, name, arguments, ..ChatToolCall::default() };
                draft.blocks.push((output_index, Block::Call(call)));
            }
            match &mut draft.state {
                Value::Array(items) => items.push(item),
                none => *none = json!([item]),
            }
        }
        StreamEvent::End { response: Ended { error: Some(error), .. } } => {
            return Err(draft.failure(&error.to_string()));
        }
        StreamEvent::End { response: Ended { incomplete_details, usage, .. } } => {
            if let Some(Counts { input_tokens, output_tokens, input_tokens_details }) = usage {
                let cached = input_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0);
                draft.usage = Usage { input: input_tokens, cached, output: output_tokens };
            }
            draft.ending = Some(match incomplete_details.and_then(|details| details.reason).as_deref() {
                None => StopReason::Done,
                Some("content_filter") => StopReason::Refused,
                Some(_) => StopReason::TooLong,
            });
            draft.is_over = true;
        }
        StreamEvent::Error => return Err(draft.failure(data)),
        StreamEvent::Other => {}
    }
    Ok(())
}
