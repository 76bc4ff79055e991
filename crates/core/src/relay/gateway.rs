//! A gateway's way of speaking. It wraps each command, is told of tabs unasked, and need not name a session.

use serde::Deserialize;

use super::{
    Router,
    announcing::SESSION_PREFIX,
    message::{CdpCommand, CdpError},
    state::{ROOT, RouterState, TargetWatch},
};

#[derive(Deserialize)]
struct GatewayCall {
    id: Option<i64>,
    method: String,
    params: Option<Box<serde_json::value::RawValue>>,
}

impl Router {
    pub(super) fn serve_gateway(&self) {
        let mut state = self.state.borrow_mut();
        state.wants_tabs = true;
        state.sessions[0].auto_attach = Some(TargetWatch::default());
    }

    /// The command inside a message, unless the message is dealt with here.
    pub(super) fn unwrap_gateways(&self, json: &str) -> serde_json::Result<Option<CdpCommand>> {
        let GatewayCall { id, method, params } = serde_json::from_str(json)?;
        match (method.as_str(), id) {
            ("ping", _) => self.say(r#"{"method":"pong"}"#.into()),
            ("forwardCDPCommand", Some(id)) => {
                let command: CdpCommand = serde_json::from_str(params.as_ref().map_or("null", |params| params.get()))?;
                return Ok(Some(CdpCommand { id, session_id: route(&self.state.borrow(), &command), ..command }));
            }
            (_, Some(id)) => {
                self.reply(id, ROOT, Err(CdpError::unsupported("only forwardCDPCommand and ping are known.")))
            }
            (_, None) => {}
        }
        Ok(None)
    }
}

/// By session, then by target, and else to the first tab. A command for a tab that has gone must not land in another.
fn route(state: &RouterState, command: &CdpCommand) -> Option<String> {
    if let Some(named) = command.session_id.as_ref().filter(|id| id.starts_with(SESSION_PREFIX)) {
        return Some(named.clone());
    }
    let is_browsers =
        matches!(command.method.as_str(), "Target.setAutoAttach" | "Target.attachToTarget" | "Target.createTarget");
    let target = command.params.as_ref().and_then(|params| params.get::<String>("targetId").ok()?);
    let on_targets = || state.sessions.iter().filter(|session| !is_browsers && session.link().is_some());
    let by_target = on_targets().find(|session| Some(state.id_of(&session.subject)) == target);
    by_target.or_else(|| on_targets().next()).map(|session| session.id.clone())
}
