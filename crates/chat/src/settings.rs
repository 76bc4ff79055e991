//! What the person sets for the chat. Nothing here has `Debug`, because it holds their keys.

use serde::{Deserialize, Serialize};
use url::{Host, Url};

pub use crate::providers::Service;

const USUAL_STEPS: u32 = 50;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatSettings {
    pub provider: Option<Provider>,
    /// How often the model is asked for one message of the person's.
    pub most_steps: u32,
    pub servers: Vec<McpServer>,
}

impl Default for ChatSettings {
    fn default() -> Self {
        Self { provider: None, most_steps: USUAL_STEPS, servers: Vec::new() }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provider {
    #[serde(rename = "api")]
    pub service: Service,
    /// As [`Service::address`] gives it.
    pub address: String,
    pub key: String,
    /// Anthropic wants it with a key that belongs to no single workspace.
    pub workspace: String,
    pub model: String,
    /// The model that answered when the person connected.
    pub answered: String,
    /// As the provider last listed them.
    pub models: Vec<String>,
}

/// An MCP server, reached by Streamable HTTP.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct McpServer {
    pub name: String,
    pub url: String,
    pub token: String,
}

/// Without a scheme, this computer and bare IP addresses get http, and all else https.
pub fn web_address(written: &str) -> Option<Url> {
    let written = written.trim();
    let mut url =
        Url::parse(&if written.contains("://") { written.into() } else { format!("http://{written}") }).ok()?;
    let is_named = matches!(url.host()?, Host::Domain(name) if name.rsplit('.').next() != Some("localhost"));
    if is_named && !written.contains("://") {
        url.set_scheme("https").ok()?;
    }
    url.set_fragment(None);
    let has_no_login = url.username().is_empty() && url.password().is_none();
    (matches!(url.scheme(), "http" | "https") && has_no_login).then_some(url)
}

/// A key as pasted, or `None` if a header could not hold it.
pub fn secret(written: &str) -> Option<String> {
    let written = written.trim();
    let key = written.strip_prefix("Bearer ").unwrap_or(written).trim();
    key.bytes().all(|byte| byte.is_ascii_graphic()).then(|| key.to_owned())
}
