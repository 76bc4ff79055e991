//! A command's way into a page: what it needs, and what is changed in it on the way.

use tabreins_protocol::ErrorCode;

use super::{
    CdpCall, Link, Router,
    allowlist::{self, Scope},
    message::{CdpError, CdpResult, NOTHING, RawObject},
    state::CdpTarget,
};
use crate::{Result, driver::AGENTS_MOUSE_MARK};

/// The router itself listens to these, so a client only stops hearing them.
const KEPT_DOMAINS: [&str; 3] = ["Page", "Runtime", "Network"];

impl Router {
    pub(super) async fn forward(&self, job: &mut CdpCall, link: &Link) -> CdpResult {
        let reach = allowlist::reach(&job.method)?;
        job.routine = reach == Scope::Setup;
        let turn = self.follow_navigation(job, link).await?.filter(|_| job.method == "Page.navigate");
        self.admit_reach(link, reach).await?;
        self.pass_guards(job, link).await?;
        self.confine_to_own_worlds(job, link)?;
        let (method, tab) = (job.method.clone(), link.tab_id);
        let (domain, name) = method.split_once('.').unwrap_or_default();
        let _awake = self.wake(tab);
        if domain == "Fetch" {
            return self.fetch(job, link).await;
        } else if name == "disable" {
            return self.stop_hearing(job, link, domain).await;
        } else if domain != "Runtime" {
            self.state.borrow_mut().session_mut(&job.session)?.hears.insert(domain.into());
        }
        match method.as_str() {
            "Runtime.enable" => self.announce_worlds(job, link).await,
            "Page.navigate" => self.navigate(job, link, turn).await,
            "Page.getNavigationHistory" => self.history(link).await,
            "Page.navigateToHistoryEntry" => self.navigate_in_history(job, link).await,
            "Page.bringToFront" => self.show_tab(tab).await,
            "Page.close" if self.edit_tab(tab, |tab| tab.shared) == Some(true) => self.close_tab(tab).await,
            "Page.captureScreenshot" => self.capture(job, link).await,
            "Page.startScreencast" if link.is_top() => self.start_client_screencast(job, link).await,
            "Page.stopScreencast" => {
                self.end_client_screencast(tab, &job.session);
                Ok(NOTHING.into())
            }
            "Emulation.setFocusEmulationEnabled" => Ok(NOTHING.into()),
            "Network.setBypassServiceWorker" if self.state.borrow().withholds => Ok(NOTHING.into()),
            "Network.getResponseBody" | "Network.getRequestPostData" | "Network.streamResourceContent" => {
                self.check_readable(&job.params)?;
                let body = self.pass_on(job, link).await?;
                // It may have been redirected meanwhile.
                self.check_readable(&job.params).map(|()| body)
            }
            _ => {
                self.amend(job, link)?;
                self.pass_on(job, link).await.map_err(super::worlds::in_the_browsers_words)
            }
        }
    }

    pub(super) fn pass_on(&self, job: &CdpCall, link: &Link) -> impl Future<Output = CdpResult> + use<> {
        self.send(link, &job.method, &job.params.to_string())
    }

    async fn admit_reach(&self, link: &Link, reach: Scope) -> Result<(), CdpError> {
        let is_blank = {
            let state = self.state.borrow();
            let target = state.target(link).ok_or_else(CdpError::no_session)?;
            target.page_sites().try_for_each(|page_site| self.check(page_site))?;
            state.page(link.tab_id).and_then(CdpTarget::site).is_none()
        };
        match reach {
            Scope::Content if is_blank => self.check_blank()?,
            Scope::Profile => self.check_whole_profile()?,
            Scope::Screen => {
                let closed = self.closed_in(link.tab_id);
                if !closed.is_empty() {
                    let why = "The page has a frame from there. Reloading the page leaves that frame out.";
                    self.admit(&closed).await.map_err(|refusal| refusal.and(why))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A script in an empty tab could send requests anywhere, and there is no site to ask the person about.
    pub(super) fn check_blank(&self) -> Result<()> {
        if self.deps.gate.never_asks() || self.state.borrow().has_had_site {
            return Ok(());
        }
        Err(ErrorCode::RestrictedPage.with("this tab is empty. Navigate to a site first."))
    }

    pub(super) fn check_whole_profile(&self) -> Result<()> {
        if self.deps.gate.opens_every_site() {
            return Ok(());
        }
        Err(ErrorCode::Blocked.with("this command can reach any site's data, and not every site is permitted."))
    }

    /// A page can send for another site's data with the person's cookies. Only the debugger could read the answer.
    fn check_readable(&self, params: &RawObject) -> Result<(), CdpError> {
        let state = self.state.borrow();
        if !state.withholds || state.readable_requests.contains(&params.need("requestId")?) {
            return Ok(());
        }
        Err(ErrorCode::Blocked.with("bodies are given only for recent requests to sites with full permission.").into())
    }

    fn amend(&self, CdpCall { method, params, session, .. }: &mut CdpCall, link: &Link) -> Result<(), CdpError> {
        match method.as_str() {
            "Page.addScriptToEvaluateOnNewDocument" if self.check_blank().is_err() => params.remove("runImmediately"),
            "Page.handleJavaScriptDialog" if self.edit_tab(link.tab_id, |tab| tab.foreign_dialog) == Some(true) => {
                params.set("accept", &false);
            }
            "Input.dispatchMouseEvent" => params.set("tangentialPressure", &AGENTS_MOUSE_MARK),
            "Input.dispatchDragEvent" => {
                if params.need::<RawObject>("data")?.get::<Vec<String>>("files")?.is_some_and(|files| !files.is_empty())
                {
                    return Err(CdpError::unsupported("local files are withheld. Drop their bytes from a script."));
                }
            }
            "Runtime.runIfWaitingForDebugger" => {
                self.state.borrow_mut().target_mut(link).into_iter().for_each(|target| target.waiting = false);
            }
            "Runtime.addBinding" => drop(self.state.borrow_mut().session_mut(session)?.hears.insert("Binding".into())),
            _ => {}
        }
        Ok(())
    }

    async fn stop_hearing(&self, job: &CdpCall, link: &Link, domain: &str) -> CdpResult {
        self.state.borrow_mut().session_mut(&job.session)?.hears.remove(domain);
        let is_heard = self.state.borrow().sessions_on(link).any(|session| session.hears.contains(domain));
        if is_heard || KEPT_DOMAINS.contains(&domain) { Ok(NOTHING.into()) } else { self.pass_on(job, link).await }
    }
}
