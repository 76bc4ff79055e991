//! Connecting to an `http` or `https` address. Certificates are judged by the system's own authorities.

mod proxy;

use std::io;
use std::sync::Arc;

use tabreins_protocol::hub::OPENING_TIME;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};
use url::Url;

use self::proxy::Proxy;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but the alternative takes minutes of C to build")]
pub fn ciphers() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

fn tls() -> Result<TlsConnector, tokio_rustls::rustls::Error> {
    let mut authorities = RootCertStore::empty();
    authorities.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = ClientConfig::builder_with_provider(ciphers()).with_safe_default_protocol_versions()?;
    Ok(Arc::new(config.with_root_certificates(authorities).with_no_client_auth()).into())
}

fn host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

/// The first hop on the way to `url`: its proxy if it has one, and else itself.
pub async fn first_hop(url: &Url) -> io::Result<TcpStream> {
    tcp(Proxy::for_address(url)?.as_ref().map_or(url, |proxy| &proxy.url)).await
}

async fn tcp(url: &Url) -> io::Result<TcpStream> {
    let port = url.port_or_known_default().unwrap_or_default();
    let stream = timeout(OPENING_TIME, TcpStream::connect((host(url), port))).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

pub async fn connect(url: &Url) -> io::Result<Box<dyn Stream>> {
    let stream = match Proxy::for_address(url)? {
        Some(proxy) => {
            let opening = async {
                let to_proxy = secured(&proxy.url, Box::new(tcp(&proxy.url).await?)).await?;
                timeout(OPENING_TIME, proxy.tunnel(to_proxy, url)).await?
            };
            opening.await.map_err(|cause| proxy.failure(cause))?
        }
        None => Box::new(tcp(url).await?),
    };
    secured(url, stream).await
}

async fn secured(url: &Url, stream: Box<dyn Stream>) -> io::Result<Box<dyn Stream>> {
    if url.scheme() != "https" {
        return Ok(stream);
    }
    let name = ServerName::try_from(host(url).to_owned()).map_err(io::Error::other)?;
    Ok(Box::new(timeout(OPENING_TIME, tls().map_err(io::Error::other)?.connect(name, stream)).await??))
}
