//! MCP over Streamable HTTP. A token is one session, and each request stands alone, so a client need not notice
//! that the hub has restarted.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::model::ErrorCode;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tabreins_link::{AgentSession, Files, Home, random_id, setup::Bundle};
use tabreins_mcp::{Dialect, LocalDeps, Server, tidy_call};
use tabreins_protocol::limits;
use tabreins_protocol::wire::{Door, SessionSpec};
use tokio_util::sync::CancellationToken;

use crate::agents::OwnBrowser;
use crate::pairing_store::Pairing;
use crate::{Hub, lock, slow_answer};

/// Above the limit on a call's arguments, so that a call which just passes that is still answered as a call.
const BODY_BYTES: usize = 2 * limits::MESSAGE_BYTES;
/// After this the hub lets go of a session. The browser keeps it for as long as any named session.
const IDLE_TIME: Duration = Duration::from_secs(120);
/// It only tells apart the request numbers of clients that share a token, so any value is accepted.
const CLIENT_HEADER: &str = "mcp-session-id";

pub struct HttpSessions {
    hub: Arc<Hub>,
    home: Home,
    bundle: Bundle,
    by_pairing: Mutex<HashMap<String, HttpSession>>,
}

struct HttpSession {
    server: Arc<Server>,
    used_at: Instant,
    /// By client and request number. Clients before the 2026 revision cancel with a request of its own.
    open: HashMap<(Option<HeaderValue>, String), Weak<CancellationToken>>,
}

impl HttpSessions {
    pub fn new(hub: Arc<Hub>, home: Home, bundle: Bundle) -> Self {
        Self { hub, home, bundle, by_pairing: Mutex::default() }
    }

    pub fn drop_idle(&self) {
        lock(&self.by_pairing).retain(|_, session| {
            session.open.retain(|_, call| call.strong_count() > 0);
            !session.open.is_empty() || session.used_at.elapsed() < IDLE_TIME
        });
    }

    fn begin(&self, Pairing { id, agent, .. }: &Pairing) -> HttpSession {
        let spec = SessionSpec { lasting: true, ..SessionSpec::new(Door::Mcp, id, agent) };
        let browser = Arc::new(OwnBrowser { hub: self.hub.clone(), pairing: id.clone() });
        let session = Arc::new(AgentSession::remote(browser, spec, Files::none()));
        let deps = LocalDeps { home: self.home.clone(), bundle: self.bundle };
        let server = Arc::new(Server::new(session, true, Dialect::Native, deps));
        HttpSession { server, used_at: Instant::now(), open: HashMap::new() }
    }

    /// The token's server, and what cancels this message for as long as it is held.
    fn admit(&self, pairing: &Pairing, client: Option<HeaderValue>, message: &Value) -> (Arc<Server>, Cancellation) {
        let mut sessions = lock(&self.by_pairing);
        let session = sessions.entry(pairing.id.clone()).or_insert_with(|| self.begin(pairing));
        session.used_at = Instant::now();
        let cancellation = Cancellation::default();
        if message["method"] == "tools/call" {
            session.open.insert((client, message["id"].to_string()), Arc::downgrade(&cancellation));
        } else if message["method"] == "notifications/cancelled"
            && let Some(call) = session.open.get(&(client, message["params"]["requestId"].to_string()))
            && let Some(call) = call.upgrade()
        {
            call.cancel();
        }
        (session.server.clone(), cancellation)
    }
}

type Cancellation = Arc<CancellationToken>;

pub async fn post(
    State(sessions): State<Arc<HttpSessions>>,
    Extension(pairing): Extension<Pairing>,
    request: Request,
) -> Response {
    let (mut head, body) = request.into_parts();
    let message = match read(body).await {
        Ok(message) => message,
        Err(Unusable { status, id, code, advice }) => {
            let error = json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": advice}});
            return (status, [(CONTENT_TYPE, "application/json")], error.to_string()).into_response();
        }
    };
    let (server, cancellation) = sessions.admit(&pairing, head.headers.get(CLIENT_HEADER).cloned(), &message);
    // The handler keeps the request's head until it ends.
    head.extensions.insert(cancellation.clone());
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(BODY_BYTES)
        .with_cancellation_token(CancellationToken::clone(&cancellation));
    let service =
        StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    let request = Request::from_parts(head, Body::from(message.to_string()));
    let mut response = slow_answer::in_time(async move {
        let response = service.handle(request).await;
        if cancellation.is_cancelled() { StatusCode::ACCEPTED.into_response() } else { response.into_response() }
    })
    .await;
    if message["method"] == "initialize"
        && let Ok(client) = HeaderValue::try_from(random_id())
    {
        response.headers_mut().insert(CLIENT_HEADER, client);
    }
    response
}

struct Unusable {
    status: StatusCode,
    id: Value,
    code: ErrorCode,
    advice: String,
}

async fn read(body: Body) -> Result<Value, Unusable> {
    let unusable = |status, code, advice: String| Unusable { status, id: Value::Null, code, advice };
    let bytes = to_bytes(body, BODY_BYTES).await.map_err(|_| {
        let advice = "too_large: a message may be 10 MB at most.".into();
        unusable(StatusCode::PAYLOAD_TOO_LARGE, ErrorCode::INVALID_REQUEST, advice)
    })?;
    let mut message: Value = serde_json::from_slice(&bytes).map_err(|error| {
        let advice = format!("invalid_argument: the body cannot be read as JSON ({error}).");
        unusable(StatusCode::BAD_REQUEST, ErrorCode::PARSE_ERROR, advice)
    })?;
    if message["method"] == "tools/call"
        && let Err(advice) = tidy_call(&mut message)
    {
        let refusal = unusable(StatusCode::OK, ErrorCode::INVALID_PARAMS, advice.into());
        return Err(Unusable { id: message["id"].take(), ..refusal });
    }
    Ok(message)
}
