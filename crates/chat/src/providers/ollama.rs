//! Ollama's own API. Its compatible one cannot ask for a context larger than the default, which the tools nearly fill,
//! and drops the start of what does not fit without a word.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{Draft, PICTURES_FOLLOW, Question, SYSTEM_PROMPT, StopReason, append, calls, sent_arguments, text_of};
use crate::{
    context::Sent,
    conversation::{Block, ChatToolCall, Picture, Usage},
    failure::Failure,
    web,
};

/// Each change of size loads the model anew, so there are few. Ollama lowers one that the model does not have.
const SMALLEST_CONTEXT: usize = 16_384;
const LARGEST_CONTEXT: usize = 65_536;
const REPLY_TOKENS: usize = 4096;
const PICTURE_TOKENS: usize = 1500;
/// Too few for prose, so that the guess errs towards room.
const BYTES_PER_TOKEN: usize = 3;
const TEXT: usize = usize::MAX;

pub fn body(question: &Question) -> Value {
    let system = json!({"role": "system", "content": SYSTEM_PROMPT});
    let history = question.sent.iter().flat_map(|sent| messages_of(question, sent));
    let (messages, tools): (Vec<_>, _) = ([system].into_iter().chain(history).collect(), question.functions());
    let needed = messages.iter().chain(&tools).map(tokens_in).sum::<usize>() + REPLY_TOKENS;
    json!({
        "model": question.model,
        "stream": true,
        // Refuse what does not fit, so that the chat chooses what to leave out.
        "truncate": false,
        "shift": false,
        "options": {"num_ctx": needed.next_power_of_two().clamp(SMALLEST_CONTEXT, LARGEST_CONTEXT)},
        "tools": tools,
        "messages": messages,
    })
}

fn tokens_in(part: &Value) -> usize {
    let tokens = |(name, value): (&String, &Value)| match value.as_array() {
        Some(pictures) if name == "images" => pictures.len() * PICTURE_TOKENS,
        _ => value.to_string().len() / BYTES_PER_TOKEN,
    };
    part.as_object().into_iter().flatten().map(tokens).sum()
}

fn messages_of(question: &Question, sent: &Sent) -> Vec<Value> {
    let blocks = match sent {
        Sent::Message { text, pictures } => return vec![from_user(text, pictures)],
        Sent::Reply(blocks) => *blocks,
    };
    let call = |it: &ChatToolCall| json!({"function": {"name": it.name, "arguments": sent_arguments(it)}});
    let made: Vec<Value> = calls(blocks).map(call).collect();
    let mut reply = json!({"role": "assistant", "content": text_of(blocks), "tool_calls": made});
    if let Some(thinking) = question.state_of(blocks).as_str() {
        reply["thinking"] = thinking.into();
    }
    let result = |it: &ChatToolCall| json!({"role": "tool", "tool_name": it.name, "content": it.sent_text()});
    let pictures: Vec<_> = calls(blocks).flat_map(ChatToolCall::sent_pictures).collect();
    let pictured = (!pictures.is_empty()).then(|| from_user(PICTURES_FOLLOW, &pictures));
    [reply].into_iter().chain(calls(blocks).map(result)).chain(pictured).collect()
}

fn from_user(text: &str, pictures: &[&Picture]) -> Value {
    json!({"role": "user", "content": text, "images": pictures.iter().map(|it| &it.data).collect::<Vec<_>>()})
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StreamLine {
    message: Delta,
    done: bool,
    done_reason: String,
    prompt_eval_count: u64,
    eval_count: u64,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: String,
    thinking: String,
    tool_calls: Vec<WholeCall>,
}

#[derive(Deserialize)]
struct WholeCall {
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: Option<Value>,
}

pub fn take(draft: &mut Draft, data: &str) -> Result<(), Failure> {
    let StreamLine { message, done, done_reason, prompt_eval_count, eval_count, error } = web::parsed(data)?;
    if error.is_some() {
        return Err(draft.failure(data));
    }
    draft.write(TEXT, &message.content);
    if !message.thinking.is_empty() {
        append(&mut draft.state, &message.thinking);
    }
    for WholeCall { function: Function { name, arguments } } in message.tool_calls {
        let arguments = arguments.map(|it| it.to_string()).unwrap_or_default();
        draft.blocks.push((0, Block::Call(ChatToolCall { name, arguments, ..ChatToolCall::default() })));
    }
    if done {
        draft.usage = Usage { input: prompt_eval_count, cached: 0, output: eval_count };
        draft.ending = Some(if done_reason == "length" { StopReason::TooLong } else { StopReason::Done });
        draft.is_over = true;
    }
    Ok(())
}
