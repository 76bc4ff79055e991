//! Sending a tab somewhere, and its history, which in a shared tab is the person's.

use serde_json::json;
use tabreins_protocol::ErrorCode;
use url::Url;

use super::{
    ASKING_TIME, CdpCall, Link, Router,
    allowlist::acts,
    message::{CdpError, CdpResult, NOTHING, RawObject, parse},
};
use crate::{
    gate::{site_of_address, site_of_document},
    sessions::Turn,
};

impl Router {
    /// Asks the person if need be. Answers with the address as it was judged.
    pub(super) async fn admit_destination(&self, job: &mut CdpCall, address: &str) -> Result<Url, CdpError> {
        job.site = None;
        job.site = site_of_address(address)?;
        let (url, call) = (Url::parse(address).map_err(CdpError::invalid)?, self.call.step(ASKING_TIME));
        call.set_address(Some(url.as_str()));
        self.deps.gate.admit_raw(&call, &[Ok(job.site.clone())]).await?;
        self.deps.gate.approve_load(&call, &url).await?;
        self.deps.gate.store_marks().await?;
        // The browser answers a navigation before it tells of the new document, and the client's scripts follow at once.
        self.state.borrow_mut().has_had_site |= job.site.is_some();
        Ok(url)
    }

    /// A command that acts means the page that the navigation before it leads to, and must not land in the one before.
    /// Later ones wait for as long as the turn is held.
    pub(super) async fn follow_navigation(&self, job: &CdpCall, link: &Link) -> Result<Option<Turn>, CdpError> {
        let place = self.edit_tab(link.tab_id, |tab| acts(&job.method).then(|| tab.asking.join()));
        let Some(place) = place.flatten() else { return Ok(None) };
        let turn = place.reached().await;
        turn.may_act()?;
        Ok(Some(turn))
    }

    pub(super) async fn navigate(&self, job: &mut CdpCall, link: &Link, turn: Option<Turn>) -> CdpResult {
        let address: String = job.params.need("url")?;
        let address = self.admit_destination(job, &address).await;
        if let Some((turn, code)) = turn.zip(address.as_ref().err().and_then(|fault| fault.ours)) {
            turn.hold_back_if_refused(&job.method, code);
        }
        let address = address?;
        if job.site.is_none() {
            self.check_blank()?;
        }
        job.params.set("url", &address);
        self.edit_tab(link.tab_id, |tab| tab.refusal = None);
        let mut result: RawObject = parse(&self.pass_on(job, link).await?)?;
        // The browser says only that a redirect was aborted.
        if let Some(refusal) = self.edit_tab(link.tab_id, |tab| tab.refusal.take()).flatten() {
            result.set("errorText", &refusal.to_string());
        }
        Ok(result.to_string())
    }

    /// Entries from sites without permission keep only their place.
    pub(super) async fn history(&self, link: &Link) -> CdpResult {
        let (mut history, mut entries) = self.entries(link).await?;
        for entry in &mut entries {
            if !self.is_open_entry(entry) {
                entry.retain(|name| matches!(name, "id" | "transitionType"));
                ["url", "userTypedURL", "title"].into_iter().for_each(|name| entry.set(name, ""));
            }
        }
        history.set("entries", &entries);
        Ok(history.to_string())
    }

    /// A page may come back from the browser's cache, with no load to judge.
    pub(super) async fn navigate_in_history(&self, job: &CdpCall, link: &Link) -> CdpResult {
        let id: i64 = job.params.need("entryId")?;
        let (_, entries) = self.entries(link).await?;
        let entry = entries.iter().find(|entry| entry.get("id") == Ok(Some(id)));
        if !self.is_open_entry(entry.ok_or_else(|| CdpError::invalid("no entry has that id"))?) {
            return Err(ErrorCode::NeedsApproval.with("that entry is on a site without full permission.").into());
        }
        self.check_blank()?;
        self.send(link, &job.method, &json!({"entryId": id}).to_string()).await
    }

    async fn entries(&self, link: &Link) -> Result<(RawObject, Vec<RawObject>), CdpError> {
        let history: RawObject = parse(&self.send(link, "Page.getNavigationHistory", NOTHING).await?)?;
        let entries = history.need("entries")?;
        Ok((history, entries))
    }

    fn is_open_entry(&self, entry: &RawObject) -> bool {
        entry.need::<String>("url").is_ok_and(|url| self.check(&site_of_document(&url, true)).is_ok())
    }

    /// The person is leaving their own tab for a site without permission. That is not stopped: the client loses the tab.
    pub(super) fn yield_to_person(&self, link: &Link, frame: &str, address: &str) -> bool {
        let is_theirs = self.edit_tab(link.tab_id, |tab| tab.shared && !tab.painting.is_awake()) == Some(true);
        let is_top = self.state.borrow().target(link).is_some_and(|target| link.is_top() && target.id == frame);
        let leaves = is_theirs && is_top && self.check(&site_of_document(address, true)).is_err();
        if leaves {
            self.withdraw(link.tab_id);
        }
        leaves
    }
}
