//! The HTTP routes by which clients find a browser and its tabs. They cover every session of this relay.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tabreins_protocol::ToolError;

use crate::Relay;
use crate::router_client::RouterClient;

pub struct HttpFailure(StatusCode, String);

impl From<ToolError> for HttpFailure {
    fn from(error: ToolError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl IntoResponse for HttpFailure {
    fn into_response(self) -> Response {
        (self.0, self.1 + "\n").into_response()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Targets {
    target_infos: Vec<ListedTarget>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedTarget {
    target_id: String,
    r#type: String,
    title: String,
    url: String,
}

pub fn routes() -> Router<Relay> {
    let activate = async |State(relay), Path(id)| command(relay, id, "Target.activateTarget", "Target activated").await;
    let close = async |State(relay), Path(id)| command(relay, id, "Target.closeTarget", "Target is closing").await;
    Router::new()
        .route("/extension/status", get(status))
        .route("/json/version", get(version))
        .route("/json/version/", get(version))
        .route("/json", get(list))
        .route("/json/list", get(list))
        .route("/json/list/", get(list))
        .route("/json/activate/{id}", get(activate).put(activate))
        .route("/json/close/{id}", get(close).put(close))
}

fn as_json(value: &Value) -> Response {
    ([(CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

async fn status(State(relay): State<Relay>) -> Response {
    as_json(&match RouterClient::to(relay.clients.browser()).await {
        Ok(_) => json!({"connected": true}),
        Err(error) => json!({"connected": false, "reason": error.to_string()}),
    })
}

async fn version(State(relay): State<Relay>) -> Result<Response, HttpFailure> {
    let (_, version) = RouterClient::with_version(relay.clients.browser()).await?;
    Ok(as_json(&json!({
        "Browser": version.product,
        "Protocol-Version": version.protocol_version,
        "User-Agent": version.user_agent,
        "webSocketDebuggerUrl": *relay.url,
    })))
}

async fn list(State(relay): State<Relay>) -> Result<Response, HttpFailure> {
    let describe = |ListedTarget { target_id, r#type, title, url }| {
        let socket = &*relay.url;
        json!({"id": target_id, "type": r#type, "title": title, "url": url, "description": "", "webSocketDebuggerUrl": socket})
    };
    let targets = survey(&relay).await?.into_iter().flat_map(|(_, targets)| targets);
    Ok(as_json(&targets.map(describe).collect()))
}

async fn command(relay: Relay, id: String, method: &str, done: &'static str) -> Result<&'static str, HttpFailure> {
    let holder = survey(&relay).await?.into_iter().find(|(_, targets)| targets.iter().any(|it| it.target_id == id));
    let unknown = || HttpFailure(StatusCode::NOT_FOUND, "No such target. /json/list has the ids.".into());
    let answer = holder.ok_or_else(unknown)?.0.ask::<IgnoredAny>(method, json!({"targetId": id})).await?;
    answer.map(|_| done).map_err(refused)
}

/// Each session's tabs. One that is on offer to all of them appears with the first.
async fn survey(relay: &Relay) -> Result<Vec<(RouterClient, Vec<ListedTarget>)>, HttpFailure> {
    let mut found: Vec<(RouterClient, Vec<ListedTarget>)> = Vec::new();
    for session in relay.clients.sessions() {
        let router = RouterClient::to(&session).await?;
        let Targets { mut target_infos } = router.ask("Target.getTargets", json!({})).await?.map_err(refused)?;
        target_infos.retain(|new| found.iter().flat_map(|(_, known)| known).all(|it| it.target_id != new.target_id));
        found.push((router, target_infos));
    }
    Ok(found)
}

fn refused(message: String) -> HttpFailure {
    HttpFailure(StatusCode::FORBIDDEN, message)
}
