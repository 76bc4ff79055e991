//! Console calls and uncaught errors as one line of text each.

use serde::Deserialize;
use serde_json::Value;
use tabreins_core::driver::PageEvent;
use tabreins_protocol::{outcome::ConsoleEntry, quote::shortened};

use super::{CdpTab, Link, page_world::MESSAGE_MARK};
use crate::console::{ENTRY_CHARS, formatted};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    pub value: Value,
    description: Option<String>,
    preview: Option<Preview>,
    pub object_id: Option<String>,
}

#[derive(Deserialize)]
struct Preview {
    overflow: bool,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: Option<String>,
}

impl RemoteObject {
    fn text(&self) -> String {
        match (&self.value, &self.preview, self.subtype.as_deref()) {
            (Value::String(text), ..) => text.clone(),
            (_, Some(preview), None) => format!("{{{}}}", preview.list(|it, value| format!("{it}: {value}"))),
            (_, Some(preview), Some("array")) => format!("[{}]", preview.list(|_, value| value.to_owned())),
            _ if self.kind == "undefined" => self.kind.clone(),
            (value, ..) => self.description.clone().unwrap_or_else(|| value.to_string()),
        }
    }
}

impl Preview {
    fn list(&self, show: impl Fn(&str, &str) -> String) -> String {
        let shown = self.properties.iter().map(|it| show(&it.name, it.value.as_deref().unwrap_or("…")));
        shown.chain(self.overflow.then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Logged {
    #[serde(rename = "type")]
    kind: String,
    args: Vec<RemoteObject>,
    execution_context_id: i32,
    stack_trace: Option<Stack>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    url: String,
    line_number: i32,
    column_number: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thrown {
    exception_details: Exception,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exception {
    text: String,
    exception: Option<RemoteObject>,
    url: Option<String>,
    line_number: i32,
    column_number: i32,
    execution_context_id: Option<i32>,
}

impl Exception {
    pub fn text(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteObject::text)
    }
}

pub(super) fn logged(tab: &CdpTab, link: &Link, it: Logged) {
    if let [mark, message] = &it.args[..]
        && mark.value == MESSAGE_MARK
    {
        return tab.hear_page_world(link, it.execution_context_id, message.value.as_str().unwrap_or_default());
    }
    let level = match it.kind.as_str() {
        "error" | "assert" => "error",
        "warning" | "info" | "debug" => &it.kind,
        "endGroup" | "clear" => return,
        _ => "log",
    };
    // The driver's own wrappers have no address.
    let mut callers =
        it.stack_trace.iter().flat_map(|stack| &stack.call_frames).filter(|_| matches!(level, "error" | "warning"));
    let caller = callers.find(|caller| !caller.url.is_empty());
    let position = caller.map(|it| format!("{}:{}:{}", it.url, it.line_number + 1, it.column_number + 1));
    let text = formatted(it.args.iter().map(RemoteObject::text));
    record(tab, link, it.execution_context_id, ConsoleEntry { level: level.into(), text, source: None, position });
}

pub(super) fn thrown(tab: &CdpTab, link: &Link, Thrown { exception_details: it }: Thrown) {
    let Some(context) = it.execution_context_id else { return };
    let source = it.url.as_ref().map(|url| format!("{url}:{}", it.line_number + 1));
    let position = source.as_ref().map(|source| format!("{source}:{}", it.column_number + 1));
    record(tab, link, context, ConsoleEntry { level: "uncaught".into(), text: it.text(), source, position });
}

fn record(tab: &CdpTab, link: &Link, context: i32, entry: ConsoleEntry) {
    let Some(frame) = tab.live.borrow().frames.frame_of_context(link, context) else { return };
    let entry = ConsoleEntry { text: shortened(&entry.text, ENTRY_CHARS), ..entry };
    (tab.events)(PageEvent::Console { source: frame, entry });
}
