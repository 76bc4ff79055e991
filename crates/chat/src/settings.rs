//! What the person sets for the chat. Nothing here has `Debug`, because it holds their keys.

use serde::{Deserialize, Serialize};
use url::{Host, Url};

pub const ANTHROPIC_ADDRESS: &str = "https://api.anthropic.com";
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

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    Anthropic,
    OpenAi,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provider {
    pub api: Api,
    /// As [`Api::address`] gives it.
    pub address: String,
    pub key: String,
    pub model: String,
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

impl Api {
    /// The address under which the API's routes lie, from any of the forms in which its docs give it.
    pub fn address(self, written: &str) -> Option<String> {
        let is_usual = self == Self::Anthropic && written.trim().is_empty();
        let mut url = web_address(if is_usual { ANTHROPIC_ADDRESS } else { written })?;
        let path = url.path().trim_end_matches('/');
        let routes = ["/chat/completions", "/messages", "/models"];
        let path = routes.into_iter().find_map(|route| path.strip_suffix(route)).unwrap_or(path);
        let is_versioned = if self == Self::Anthropic { path.ends_with("/v1") } else { !path.is_empty() };
        let path = if is_versioned { path.to_owned() } else { format!("{path}/v1") };
        url.set_path(&path);
        url.query().is_none().then(|| url.into())
    }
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
