//! The commands that are a browser's and not a page's. An extension may send none of them, so the router answers.

use serde_json::json;
use tabreins_protocol::{ErrorCode, TabId};

use super::{
    ASKING_TIME, CdpCall, Link, ListedTab, Router, TabPurpose, allowlist,
    announcing::target_info,
    cookies,
    message::{CdpError, CdpResult, NOTHING, RawObject},
    state::{Subject, TargetFilter, TargetWatch},
};

impl Router {
    pub(super) async fn dispatch(&self, job: &mut CdpCall, subject: &Subject) -> CdpResult {
        match job.method.as_str() {
            "Target.createTarget" => return self.create_target(job).await,
            "Target.closeTarget" => return self.close_tab(self.tab_meant(job, subject).await?).await,
            "Target.activateTarget" => return self.show_tab(self.tab_meant(job, subject).await?).await,
            "Browser.close" => return Ok(NOTHING.into()),
            method if cookies::is_about_cookies(method) => return self.cookies(job, subject).await,
            _ => job.routine = true,
        }
        match job.method.as_str() {
            "Target.setAutoAttach" | "Target.setDiscoverTargets" => self.watch(job, subject).await,
            "Target.attachToTarget" => {
                let subject = self.attachable(&job.params.need::<String>("targetId")?).await?;
                Ok(self.attach_session(job, subject))
            }
            "Target.attachToBrowserTarget" => Ok(self.attach_session(job, Subject::Browser)),
            "Target.detachFromTarget" => self.detach_session(&job.params.need::<String>("sessionId")?),
            "Target.getTargets" => self.list_targets(job.params.get("filter")?.unwrap_or_default()).await,
            "Target.getTargetInfo" => self.describe_target(job, subject).await,
            "Target.getBrowserContexts" => Ok(json!({"browserContextIds": []}).to_string()),
            // Files go where the person's browser puts them, whatever folder the client names.
            "Browser.setDownloadBehavior" => {
                let mut state = self.state.borrow_mut();
                let hears = &mut state.session_mut(&job.session)?.hears;
                hears.remove("Browser");
                hears.extend(job.params.is_on("eventsEnabled").then(|| "Browser".to_owned()));
                Ok(NOTHING.into())
            }
            method => match subject {
                Subject::Target(link) => self.forward(job, link).await,
                _ if method == "Runtime.runIfWaitingForDebugger" => Ok(NOTHING.into()),
                _ => allowlist::reach(method).and(Err(CdpError::invalid(format!("{method} needs a page's sessionId")))),
            },
        }
    }

    pub(super) fn version(&self) -> CdpResult {
        let missing = || CdpError::unsupported("this browser gives extensions no debugger. Use one built on Chromium.");
        let agent = self.deps.debugger.user_agent().ok_or_else(missing)?;
        let release = agent.split("Chrome/").nth(1).and_then(|rest| rest.split(' ').next()).unwrap_or("0.0.0.0");
        let product = format!("Chrome/{release}");
        let version =
            json!({"protocolVersion": "1.3", "product": product, "revision": "", "userAgent": agent, "jsVersion": ""});
        Ok(version.to_string())
    }

    /// The targets that exist already are announced before the answer.
    async fn watch(&self, job: &CdpCall, subject: &Subject) -> CdpResult {
        let discovers = job.method == "Target.setDiscoverTargets";
        let is_on: bool = job.params.need(if discovers { "discover" } else { "autoAttach" })?;
        let filter = job.params.get("filter")?.unwrap_or_default();
        {
            let mut state = self.state.borrow_mut();
            let session = state.session_mut(&job.session)?;
            let watch = if discovers { &mut session.discovery } else { &mut session.auto_attach };
            let told = watch.take().map(|earlier| earlier.told).unwrap_or_default();
            *watch =
                is_on.then(|| TargetWatch { filter, pauses_new: job.params.is_on("waitForDebuggerOnStart"), told });
        }
        self.announce();
        if is_on && *subject == Subject::Browser {
            self.claim_offered().await;
            self.deps.clock.within(ASKING_TIME, self.take_up(|_| true)).await;
        }
        Ok(NOTHING.into())
    }

    fn attach_session(&self, job: &CdpCall, subject: Subject) -> String {
        let id = self.open_session(&mut self.state.borrow_mut(), &job.session, subject, false);
        json!({"sessionId": id}).to_string()
    }

    fn detach_session(&self, id: &str) -> CdpResult {
        let link = self
            .state
            .borrow()
            .session(id)
            .ok()
            .filter(|it| !it.id.is_empty())
            .ok_or_else(CdpError::no_session)?
            .link()
            .cloned();
        self.end_session(id);
        if let Some(link) = link {
            self.release_paused(|session| session == id);
            self.intercept(&link);
            self.end_client_screencast(link.tab_id, id);
        }
        self.announce();
        Ok(NOTHING.into())
    }

