//! Going through the proxy that `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY` names, unless `NO_PROXY` says otherwise.

use std::io;

use axum::body::Body;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Uri};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use tabreins_protocol::hub::is_loopback;
use url::Url;

use super::Stream;

pub struct Proxy {
    /// Without the user and password, so that it can be shown.
    pub url: Url,
    authorization: Option<HeaderValue>,
}

impl Proxy {
    /// To a proxy, `localhost` would be its own machine, so this one is always reached directly.
    pub fn for_address(address: &Url) -> io::Result<Option<Self>> {
        let origin: Uri = address.origin().ascii_serialization().parse().map_err(io::Error::other)?;
        let Some(found) = Matcher::from_env().intercept(&origin).filter(|_| !is_loopback(address)) else {
            return Ok(None);
        };
        let url = Url::parse(&found.uri().to_string()).map_err(io::Error::other)?;
        let proxy = Self { url, authorization: found.basic_auth().cloned() };
        match proxy.url.scheme() {
            "http" | "https" => Ok(Some(proxy)),
            _ => Err(proxy.failure(io::Error::other("only http and https proxies can be used"))),
        }
    }

    /// Turns a stream to the proxy into one to `address`.
    pub async fn tunnel(&self, to_proxy: Box<dyn Stream>, address: &Url) -> io::Result<Box<dyn Stream>> {
        let (host, port) =
            (address.host_str().unwrap_or_default(), address.port_or_known_default().unwrap_or_default());
        let mut request = Request::connect(format!("{host}:{port}")).header(HOST, format!("{host}:{port}"));
        if let Some(authorization) = &self.authorization {
            request = request.header(PROXY_AUTHORIZATION, authorization);
        }
        let request = request.body(Body::empty()).map_err(io::Error::other)?;
        let opened = hyper::client::conn::http1::handshake(TokioIo::new(to_proxy)).await;
        let (mut sender, connection) = opened.map_err(io::Error::other)?;
        tokio::spawn(connection.with_upgrades());
        let answer = sender.send_request(request).await.map_err(io::Error::other)?;
        if !answer.status().is_success() {
            return Err(io::Error::other(format!("it answered {}", answer.status())));
        }
        Ok(Box::new(TokioIo::new(hyper::upgrade::on(answer).await.map_err(io::Error::other)?)))
    }

    pub fn failure(&self, cause: io::Error) -> io::Error {
        let way_round = "name the host in NO_PROXY to go without";
        io::Error::new(cause.kind(), format!("the proxy {} failed: {cause} ({way_round})", self.url))
    }
}
