//! `--hub`: a session in the agent's own process, whose browser is reached through a hub.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use tabreins_link::Remote;
use tabreins_protocol::hub::HubAddress;
use tabreins_protocol::quote::{one_line, shortened};
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::io::{DuplexStream, duplex};
use tokio::time::timeout;
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error};

use crate::tunnel::{self, PIECE_BYTES, READ_BYTES};
use crate::{agents, dial};

/// Not a flag, because other users of the machine can read those.
pub const TOKEN_VARIABLE: &str = "TABREINS_HUB_TOKEN";
/// The hub may itself be waiting for the browser to come back.
const DIALLING_TIME: Duration = Duration::from_secs(50);

pub struct HubClient {
    address: HubAddress,
    token: String,
    /// From `--browser`.
    browser: Option<String>,
}

impl HubClient {
    pub fn new(address: HubAddress, browser: Option<String>) -> Result<Self, ToolError> {
        let token = std::env::var(TOKEN_VARIABLE).unwrap_or_default().trim().to_owned();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let advice = format!("--hub needs {TOKEN_VARIABLE} set to the token that `tabreins hub pair` printed.");
            return Err(ErrorCode::InvalidArgument.with(advice));
        }
        Ok(Self { address, token, browser })
    }

    async fn connect(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError> {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(wanted.or(self.browser.as_deref()).map(|name| (agents::WANTED, name)))
            .finish();
        let uri = format!("{}?{query}", self.address.socket(agents::ROUTE)).parse::<hyper::Uri>();
        let request = ClientRequestBuilder::new(uri.map_err(|error| self.unreachable(error))?)
            .with_header("authorization", format!("Bearer {}", self.token));
        let stream = dial::connect(self.address.url()).await.map_err(|error| self.unreachable(error))?;
        let limits = WebSocketConfig::default().max_message_size(Some(PIECE_BYTES)).read_buffer_size(READ_BYTES);
        let opened = client_async_with_config(request, stream, Some(limits)).await;
        let (mut socket, _) = opened.map_err(|error| self.not_let_in(error))?;

        let greeting = socket.next().await.and_then(Result::ok);
        let greeting =
            greeting.and_then(|it| serde_json::from_slice::<Result<String, ToolError>>(&it.into_data()).ok());
        let name = greeting.ok_or_else(|| self.unreachable("it hung up"))??;
        let (near, far) = duplex(PIECE_BYTES);
        tokio::spawn(tunnel::carry(socket, far));
        Ok((name, near))
    }

    fn unreachable(&self, cause: impl Display) -> ToolError {
        let way_on = "Check that it runs, that any tunnel is up, and that this machine trusts its certificate.";
        ErrorCode::NoBrowser.with(format!("the hub at {} cannot be reached: {cause}.", self.address)).and(way_on)
    }

    fn not_let_in(&self, error: Error) -> ToolError {
        let Error::Http(response) = error else { return self.unreachable(error) };
        let said = String::from_utf8_lossy(response.body().as_deref().unwrap_or_default());
        let said = shortened(&one_line(said.trim()), 300);
        ErrorCode::NoBrowser.with(format!("the hub at {} answered {}. {said}", self.address, response.status()))
    }
}

#[async_trait]
impl Remote for HubClient {
    async fn dial(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError> {
        timeout(DIALLING_TIME, self.connect(wanted)).await.map_err(|_| self.unreachable("it does not answer"))?
    }

    fn for_sibling(self: Arc<Self>) -> Arc<dyn Remote> {
        self
    }
}
