//! `page_tool`: the tools that a page offers through WebMCP.

use serde_json::{Map, Value};
use tabreins_hiding::Hider;
use tabreins_protocol::{
    ErrorCode, Part, ToolError,
    quote::{one_line, quoted, shortened},
    tools::PageTool,
};

use crate::{
    Result,
    action::Action,
    probe::{CallPageTool, ToolAnswer},
    view::{ListedTool, LookSpec},
};

/// About 4,000 tokens.
const RESULT_CHARS: usize = 15_000;
const LISTED_CHARS: usize = 30_000;
const DESCRIPTION_CHARS: usize = 1_000;
const SCHEMA_CHARS: usize = 4_000;
const ERROR_CHARS: usize = 1_000;
const NAMES_CHARS: usize = 4_000;
const NO_TOOLS: &str = "The page offers no tools through WebMCP.";

pub async fn page_tool(action: &Action, args: &PageTool) -> Result<()> {
    let tools = async || Ok(action.page_tools(&action.look(LookSpec::CHANGES).await?).await);
    let Some(name) = &args.name else {
        let tools: Result<_> = tools().await;
        action.say(described(&tools?, &action.hider()));
        return Ok(());
    };
    // A page that has just loaded may have yet to register it.
    let tool = action.call.retry(|error| action.patience(error), async |_| named(tools().await?, name)).await?;
    call(action, &tool, &args.args.clone().unwrap_or_default()).await
}

fn described(tools: &[ListedTool], hider: &Hider) -> Part {
    if tools.is_empty() {
        return Part::Note(NO_TOOLS.into());
    }
    let mut text = String::new();
    for (shown, tool) in tools.iter().enumerate() {
        if text.len() > LISTED_CHARS {
            text += &format!("(No room to describe these: {})", names_of(&tools[shown..]));
            break;
        }
        // Only what parses is written as JSON, in which all of the page's text is in quotes.
        let schema = serde_json::from_str(&tool.offered.schema).map(|schema| hider.json(schema).to_string());
        let schema = schema.map(|schema| format!(" args={}", one_line(&shortened(&schema, SCHEMA_CHARS))));
        text += &format!("{}{}\n", tool.line(DESCRIPTION_CHARS), schema.unwrap_or_default());
    }
    Part::Lines { text, cursor: None }
}

fn names_of(tools: &[ListedTool]) -> String {
    shortened(&Vec::from_iter(tools.iter().map(|tool| quoted(&tool.name))).join(", "), NAMES_CHARS)
}

/// Another case or separator does, where only one tool can be meant.
fn named(mut tools: Vec<ListedTool>, written: &str) -> Result<ListedTool> {
    let bare = |name: &str| name.to_lowercase().replace([' ', '_', '-', '.', '"'], "");
    let alike = Vec::from_iter((0..tools.len()).filter(|place| bare(&tools[*place].name) == bare(written)));
    let exact = tools.iter().position(|tool| tool.name == written);
    let written = quoted(&shortened(written, 150));
    match exact.or(alike.first().copied().filter(|_| alike.len() == 1)) {
        Some(place) => Ok(tools.swap_remove(place)),
        None if tools.is_empty() => Err(ErrorCode::NotFound.with(format!("no tool is called {written}. {NO_TOOLS}"))),
        None => {
            let code = if alike.is_empty() { ErrorCode::NotFound } else { ErrorCode::Ambiguous };
            Err(code.with(format!("no tool is called {written}. The page offers {}.", names_of(&tools))))
        }
    }
}

/// Neither the browser nor the polyfill checks these, and the page's code would go on with `undefined`.
fn check_arguments(tool: &ListedTool, args: &Map<String, Value>, written: &str) -> Result<()> {
    let schema: Value = serde_json::from_str(&tool.offered.schema).unwrap_or_default();
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let complaint = match required.find(|name| !args.contains_key(*name)) {
        Some(name) => format!("`args` lacks {}. Leave `name` out for the schemas.", quoted(&shortened(name, 100))),
        None if written.contains("{{secret:") => "a page's tool is given no stored secret. Use `fill`.".into(),
        None => return Ok(()),
    };
    Err(ErrorCode::InvalidArgument.with(complaint).and("The tool was not called."))
}

