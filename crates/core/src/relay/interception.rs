//! Paused requests. The browser has one interceptor for a target, which the gate and the client share: the gate sees
//! every document first, and the client sees only requests to permitted sites.

use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tabreins_protocol::{ErrorCode, TabId, ToolError};

use super::{
    CdpCall, Link, Router,
    message::{CdpError, CdpResult, NOTHING, RawObject, parse},
    state::CdpSession,
};
use crate::gate::{PageSite, site_of_address};

const DOCUMENT: &str = "Document";

/// What a session asked to intercept.
pub struct Interest {
    patterns: Vec<(Pattern, Regex)>,
    handles_auth: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pattern {
    #[serde(skip_serializing_if = "Option::is_none")]
    url_pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request_stage: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    request: PausedRequest,
    frame_id: String,
    resource_type: String,
    response_status_code: Option<i64>,
    response_error_reason: Option<String>,
}

#[derive(Deserialize)]
struct PausedRequest {
    url: String,
}

impl Paused {
    /// The only kind of pause that the router asks for, unless a site is sensitive.
    fn is_load(&self) -> bool {
        self.resource_type == DOCUMENT && self.response_status_code.is_none() && self.response_error_reason.is_none()
    }
}

impl Interest {
    fn of(params: &RawObject) -> Result<Self, CdpError> {
        let patterns = params.get("patterns")?.unwrap_or_else(|| vec![Pattern::default()]);
        let compile = |it: Pattern| Ok((it.clone(), wildcard(it.url_pattern.as_deref().unwrap_or("*"))?));
        let patterns = patterns.into_iter().map(compile).collect::<Result<_, CdpError>>()?;
        Ok(Self { patterns, handles_auth: params.is_on("handleAuthRequests") })
    }

    fn wants(&self, paused: &Paused) -> bool {
        let fits_load = |it: &Pattern| {
            it.resource_type.as_ref().is_none_or(|kind| kind == DOCUMENT)
                && it.request_stage.as_ref().is_none_or(|stage| stage == "Request")
        };
        self.patterns.iter().any(|(it, url)| url.is_match(&paused.request.url) && (!paused.is_load() || fits_load(it)))
    }
}

/// The protocol's patterns have `*`, `?` and a backslash to escape them.
fn wildcard(pattern: &str) -> Result<Regex, CdpError> {
    let (mut source, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        let piece = match character {
            '*' => ".*".to_owned(),
            '?' => ".?".to_owned(),
            '\\' => regex_lite::escape(&characters.next().unwrap_or(character).to_string()),
            _ => regex_lite::escape(&character.to_string()),
        };
        source += &piece;
    }
    Regex::new(&format!("^{source}$")).map_err(CdpError::invalid)
}

impl Router {
    pub(super) fn intercept(&self, link: &Link) {
        self.post(link, "Fetch.enable", &self.interception(link));
    }

    fn interception(&self, link: &Link) -> String {
        let state = self.state.borrow();
        let interests = || state.sessions_on(link).filter_map(|session| session.interest.as_ref());
        let resource_type = (!self.deps.gate.has_sensitive_sites()).then(|| DOCUMENT.into());
        let own = Pattern { resource_type, ..Pattern::default() };
        let theirs = interests().flat_map(|interest| &interest.patterns).map(|(pattern, _)| pattern);
        let patterns: Vec<_> = theirs.chain([&own]).collect();
        json!({"patterns": patterns, "handleAuthRequests": interests().any(|it| it.handles_auth)}).to_string()
    }

