//! `/cdp`: one client's WebSocket, joined to its session's router.

use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::response::Response;
use futures::{SinkExt, StreamExt};
use tabreins_protocol::{ErrorCode, ToolError, limits};

use crate::Relay;
use crate::discovery::HttpFailure;
use crate::router_client::RouterClient;

/// Clients put the files that they upload into one message.
const MESSAGE_BYTES: usize = limits::UPLOAD_BYTES as usize;
/// The buffer is cleared before each read, so a large one would slow every small message.
const READ_BYTES: usize = 16 * 1024;
/// The most that a close frame has room for.
const REASON_BYTES: usize = 123;

pub async fn upgrade(State(relay): State<Relay>, request: WebSocketUpgrade) -> Result<Response, HttpFailure> {
    let (hold, router) = relay.clients.admit().await?;
    let request = request.max_message_size(MESSAGE_BYTES).max_frame_size(MESSAGE_BYTES).read_buffer_size(READ_BYTES);
    Ok(request.on_upgrade(async move |mut socket| {
        let ending = carry(&mut socket, router).await;
        drop(hold);
        let farewell = ending.err().map(|error| error.to_string()).map(|reason| CloseFrame {
            code: close_code::AWAY,
            reason: reason[..reason.floor_char_boundary(REASON_BYTES)].into(),
        });
        // The client may have gone already.
        let _ = socket.send(Message::Close(farewell)).await;
        let _ = socket.flush().await;
    }))
}

/// Ends when the client leaves, or with the reason why it must.
async fn carry(socket: &mut WebSocket, RouterClient(router): RouterClient) -> Result<(), ToolError> {
    let (mut to_client, mut from_client) = socket.split();
    let commands = async {
        while let Some(message) = from_client.next().await {
            match message.map_err(|error| ErrorCode::InvalidArgument.with(error.to_string()))? {
                Message::Text(text) => router.send(text.as_str().into()).await?,
                Message::Binary(_) => return Err(ErrorCode::InvalidArgument.with("send CDP messages as text frames.")),
                Message::Close(_) => break,
                Message::Ping(_) | Message::Pong(_) => {}
            }
        }
        Ok(())
    };
    let answers = async {
        while to_client.send(Message::text(router.receive().await?)).await.is_ok() {}
        Ok(())
    };
    tokio::select! { ending = commands => ending, ending = answers => ending }
}