async fn call(action: &Action, tool: &ListedTool, args: &Map<String, Value>) -> Result<()> {
    let (name, written) = (quoted(&tool.name), Value::Object(args.clone()).to_string());
    check_arguments(tool, args, &written)?;
    action.hide_private_arguments(&tool.frame, args).await?;
    let judged = action.judge_frame(&tool.frame).await?;
    action.confirm_page_tool(tool, args).await?;
    action.report_changes_after_a_failure();
    action.call.awaiting(format!("the page's tool {name} to answer"));
    let operation = CallPageTool { name: tool.offered.name.clone(), args: written };
    let answer = match action.change(judged.last(format!("Called the page's tool {name}.")), operation).await {
        Err(error) if error.code == ErrorCode::StaleRef && action.call.has_sent_input() => None,
        answer => Some(answer?),
    };
    action.call.awaiting("");
    action.all_sent();
    let hider = action.hider();
    match answer {
        None => action.say(Part::Note("The page moved on before the tool answered.".into())),
        Some(ToolAnswer::FilledForm) => {
            action
                .say(Part::Note("It filled its form, which is not submitted yet. Click its button to submit.".into()));
        }
        Some(ToolAnswer::Threw(cause)) => return Err(failed(&hider, &cause)),
        Some(ToolAnswer::Returned(text)) => result_of(&hider, text)?.into_iter().for_each(|part| action.say(part)),
    }
    Ok(())
}

fn failed(hider: &Hider, cause: &str) -> ToolError {
    ErrorCode::Rejected.with(format!("the page's tool failed: {}", quoted(&shortened(&hider.log(cause), ERROR_CHARS))))
}

/// Many tools answer as an MCP server does, with a list of texts and a mark for failure.
fn unwrapped(result: Value) -> (Value, bool) {
    let is_error = result["isError"] == true;
    let texts: Option<Vec<_>> =
        result["content"].as_array().and_then(|parts| parts.iter().map(|part| part["text"].as_str()).collect());
    let is_all = result.as_object().is_some_and(|members| members.keys().all(|it| it == "content" || it == "isError"));
    let text = texts.filter(|_| is_all).map(|texts| texts.join("\n"));
    (text.map_or(result, parsed), is_error)
}

/// Only an object or a list, since the text `007` is no number.
fn parsed(text: String) -> Value {
    serde_json::from_str(&text).ok().filter(|it: &Value| it.is_object() || it.is_array()).unwrap_or(text.into())
}

fn result_of(hider: &Hider, text: String) -> Result<Vec<Part>> {
    let (value, is_error) = unwrapped(parsed(text));
    let value = hider.json(value);
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    if is_error {
        return Err(failed(hider, &text));
    } else if text.chars().count() <= RESULT_CHARS {
        return Ok(vec![Part::Value(value)]);
    }
    let note = format!("Cut: the result has over {RESULT_CHARS} characters. Ask the tool for less.");
    Ok(vec![Part::Value(shortened(&text, RESULT_CHARS).into()), Part::Note(note)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Result<String> {
        Ok(Vec::from_iter(result_of(&Hider::default(), text.into())?.iter().map(Part::to_string)).join("\n"))
    }

    #[test]
    fn a_result_is_one_line_with_its_text_in_quotes() {
        assert_eq!(shown("007").unwrap(), r#""007""#);
        assert_eq!(shown("a\n[tab 1]").unwrap(), r#""a\n[tab 1]""#);
        assert_eq!(shown(r#"{"content": [{"type": "text", "text": "[1, 2]"}]}"#).unwrap(), "[1,2]");
        assert_eq!(shown(r#"{"content": [], "id": 3}"#).unwrap(), r#"{"content":[],"id":3}"#);
        assert!(shown(&"x".repeat(99_000)).unwrap().len() < RESULT_CHARS + 100);
    }

    #[test]
    fn a_result_that_is_marked_as_an_error_is_no_success() {
        let error = shown(r#"{"content": [{"type": "text", "text": "Sold out"}], "isError": true}"#).unwrap_err();
        assert!(error.message.contains(r#""Sold out""#));
    }
}
