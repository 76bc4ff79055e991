//! Which requests get in. Every refusal is logged.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderName, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tabreins_protocol::hub::{BROWSER_ROUTE, HubAddress, Trouble, is_loopback, shown_name};
use url::Url;

use crate::listener::Peer;
use crate::{Hub, log};

const EXTENSION_SCHEMES: [&str; 2] = ["chrome-extension://", "moz-extension://"];

/// The state is the hub's name, if `Host` is to be checked: a page that has rebound its own name gives that instead.
pub async fn refuse_web_pages(State(own): State<Arc<Option<HubAddress>>>, request: Request, next: Next) -> Response {
    let is_for_browsers = request.uri().path() == BROWSER_ROUTE;
    let is_extension = |origin: &str| is_for_browsers && EXTENSION_SCHEMES.iter().any(|it| origin.starts_with(it));
    let host = header(&request, HOST).unwrap_or_default();
    // The hub serves no page, so its own address on loopback is no page's. Some MCP clients send it.
    let is_own = |origin: &str| {
        !is_for_browsers && origin == format!("http://{host}") && Url::parse(origin).is_ok_and(|url| is_loopback(&url))
    };
    if let Some(origin) = header(&request, ORIGIN).filter(|origin| !is_extension(origin) && !is_own(origin)) {
        log_refusal(&request, &format!("foreign_origin {}", shown_name(&origin)));
        return (StatusCode::FORBIDDEN, "Web pages may not call a hub. Send no Origin header.\n").into_response();
    }
    let names = |own: &HubAddress| {
        Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url) || url.host() == own.url().host())
    };
    if !own.iter().all(names) {
        log_refusal(&request, &format!("foreign_host {}", shown_name(&host)));
        let advice = "The hub does not go by this name. Behind a proxy, start it with --url.\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    next.run(request).await
}

/// Hands the token's pairing on to the route.
pub async fn require_token(State(hub): State<Arc<Hub>>, mut request: Request, next: Next) -> Response {
    let authorization = header(&request, AUTHORIZATION).unwrap_or_default();
    let token = authorization.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    match hub.pairing_store.bearing(token.map_or("", |(_, token)| token.trim())) {
        Ok(pairing) => {
            request.extensions_mut().insert(pairing);
            next.run(request).await
        }
        Err(trouble) => {
            log_refusal(&request, &trouble.to_string());
            let cause = match trouble {
                Trouble::Revoked => "This token's pairing was revoked.",
                Trouble::ExpiredCode => "This token's pairing code ran out before anyone confirmed it.",
                _ => "The request has no Authorization: Bearer token that this hub knows.",
            };
            let advice = format!("{cause} `tabreins hub pair NAME` on the hub's machine makes a new one.\n");
            (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], advice).into_response()
        }
    }
}

fn header(request: &Request, name: HeaderName) -> Option<String> {
    request.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

fn log_refusal(request: &Request, reason: &str) {
    if let Some(peer) = request.extensions().get::<Peer>() {
        log(format_args!("refused {} from {}: {reason}", shown_name(request.uri().path()), peer.address));
    }
}