    /// A service worker would answer for its site before the load could be judged.
    pub(super) fn bypass_service_workers(&self, link: &Link) {
        if self.state.borrow().withholds {
            self.post(link, "Network.enable", NOTHING);
            self.post(link, "Network.setBypassServiceWorker", r#"{"bypass":true}"#);
        }
    }

    /// A rule may come to a browser that had none.
    pub(super) fn follow_rules(&self) {
        if !self.state.borrow().withholds && !self.deps.gate.opens_every_site() {
            self.state.borrow_mut().withholds = true;
            self.state.borrow().targets.iter().for_each(|target| self.bypass_service_workers(&target.link));
        }
    }

    pub(super) async fn fetch(&self, job: &mut CdpCall, link: &Link) -> CdpResult {
        match job.method.as_str() {
            "Fetch.enable" => self.set_interest(job, link, Some(Interest::of(&job.params)?)).await,
            "Fetch.disable" => {
                self.release_paused(|session| session == job.session);
                self.set_interest(job, link, None).await
            }
            _ => self.settle_request(job, link).await,
        }
    }

    async fn set_interest(&self, job: &CdpCall, link: &Link, interest: Option<Interest>) -> CdpResult {
        let set = |interest: Option<Interest>| {
            Ok::<_, CdpError>(std::mem::replace(
                &mut self.state.borrow_mut().session_mut(&job.session)?.interest,
                interest,
            ))
        };
        let earlier = set(interest)?;
        let answer = self.send(link, "Fetch.enable", &self.interception(link)).await;
        // A pattern that the browser refuses would also spoil the router's own.
        if answer.is_err() {
            set(earlier)?;
            self.intercept(link);
        }
        answer
    }

    async fn settle_request(&self, job: &mut CdpCall, link: &Link) -> CdpResult {
        let id: String = job.params.need("requestId")?;
        let given = Some(job.session.clone());
        if self.state.borrow().target(link).and_then(|target| target.paused.get(&id)) != Some(&given) {
            return Err(CdpError::of_browser(r#"{"code":-32602,"message":"Invalid InterceptionId."}"#.into()));
        }
        if let Some(address) = job.params.get::<String>("url")? {
            self.check(&site_of_address(&address))?;
            job.params.set("url", &url::Url::parse(&address).map_err(CdpError::invalid)?);
        }
        if job.method.contains("Body") {
            return self.pass_on(job, link).await;
        }
        self.state.borrow_mut().target_mut(link).map(|target| target.paused.remove(&id));
        self.pass_on(job, link).await.inspect_err(|_| self.hold(link, id, given))
    }

    pub(super) fn request_paused(&self, link: &Link, event: &str) -> Result<(), CdpError> {
        let paused: Paused = parse(event)?;
        let page_site = site_of_address(&paused.request.url);
        let is_top = link.is_top() && self.state.borrow().target(link).is_some_and(|page| page.id == paused.frame_id);
        let is_persons = self.edit_tab(link.tab_id, |tab| tab.shared && !tab.painting.is_awake()) == Some(true);
        let is_persons = is_persons && is_top && paused.is_load();
        if let Some(refusal) = (!is_persons).then(|| self.refuses_carrying(link.tab_id, &paused.request.url)).flatten()
        {
            self.refuse_load(link, &paused, (&page_site, refusal), is_top && paused.is_load());
            return Ok(());
        }
        let Err(refusal) = self.check(&page_site) else {
            self.offer(link, paused, event);
            return Ok(());
        };
        if !paused.is_load() {
            self.let_through(link, &paused.request_id);
        } else if self.yield_to_person(link, &paused.frame_id, &paused.request.url) {
            // Detaching has let the request go.
        } else if is_top && refusal.code == ErrorCode::NeedsApproval && !self.is_stopped() {
            self.hold(link, paused.request_id.clone(), None);
            let (link, event) = (link.clone(), event.to_owned());
            self.spawn(async move |router| {
                let verdict = router.admit(std::slice::from_ref(&page_site)).await;
                let held =
                    router.state.borrow_mut().target_mut(&link).and_then(|it| it.paused.remove(&paused.request_id));
                match verdict {
                    _ if held.is_none() => {}
                    Ok(()) => router.offer(&link, paused, &event),
                    Err(refusal) => router.refuse_load(&link, &paused, (&page_site, refusal), true),
                }
            });
        } else {
            self.refuse_load(link, &paused, (&page_site, refusal), is_top);
        }
        Ok(())
    }

    pub(super) fn auth_required(&self, link: &Link, event: &str) -> Result<(), CdpError> {
        let paused: Paused = parse(event)?;
        let is_open = self.check(&site_of_address(&paused.request.url)).is_ok();
        if !(is_open && self.give(link, &paused, ("Fetch.authRequired", event), |interest| interest.handles_auth)) {
            let answer = json!({"requestId": paused.request_id, "authChallengeResponse": {"response": "Default"}});
            self.post(link, "Fetch.continueWithAuth", &answer.to_string());
        }
        Ok(())
    }

    fn offer(&self, link: &Link, paused: Paused, event: &str) {
        if !self.give(link, &paused, ("Fetch.requestPaused", event), |interest| interest.wants(&paused)) {
            self.let_through(link, &paused.request_id);
        }
    }

    /// Answers whether a session took the request.
    fn give(
        &self,
        link: &Link,
        paused: &Paused,
        (method, event): (&str, &str),
        wants: impl Fn(&Interest) -> bool,
    ) -> bool {
        let takes = |session: &&CdpSession| !self.is_stopped() && session.interest.as_ref().is_some_and(&wants);
        let Some(session) = self.state.borrow().sessions_on(link).find(takes).map(|it| it.id.clone()) else {
            return false;
        };
        self.emit(&session, method, event);
        self.hold(link, paused.request_id.clone(), Some(session));
        true
    }

    fn hold(&self, link: &Link, request: String, session: Option<String>) {
        self.state.borrow_mut().target_mut(link).map(|target| target.paused.insert(request, session));
    }

    fn let_through(&self, link: &Link, request: &str) {
        self.post(link, "Fetch.continueRequest", &json!({"requestId": request}).to_string());
    }

    fn fail(&self, link: &Link, request: &str, reason: &str) {
        self.post(link, "Fetch.failRequest", &json!({"requestId": request, "errorReason": reason}).to_string());
    }

    fn refuse_load(&self, link: &Link, paused: &Paused, (page_site, refusal): (&PageSite, ToolError), is_top: bool) {
        // Aborting keeps the page that the tab shows. A frame gets an error page, so that it is seen to be refused.
        self.fail(link, &paused.request_id, if is_top { "Aborted" } else { "BlockedByClient" });
        let now = self.deps.clock.now();
        self.log("load", page_site.iter().flatten().next(), now, Some(refusal.code));
        let text = format!("Tabreins kept a document from loading. {refusal}");
        let entry = json!({"source": "security", "level": "error", "text": text, "timestamp": now.as_millis() as u64});
        self.tell(link, "Log.entryAdded", &json!({"entry": entry}).to_string());
        if is_top {
            self.edit_tab(link.tab_id, |tab| tab.refusal = Some(refusal));
        }
    }

    /// Lets the requests go on that these sessions will not answer.
    pub(super) fn release_paused(&self, is_meant: impl Fn(&str) -> bool) {
        for target in &mut self.state.borrow_mut().targets {
            for (request, _) in target.paused.extract_if(.., |_, session| session.as_deref().is_some_and(&is_meant)) {
                self.let_through(&target.link, &request);
            }
        }
    }

    /// Detaching would let them go.
    pub(super) fn fail_unjudged(&self, tab: TabId) {
        for target in self.state.borrow().in_tab(tab) {
            let unjudged = target.paused.iter().filter(|(_, session)| session.is_none());
            unjudged.for_each(|(request, _)| self.fail(&target.link, request, "Aborted"));
        }
    }
}
