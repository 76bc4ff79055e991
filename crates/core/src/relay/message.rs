//! CDP messages. Only the members that are judged are parsed; the rest stays the text that it came as.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use tabreins_protocol::{ErrorCode, ToolError};

pub const NOTHING: &str = "{}";

/// A command's result as JSON text.
pub type CdpResult = Result<String, CdpError>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CdpCommand {
    #[serde(default)]
    pub id: i64,
    pub session_id: Option<String>,
    pub method: String,
    pub params: Option<RawObject>,
}

/// A JSON object, one level deep. A name that comes twice is kept once, so the browser reads what was judged.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RawObject(BTreeMap<String, Box<RawValue>>);

impl RawObject {
    /// A member of the wrong type is an error, since the browser might still make sense of it.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, CdpError> {
        let Some(member) = self.0.get(name) else { return Ok(None) };
        serde_json::from_str(member.get()).map_err(|error| CdpError::invalid(format!("{name}: {error}")))
    }

    pub fn need<T: DeserializeOwned>(&self, name: &str) -> Result<T, CdpError> {
        self.get(name)?.ok_or_else(|| CdpError::invalid(format!("{name} is missing")))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Ok(Some(true))
    }

    pub fn set(&mut self, name: &str, value: &(impl Serialize + ?Sized)) {
        self.0.extend(to_raw_value(value).map(|value| (name.to_owned(), value)));
    }

    /// Takes over those of these members that `other` has.
    pub fn adopt(&mut self, other: &Self, names: &[&str]) {
        self.0.extend(names.iter().filter_map(|name| Some((name.to_string(), other.0.get(*name)?.clone()))));
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|name, _| keep(name));
    }
}

impl fmt::Display for RawObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(self))
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T, CdpError> {
    serde_json::from_str(json).map_err(|error| CdpError::invalid(error.to_string()))
}

pub fn text(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CdpError {
    code: i32,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    /// Present when the refusal is ours and not the browser's.
    #[serde(skip)]
    pub ours: Option<ErrorCode>,
}

impl CdpError {
    fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None, ours: None }
    }

    /// The debugger passes a protocol error on as its JSON text.
    pub fn of_browser(said: String) -> Self {
        parse(&said).unwrap_or_else(|_| Self::new(-32000, said))
    }

    pub fn invalid(cause: impl fmt::Display) -> Self {
        Self::new(-32602, format!("Invalid parameters: {cause}"))
    }

    pub fn unreadable(cause: impl fmt::Display) -> Self {
        Self::new(-32700, format!("A message is a JSON object with an integer id and a method: {cause}"))
    }

    /// Clients know the next three by the browser's words, and recover from them.
    pub fn no_session() -> Self {
        Self::new(-32001, "Session with given id not found.")
    }

    pub fn no_target() -> Self {
        Self::new(-32602, "No target with given id found")
    }

    pub fn no_context() -> Self {
        Self::new(-32000, "Cannot find context with specified id")
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self { code: -32601, ..ErrorCode::Unsupported.with(message).into() }
    }
}

impl From<ToolError> for CdpError {
    fn from(error: ToolError) -> Self {
        Self { ours: Some(error.code), ..Self::new(-32000, error.to_string()) }
    }
}
