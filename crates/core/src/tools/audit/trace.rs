//! Cutting the browser's trace down to one tab. A trace covers whole processes, which other tabs and frames share.
//!
//! An event that names one of the tab's readable frames keeps its text, with secrets hidden. One that names another
//! frame is dropped. One that names none keeps only its numbers.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use tabreins_hiding::Hider;
use tabreins_protocol::ErrorCode;

use crate::{Result, frame::Frame};

const MOST_BYTES: usize = 60_000_000;
/// Where an event's arguments name its frame.
const FRAME_PLACES: [&str; 6] =
    ["/frame", "/data/frame", "/beginData/frame", "/data/frameID", "/frameID", "/data/frameId"];
/// Texts that the browser makes up, and by which DevTools joins events.
const PLAIN_MEMBERS: [&str; 5] = ["requestId", "navigationId", "source", "state", "reason"];
/// The page chooses these events' names.
const PAGE_CATEGORIES: [&str; 2] = ["blink.user_timing", "blink.console"];

pub struct TraceFile {
    pub text: String,
    pub is_cut: bool,
}

pub struct TraceFilter {
    frames: HashSet<String>,
    /// What those frames have loaded.
    addresses: HashSet<String>,
    foreign_requests: HashSet<String>,
    hider: Hider,
    /// Most texts come many times, and seeking secrets is slow.
    shown: HashMap<String, String>,
    /// The start of a line whose end is in the next piece.
    rest: String,
    /// With its process, an event is kept only if one of the frames ran there.
    events: Vec<(Option<u64>, String)>,
    processes: HashSet<u64>,
    /// Each frame as DevTools wants it listed, with the process in which it first ran once that is known.
    listed: Vec<Value>,
    start: Option<u64>,
    bytes: usize,
}

impl TraceFilter {
    pub fn new<'a>(
        frames: &'a [Frame],
        addresses: impl Iterator<Item = &'a str>,
        foreign_requests: impl Iterator<Item = &'a str>,
        hider: Hider,
    ) -> Self {
        let documents = frames.iter().filter_map(|frame| frame.url.split('#').next());
        Self {
            frames: frames.iter().map(|frame| frame.id.0.clone()).collect(),
            addresses: addresses.chain(documents).map(str::to_owned).collect(),
            foreign_requests: foreign_requests.map(str::to_owned).collect(),
            hider,
            shown: HashMap::new(),
            rest: String::new(),
            events: Vec::new(),
            processes: HashSet::new(),
            listed: frames.iter().map(listing).collect(),
            start: None,
            bytes: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes > MOST_BYTES
    }

    /// The browser writes one event to a line.
    pub fn add(&mut self, piece: &str) {
        let text = std::mem::take(&mut self.rest) + piece;
        let (whole, rest) = text.rsplit_once('\n').unwrap_or(("", &text));
        self.rest = rest.to_owned();
        for line in whole.lines() {
            if let Some(Ok(event)) = serde_json::Deserializer::from_str(line).into_iter().next() {
                self.add_event(event);
            }
        }
    }

    pub fn finish(mut self) -> Result<TraceFile> {
        self.add("\n");
        if self.processes.is_empty() {
            return Err(ErrorCode::Unsupported.with("the browser's trace has nothing of this page. Add `reload`."));
        }
        self.list_frames();
        let is_kept = |process: &Option<u64>| process.is_none_or(|process| self.processes.contains(&process));
        let events = Vec::from_iter(self.events.iter().filter(|(it, _)| is_kept(it)).map(|(_, event)| event.as_str()));
        Ok(TraceFile { text: format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n")), is_cut: self.is_full() })
    }

    /// The browser gives an extension no event of its own process, and without this one DevTools finds no page.
    fn list_frames(&mut self) {
        let frames = Vec::from_iter(self.listed.drain(..).filter(|frame| frame["processId"].is_u64()));
        let mut event = json!({
            "name": "TracingStartedInBrowser", "cat": "disabled-by-default-devtools.timeline", "ph": "I", "s": "t",
            "pid": 1, "tid": 1, "ts": self.start, "args": {"data": {"frames": frames, "persistentIds": true}},
        });
        self.hide_in(&mut event["args"]);
        self.events.insert(0, (None, event.to_string()));
    }

    fn add_event(&mut self, mut event: Map<String, Value>) {
        let text = |name: &str| event.get(name).and_then(Value::as_str).unwrap_or_default().to_owned();
        let (name, category) = (text("name"), text("cat"));
        let Some(process) = event.get("pid").and_then(Value::as_u64) else { return };
        let mut args = event.remove("args").unwrap_or_else(|| Map::new().into());
        let request = args.pointer("/data/requestId").and_then(Value::as_str);
        if request.is_some_and(|id| self.foreign_requests.contains(id)) {
            return;
        }
        let frame = FRAME_PLACES.iter().find_map(|place| args.pointer(place)?.as_str());
        let mut only_with = Some(process);
        match (name.as_str(), frame.map(|frame| self.frames.contains(frame))) {
            (_, Some(false)) => return,
            (_, Some(true)) => {
                only_with = None;
                if category.contains("devtools.timeline") {
                    self.processes.insert(process);
                    let is_unplaced = |it: &&mut Value| it["frame"].as_str() == frame && it["processId"].is_null();
                    self.listed.iter_mut().filter(is_unplaced).for_each(|it| it["processId"] = process.into());
                }
                self.hide_in(&mut args);
            }
            ("process_name" | "thread_name", None) if category == "__metadata" => {}
            ("ProfileChunk", None) => self.keep_own_functions(&mut args),
            _ if PAGE_CATEGORIES.iter().any(|it| category.contains(it)) => return,
            _ => blank_texts(&mut args),
        }
        event.insert("args".into(), args);
        let time = event.get("ts").and_then(Value::as_u64).filter(|_| only_with.is_none());
        self.start = self.start.into_iter().chain(time).min();
        let line = Value::Object(event).to_string();
        self.bytes += line.len();
        self.events.push((only_with, line));
    }

    /// A processor profile has every function that ran in the process.
    fn keep_own_functions(&mut self, args: &mut Value) {
        let Some(Value::Array(nodes)) = args.pointer_mut("/data/cpuProfile/nodes") else { return };
        for function in nodes.iter_mut().filter_map(|node| node.get_mut("callFrame")) {
            let is_built_in = function["scriptId"] == 0 || function["scriptId"] == "0";
            let url = function["url"].as_str().and_then(|url| url.split('#').next());
            if is_built_in || url.is_some_and(|url| self.addresses.contains(url)) {
                self.hide_in(function);
            } else {
                blank_texts(function);
            }
        }
    }

    fn hide_in(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => {
                let hide = |text: &String| self.hider.log(text).into_owned();
                *text = self.shown.entry(std::mem::take(text)).or_insert_with_key(hide).clone();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item)),
            Value::Object(members) => {
                let header = members.get("name").and_then(Value::as_str).map(str::to_owned);
                if let (Some(name), Some(Value::String(text))) = (header, members.get_mut("value")) {
                    *text = self.hider.header(&name, text).into_owned();
                }
                members.values_mut().for_each(|member| self.hide_in(member));
            }
            _ => {}
        }
    }
}