    async fn attachable(&self, id: &str) -> Result<Subject, CdpError> {
        let shown = || self.state.borrow().subject_with_id(id);
        if let Some(subject) = shown() {
            return Ok(subject);
        }
        let tab = self.listed_tab(id).await?;
        self.deps.tabs.claim(tab).await;
        self.take_up(|it| it == tab).await;
        let closed = "that tab shows a site without full permission, or cannot be attached to. Ask the person.";
        shown().ok_or_else(|| ErrorCode::NeedsApproval.with(closed).into())
    }

    /// The session's tabs and those on offer to it, whether or not it has attached to them.
    async fn listed(&self) -> Vec<(TabId, ListedTab)> {
        let listed = self.deps.debugger.list().await;
        let mut own = self.deps.tabs.offered();
        own.extend(self.deps.tabs.held().iter().map(|tab| tab.id));
        let may_see = |(tab, it): &(TabId, ListedTab)| {
            self.state.borrow().page(*tab).is_some()
                || own.contains(tab) && it.url.parse().is_ok_and(|url| self.deps.gate.may_see_tab(*tab, &url))
        };
        listed.into_iter().filter_map(|it| Some((it.tab_id?, it))).filter(may_see).collect()
    }

    async fn listed_tab(&self, id: &str) -> Result<TabId, CdpError> {
        self.listed().await.into_iter().find(|(_, it)| it.id == id).map(|(tab, _)| tab).ok_or_else(CdpError::no_target)
    }

    /// Titles change without an event, so they are read again when they are asked for.
    async fn all_targets(&self) -> Vec<RawObject> {
        let listed = self.listed().await;
        let mut state = self.state.borrow_mut();
        let mut unattached = Vec::new();
        for (tab, ListedTab { id, title, url, .. }) in listed {
            match state.target_mut(&Link::to_tab(tab)).filter(|page| page.shown) {
                Some(page) if page.info.get("url") == Ok(Some(url.clone())) => page.info.set("title", &title),
                Some(_) => {}
                None => unattached.push(target_info(&id, "page", &title, &url)),
            }
        }
        state.subjects().iter().map(|subject| state.info_of(subject)).chain(unattached).collect()
    }

    async fn list_targets(&self, filter: TargetFilter) -> CdpResult {
        let mut infos = self.all_targets().await;
        infos.retain(|info| info.need::<String>("type").is_ok_and(|kind| filter.passes(&kind)));
        Ok(json!({"targetInfos": infos}).to_string())
    }

    async fn describe_target(&self, job: &CdpCall, subject: &Subject) -> CdpResult {
        let id = job.params.get("targetId")?.unwrap_or_else(|| self.state.borrow().id_of(subject));
        let info = self.all_targets().await.into_iter().find(|info| info.need("targetId").as_ref() == Ok(&id));
        Ok(json!({"targetInfo": info.ok_or_else(CdpError::no_target)?}).to_string())
    }

    /// New tabs open in the background, whatever the client asks.
    async fn create_target(&self, job: &mut CdpCall) -> CdpResult {
        let address = job.params.get::<String>("url")?.filter(|url| !url.trim().is_empty());
        let address = match address {
            Some(address) => Some(self.admit_destination(job, &address).await?).filter(|_| job.site.is_some()),
            None => None,
        };
        let tab = self.deps.tabs.open(TabPurpose::Client).await?;
        self.take_up(|it| it == tab).await;
        let Some(id) = self.state.borrow().page(tab).map(|page| page.id.clone()) else {
            return Err(ErrorCode::Interrupted.with("the new tab could not be attached to. Try again.").into());
        };
        if let Some(address) = address {
            let (params, _awake) = (json!({"url": address}).to_string(), self.wake(tab));
            self.post(&Link::to_tab(tab), "Page.navigate", &params);
        }
        Ok(json!({"targetId": id}).to_string())
    }

    async fn tab_meant(&self, job: &mut CdpCall, subject: &Subject) -> Result<TabId, CdpError> {
        let tab = match job.params.get::<String>("targetId")? {
            None => subject.tab().ok_or_else(|| CdpError::invalid("targetId is missing"))?,
            Some(id) => {
                let shown = self.state.borrow().subject_with_id(&id);
                match shown {
                    Some(Subject::Target(link)) if !link.is_top() => {
                        return Err(CdpError::invalid("that target is no tab"));
                    }
                    Some(subject) => subject.tab().ok_or_else(CdpError::no_target)?,
                    None => self.listed_tab(&id).await?,
                }
            }
        };
        job.site = self.state.borrow().page(tab).and_then(|page| page.site().cloned());
        self.deps.tabs.claim(tab).await;
        Ok(tab)
    }

    /// The debugger stays attached meanwhile, since only through it can a tab be closed without asking "Leave site?".
    pub(super) async fn close_tab(&self, tab: TabId) -> CdpResult {
        self.edit_tab(tab, |tab| tab.closing = true);
        let closed = self.deps.tabs.give_up(tab).await;
        self.forget(tab);
        closed?;
        Ok(json!({"success": true}).to_string())
    }

    pub(super) async fn show_tab(&self, tab: TabId) -> CdpResult {
        self.deps.tabs.show(tab).await?;
        Ok(NOTHING.into())
    }
}
