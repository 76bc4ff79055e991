//! The three W3C WebDriver commands that it takes to borrow a browser.

use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use axum::body::{Body, to_bytes};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tabreins_protocol::hub::is_loopback;
use tabreins_protocol::outcome::Base64;
use tabreins_protocol::quote::{one_line, shortened};
use tokio::time::timeout;
use url::{Position, Url};

use crate::dial;

const COMMAND_TIME: Duration = Duration::from_secs(30);
/// Selenium repeats the capabilities in its answer, extension included.
const ANSWER_BYTES: usize = 200_000_000;
const SHOWN_CHARS: usize = 400;

#[derive(Clone)]
pub struct WebDriver {
    /// Without the user and password, so that it can be shown.
    url: Url,
    authorization: Option<String>,
}

#[derive(Deserialize)]
struct WebDriverAnswer<T> {
    value: T,
}

#[derive(Deserialize)]
struct WebDriverError {
    message: String,
}

impl FromStr for WebDriver {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let text = text.trim();
        let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") }).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("give a WebDriver address, such as http://localhost:4444")?;
        let user = &url[Position::BeforeUsername..Position::AfterPassword];
        let user: Vec<u8> = percent_decode_str(user).collect();
        let authorization = (!user.is_empty()).then(|| format!("Basic {}", Base64::encode(user).0));
        let _ = (url.set_username(""), url.set_password(None));
        Ok(Self { url, authorization })
    }
}

impl WebDriver {
    pub(super) fn is_on_this_machine(&self) -> bool {
        is_loopback(&self.url)
    }

    /// This machine's address on the way to the grid.
    pub(super) async fn local_address(&self) -> anyhow::Result<IpAddr> {
        Ok(dial::first_hop(&self.url).await.map_err(|cause| self.unreachable(cause.into()))?.local_addr()?.ip())
    }

    /// Gives the session's id. A grid holds the request until it has a node free.
    pub(super) async fn new_session(&self, request: Vec<u8>, patience: Duration) -> anyhow::Result<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            session_id: String,
        }
        Ok(self.command::<Created>(Method::POST, "session", request.into(), patience).await?.session_id)
    }

    /// Fails if the browser is gone. It asks only about the first tab, which no agent uses.
    pub(super) async fn touch(&self, session: &str) -> anyhow::Result<()> {
        let path = format!("session/{session}/title");
        self.command::<IgnoredAny>(Method::GET, &path, Body::empty(), COMMAND_TIME).await.map(drop)
    }

    pub(super) async fn delete_session(&self, session: &str) -> anyhow::Result<()> {
        let path = format!("session/{session}");
        self.command::<IgnoredAny>(Method::DELETE, &path, Body::empty(), COMMAND_TIME).await.map(drop)
    }

    async fn command<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Body,
        patience: Duration,
    ) -> anyhow::Result<T> {
        let exchange = timeout(patience, self.exchange(method, path, body)).await;
        let exchange = exchange.unwrap_or_else(|_| Err(anyhow!("no answer in {} s", patience.as_secs())));
        let (status, answer) = exchange.map_err(|cause| self.unreachable(cause))?;
        if status.is_success()
            && let Ok(WebDriverAnswer { value }) = serde_json::from_slice(&answer)
        {
            return Ok(value);
        }
        let said =
            serde_json::from_slice::<WebDriverAnswer<WebDriverError>>(&answer).map(|answer| answer.value.message);
        let said = said.with_context(|| format!("{} answered {status}, and not as WebDriver does", self.url))?;
        bail!("the grid answered: {}.", one_line(&shortened(said.trim(), SHOWN_CHARS)).trim_end_matches('.'))
    }

    async fn exchange(&self, method: Method, path: &str, body: Body) -> anyhow::Result<(StatusCode, Vec<u8>)> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}/{path}", self.url.path().trim_end_matches('/')))
            .header(HOST, &self.url[Position::BeforeHost..Position::AfterPort])
            .header(CONTENT_TYPE, "application/json; charset=utf-8");
        if let Some(authorization) = &self.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        let request = request.body(body)?;
        let stream = TokioIo::new(dial::connect(&self.url).await?);
        let (mut sender, connection) = hyper::client::conn::http1::handshake::<_, Body>(stream).await?;
        tokio::spawn(connection);
        let (head, answer) = sender.send_request(request).await?.into_parts();
        Ok((head.status, to_bytes(Body::new(answer), ANSWER_BYTES).await?.into()))
    }

    fn unreachable(&self, cause: anyhow::Error) -> anyhow::Error {
        anyhow!("the grid at {} cannot be reached: {cause:#}. Check --grid.", self.url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_in_the_address_becomes_a_header_and_is_never_shown() {
        let driver: WebDriver = "https://ada:p%40ss@grid.example/wd/hub".parse().unwrap();
        assert_eq!(driver.authorization, Some(format!("Basic {}", Base64::encode("ada:p@ss").0)));
        assert_eq!(driver.url.as_str(), "https://grid.example/wd/hub");
        assert_eq!(" localhost:4444".parse::<WebDriver>().unwrap().authorization, None);
    }
}
