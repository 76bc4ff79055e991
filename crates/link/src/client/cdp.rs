//! A DevTools connection to the extension's router. Its messages pass through here unread.

use interprocess::local_socket::tokio::Stream;
use tabreins_protocol::{ErrorCode, ToolError};

use crate::frames;
use crate::socket::{self, FromClient, ToClient};

/// One task may send while another receives.
pub struct CdpStream(pub(super) Stream);

impl CdpStream {
    pub async fn send(&self, text: String) -> Result<(), ToolError> {
        frames::send(&mut &self.0, &FromClient::Cdp(text)).await.map_err(|_| gone())
    }

    /// The next message, or why there will be no more.
    pub async fn receive(&self) -> Result<String, ToolError> {
        match frames::receive(&mut &self.0, socket::FRAME_BYTES).await {
            Ok(ToClient::Cdp(Some(text))) => Ok(text),
            Ok(ToClient::Cdp(None)) => Err(ErrorCode::Interrupted.with("the session ended.")),
            Ok(ToClient::Refused(refusal)) => Err(refusal),
            _ => Err(gone()),
        }
    }
}

fn gone() -> ToolError {
    ErrorCode::Interrupted.with("the browser or its extension went away. Connect again.")
}
