//! Why a provider or server gave no answer, sorted by what can be done about it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tabreins_protocol::quote::shortened;

const DETAIL_CHARS: usize = 400;
/// How providers say that a request does not fit: Anthropic, OpenAI, llama.cpp, vLLM, Gemini, xAI and Ollama.
const FULL: [&str; 9] = [
    "prompt is too long",
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "exceeds the maximum number of tokens",
    "maximum prompt length",
    "requires more system memory",
];
/// Most of these come as a 429, but no wait helps.
const NO_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "spend_limit",
    "usage_limit_exceeded",
    "credit_balance",
    "credit balance",
    "api usage limits",
    "insufficient balance",
];
const TOO_MANY_PICTURES: [&str; 4] = ["too much media", "many-image", "too many images", "number of images"];
const NO_TOOLS: [&str; 3] = ["does not support tools", "support tool use", "tool calling is not supported"];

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
    /// Nothing came in time.
    Silent,
    NoCredit,
    /// The key's organisation allows no calls from a browser.
    BrowsersForbidden,
    /// The server does not know the extension's `Origin`.
    OriginRefused,
    WorkspaceNeeded,
    TooManyPictures,
    NoTools,
    NoModels,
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

    /// Whether another model of the same provider may well do better.
    pub(crate) fn may_be_the_models(self) -> bool {
        matches!(self, Self::Refused | Self::NoTools | Self::RateLimited | Self::Overloaded | Self::ContextFull)
    }

    /// The key of the words for a provider's failure, in the extension's locales.
    pub fn message_key(self) -> &'static str {
        match self {
            Self::Unreachable | Self::Silent => "failureUnreachable",
            Self::Unauthorised => "failureUnauthorised",
            Self::RateLimited => "failureRateLimited",
            Self::Overloaded => "failureOverloaded",
            Self::Dropped => "failureDropped",
            Self::ContextFull | Self::TooManyPictures => "failureContextFull",
            Self::Garbled => "failureGarbled",
            Self::NoCredit => "failureNoCredit",
            Self::BrowsersForbidden => "failureBrowsersForbidden",
            Self::OriginRefused => "failureOriginRefused",
            Self::WorkspaceNeeded => "failureWorkspaceNeeded",
            Self::NoTools => "failureNoTools",
            Self::NoModels => "providerNoModels",
            Self::Refused => "failureRefused",
        }
    }
}

impl Failure {
    /// From the body of an HTTP error or, with no status, from an error inside a stream.
    pub(crate) fn of_answer(status: Option<u16>, body: &str, secret: &str) -> Self {
        let lower = body.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let kind = match status {
            Some(401) if says(&["cors requests are not allowed"]) => FailureKind::BrowsersForbidden,
            Some(403) if says(&["invalid origin", "origin header", "origin not"]) => FailureKind::OriginRefused,
            _ if status == Some(402) || says(&NO_CREDIT) => FailureKind::NoCredit,
            Some(401 | 403) => FailureKind::Unauthorised,
            // Gemini's answer to a wrong key.
            Some(400) if says(&["api key not valid", "valid api key"]) => FailureKind::Unauthorised,
            Some(400) if says(&["anthropic-workspace-id"]) => FailureKind::WorkspaceNeeded,
            Some(429) => FailureKind::RateLimited,
            _ if says(&TOO_MANY_PICTURES) => FailureKind::TooManyPictures,
            _ if says(&NO_TOOLS) => FailureKind::NoTools,
            _ if status == Some(413) || says(&FULL) => FailureKind::ContextFull,
            Some(408 | 500..) => FailureKind::Overloaded,
            None if says(&["rate_limit"]) => FailureKind::RateLimited,
            None if says(&["overloaded", "api_error", "server_error"]) => FailureKind::Overloaded,
            _ => FailureKind::Refused,
        };
        let words = words_in(body);
        let words = if secret.is_empty() { words } else { words.replace(secret, "…") };
        let status_line = status.map(|status| format!("HTTP {status}")).unwrap_or_default();
        let detail = format!("{status_line} {}", shortened(&words, DETAIL_CHARS));
        Self { status, ..kind.with(detail.trim()) }
    }

    pub(crate) fn mentions(&self, word: &str) -> bool {
        self.detail.to_lowercase().contains(word)
    }

    /// The key of the words for an MCP server's failure. They take the server's name and the detail.
    pub fn server_message_key(&self) -> &'static str {
        match self.kind {
            FailureKind::Unauthorised => "serverTokenRefused",
            FailureKind::Silent => "serverSilent",
            _ => "serverFailed",
        }
    }
}

/// What a person would read of an error: its message, or the title of a proxy's page.
fn words_in(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    // Gemini puts its error in a list.
    let json = json.get(0).unwrap_or(&json);
    let places =
        [&json["error"]["message"], &json["error_description"], &json["error"], &json["message"], &json["detail"]];
    let words = places.into_iter().find_map(Value::as_str).unwrap_or(body).trim();
    // Its offsets are those of `words`.
    let lower = words.to_ascii_lowercase();
    let Some(page) =
        ["<!doctype", "<html"].into_iter().find_map(|it| lower.find(it)).or(lower.starts_with('<').then_some(0))
    else {
        return words.to_owned();
    };
    let inside = |tag: &str| {
        let opened = lower.find(tag)?;
        let start = opened + lower[opened..].find('>')? + 1;
        words[start..].split('<').next()
    };
    let title = inside("<title").or_else(|| inside("<h1")).unwrap_or_default();
    words[..page].split_whitespace().chain(title.split_whitespace()).collect::<Vec<_>>().join(" ")
}
