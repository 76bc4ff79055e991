//! The page bridge's public protocol: what a web app may ask, and the shapes of the answers.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned, de::Error};
use serde_json::Value;
use tabreins_protocol::{
    ErrorCode, TabId, ToolError, limits,
    outcome::Base64,
    quote::{quoted, shortened},
};

use super::failure::BridgeError;
use crate::Result;

pub const VERSION: u32 = 1;
const MOST_TABS: usize = 50;
const TYPES: &str = "PING, LIST_TABS, GET_TAB_INFO, EXTRACT_CURRENT_PAGE, EXTRACT_TAB, CAPTURE_SCREENSHOT, \
    CAPTURE_FULL_PAGE, CAPTURE_MULTI_TAB, EXECUTE_SCRIPT, CANCEL";

/// Only the client that made a request can cancel it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestKey {
    pub client_id: Value,
    pub request_id: Value,
}

#[derive(Debug, PartialEq)]
pub enum BridgeOp {
    Ping,
    Cancel(Cancel),
    ListTabs,
    GetTabInfo,
    ExtractCurrentPage,
    ExtractTab(OneTab),
    CaptureScreenshot(OneTab),
    CaptureFullPage(FullPage),
    CaptureMultiTab(ManyTabs),
    ExecuteScript(Script),
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cancel {
    pub request_id: Value,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OneTab {
    #[serde(deserialize_with = "tab_id")]
    pub tab_id: TabId,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FullPage {
    #[serde(deserialize_with = "tab_id")]
    pub tab_id: TabId,
    pub options: Option<FullPageOptions>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FullPageOptions {
    pub max_screenshots: Option<std::num::NonZeroUsize>,
}

#[derive(Debug, PartialEq, Deserialize)]
pub struct ManyTabs {
    pub tabs: Vec<TabToCapture>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TabToCapture {
    #[serde(deserialize_with = "tab_id")]
    pub tab_id: TabId,
    #[serde(default, deserialize_with = "mode")]
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Dom,
    Ocr,
    FullOcr,
    #[default]
    Auto,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    #[serde(deserialize_with = "tab_id")]
    pub tab_id: TabId,
    pub code: String,
    pub action: Option<String>,
}

/// An id that has been through a form or an attribute is a string.
fn tab_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TabId, D::Error> {
    let written = match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        other => other.to_string(),
    };
    written.trim().parse().map(TabId).map_err(|_| D::Error::custom("`tabId` must be an id from LIST_TABS"))
}

fn mode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mode, D::Error> {
    let Some(written) = Option::<String>::deserialize(deserializer)? else { return Ok(Mode::default()) };
    Mode::deserialize(Value::from(written.trim().to_lowercase().replace('_', "-"))).map_err(D::Error::custom)
}

pub fn parse(text: &str) -> Result<(RequestKey, BridgeOp)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct AppEnvelope {
        client_id: Value,
        request_id: Value,
        version: Option<Value>,
        r#type: String,
        payload: Option<Value>,
    }
    if text.len() > limits::MESSAGE_BYTES {
        return Err(ErrorCode::TooLarge.with("a request may be 10 MB at most."));
    }
    let envelope: AppEnvelope = serde_json::from_str(text).map_err(|cause| unreadable("the request", &cause))?;
    if envelope.version.is_some_and(|version| version != VERSION && version.as_str() != Some(&VERSION.to_string())) {
        return Err(ErrorCode::InvalidArgument.with(format!("this bridge speaks version {VERSION} only.")));
    }
    let (kind, given) = (envelope.r#type.trim().to_uppercase(), envelope.payload);
    let operation = match kind.as_str() {
        "PING" => BridgeOp::Ping,
        "CANCEL" => BridgeOp::Cancel(payload(given)?),
        "LIST_TABS" => BridgeOp::ListTabs,
        "GET_TAB_INFO" => BridgeOp::GetTabInfo,
        "EXTRACT_CURRENT_PAGE" => BridgeOp::ExtractCurrentPage,
        "EXTRACT_TAB" => BridgeOp::ExtractTab(payload(given)?),
        "CAPTURE_SCREENSHOT" => BridgeOp::CaptureScreenshot(payload(given)?),
        "CAPTURE_FULL_PAGE" => BridgeOp::CaptureFullPage(payload(given)?),
        "CAPTURE_MULTI_TAB" => BridgeOp::CaptureMultiTab(payload(given)?),
        "EXECUTE_SCRIPT" => BridgeOp::ExecuteScript(payload(given)?),
        _ => {
            let named = quoted(&shortened(&kind, 60));
            return Err(ErrorCode::InvalidArgument.with(format!("there is no type {named}. These exist: {TYPES}.")));
        }
    };
    match &operation {
        BridgeOp::CaptureMultiTab(many) if many.tabs.len() > MOST_TABS => {
            Err(ErrorCode::TooLarge.with(format!("one request captures {MOST_TABS} tabs at most. Split it.")))
        }
        BridgeOp::ExecuteScript(script) if script.code.len() > limits::SCRIPT_BYTES => {
            Err(ErrorCode::TooLarge.with("a script may be 1 MB at most."))
        }
        _ => Ok((RequestKey { client_id: envelope.client_id, request_id: envelope.request_id }, operation)),
    }
}

fn payload<T: DeserializeOwned>(given: Option<Value>) -> Result<T> {
    serde_json::from_value(given.unwrap_or_else(|| serde_json::json!({})))
        .map_err(|cause| unreadable("the payload", &cause))
}

fn unreadable(what: &str, cause: &serde_json::Error) -> ToolError {
    ErrorCode::InvalidArgument.with(format!("{what} cannot be read: {}.", shortened(&cause.to_string(), 200)))
}

/// What the app hears about a request: any number of `Progress`, then one `Response`.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "UPPERCASE")]
pub enum AppReply {
    Progress {
        payload: StepProgress,
    },
    /// One more item of a list in the response's payload. The shim keeps these, for when the port drops first.
    Partial {
        list: &'static str,
        item: Value,
    },
    Response {
        success: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        payload: Option<Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<BridgeError>,
    },
}

impl From<Result<Value, BridgeError>> for AppReply {
    fn from(result: Result<Value, BridgeError>) -> Self {
        let (payload, error) = result.map_or_else(|error| (None, Some(error)), |payload| (Some(payload), None));
        Self::Response { success: error.is_none(), payload, error }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StepProgress {
    pub step: usize,
    pub total: usize,
    pub tab_id: TabId,
    pub message: String,
}

pub fn data_url(png: &Base64) -> String {
    format!("data:image/png;base64,{}", png.0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn asked(kind: &str, payload: Value) -> Result<BridgeOp> {
        let request = json!({"clientId": "c", "requestId": 1, "version": 1, "type": kind, "payload": payload});
        parse(&request.to_string()).map(|(_, operation)| operation)
    }

    #[test]
    fn loosely_written_requests_work_like_clean_ones() {
        let clean = asked("CAPTURE_MULTI_TAB", json!({"tabs": [{"tabId": 7, "mode": "full-ocr"}, {"tabId": 8}]}));
        let loose = json!({"tabs": [{"tabId": " 7", "mode": "FULL_OCR"}, {"tabId": 8, "mode": null}]});
        assert_eq!(asked(" capture_multi_tab", loose).unwrap(), clean.unwrap());
    }

    #[test]
    fn a_refusal_names_what_is_wrong() {
        let refusal = |kind, payload| asked(kind, payload).unwrap_err().message;
        assert!(refusal("EXTRACT_TAB", Value::Null).contains("tabId"));
        assert!(refusal("EXTRACT_TAB", json!({"tabId": 1.5})).contains("tabId"));
        assert!(refusal("CAPTURE_MULTI_TAB", json!({"tabs": [{"tabId": 1, "mode": "x"}]})).contains("full-ocr"));
        assert!(refusal("EXTRACT", Value::Null).contains("EXTRACT_TAB"));
        assert!(refusal("EXECUTE_SCRIPT", json!({"tabId": 1, "code": "1".repeat(1_000_001)})).contains("1 MB"));
    }
}
