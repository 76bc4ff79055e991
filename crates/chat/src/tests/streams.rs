use super::*;
use crate::conversation::{Block, ChatEntry, Usage};

fn block(index: usize, start: Value, deltas: &[Value]) -> Vec<Value> {
    let delta = |delta: &Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let start = json!({"type": "content_block_start", "index": index, "content_block": start});
    [start].into_iter().chain(deltas.iter().map(delta)).collect()
}

fn message(blocks: &[Vec<Value>], reason: &str) -> HttpResponse {
    let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 10});
    let start = vec![json!({"type": "message_start", "message": {"usage": usage}}), json!({"type": "novelty", "a": 1})];
    let stop = json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}});
    events(&[start, blocks.concat(), vec![stop, json!({"type": "message_stop"})]].concat())
}

fn thinks_and_calls() -> HttpResponse {
    let thought = [json!({"thinking": "Hm"}), json!({"signature": "sig"})];
    let halves = [json!({"partial_json": "{\"url\": \"é."}), json!({"partial_json": "test\"}"})];
    let blocks = [
        block(0, json!({"type": "thinking", "thinking": ""}), &thought),
        block(1, json!({"type": "tool_use", "id": "a", "name": "navigate", "input": {}}), &halves),
        block(2, json!({"type": "tool_use", "id": "b", "name": "snapshot", "input": {}}), &[]),
    ];
    message(&blocks, "tool_use")
}

fn done() -> HttpResponse {
    message(&[block(0, json!({"type": "text", "text": ""}), &[json!({"text": "完了"})])], "end_turn")
}

#[test]
fn anthropic_calls_are_joined_run_in_order_and_answered_together() {
    let scene = Scene::default();
    assert_eq!(scene.play(Service::Anthropic, [thinks_and_calls(), done()]), None);
    assert_eq!(*scene.calls.borrow(), [("navigate".into(), json!({"url": "é.test"})), ("snapshot".into(), json!({}))]);
    let messages = &scene.last_question()["messages"];
    assert_eq!(messages[1]["content"][0], json!({"type": "thinking", "thinking": "Hm", "signature": "sig"}));
    assert_eq!([&messages[2]["content"][0]["tool_use_id"], &messages[2]["content"][1]["tool_use_id"]], ["a", "b"]);
    assert_eq!(messages[2]["content"][1]["cache_control"]["type"], "ephemeral");
    let conversation = scene.conversation.borrow();
    assert_eq!(conversation.entries.last(), Some(&ChatEntry::Reply(vec![Block::Text("完了".into())])));
    assert_eq!(conversation.usage, Usage { input: 230, cached: 200, output: 14 });
}

#[test]
fn thoughts_that_the_provider_no_longer_takes_are_left_out() {
    let (scene, stale) = (Scene::default(), answer(400, "Invalid `signature` in `thinking` block."));
    assert_eq!(scene.play(Service::Anthropic, [thinks_and_calls(), stale, done()]), None);
    assert_eq!(scene.last_question()["messages"][1]["content"][0]["type"], "tool_use");
}

#[test]
fn openai_calls_may_interleave_or_share_an_index() {
    let piece = |index: u32, id: Option<&str>, name: Option<&str>, arguments: &str| {
        let call = json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
        chunk(json!({"content": null, "tool_calls": [call]}), None)
    };
    let stream = events(&[
        piece(0, Some("a"), Some("find"), "{\"query\":"),
        piece(1, Some("b"), Some("tabs"), ""),
        piece(0, None, None, "\"mug\"}"),
        piece(0, Some("c"), Some("snapshot"), "{}"),
        chunk(json!({}), Some("tool_calls")),
        json!({"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": null}}),
    ]);
    let scene = Scene::default();
    assert_eq!(scene.play(Service::Compatible, [stream, says("Done")]), None);
    let expected = [("find", json!({"query": "mug"})), ("tabs", json!({})), ("snapshot", json!({}))];
    assert_eq!(*scene.calls.borrow(), expected.map(|(name, arguments)| (name.to_owned(), arguments)));
    assert_eq!(scene.last_question()["messages"][5]["tool_call_id"], "c");
    assert_eq!(scene.conversation.borrow().usage, Usage { input: 9, cached: 0, output: 2 });
}

#[test]
fn arguments_that_are_no_json_run_nothing_and_the_model_hears_why() {
    let scene = Scene::default();
    scene.play(Service::Compatible, [calls("{oops", Some("tool_calls")), says("Sorry")]);
    let messages = &scene.last_question()["messages"];
    assert!(scene.calls.borrow().is_empty());
    assert_eq!(messages[2]["tool_calls"][0]["function"]["arguments"], "{}");
    assert!(messages[3]["content"].as_str().unwrap().starts_with("invalid_argument:"));
}

#[test]
fn the_calls_after_a_failed_one_are_not_run_and_the_next_reply_is() {
    let call = |index: u32, name: &str, arguments: &str| json!({"index": index, "id": name, "function": {"name": name, "arguments": arguments}});
    let together = [call(0, "tabs", "{}"), call(1, "fill", "{oops"), call(2, "click", "{}"), call(3, "read", "{}")];
    let first = events(&[chunk(json!({"tool_calls": together}), Some("tool_calls"))]);
    let scene = Scene::default();
    scene.play(Service::Compatible, [first, calls("{}", Some("tool_calls")), says("Sorry")]);
    assert_eq!(scene.calls.borrow().iter().map(|(tool, _)| tool.as_str()).collect::<Vec<_>>(), ["tabs", "snapshot"]);
    let messages = &scene.last_question()["messages"];
    for told in [&messages[5], &messages[6]] {
        assert!(told["content"].as_str().unwrap().starts_with("This call was not run, because the \"fill\" call"));
    }
}
