//! An agent's way to the one browser that its token leads to, and the route that `--hub` dials for it.

use std::sync::Arc;

use async_trait::async_trait;
use axum::Extension;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{RawQuery, State};
use axum::response::Response;
use serde_json::json;
use tabreins_link::Remote;
use tabreins_protocol::hub::shown_name;
use tabreins_protocol::{ErrorCode, ToolError};
use tokio::io::DuplexStream;

use crate::listener::Peer;
use crate::pairing_store::Pairing;
use crate::tunnel::{self, PIECE_BYTES, READ_BYTES};
use crate::{Hub, log};

/// Its first message is the browser's name or an error, as JSON. Then comes the [`tunnel`].
pub const ROUTE: &str = "/agent";
/// In the query: a name that the browser must have.
pub const WANTED: &str = "browser";

pub struct OwnBrowser {
    pub hub: Arc<Hub>,
    pub pairing: String,
}

#[async_trait]
impl Remote for OwnBrowser {
    async fn dial(&self, wanted: Option<&str>) -> Result<(String, DuplexStream), ToolError> {
        let absent = |why: String| ErrorCode::NoBrowser.with(why);
        let pairing = self.hub.pairing_store.get(&self.pairing).filter(|pairing| !pairing.revoked);
        let pairing = pairing.ok_or_else(|| absent("this token's pairing was revoked.".into()))?;
        let Some(name) = pairing.browser.map(|browser| browser.name) else {
            let way_on = "Ask them to enter the hub's address and the code there, then try again.";
            return Err(absent("the person has not yet paired on the Tabreins options page.".into()).and(way_on));
        };
        if let Some(other) = wanted.map(shown_name).filter(|wanted| wanted.to_lowercase() != name.to_lowercase()) {
            log(format_args!("refused {} {:?}: other_browser {other:?}", pairing.id, pairing.agent));
            return Err(ErrorCode::NotYours.with(format!("this token leads only to browser {name:?}, not {other:?}.")));
        }
        let Some(host) = self.hub.connected.find(&self.pairing).await else {
            let way_on = "Ask the person to start it. Its Tabreins options page says if it cannot reach the hub.";
            return Err(absent(format!("the paired browser {name:?} is not connected to the hub.")).and(way_on));
        };
        Ok((name, host.connect()))
    }

    fn for_sibling(self: Arc<Self>) -> Arc<dyn Remote> {
        self
    }
}

pub async fn upgrade(
    State(hub): State<Arc<Hub>>,
    Extension(peer): Extension<Peer>,
    Extension(pairing): Extension<Pairing>,
    RawQuery(query): RawQuery,
    request: WebSocketUpgrade,
) -> Response {
    let query = query.unwrap_or_default();
    let wanted = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == WANTED);
    let wanted = wanted.map(|(_, name)| name.into_owned());
    let request = request.max_message_size(PIECE_BYTES).max_frame_size(PIECE_BYTES).read_buffer_size(READ_BYTES);
    request.on_upgrade(move |mut socket| async move {
        let _peer = peer;
        let dialled = OwnBrowser { hub, pairing: pairing.id }.dial(wanted.as_deref()).await;
        let greeting = json!(dialled.as_ref().map(|(name, _)| name)).to_string();
        if let (Ok(()), Ok((_, stream))) = (socket.send(Message::text(greeting)).await, dialled) {
            tunnel::carry(socket, stream).await;
        }
    })
}
