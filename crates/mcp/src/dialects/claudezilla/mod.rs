//! Claudezilla's tool names. A result is one JSON object, and the tools work on either browser.

mod acting;
mod focus;
mod logs;
mod page_state;
mod reading;
mod tabs;

use serde_json::{Map, Value, json};
use tabreins_protocol::outcome::Event;
use tabreins_protocol::{Outcome, Part, Ref, TabId, record};

pub use self::page_state::PageStates;
use super::translation::DIALOG_KEYS;
use super::{DialectResult, DialectTool};

pub const GLOSSARY: &str = " A selector is CSS that matches one element, or a ref such as ref_12 from a result. In \
    messages, `snapshot` is firefox_get_page_state, `tabs` is firefox_get_tabs, and `tab` is tabId.";

pub static TOOLS: &[DialectTool] = dialect_tools! {
    "firefox_create_window" Harmlessly => tabs::create, tabs::Create, "Open a background tab and return its tabId.";
    "firefox_navigate" Anything => acting::navigate, acting::Navigate, "Load a page in a tab.";
    "firefox_get_tabs" Nothing => tabs::list, OnTab, "This agent's tabs, and who holds the others in the shared pool.";
    "firefox_close_tab" Anything => tabs::close, OnTab, "Close one of this agent's tabs.";
    "firefox_close_window" Anything => tabs::close_all, OnTab, "Close all of this agent's tabs.";
    "firefox_resize_window" Harmlessly => acting::resize_window, acting::Resize, "Resize this agent's own window, never the user's, and have the page take that size.";
    "firefox_set_viewport" Harmlessly => acting::set_viewport, acting::Viewport, "Emulate a device, or a width and height.";
    "firefox_get_content" Nothing => reading::content, reading::Content, "The text of the page, or of one element.";
    "firefox_click" Anything => acting::click, OnElement, "Click an element and report what changed.";
    "firefox_type" Anything => acting::type_text, acting::Type, "Put text in a field. It may hold {{secret:NAME}}.";
    "firefox_press_key" Anything => acting::press_key, acting::PressKey, "Press one key, with modifiers.";
    "firefox_scroll" Harmlessly => acting::scroll, acting::Scroll, "Scroll to an element, or to a position of the page.";
    "firefox_wait_for" Nothing => acting::wait_for, acting::WaitFor, "Wait for an element, a text or an address.";
    "firefox_screenshot" Nothing => reading::screenshot, reading::Screenshot, "A picture of the viewport, once the page is quiet.";
    "firefox_get_page_state" Nothing => page_state::get, page_state::Maxima, "The page's headings, links, buttons, inputs and images, with selectors.";
    "firefox_diff_page_state" Harmlessly => page_state::diff, page_state::Maxima, "What was added, removed or changed since the last page state of this tab.";
    "firefox_get_accessibility_snapshot" Nothing => page_state::tree, page_state::Tree, "The page as a tree of roles and names.";
    "firefox_get_element" Nothing => reading::element, OnElement, "An element's attributes, styles and box.";
    "firefox_evaluate" Anything => reading::evaluate, reading::Evaluate, "Run JavaScript in the page and return its value.";
    "firefox_get_console" Anything => logs::console, logs::Console, "The tab's latest console messages.";
    "firefox_get_network" Anything => logs::network, logs::Network, "The tab's latest requests.";
    "firefox_start_loop" Anything => focus::start, focus::Start, "Be given this prompt again each time you stop, until the loop ends. Needs the Stop hook `tabreins loop hook`.";
    "firefox_stop_loop" Anything => focus::stop, OnTab, "End this agent's focus loop.";
    "firefox_loop_status" Nothing => focus::status, OnTab, "This agent's focus loop, if it has one.";
    "firefox_request_tab_space" Harmlessly => tabs::request_space, OnTab, "Join the queue for a tab when the pool is full.";
    "firefox_grant_tab_space" Anything => tabs::grant_space, OnTab, "Close this agent's oldest tab for an agent that is waiting.";
    "firefox_get_slot_requests" Nothing => tabs::slot_requests, OnTab, "Who is waiting for a tab.";
    "firefox_diagnose" Nothing => tabs::diagnose, OnTab, "Check the set-up, and say how to fix each problem.";
};

record!(OnTab { tab as "tabId": Option<TabId> = "" });
record!(OnElement { selector: String = "", tab as "tabId": Option<TabId> = "" });

/// The target that a selector means. Results name elements by ref, so a ref is a selector too.
fn target(selector: &str) -> String {
    if selector.parse::<Ref>().is_ok() { selector.to_owned() } else { format!("css={selector}") }
}

fn optional_target(selector: Option<&str>) -> Option<String> {
    selector.filter(|selector| !selector.trim().is_empty()).map(target)
}

fn plain(fields: Value) -> DialectResult {
    Ok(Part::Value(fields).into())
}

/// One object: the tab, then `fields`, then what the outcome tells besides its content. Pictures follow it.
fn reply(outcome: Outcome, fields: Value) -> DialectResult {
    let mut object = Map::new();
    if let Some(tab) = outcome.tab {
        object.insert("tabId".into(), json!(tab.id));
        let place = tab.place.into_iter().flat_map(|place| [("url", place.url), ("title", place.title)]);
        object.extend(place.map(|(name, text)| (name.to_owned(), text.into())));
    }
    object.extend(fields.as_object().cloned().unwrap_or_default());
    let mut add = |name: &str, line: String| {
        object
            .entry(name)
            .or_insert_with(|| json!([]))
            .as_array_mut()
            .into_iter()
            .for_each(|lines| lines.push(json!(line)));
    };
    let mut pictures = Vec::new();
    for part in outcome.parts {
        match part {
            Part::Did(did) => add("did", did),
            Part::Note(note) => add("notes", note),
            Part::Event(Event::Dialog(dialog)) => add("events", format!("Open {dialog}. {DIALOG_KEYS}")),
            Part::Event(event) => add("events", event.to_string()),
            Part::Changes { lines, omitted } => {
                lines.iter().for_each(|line| add("changes", line.to_string()));
                if omitted > 0 {
                    add("notes", format!("{omitted} more changes are left out."));
                }
            }
            Part::Image { .. } => pictures.push(part),
            _ => {}
        }
    }
    Ok(Outcome { parts: [Part::Value(object.into())].into_iter().chain(pictures).collect(), ..Outcome::default() })
}
