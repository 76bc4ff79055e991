//! Claude in Chrome's tool names. Results are the text of our own tools.

mod computer;
mod gif;
mod reading;
mod shortcuts;
mod uploads;

use serde_json::{Map, Value, json};
use tabreins_protocol::outcome::TabRow;
use tabreins_protocol::{ErrorCode, Outcome, Part, TabId, ToolError, choice, limits, record};

pub use self::uploads::RecentScreenshots;
use super::{CallContext, DialectResult, DialectTool};

pub const GLOSSARY: &str = " In messages, `snapshot` is read_page, `tabs` is tabs_context_mcp, `tab` is tabId, `fill` is \
    form_input, and asking for sites is update_plan.";

pub static TOOLS: &[DialectTool] = dialect_tools! {
    "tabs_context_mcp" Harmlessly => tabs_context, TabsContext, "List this session's tabs, with the ids that other tools take.";
    "tabs_create_mcp" Harmlessly => create_tab, Nothing, "Open a blank background tab in this session's group.";
    "tabs_close_mcp" Anything => close_tab, CloseTab, "Close one of this session's tabs.";
    "navigate" Anything => navigate, Navigate, "Load a page and return its tree with refs.";
    "computer" Anything => computer::computer, computer::Computer,
        "Use the mouse or keyboard, or take a screenshot. Coordinates are pixels of the last screenshot. Actions report what changed.";
    "read_page" Nothing => reading::read_page, reading::ReadPage, "The viewport, or one element, as a tree with refs.";
    "find" Nothing => reading::find, reading::Find, "The 20 elements that best match some words, anywhere on the page, with refs.";
    "form_input" Anything => form_input, FormInput, "Set a text field, select, checkbox (true or false), radio or date.";
    "get_page_text" Nothing => reading::page_text, reading::PageText, "The page's main content as plain text.";
    "javascript_tool" Anything => javascript, Javascript, "Run JavaScript in the page; returns the last expression as JSON.";
    "read_console_messages" Anything => reading::console, reading::Console, "The tab's latest console messages.";
    "read_network_requests" Anything => reading::network, reading::Network, "The tab's latest requests.";
    "resize_window" Harmlessly => resize_window, Resize, "Resize this session's own window, never the user's, and have the page take that size.";
    "file_upload" Anything => uploads::file_upload, uploads::FileUpload, "Give local files to a file input, chooser button or drop zone.";
    "upload_image" Anything => uploads::upload_image, uploads::UploadImage, "Give an earlier screenshot to a file input or drop zone.";
    "gif_creator" Anything => gif::gif_creator, gif::GifCreator, "Record this session's actions, and export them as a GIF to a file or onto the page.";
    "shortcuts_list" Nothing => shortcuts::list, shortcuts::List, "The prompts that the user has saved.";
    "shortcuts_execute" Nothing => shortcuts::execute, shortcuts::Execute, "Get a saved prompt, to carry out yourself.";
    "update_plan" Harmlessly => update_plan, Plan, "Ask the user for several sites at once.";
    "browser_batch" Anything => batch, Batch, "Run several of these tools in order, stopping at the first error.";
};

record!(Nothing {});
record!(TabsContext { create_if_empty as "createIfEmpty": bool = "Open a tab if there is none" });
record!(CloseTab { tab as "tabId": TabId = "" });
record!(Navigate { url: String = "Or back, forward", tab as "tabId": Option<TabId> = "" });
record!(FormInput { target as "ref": String = "", value: String = "", tab as "tabId": Option<TabId> = "" });
choice!(ScriptAction { Run = "javascript_exec" });
record!(Javascript { _action as "action": Option<ScriptAction> = "", text: String = "The code", tab as "tabId": Option<TabId> = "" });
record!(Resize { width: u32 = "", height: u32 = "", tab as "tabId": Option<TabId> = "" });
record!(Plan { domains: Vec<String> = "", approach: Option<Vec<String>> = "" });
record!(BatchAction { name: String = "", input: Option<Map<String, Value>> = "" });
record!(Batch { actions: Vec<BatchAction> = "" });

