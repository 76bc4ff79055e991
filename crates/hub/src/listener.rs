//! The hub's port: TLS, a limit on connections, and an orderly end.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tabreins_protocol::hub::{HubAddress, OPENING_TIME};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_util::sync::CancellationToken;

use crate::dial::{Stream, ciphers};
use crate::log;

const CONNECTIONS: u32 = 4096;
/// How long a connection may go without a request.
const IDLE_TIME: Duration = Duration::from_secs(75);
const LAST_WORDS_TIME: Duration = Duration::from_secs(3);
/// After the system has refused a connection, as it does when the process has too many files open.
const RESPITE: Duration = Duration::from_secs(1);

/// Who is at the other end. A WebSocket holds on to this, and so counts as a connection.
#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    _permit: Arc<OwnedSemaphorePermit>,
}

pub fn tls(chain: Vec<CertificateDer<'static>>, key: PrivateKeyDer<'static>) -> anyhow::Result<TlsAcceptor> {
    let config = ServerConfig::builder_with_provider(ciphers()).with_safe_default_protocol_versions()?;
    Ok(Arc::new(config.with_no_client_auth().with_single_cert(chain, key)?).into())
}

pub fn tls_from_files(chain: &Path, key: &Path) -> anyhow::Result<TlsAcceptor> {
    let certificates = CertificateDer::pem_file_iter(chain).and_then(|found| found.collect::<Result<Vec<_>, _>>());
    let certificates = certificates.with_context(|| format!("--tls-cert {} is no PEM certificate", chain.display()))?;
    let key =
        PrivateKeyDer::from_pem_file(key).with_context(|| format!("--tls-key {} is no PEM key", key.display()))?;
    tls(certificates, key).context("--tls-cert and --tls-key must be a certificate and its own key")
}

pub struct HubListener {
    tcp: TcpListener,
    tls: Option<TlsAcceptor>,
}

impl HubListener {
    pub async fn bind(address: SocketAddr, tls: Option<TlsAcceptor>) -> io::Result<Self> {
        Ok(Self { tcp: TcpListener::bind(address).await?, tls })
    }

    pub fn has_tls(&self) -> bool {
        self.tls.is_some()
    }

    pub fn port(&self) -> io::Result<u16> {
        Ok(self.tcp.local_addr()?.port())
    }

    pub fn address(&self) -> anyhow::Result<HubAddress> {
        let (scheme, bound) = (if self.has_tls() { "https" } else { "http" }, self.tcp.local_addr()?);
        let name = if bound.ip().is_unspecified() { format!("localhost:{}", bound.port()) } else { bound.to_string() };
        Ok(format!("{scheme}://{name}").parse()?)
    }

    pub async fn serve(self, routes: Router, closing: CancellationToken) {
        let Self { tcp, tls } = self;
        let permits = Arc::new(Semaphore::new(CONNECTIONS as usize));
        let admit = async {
            while let Ok(permit) = permits.clone().acquire_owned().await {
                match tcp.accept().await {
                    Ok((stream, from)) => {
                        let peer = Peer { address: from.ip().to_canonical(), _permit: Arc::new(permit) };
                        tokio::spawn(serve_connection(stream, tls.clone(), peer, routes.clone(), closing.clone()));
                    }
                    Err(error) => {
                        log(format_args!("could not accept a connection: {error}"));
                        sleep(RESPITE).await;
                    }
                }
            }
        };
        closing.run_until_cancelled(admit).await;
        drop(tcp);
        let _ = timeout(LAST_WORDS_TIME, permits.acquire_many(CONNECTIONS)).await;
    }
}

async fn serve_connection(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    peer: Peer,
    routes: Router,
    closing: CancellationToken,
) {
    // Messages are small and wait for each other's answers, which Nagle's algorithm would hold up.
    let _ = stream.set_nodelay(true);
    match tls {
        None => speak_http(stream, peer, routes, closing).await,
        Some(tls) => match timeout(OPENING_TIME, tls.accept(stream)).await {
            Ok(Ok(secured)) => speak_http(secured, peer, routes, closing).await,
            Ok(Err(error)) => log(format_args!("no TLS with {}: {error}", peer.address)),
            Err(_) => {}
        },
    }
}

async fn speak_http(stream: impl Stream + 'static, peer: Peer, routes: Router, closing: CancellationToken) {
    let service = TowerToHyperService::new(routes.layer(Extension(peer)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIME);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
