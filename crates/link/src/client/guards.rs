//! An older extension, host or hub drops a session's guards unread. So before any call, the extension itself is asked
//! which of them it holds.

use std::time::Duration;

use tabreins_protocol::guards::Guards;
use tabreins_protocol::wire::{CONFIRM_GUARDS, UPDATE_BINARY, UPDATE_EXTENSION};
use tabreins_protocol::{ErrorCode, Part, ToolError};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;

use crate::frames;
use crate::socket::{self, FromClient, ToClient};

const ANSWERING_TIME: Duration = Duration::from_secs(20);

/// For a stream that has just joined its session. False if the stream broke meanwhile.
pub async fn confirm(stream: &mut (impl AsyncRead + AsyncWrite + Unpin), wanted: &Guards) -> Result<bool, ToolError> {
    if wanted.is_empty() {
        return Ok(true);
    }
    let exchange = async {
        let (tool, args) = (CONFIRM_GUARDS.into(), serde_json::json!({}));
        frames::send(stream, &FromClient::Call { id: 0, tool, args, attachments: Vec::new() }).await?;
        frames::receive::<ToClient>(stream, socket::FRAME_BYTES).await
    };
    let unconfirmed = |cause: &str| {
        ErrorCode::Unsupported.with(format!("{} is not enforced, because {cause}. No call was run.", wanted.flags()))
    };
    let outcome = match timeout(ANSWERING_TIME, exchange).await {
        Ok(Ok(ToClient::Answer { outcome, .. })) => outcome,
        Ok(Ok(ToClient::Refused(refusal))) => return Err(refusal),
        Ok(_) => return Ok(false),
        Err(_) => return Err(unconfirmed("the extension does not answer").and("Run `tabreins doctor`.")),
    };
    let held = outcome.parts.into_iter().find_map(|part| match part {
        Part::Value(value) => serde_json::from_value::<Guards>(value).ok(),
        _ => None,
    });
    match held {
        Some(held) if held.includes(wanted) => Ok(true),
        Some(_) => Err(unconfirmed("the native host or the hub is too old to pass it on").and(UPDATE_BINARY)),
        None => Err(unconfirmed("the extension is too old for it").and(UPDATE_EXTENSION)),
    }
}
