//! Raw CDP under the guards on writes and on sensitive sites.

use tabreins_protocol::{ErrorCode, SitePattern, TabId, ToolError, guards::Way};
use url::Url;

use super::{ASKING_TIME, CdpCall, Link, Router, allowlist::acts, message::CdpError, state::CdpTarget};

/// Whether a command gives anything of the client's to a page or its server. A load is judged as it begins.
fn gives_something(CdpCall { method, params, .. }: &CdpCall) -> bool {
    let has = |name: &str| params.get::<serde_json::Value>(name).is_ok_and(|it| it.is_some_and(|value| value != ""));
    match method.as_str() {
        "Page.addScriptToEvaluateOnNewDocument" => has("source"),
        "Page.handleJavaScriptDialog" | "Page.setDocumentContent" | "Fetch.fulfillRequest" => true,
        "Fetch.continueRequest" => ["url", "method", "postData", "headers"].into_iter().any(has),
        "Network.setExtraHTTPHeaders" | "Network.setUserAgentOverride" | "Emulation.setUserAgentOverride" => true,
        method => acts(method) && !method.starts_with("Page."),
    }
}

impl Router {
    pub(super) async fn pass_guards(&self, job: &CdpCall, link: &Link) -> Result<(), CdpError> {
        let gate = &self.deps.gate;
        if !(gate.holds_writes() || gate.is_marked()) || !gives_something(job) {
            return Ok(());
        }
        if gate.holds_writes() {
            let cause = "the person must approve each request that changes data, and raw CDP can get round that. Use the tools to act.";
            return Err(ErrorCode::Unsupported.with(cause).into());
        }
        let is_input = job.method.starts_with("Input.");
        let sites: Vec<SitePattern> = {
            let state = self.state.borrow();
            let reached = state.in_tab(link.tab_id).filter(|target| is_input || target.link == *link);
            reached.flat_map(CdpTarget::page_sites).flatten().flatten().cloned().collect()
        };
        let (way, text) = (if is_input { Way::Type } else { Way::Script }, format!("{} {}", job.method, job.params));
        for site in &sites {
            gate.approve_carrying(&self.call.step(ASKING_TIME), site, way, &text).await?;
        }
        Ok(())
    }

    /// Any request may be the client's script's. It is not left paused for the answer, since detaching would send it.
    pub(super) fn refuses_carrying(&self, tab: TabId, address: &str) -> Option<ToolError> {
        let (gate, url) = (&self.deps.gate, Url::parse(address).ok()?);
        let refusal = gate.refuses_carrying(&url)?;
        if let Some(by_rule) = gate.refuses_load(&url) {
            return Some(by_rule);
        }
        gate.ask_about_load(&url, tab);
        Some(refusal)
    }
}
