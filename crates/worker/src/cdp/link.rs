//! Sending commands through `chrome.debugger`, and what its refusals mean to an agent.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use tabreins_core::{Result, driver::document_gone};
use tabreins_protocol::{ErrorCode, TabId, ToolError, quote::one_line};
use tabreins_webext::{Error, call, run};

use super::probe_batch;
use crate::tab::{crashed, tab_closed};

/// A tab, or one of its cross-process frames.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub tab_id: TabId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

/// Every command leaves when it is made, not when it is awaited, so several can be under way in order.
impl Link {
    pub fn to_tab(tab_id: TabId) -> Self {
        Self { tab_id, session_id: None }
    }

    pub fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> impl Future<Output = Result<T>> + use<T> {
        let answer = self.ask_plainly(method, params);
        async { answer.await.map_err(explain) }
    }

    /// The error is the browser's own.
    pub fn ask_plainly<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T, Error>> + use<T> {
        probe_batch::send_now();
        call("debugger.sendCommand", (self.clone(), method.to_owned(), params))
    }

    pub fn send(&self, method: &str, params: Value) -> impl Future<Output = Result<()>> + use<> {
        probe_batch::send_now();
        let answer = run("debugger.sendCommand", (self.clone(), method.to_owned(), params));
        async { answer.await.map_err(explain) }
    }

    /// For a command whose failure changes nothing.
    pub fn post(&self, method: &str, params: Value) {
        drop(self.send(method, params));
    }

    pub async fn attach(&self) -> Result<()> {
        let attach = || run("debugger.attach", (self.clone(), "1.3"));
        match attach().await {
            // A stopped worker leaves its attachment behind. Starting afresh has frames and contexts announced again.
            Err(error) if error.message.contains("already attached") => {
                self.detach().await;
                attach().await.map_err(explain)
            }
            attached => attached.map_err(explain),
        }
    }

    pub fn detach(&self) -> impl Future<Output = ()> + use<> {
        probe_batch::send_now();
        let detached = run("debugger.detach", (self.clone(),));
        async { detached.await.unwrap_or_default() }
    }
}

pub fn detached() -> ToolError {
    ErrorCode::Interrupted.with(
        "the browser detached the debugger, as it does for another extension's frame or a redirect to another program. The next call \
         attaches again.",
    )
}

/// Policy keeps the debugger out of every tab once it closes any site to extensions, or forbids screenshots.
pub fn refused_by_policy() -> ToolError {
    ErrorCode::RestrictedPage.with("an administrator's policy keeps the debugger out of this tab.")
}

/// The browser checks these before it passes a command on.
pub fn was_not_sent(error: &Error) -> bool {
    ["not attached to the tab", "URL of different extension"].iter().any(|phrase| error.message.contains(phrase))
}

pub fn explain(error: Error) -> ToolError {
    let said = one_line(&error.message);
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| said.contains(phrase));
    if mentions(&["Cannot find context", "ContextId not found", "context was destroyed", "navigated or closed"])
        || mentions(&["Session with given id", "Could not find object", "No frame", "Frame with the given id"])
    {
        document_gone()
    } else if mentions(&["No tab with", "No target with"]) {
        tab_closed()
    } else if mentions(&["Target crashed"]) {
        crashed()
    } else if mentions(&["Detached while", "not attached to the tab"]) {
        detached()
    } else if mentions(&["restricted by policy", "capture is restricted"]) {
        refused_by_policy()
    } else if mentions(&["URL of different extension"]) {
        ErrorCode::RestrictedPage.with(
            "another extension has a frame in this page, so the browser lets no debugger in. Ask the user to close it.",
        )
    } else if mentions(&["Cannot access", "Cannot attach", "cannot be scripted", "already attached"]) {
        ErrorCode::RestrictedPage
            .with(format!("the browser does not let extensions control this page ({said}). Go elsewhere."))
    } else {
        ErrorCode::Internal.with(format!("the browser refused a command: {said}"))
    }
}