fn listing(Frame { id, parent, url, .. }: &Frame) -> Value {
    let mut listing = json!({"frame": id.0, "url": url, "name": "", "isInPrimaryMainFrame": true, "isOutermostMainFrame": parent.is_none()});
    if let Some(parent) = parent {
        listing["parent"] = parent.0.as_str().into();
    }
    listing
}

fn blank_texts(value: &mut Value) {
    match value {
        Value::String(text) => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(blank_texts),
        Value::Object(members) => {
            let is_word = |text: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
            for (name, member) in members {
                if !(PLAIN_MEMBERS.contains(&name.as_str()) && member.as_str().is_some_and(is_word)) {
                    blank_texts(member);
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use tabreins_protocol::TabId;

    use super::*;
    use crate::frame::{DocumentId, FrameId};

    #[test]
    fn only_the_tabs_own_text_is_kept_wherever_the_pieces_end() {
        let event = |pid: u32, name: &str, cat: &str, data: Value| json!({"pid": pid, "name": name, "cat": cat, "args": {"data": data}});
        let function = |url: &str, name: &str| json!({"callFrame": {"scriptId": 5, "url": url, "functionName": name}});
        let nodes = [function("http://a.test/", "ownFunction"), function("http://a.test/FOREIGN", "FOREIGN")];
        let headers = json!([{"name": "x-auth-token", "value": "FOREIGN"}]);
        let events = [
            event(
                1,
                "Response",
                "devtools.timeline",
                json!({"frame": "A", "url": "http://a.test/?token=FOREIGN", "headers": headers}),
            ),
            event(1, "Response", "devtools.timeline", json!({"frame": "A", "requestId": "9", "url": "FOREIGN"})),
            event(1, "FunctionCall", "devtools.timeline", json!({"frame": "B", "url": "FOREIGN"})),
            event(1, "Compile", "v8", json!({"url": "FOREIGN", "size": 77})),
            event(1, "FOREIGN", "blink.user_timing", json!({})),
            event(1, "ProfileChunk", "v8", json!({"cpuProfile": {"nodes": nodes}})),
            event(2, "FOREIGN", "toplevel", json!({})),
        ];
        let trace =
            format!("{{\"traceEvents\":[\n{}],\"metadata\":\n{{}}}}", events.map(|it| it.to_string()).join(",\n"));
        let (id, document, url) = (FrameId("A".into()), DocumentId("1".into()), "http://a.test/".to_owned());
        let frames = [Frame { tab: TabId(1), id, parent: None, document, origin: url.clone(), url, failed: false }];
        for length in [1, 50, trace.len()] {
            let mut filter = TraceFilter::new(&frames, [].into_iter(), ["9"].into_iter(), Hider::default());
            trace.as_bytes().chunks(length).for_each(|piece| filter.add(str::from_utf8(piece).unwrap()));
            let text = filter.finish().unwrap().text;
            assert!(!text.contains("FOREIGN") && text.contains("ownFunction") && text.contains("77"), "{text}");
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["traceEvents"].as_array().unwrap().len(), 4);
        }
    }
}
