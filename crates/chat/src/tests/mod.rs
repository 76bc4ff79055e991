//! The agent against scripted answers.

mod failures;
mod input;
mod keeping;
mod promises;
mod providers;
mod servers;
mod streams;

use std::{cell::RefCell, collections::VecDeque, time::Duration};

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, future::LocalBoxFuture, stream};
use serde_json::{Value, json};

use crate::{
    agent::{Agent, Panel},
    conversation::{Conversation, Notice, ToolOutput},
    failure::Failure,
    settings::{Provider, Service},
    web::{HttpRequest, HttpResponse, Web},
};

const KEY: &str = "sk-secret";

/// Plays the provider and the panel, and notes what the agent does.
#[derive(Default)]
struct Scene {
    answers: RefCell<VecDeque<HttpResponse>>,
    asked: RefCell<Vec<Value>>,
    slept: RefCell<Vec<Duration>>,
    calls: RefCell<Vec<(String, Value)>>,
    conversation: RefCell<Conversation>,
}

#[async_trait(?Send)]
impl Web for Scene {
    async fn send(&self, request: HttpRequest) -> Result<HttpResponse, String> {
        self.asked.borrow_mut().extend(request.body.map(|body| serde_json::from_str::<Value>(&body).unwrap()));
        self.answers.borrow_mut().pop_front().ok_or_else(|| "refused".into())
    }

    async fn sleep(&self, time: Duration) {
        self.slept.borrow_mut().push(time);
    }

    fn spawn(&self, work: LocalBoxFuture<'static, ()>) {
        work.now_or_never();
    }
}

#[async_trait(?Send)]
impl Panel for Scene {
    async fn call(&self, tool: &str, arguments: Value) -> ToolOutput {
        self.calls.borrow_mut().push((tool.into(), arguments));
        ToolOutput {
            text: format!("{}end of page {}", "line\n".repeat(500), self.calls.borrow().len()),
            ..ToolOutput::default()
        }
    }

    async fn changed(&self) {}

    fn writing(&self, _: String) {}

    fn waiting(&self, _: &Failure, _: Duration) {}
}

impl Scene {
    fn play(&self, service: Service, answers: impl IntoIterator<Item = HttpResponse>) -> Option<Notice> {
        self.answers.borrow_mut().extend(answers);
        self.conversation.borrow_mut().say("Buy a mug".into());
        let provider = Provider { service, key: KEY.into(), ..Provider::default() };
        let conversation = &self.conversation;
        Agent { web: self, host: self, provider: &provider, tools: &[], most_steps: 5, conversation }
            .work()
            .now_or_never()
            .unwrap()
    }

    fn last_question(&self) -> Value {
        self.asked.borrow().last().unwrap().clone()
    }
}

/// It arrives a byte at a time, so every event and character is split.
fn answer(status: u16, body: &str) -> HttpResponse {
    let bytes: Vec<Result<Vec<u8>, String>> = body.bytes().map(|byte| Ok(vec![byte])).collect();
    let body = stream::iter(bytes).boxed_local();
    HttpResponse { status, is_event_stream: status == 200, retry_after: None, mcp_session: None, body }
}

fn events(events: &[Value]) -> HttpResponse {
    answer(200, &events.iter().map(|event| format!(": ping\r\ndata: {event}\r\n\r\n")).collect::<String>())
}

fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

fn says(text: &str) -> HttpResponse {
    events(&[chunk(json!({"content": text}), Some("stop"))])
}

fn calls(arguments: &str, finish: Option<&str>) -> HttpResponse {
    events(&[chunk(json!({"tool_calls": [{"function": {"name": "snapshot", "arguments": arguments}}]}), finish)])
}
