//! A connection to the extension's router that is known to answer, and the relay's own questions on it.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tabreins_link::{AgentSession, CdpStream};
use tabreins_protocol::{ErrorCode, ToolError};

const ANSWER_TIME: Duration = Duration::from_secs(15);

pub struct RouterClient(pub CdpStream);

#[derive(Deserialize)]
#[serde(untagged)]
enum RouterAnswer<T> {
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

impl RouterClient {
    pub async fn to(session: &AgentSession) -> Result<Self, ToolError> {
        Ok(Self::with_version(session).await?.0)
    }

    pub async fn with_version(session: &AgentSession) -> Result<(Self, Version), ToolError> {
        let router = Self(session.cdp().await?);
        let version = router.ask("Browser.getVersion", json!({})).await?;
        Ok((router, version.map_err(|refusal| ErrorCode::NoBrowser.with(refusal))?))
    }

    /// The inner error is the router's refusal. A client that has attached to nothing hears no events.
    pub async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<Result<T, String>, ToolError> {
        self.0.send(json!({"id": 1, "method": method, "params": params}).to_string()).await?;
        let late = |_| ErrorCode::Timeout.with(format!("the browser did not answer {method} in time. Connect again."));
        let text = tokio::time::timeout(ANSWER_TIME, self.0.receive()).await.map_err(late)??;
        let unreadable = |error| ErrorCode::Internal.with(format!("the answer to {method} cannot be read: {error}."));
        match serde_json::from_str(&text).map_err(unreadable)? {
            RouterAnswer::Given { result } => Ok(Ok(result)),
            RouterAnswer::Refused { error } => Ok(Err(error.message)),
        }
    }
}
