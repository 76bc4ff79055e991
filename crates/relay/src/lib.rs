//! The relay door: a CDP endpoint on loopback. It authenticates and carries messages; the extension's router judges them.

mod clients;
mod discovery;
pub mod guard;
mod router_client;
mod socket;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::serve::ListenerExt;
pub use clients::Clients;
use guard::Guard;
use tabreins_link::{AgentSession, random_id};
use tabreins_protocol::wire::SessionSpec;
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::net::TcpListener;

pub struct BoundRelay {
    listener: TcpListener,
    guard: Arc<Guard>,
    relay: Relay,
}

/// What every route works with.
#[derive(Clone)]
struct Relay {
    url: Arc<str>,
    clients: Arc<Clients>,
}

impl BoundRelay {
    /// `browser` finds or launches the browser, and each client gets a session after the pattern of `spec`.
    pub async fn open(port: u16, browser: AgentSession, spec: SessionSpec) -> Result<Self, ToolError> {
        let taken = |error: io::Error| {
            let way_out = "If a gateway or another relay has that port, end it or choose another with --port.";
            ErrorCode::Unsupported.with(format!("cannot listen on 127.0.0.1:{port}: {error}.")).and(way_out)
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(taken)?;
        let (address, token) = (listener.local_addr().map_err(taken)?, random_id());
        let relay =
            Relay { url: format!("ws://{address}/cdp?token={token}").into(), clients: Clients::new(browser, spec) };
        Ok(Self { listener, guard: Arc::new(Guard::loopback(token)), relay })
    }

    /// What a client connects to, token included.
    pub fn url(&self) -> &str {
        &self.relay.url
    }

    pub fn clients(&self) -> Arc<Clients> {
        self.relay.clients.clone()
    }

    pub async fn serve(self) -> io::Result<()> {
        let Self { listener, guard, relay } = self;
        let clients = relay.clients.clone();
        let routes = Router::new()
            .route("/cdp", get(socket::upgrade))
            .merge(discovery::routes())
            .route_layer(from_fn_with_state(guard.clone(), guard::require_token))
            .route("/", get(async || "OK"))
            .layer(from_fn_with_state(guard, guard::refuse_web_pages))
            .with_state(relay);
        // Commands are small and wait for each other's answers, which Nagle's algorithm would hold up.
        let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap_or_default());
        tokio::join!(clients.warm_up(), axum::serve(listener, routes).into_future()).1
    }
}
