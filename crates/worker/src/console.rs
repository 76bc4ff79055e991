//! What a page logs, as lines of text.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tabreins_core::{
    driver::{EventSink, PageEvent},
    frame::Frame,
};
use tabreins_protocol::{outcome::ConsoleEntry, quote::shortened};

pub const ENTRY_CHARS: usize = 2_000;

/// Lines that `page-world/console.js` worded itself, and how many it left out.
#[derive(Deserialize)]
pub struct Lines {
    entries: Vec<LoggedLine>,
    dropped: u32,
}

#[derive(Deserialize)]
struct LoggedLine {
    level: ConsoleLevel,
    parts: Vec<String>,
    source: Option<String>,
    column: Option<u32>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum ConsoleLevel {
    Log,
    Info,
    Debug,
    Warning,
    Error,
    Uncaught,
}

impl Lines {
    pub fn record(self, frame: &Frame, events: &EventSink) {
        if self.dropped > 0 {
            events(PageEvent::Dropped { console: self.dropped, requests: 0 });
        }
        for LoggedLine { level, parts, source, column } in self.entries {
            let source = source.map(|source| shortened(&source, ENTRY_CHARS));
            let entry = ConsoleEntry {
                level: json!(level).as_str().unwrap_or_default().to_owned(),
                text: shortened(&formatted(parts.into_iter()), ENTRY_CHARS),
                position: source.as_ref().zip(column).map(|(source, column)| format!("{source}:{column}")),
                source,
            };
            events(PageEvent::Console { source: frame.clone(), entry });
        }
    }
}

/// Fills in the first argument's `%s`, `%d` and the like, as the console does.
pub fn formatted(mut rest: impl ExactSizeIterator<Item = String>) -> String {
    let template = rest.next().unwrap_or_default();
    let (mut text, mut characters) = (String::new(), template.chars().peekable());
    while let Some(character) = characters.next() {
        let specifier = characters.next_if(|next| character == '%' && rest.len() > 0 && "sdifoOc".contains(*next));
        match specifier {
            Some('c') => drop(rest.next()),
            Some(_) => text.extend(rest.next()),
            None => text.push(character),
        }
    }
    rest.fold(text, |text, argument| text + " " + &argument)
}
