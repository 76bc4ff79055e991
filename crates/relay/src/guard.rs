//! Who may use a port on this machine. Any web page can send requests to one, and so can the machine's other users.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tabreins_link::same_token;

pub struct Guard {
    pub token: String,
    /// The names that the server goes by. A page that has rebound its own name to this address gives that instead.
    pub hosts: Vec<String>,
    /// The pages that may call. Programs send no `Origin`.
    pub origins: Vec<String>,
}

impl Guard {
    /// For programs on this machine, and no page.
    pub fn loopback(token: String) -> Self {
        Self { token, hosts: ["127.0.0.1", "localhost", "[::1]"].map(Into::into).into(), origins: Vec::new() }
    }

    fn is_own_host(&self, host: &HeaderValue) -> bool {
        let named = |authority: Authority| self.hosts.iter().any(|own| own.eq_ignore_ascii_case(authority.host()));
        Authority::try_from(host.as_bytes()).is_ok_and(named)
    }

    fn holds_token(&self, request: &Request) -> bool {
        let header = request.headers().get(AUTHORIZATION).and_then(|header| header.to_str().ok()?.split_once(' '));
        let mut query = url::form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        header.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && same_token(token.trim(), &self.token)
        }) || query.any(|(name, token)| name == "token" && same_token(&token, &self.token))
    }
}

/// Middleware for every route: checks `Host` and `Origin`.
pub async fn refuse_web_pages(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    if !headers.get(HOST).is_some_and(|host| guard.is_own_host(host)) {
        let advice = format!("The Host header must name one of: {}.\n", guard.hosts.join(", "));
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    if headers.get(ORIGIN).is_some_and(|origin| guard.origins.iter().all(|allowed| origin != allowed)) {
        return (StatusCode::FORBIDDEN, "Web pages may not call this port. Send no Origin header.\n").into_response();
    }
    next.run(request).await
}

/// Middleware for the routes that tell or do anything.
pub async fn require_token(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    if guard.holds_token(&request) {
        return next.run(request).await;
    }
    let advice = "Give the token that was printed at the start, as ?token= or as Authorization: Bearer.\n";
    (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
}
