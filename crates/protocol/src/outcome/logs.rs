//! What a tab logged, and how each entry reads.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::quote::{one_line, quoted, shortened};

const LISTED_URL_CHARS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConsoleEntry {
    /// `log`, `info`, `debug`, `warning`, `error` or `uncaught`.
    pub level: String,
    pub text: String,
    /// Script and line.
    pub source: Option<String>,
    /// Script, line and column, which a source map can turn into `source`.
    #[serde(skip)]
    pub position: Option<String>,
}

impl ConsoleEntry {
    pub fn is_error(&self) -> bool {
        matches!(self.level.as_str(), "error" | "uncaught")
    }
}

impl fmt::Display for ConsoleEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.level, quoted(&self.text))?;
        self.source.iter().try_for_each(|source| write!(f, " at {}", one_line(&shortened(source, LISTED_URL_CHARS))))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NetworkEntry {
    pub id: u32,
    pub method: String,
    pub url: String,
    /// `document`, `fetch`, `xhr`, `script` and so on.
    pub kind: String,
    pub status: Option<u32>,
    pub failure: Option<String>,
    pub duration_ms: Option<u32>,
    pub bytes: Option<u64>,
    /// A `mock` answered it, and not its server.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    /// Of a WebSocket or an event stream: how many messages it has had, and the latest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_count: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<StreamMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamMessage {
    /// By the page.
    pub sent: bool,
    pub text: String,
}

impl fmt::Display for NetworkEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "id={} {} {}", self.id, one_line(&self.method), one_line(&shortened(&self.url, LISTED_URL_CHARS)))?;
        self.status.iter().try_for_each(|status| write!(f, " {status}"))?;
        match (&self.failure, self.duration_ms) {
            (Some(failure), _) => write!(f, " failed ({}) {}", one_line(failure), self.kind),
            (None, Some(ms)) => write!(f, " {} {ms} ms {} B", self.kind, self.bytes.unwrap_or(0)),
            // A page need not read an answer's body to its end.
            (None, None) if self.status.is_some() => write!(f, " {} open", self.kind),
            (None, None) => write!(f, " {} pending", self.kind),
        }?;
        f.write_str(if self.mocked { " (mocked)" } else { "" })?;
        self.message_count.iter().try_for_each(|count| write!(f, " messages={count}"))?;
        let way = |message: &StreamMessage| if message.sent { "sent" } else { "received" };
        self.messages.iter().try_for_each(|message| write!(f, "\n {} {}", way(message), quoted(&message.text)))
    }
}

/// One request with its headers and both bodies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub entry: NetworkEntry,
    pub request_headers: Vec<(String, String)>,
    pub request_body: Option<String>,
    pub response_headers: Vec<(String, String)>,
    pub response_body: Option<String>,
}

impl fmt::Display for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entry.fmt(f)?;
        let request = ("request", &self.request_headers, &self.request_body);
        for (side, headers, body) in [request, ("response", &self.response_headers, &self.response_body)] {
            write!(f, "\n{side}")?;
            headers.iter().try_for_each(|(name, value)| write!(f, "\n {}: {}", one_line(name), one_line(value)))?;
            body.iter().try_for_each(|body| write!(f, "\n body: {}", one_line(body)))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DownloadState {
    InProgress,
    Complete,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    pub url: String,
    pub state: DownloadState,
    /// Where the browser keeps the file, once it has decided.
    pub path: Option<String>,
    pub bytes: u64,
}

impl fmt::Display for Download {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "download {} ", quoted(&self.name))?;
        self.state.serialize(&mut *f)?;
        write!(f, ", {} bytes", self.bytes)?;
        match &self.path {
            Some(path) => write!(f, ", at {}", quoted(path)),
            None if self.state == DownloadState::InProgress && self.name.is_empty() => {
                f.write_str(", while the browser asks the person where to save it")
            }
            None => Ok(()),
        }
    }
}
