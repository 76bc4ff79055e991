//! The providers that are offered by name, and where each is found.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::settings::web_address;

const OLLAMA_PORT: u16 = 11434;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    #[default]
    Anthropic,
    #[serde(rename = "openai-responses")]
    OpenAi,
    Gemini,
    Mistral,
    DeepSeek,
    OpenRouter,
    Ollama,
    LmStudio,
    LlamaCpp,
    /// Any other server that speaks OpenAI's Chat Completions.
    #[serde(rename = "openai")]
    Compatible,
}

/// The shape of requests and replies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Messages,
    Responses,
    Completions,
    Ollama,
}

impl Service {
    /// Each with its name and its usual address.
    const NAMED: [(Self, &str, &str); 9] = [
        (Self::Anthropic, "Anthropic", "https://api.anthropic.com"),
        (Self::OpenAi, "OpenAI", "https://api.openai.com/v1"),
        (Self::Gemini, "Google Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
        (Self::Mistral, "Mistral", "https://api.mistral.ai/v1"),
        (Self::DeepSeek, "DeepSeek", "https://api.deepseek.com/v1"),
        (Self::OpenRouter, "OpenRouter", "https://openrouter.ai/api/v1"),
        (Self::Ollama, "Ollama", "http://localhost:11434"),
        (Self::LmStudio, "LM Studio", "http://localhost:1234/v1"),
        (Self::LlamaCpp, "llama.cpp", "http://localhost:8080/v1"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NAMED.into_iter().map(|(service, ..)| service).chain([Self::Compatible])
    }

    /// As it is stored.
    pub fn id(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|(service, ..)| *service == self).map(|(_, name, _)| name)
    }

    pub fn usual_address(self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|(service, ..)| *service == self).map(|(.., address)| address)
    }

    /// The address under which the API's routes lie, from any of the forms in which its docs give it.
    pub fn address(self, written: &str) -> Option<String> {
        let mut url = web_address(if written.trim().is_empty() { self.usual_address()? } else { written })?;
        let routes = ["/chat/completions", "/responses", "/messages", "/models"];
        let path = without_ending(url.path().trim_end_matches('/'), &routes);
        let path = match self.format() {
            Format::Ollama => without_ending(path, &["/v1", "/api", "/api/chat"]).to_owned(),
            Format::Messages if !path.ends_with("/v1") => format!("{path}/v1"),
            _ if path.is_empty() => self.usual_path(),
            _ => path.to_owned(),
        };
        url.set_path(&path);
        url.query().is_none().then(|| url.as_str().trim_end_matches('/').to_owned())
    }

    fn usual_path(self) -> String {
        self.usual_address().and_then(web_address).map_or("/v1".into(), |usual| usual.path().into())
    }

    /// A compatible server at the address of a named provider is that provider, and needs the same care.
    pub(super) fn at(self, address: &str) -> Self {
        let Some(url) = Url::parse(address).ok().filter(|_| self == Self::Compatible) else { return self };
        if url.port() == Some(OLLAMA_PORT) {
            return Self::Ollama;
        }
        let is_there = |usual: &str| web_address(usual).is_some_and(|usual| usual.origin() == url.origin());
        Self::all().find(|service| service.usual_address().is_some_and(is_there)).unwrap_or(self)
    }

    pub(super) fn format(self) -> Format {
        match self {
            Self::Anthropic => Format::Messages,
            Self::OpenAi => Format::Responses,
            Self::Ollama => Format::Ollama,
            _ => Format::Completions,
        }
    }

    /// Such a server refuses an `Origin` to keep web pages out. A hosted provider is told that a browser calls, because
    /// an organisation may forbid just that.
    pub(super) fn is_self_hosted(self) -> bool {
        matches!(self, Self::Ollama | Self::LmStudio | Self::LlamaCpp | Self::Compatible)
    }
}

fn without_ending<'a>(path: &'a str, endings: &[&str]) -> &'a str {
    endings.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}
