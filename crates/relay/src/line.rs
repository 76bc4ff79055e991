//! A connection to the extension's router that is known to answer, and the relay's own questions on it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabreins_link::{CdpLine, Session};
use tabreins_protocol::{ErrorCode, ToolError};

const ANSWER_TIME: Duration = Duration::from_secs(15);

pub struct Line(pub CdpLine);

#[derive(Deserialize)]
#[serde(untagged)]
enum Answer<T> {
    Given { result: T },
    Refused { error: Refusal },
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub product: String,
    pub protocol_version: String,
    pub user_agent: String,
}

impl Line {
    pub async fn to(session: &Session) -> Result<Self, ToolError> {
        Ok(Self::with_version(session).await?.0)
    }

    pub async fn with_version(session: &Session) -> Result<(Self, Version), ToolError> {
        let line = Self(session.cdp().await?);
        let version = line.ask("Browser.getVersion", json!({})).await?;
        Ok((line, version.map_err(|refusal| ErrorCode::NoBrowser.with(refusal))?))
    }

    /// The inner error is the router's refusal. A line that has attached to nothing hears no events.
    pub async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<Result<T, String>, ToolError> {
        let outdated =
            || ErrorCode::Unsupported.with("the extension does not relay. Update it, then run `tabreins doctor`.");
        self.0.send(json!({"id": 1, "method": method, "params": params}).to_string()).await?;
        let text = tokio::time::timeout(ANSWER_TIME, self.0.receive()).await.map_err(|_| outdated())??;
        match serde_json::from_str(&text).map_err(|_| outdated())? {
            Answer::Given { result } => Ok(Ok(result)),
            Answer::Refused { error } => Ok(Err(error.message)),
        }
    }
}
