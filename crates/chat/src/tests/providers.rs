use super::*;
use crate::{
    conversation::{Block, ChatEntry, ChatToolCall, Picture},
    failure::FailureKind,
};

#[test]
fn each_providers_words_for_a_failure_are_understood() {
    let cases = [
        (
            400,
            r#"[{"error":{"message":"The input token count exceeds the maximum number of tokens allowed"}}]"#,
            FailureKind::ContextFull,
        ),
        (
            400,
            r#"[{"error":{"message":"API key not valid. Please pass a valid API key."}}]"#,
            FailureKind::Unauthorised,
        ),
        (
            429,
            r#"{"error":{"message":"Paused","details":{"error_code":"enforced_spend_limit_reached"}}}"#,
            FailureKind::NoCredit,
        ),
        (429, r#"{"error":{"message":"Paused","code":"project_spend_limit_exceeded"}}"#, FailureKind::NoCredit),
        (
            429,
            r#"{"error":{"message":"You exceeded your current quota of requests a minute"}}"#,
            FailureKind::RateLimited,
        ),
        (402, r#"{"error":{"message":"Insufficient Balance"}}"#, FailureKind::NoCredit),
        (
            401,
            r#"{"error":{"message":"CORS requests are not allowed for this Organization"}}"#,
            FailureKind::BrowsersForbidden,
        ),
        (400, r#"{"error":{"message":"anthropic-workspace-id is required"}}"#, FailureKind::WorkspaceNeeded),
        (403, r#"{"error":{"message":"Invalid Origin: abc"}}"#, FailureKind::OriginRefused),
        (400, r#"{"error":"tiny does not support tools"}"#, FailureKind::NoTools),
    ];
    for (status, body, kind) in cases {
        let failure = Failure::of_answer(Some(status), body, "");
        assert_eq!((failure.kind, failure.detail.contains('{')), (kind, false), "{body}");
    }
}

#[test]
fn of_an_error_page_only_the_title_is_told() {
    let told = |body| Failure::of_answer(Some(502), body, "").detail;
    assert_eq!(told("<!DOCTYPE html><TITLE lang=en>Bad\n gateway</TITLE><style>a{}</style>"), "HTTP 502 Bad gateway");
    assert_eq!(told(r#"{"error": "Upstream: <html><h1>Down</h1></html>"}"#), "HTTP 502 Upstream: Down");
    assert_eq!(told("<div>é</div>"), "HTTP 502");
    assert_eq!(told("1 < 2"), "HTTP 502 1 < 2");
}

#[test]
fn a_compatible_server_at_a_named_providers_address_is_asked_as_that_provider() {
    let asked = |address: &str| {
        // As the first release stored every provider but Anthropic.
        let stored = json!({"api": "openai", "address": address, "key": "", "model": "m", "models": ["m"]});
        let provider: Provider = serde_json::from_value(stored).unwrap();
        let request = provider.question(&Conversation::default(), &[]);
        (request.url, request.without_origin)
    };
    assert_eq!(asked("https://api.openai.com/v1"), ("https://api.openai.com/v1/responses".into(), false));
    assert_eq!(asked("https://api.anthropic.com/v1"), ("https://api.anthropic.com/v1/messages".into(), false));
    assert_eq!(asked("http://box.test:11434/v1"), ("http://box.test:11434/api/chat".into(), true));
    assert_eq!(asked("https://llm.test/v1"), ("https://llm.test/v1/chat/completions".into(), true));
    assert!(Service::all().all(|it| it.address("").is_some() == it.name().is_some()));
}

#[test]
fn too_many_pictures_lose_the_older_half_and_keep_their_text() {
    let scene = Scene::default();
    let pictured = |number: usize| {
        let picture =
            Picture { mime: "image/png".into(), data: tabreins_protocol::outcome::Base64(format!("shot{number}")) };
        let output = ToolOutput { text: format!("text{number}"), pictures: vec![picture], ..ToolOutput::default() };
        ChatEntry::Reply(vec![Block::Call(ChatToolCall { output: Some(output), ..ChatToolCall::default() })])
    };
    scene.conversation.borrow_mut().entries.extend((0..4).map(pictured));
    assert_eq!(scene.play(Service::Compatible, [answer(400, "Too much media: 101 images > 100"), says("Seen")]), None);
    let asked = scene.last_question().to_string();
    assert_eq!(["shot1", "text1", "shot2", "shot3"].map(|it| asked.contains(it)), [false, true, true, true]);
}

#[test]
fn reasoning_that_is_refused_is_left_out() {
    let call = json!({"function": {"name": "tabs"}, "extra_content": {"google": {"thought_signature": "old"}}});
    let signed = events(&[chunk(json!({"tool_calls": [call, {"function": {"name": "tabs"}}]}), Some("stop"))]);
    let scene = Scene::default();
    assert_eq!(scene.play(Service::Gemini, [signed, answer(400, "Corrupted thought signature."), says("Hi")]), None);
    let signature =
        |asked: &Value| asked["messages"][2]["tool_calls"][0]["extra_content"]["google"]["thought_signature"].clone();
    assert_eq!(
        scene.asked.borrow()[1..].iter().map(signature).collect::<Vec<_>>(),
        ["old", "skip_thought_signature_validator"]
    );
    assert_eq!(scene.calls.borrow().len(), 2);
}

#[test]
fn connecting_passes_over_models_that_cannot_chat_or_take_no_tools() {
    let listed = json!({"data": [
        {"id": "text-embedding-9", "created": 9},
        {"id": "big-pro", "created": 8},
        {"id": "old", "created": 1},
        {"id": "plain", "created": 7, "capabilities": {"function_calling": false}},
        {"id": "toolless", "created": 6},
    ]});
    let scene = Scene::default();
    let answers = [answer(200, &listed.to_string()), answer(400, "toolless does not support tools"), says("OK")];
    scene.answers.borrow_mut().extend(answers);
    let provider = Provider { service: Service::Compatible, ..Provider::default() };
    let connected = provider.connect(&scene, "", &|_| ()).now_or_never().unwrap().unwrap();
    assert_eq!([connected.model, connected.answered], ["old", "old"]);
    assert_eq!(connected.models, ["big-pro", "toolless", "old"]);
}