async fn tabs_context(cx: CallContext<'_>, arguments: TabsContext) -> DialectResult {
    let mut tabs = cx.tabs_in_use(false).await?;
    if tabs.own.is_empty() && arguments.create_if_empty {
        create_tab(cx, Nothing {}).await?;
        tabs = cx.tabs_in_use(false).await?;
    }
    let describe = |TabRow { id, place, .. }: TabRow| {
        let (title, url) = place.map(|place| (place.title, place.url)).unwrap_or_default();
        json!({"tabId": id, "title": title, "url": url})
    };
    let available: Vec<Value> = tabs.own.into_iter().map(describe).collect();
    let mut context = json!({"availableTabs": available, "tabGroupId": tabs.pool.group});
    if !tabs.notes.is_empty() {
        context["notes"] = tabs.notes.into();
    }
    Ok(Part::Value(context).into())
}

async fn create_tab(cx: CallContext<'_>, _: Nothing) -> DialectResult {
    let mut opened = cx.ask("tabs", json!({"action": "open"})).await?;
    opened.parts.extend(opened.tab.as_ref().map(|tab| Part::Value(json!({"tabId": tab.id}))));
    Ok(opened)
}

async fn close_tab(cx: CallContext<'_>, CloseTab { tab }: CloseTab) -> DialectResult {
    cx.ask("tabs", json!({"action": "close", "tab": tab})).await
}

async fn navigate(cx: CallContext<'_>, Navigate { url, tab }: Navigate) -> DialectResult {
    cx.ask("navigate", json!({"url": url, "tab": tab})).await
}

async fn form_input(cx: CallContext<'_>, FormInput { target, value, tab }: FormInput) -> DialectResult {
    cx.ask("fill", json!({"fields": [{"target": target, "value": value}], "tab": tab})).await
}

async fn javascript(cx: CallContext<'_>, Javascript { text, tab, .. }: Javascript) -> DialectResult {
    cx.ask("evaluate", json!({"script": text, "tab": tab})).await
}

async fn resize_window(cx: CallContext<'_>, Resize { width, height, tab }: Resize) -> DialectResult {
    cx.resize(width, height, tab).await
}

async fn update_plan(cx: CallContext<'_>, Plan { domains, approach }: Plan) -> DialectResult {
    cx.ask("plan", json!({"sites": domains, "steps": approach})).await
}

/// Every action is understood before the first one runs.
async fn batch(cx: CallContext<'_>, Batch { actions }: Batch) -> DialectResult {
    if !(1..=limits::BATCH_STEPS).contains(&actions.len()) {
        let code = if actions.is_empty() { ErrorCode::InvalidArgument } else { ErrorCode::TooLarge };
        return Err(code.with(format!("give 1 to {} actions, not {}.", limits::BATCH_STEPS, actions.len())).into());
    }
    let at = |number: usize, error: ToolError| error.code.with(format!("action {number} failed: {}", error.message));
    let mut steps = Vec::new();
    for (number, BatchAction { name, input }) in (1..).zip(actions) {
        // The last tool is this one.
        let unnested = &TOOLS[..TOOLS.len() - 1];
        let step = cx.prepare(unnested, &name, input.unwrap_or_default().into());
        steps.push((number, name, step.map_err(|error| at(number, error).and("No action ran."))?));
    }
    let mut whole = Outcome::default();
    for (number, tool, step) in steps {
        let Outcome { tab, parts, error } = if is_full(&whole) {
            ErrorCode::TooLarge
                .with("it did not run, because the result is full. Go on from it in another call.")
                .into()
        } else {
            step.await.unwrap_or_else(|failed| failed)
        };
        whole.parts.push(Part::Step { number, round: None, tool });
        whole.parts.extend(tab.map(|heading| Part::Note(heading.to_string())).into_iter().chain(parts));
        if let Some(error) = error {
            return Err(Outcome { error: Some(at(number, error)), ..whole });
        }
    }
    Ok(whole)
}

fn is_full(outcome: &Outcome) -> bool {
    let picture = |part: &Part| if let Part::Image { data, .. } = part { data.0.len() } else { 0 };
    outcome.text().len() > limits::BATCH_TEXT_BYTES
        || outcome.parts.iter().map(picture).sum::<usize>() > limits::MESSAGE_BYTES
}
