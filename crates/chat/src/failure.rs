//! Why a provider or server gave no answer, sorted by what can be done about it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabreins_protocol::quote::shortened;

const DETAIL_CHARS: usize = 400;
/// How Anthropic, OpenAI, llama.cpp and vLLM say that a request does not fit.
const FULL: [&str; 6] =
    ["prompt is too long", "context_length", "context length", "context size", "context window", "context limit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Unreachable,
    Unauthorised,
    RateLimited,
    Overloaded,
    Dropped,
    ContextFull,
    Garbled,
    #[serde(other)]
    Refused,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    /// The other side's own words.
    pub detail: String,
    #[serde(skip)]
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
}

impl FailureKind {
    pub fn with(self, detail: impl Into<String>) -> Failure {
        Failure { kind: self, detail: detail.into(), status: None, retry_after: None }
    }

    /// Whether the same request may well work a moment later.
    pub(crate) fn passes(self) -> bool {
        matches!(self, Self::RateLimited | Self::Overloaded | Self::Dropped)
    }
}

impl Failure {
    /// From the body of an HTTP error or, with no status, from an error inside a stream.
    pub(crate) fn of_answer(status: Option<u16>, body: &str, secret: &str) -> Self {
        let lower = body.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let kind = match status {
            Some(401 | 403) => FailureKind::Unauthorised,
            _ if says(&["insufficient_quota"]) => FailureKind::Refused,
            Some(429) => FailureKind::RateLimited,
            _ if status == Some(413) || says(&FULL) => FailureKind::ContextFull,
            Some(408 | 500..) => FailureKind::Overloaded,
            None if says(&["rate_limit"]) => FailureKind::RateLimited,
            None if says(&["overloaded", "api_error", "server_error"]) => FailureKind::Overloaded,
            _ => FailureKind::Refused,
        };
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let message = [&json["error"]["message"], &json["error"], &json["message"]].into_iter().find_map(Value::as_str);
        let words = message.unwrap_or(body).trim();
        let words = if secret.is_empty() { words.to_owned() } else { words.replace(secret, "…") };
        let status_line = status.map(|status| format!("HTTP {status}")).unwrap_or_default();
        let detail = format!("{status_line} {}", shortened(&words, DETAIL_CHARS));
        Self { status, ..kind.with(detail.trim()) }
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.detail.to_lowercase().contains(word)
    }
}
