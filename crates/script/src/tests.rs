use serde_json::json;

use super::*;

/// `click` fails, and every other tool gives its arguments back as `data`.
async fn run(source: &str) -> (Vec<String>, Result<Option<Value>, Failure>) {
    let (mut script, mut heard) = (Script::start(source.into(), Map::new()).unwrap(), Vec::new());
    loop {
        match script.next().await {
            Message::Call(ToolCall { number, tool, args, .. }) => {
                heard.push(tool.to_owned());
                let result =
                    if tool == "click" { Err(ErrorCode::NotFound.with("No.")) } else { Ok(json!({"data": args})) };
                script.answer(number, result);
            }
            Message::Log(line) => heard.push(line),
            Message::LogFull => heard.push("full".into()),
            Message::Ended(ending) => return (heard, ending),
        }
    }
}

async fn failure(source: &str) -> Failure {
    run(source).await.1.unwrap_err()
}

#[tokio::test]
async fn each_usual_way_to_write_a_script_gives_its_value() {
    for source in [
        "return (await find({query: 'a'})).data.query // done",
        "async () => (await find('a')).data.query",
        "// Go\n(async () => { return (await find('a')).data.query })();",
        "async function main() { return 'a' }",
        "async function main() { return 'a' }\nreturn main()",
        "```js\r\nawait new Promise((done) => setTimeout(done, 1));\r\nreturn 'a'\r\n```",
        "try { await click('x') } catch (error) { return error.code == 'not_found' && 'a' }",
        "const late = click('x'); await find('a'); return late.catch(() => 'a')",
    ] {
        assert_eq!(run(source).await.1.unwrap(), Some(json!("a")), "{source}");
    }
    let collections = "return [new Set([1]), new Map([['a', 2]]), (await wait({text: /a+/})).data.text]";
    assert_eq!(run(collections).await.1.unwrap(), Some(json!([[1], {"a": 2}, "/a+/"])));
}

#[tokio::test]
async fn a_failure_names_its_line_and_call_even_if_it_was_not_awaited() {
    for source in ["await find('a');\nawait click('x')", "await find('a');\n[1].forEach(async () => click('x'))"] {
        let Failure { error, line, call } = failure(source).await;
        assert_eq!((error.code, line, call), (ErrorCode::NotFound, Some(2), Some(2)), "{source}");
    }
    for source in ["\n\nnull.x", "let a;\n\nlet a;"] {
        let Failure { error, line, .. } = failure(source).await;
        assert_eq!((error.code, line), (ErrorCode::ScriptError, Some(3)), "{source}");
    }
    assert!(failure("document.title").await.error.message.contains("`evaluate`"));
}

#[tokio::test]
async fn no_limit_can_be_passed() {
    for (source, code) in [
        ("const all = []; for (;;) all.push('x'.repeat(1e6) + all.length)", ErrorCode::TooLarge),
        ("const all = []; for (;;) all.push({})", ErrorCode::TooLarge),
        ("for (;;) try { await find('a') } catch {}", ErrorCode::TooLarge),
        ("for (;;) find('a')", ErrorCode::TooLarge),
        ("const f = () => f() + 1; f()", ErrorCode::ScriptError),
        ("await new Promise(() => {})", ErrorCode::ScriptError),
    ] {
        let (calls, ending) = run(source).await;
        assert!(calls.len() <= 1_000);
        assert_eq!(ending.unwrap_err().error.code, code, "{source}");
    }
    assert_eq!(run("for (let i = 0; i < 1e5; i++) console.log(i, {i})").await.0.last().unwrap(), "full");
}

#[tokio::test]
async fn dropping_a_script_ends_its_thread() {
    for endless in ["for (;;) try { for (;;); } catch {}", "for (;;) await 0", "/(a+)+b/.test('a'.repeat(99))"] {
        let mut script = Script::start(format!("console.log(1); {endless}"), Map::new()).unwrap();
        script.next().await;
        script.is_dropped.store(true, Ordering::Relaxed);
        assert!(matches!(script.next().await, Message::Ended(Err(_))));
    }
}
