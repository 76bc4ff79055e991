//! Agents and browsers on different machines. A browser dials the hub and stays; an agent's token leads to the one
//! browser that was paired with it. The hub authenticates and carries messages, and the browser's gate judges them.

mod admission;
mod agents;
mod browsers;
mod client;
mod connected;
mod credentials;
mod dial;
pub mod grid;
mod listener;
mod mcp;
pub mod pairing_store;
mod slow_answer;
mod throttle;
mod tunnel;

use std::fmt::Display;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use chrono::{SecondsFormat, Utc};
use serde_json::json;
use tabreins_link::{Home, setup::Bundle};
use tabreins_protocol::ErrorCode;
use tabreins_protocol::hub::{BROWSER_ROUTE, HubAddress};
use tokio_util::sync::CancellationToken;

pub use crate::client::{HubClient, TOKEN_VARIABLE};
use crate::connected::ConnectedBrowsers;
use crate::listener::HubListener;
use crate::mcp::HttpSessions;
use crate::pairing_store::PairingStore;
use crate::throttle::Throttle;

/// How long a connection outlives its revocation. A new request is checked against the register itself.
const SWEEP_EVERY: Duration = Duration::from_millis(100);

/// What every route works with.
struct Hub {
    pairing_store: PairingStore,
    connected: ConnectedBrowsers,
    guesses: Mutex<Throttle>,
    /// Whether comings and goings are logged, and not only refusals.
    verbose: bool,
    closing: CancellationToken,
}

impl Hub {
    fn new(pairing_store: PairingStore, verbose: bool) -> Arc<Self> {
        let closing = CancellationToken::new();
        Arc::new(Self {
            pairing_store,
            connected: ConnectedBrowsers::new(closing.clone()),
            guesses: Mutex::default(),
            verbose,
            closing,
        })
    }

    fn note(&self, event: impl Display) {
        if self.verbose {
            log(event);
        }
    }

    fn door_for_browsers(self: &Arc<Self>) -> Router {
        Router::new().route(BROWSER_ROUTE, get(browsers::upgrade)).with_state(self.clone())
    }
}

pub struct HubOptions {
    pub listen: SocketAddr,
    /// The PEM files of the certificate chain and of its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// What others call the hub, where that is not the address it listens at.
    pub public: Option<HubAddress>,
}

/// A hub that has its port.
pub struct BoundHub {
    listener: HubListener,
    address: HubAddress,
}

impl BoundHub {
    pub async fn open(HubOptions { listen, tls, public }: HubOptions) -> anyhow::Result<Self> {
        if tls.is_none() && !listen.ip().is_loopback() {
            let way_out = "Give --tls-cert and --tls-key, or listen on 127.0.0.1 and reach it through a tunnel.";
            let cause = format!("{} is reachable from other machines, so the hub needs TLS there.", listen.ip());
            return Err(ErrorCode::InvalidArgument.with(cause).and(way_out).into());
        }
        let tls = tls.map(|(chain, key)| listener::tls_from_files(&chain, &key)).transpose()?;
        let listener = HubListener::bind(listen, tls).await;
        let listener = listener.with_context(|| format!("cannot listen on {listen} (--port chooses another)"))?;
        let address = public.map_or_else(|| listener.address(), Ok)?;
        Ok(Self { listener, address })
    }

    pub fn address(&self) -> &HubAddress {
        &self.address
    }

    /// Serves until `asked_to_end`, and then until the calls that were open have been told.
    pub async fn serve(self, home: Home, bundle: Bundle, asked_to_end: impl Future<Output = ()>) {
        let hub = Hub::new(PairingStore::of(&home), true);
        let sessions = Arc::new(HttpSessions::new(hub.clone(), home, bundle));
        // Under TLS the certificate already says which names are the hub's.
        let own_name = (!self.listener.has_tls()).then_some(self.address);
        let health = json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}).to_string();
        let routes = Router::new()
            .route("/mcp", post(mcp::post).with_state(sessions.clone()))
            .route(agents::ROUTE, get(agents::upgrade).with_state(hub.clone()))
            .route_layer(from_fn_with_state(hub.clone(), admission::require_token))
            .route("/health", get(([(CONTENT_TYPE, "application/json")], health)))
            .merge(hub.door_for_browsers())
            .layer(from_fn_with_state(Arc::new(own_name), admission::refuse_web_pages));
        let sweep = async {
            loop {
                tokio::time::sleep(SWEEP_EVERY).await;
                hub.pairing_store.revoked().iter().for_each(|id| hub.connected.dismiss(id));
                sessions.drop_idle();
            }
        };
        let run = async {
            tokio::select! { () = asked_to_end => {}, () = sweep => {} }
            hub.closing.cancel();
        };
        tokio::join!(run, self.listener.serve(routes, hub.closing.clone()));
        log("stopped");
    }
}

/// One line on standard error. It never holds a credential, an argument or page content.
fn log(event: impl Display) {
    let line = format!("{} {event}\n", Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
