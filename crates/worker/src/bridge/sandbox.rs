//! Core's [`Sandbox`]: a frame that `extension-shell/bridge/sandbox-host.js` makes in the offscreen page for each script.

use async_trait::async_trait;
use futures::{FutureExt, StreamExt, channel::mpsc, lock::Mutex};
use serde_json::json;
use tabreins_core::{
    Result,
    bridge::{Sandbox, SandboxRun},
};
use tabreins_protocol::{ErrorCode, ToolError};
use tabreins_webext::{Error, Inbox, Listener, Port, run, runtime};

const PORT_NAME: &str = "sandbox";

pub(super) struct SandboxPage {
    /// Fresh frames, each of which serves for any one script.
    frames: Mutex<mpsc::UnboundedReceiver<SandboxFrame>>,
    _listener: Listener,
}

/// Closing the port removes the frame.
struct SandboxFrame {
    port: Port,
    inbox: Inbox,
}

impl SandboxPage {
    /// The page connects to the worker, and not the other way round: see `sandbox-host.js`.
    pub fn listening() -> Self {
        let (arrivals, frames) = mpsc::unbounded();
        let listener = runtime::on_connect(PORT_NAME, move |port, inbox| {
            let from = port.sender().and_then(|sender| sender.url);
            if from.is_some() && from == runtime::url("offscreen.html").ok() {
                let _ = arrivals.unbounded_send(SandboxFrame { port, inbox });
            }
        });
        Self { frames: Mutex::new(frames), _listener: listener }
    }
}

#[async_trait(?Send)]
impl Sandbox for SandboxPage {
    async fn open(&self) -> Result<Box<dyn SandboxRun>> {
        let mut frames = self.frames.lock().await;
        // A script that was cancelled while its frame opened has left that frame behind.
        if let Some(Some(spare)) = frames.next().now_or_never() {
            return Ok(Box::new(spare));
        }
        crate::offscreen::open().await.map_err(lost)?;
        run("runtime.sendMessage", (json!({"openSandbox": true}),)).await.map_err(lost)?;
        Ok(Box::new(frames.next().await.ok_or_else(|| lost(Error::new("It did not open.")))?))
    }
}

#[async_trait(?Send)]
impl SandboxRun for SandboxFrame {
    fn send(&self, message: &str) {
        // If the frame has gone, `receive` says so.
        let _ = self.port.post(&message);
    }

    async fn receive(&mut self) -> Result<String> {
        Ok(self.inbox.next_raw().await.map_err(lost)?.as_string().unwrap_or_default())
    }
}

fn lost(cause: Error) -> ToolError {
    ErrorCode::ScriptError.with(format!("the sandbox was lost. {cause}"))
}
