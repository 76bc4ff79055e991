//! The browser's events: what the router learns from them, and what the client may hear of them.

use serde::Deserialize;

use super::{
    DebuggerEvent, Link, Router, cookies,
    message::{CdpError, NOTHING, RawObject, parse},
    state::{CdpTarget, Subject},
};
use crate::gate::{site_of_address, site_of_document};

const READABLE_REQUESTS: usize = 5_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameFacts {
    id: String,
    url: String,
    #[serde(default)]
    url_fragment: String,
    unreachable_url: Option<String>,
}

impl FrameFacts {
    pub fn record_in(self, target: &mut CdpTarget) {
        let is_own = self.id == target.id;
        // The browser's error page holds nothing of the site that it stands for.
        let page_site = match self.unreachable_url {
            Some(_) => Ok(None),
            None => site_of_document(&self.url, is_own && target.link.is_top()),
        };
        if is_own && self.url.len() > 1 {
            target.info.set("url", &self.unreachable_url.unwrap_or(self.url + &self.url_fragment));
        } else if is_own && target.link.is_top() {
            target.info.set("url", "about:blank");
        }
        target.frames.insert(self.id, page_site);
    }
}

impl Router {
    pub(super) fn hear(&self, heard: &DebuggerEvent<'_>) {
        match *heard {
            DebuggerEvent::Detached(tab) => {
                self.withdraw(tab);
                self.spawn(async |router| router.reconcile());
            }
            // An event of an unknown shape cannot be judged, so it goes no further.
            DebuggerEvent::Event { ref link, method, params } => self.sift(link, method, params).unwrap_or_default(),
        }
    }

    /// Passes an event to the sessions that listen to its domain. A target that is not shown has none.
    pub(super) fn tell(&self, link: &Link, method: &str, params: &str) {
        let domain = method.split('.').next().unwrap_or_default();
        let domain = if method == "Runtime.bindingCalled" { "Binding" } else { domain };
        for session in self.state.borrow().sessions_on(link).filter(|session| session.hears.contains(domain)) {
            self.emit(&session.id, method, params);
        }
    }

    fn sift(&self, link: &Link, method: &str, event: &str) -> Result<(), CdpError> {
        let members = || parse::<RawObject>(event);
        let withholds = self.state.borrow().withholds;
        let passes = match method {
            "Fetch.requestPaused" => return self.request_paused(link, event),
            "Fetch.authRequired" => return self.auth_required(link, event),
            "Target.attachedToTarget" => return self.child_started(link, &members()?),
            "Target.detachedFromTarget" => {
                self.remove(&Subject::Target(child_of(link, &members()?)?));
                false
            }
            "Page.frameNavigated" | "Page.navigatedWithinDocument" => return self.moved(link, method, event),
            "Page.frameDetached" => {
                let frame: String = members()?.need("frameId")?;
                self.edit_target(link, |target| target.frames.remove(&frame)).is_ok()
            }
            "Page.frameRequestedNavigation" | "Page.frameScheduledNavigation" | "Page.frameStartedNavigating" => {
                let it = members()?;
                let stays = it.get::<String>("disposition")?.is_none_or(|place| place == "currentTab");
                !(stays && self.yield_to_person(link, &it.need::<String>("frameId")?, &it.need::<String>("url")?))
            }
            "Page.javascriptDialogOpening" => return self.dialog_opened(link, method, members()?),
            "Page.screencastFrame" | "Page.screencastVisibilityChanged" => {
                let client = self.edit_tab(link.tab_id, |tab| tab.painting.client.clone()).flatten();
                client.filter(|_| self.closed_in(link.tab_id).is_empty()).inspect(|it| self.emit(it, method, event));
                false
            }
            "Page.downloadWillBegin" | "Page.downloadProgress" => self.download_noted(link, method, event),
            "Runtime.executionContextCreated" => self.world_created(link, event)?,
            "Runtime.executionContextDestroyed" => {
                let id: String = members()?.need("executionContextUniqueId")?;
                self.edit_target(link, |target| target.contexts.extract_if(.., |it| it.unique_id == id).count())? > 0
            }
            "Runtime.executionContextsCleared" => self.edit_target(link, |target| target.contexts.clear()).is_ok(),
            "Runtime.exceptionThrown" => self.is_from_own_world(link, &members()?.need("exceptionDetails")?)?,
            "Runtime.consoleAPICalled"
            | "Runtime.bindingCalled"
            | "Debugger.scriptParsed"
            | "Debugger.scriptFailedToParse" => self.is_from_own_world(link, &members()?)?,
            "Debugger.paused" => {
                self.post(link, "Debugger.resume", NOTHING);
                false
            }
            "Inspector.workerScriptLoaded" => self.edit_target(link, |target| target.script_loaded = true).is_ok(),
            "Network.requestWillBeSent" if withholds => self.request_sent(&members()?)?,
            // Issues quote the cookies of whatever site they are about.
            "Audits.issueAdded" => !withholds,
            _ if withholds && cookies::carries_credentials(method) => {
                self.tell(link, method, &cookies::without_credentials(members()?).to_string());
                false
            }
            _ => true,
        };
        if passes {
            self.tell(link, method, event);
        }
        Ok(())
    }

    fn edit_target<T>(&self, link: &Link, edit: impl FnOnce(&mut CdpTarget) -> T) -> Result<T, CdpError> {
        self.state.borrow_mut().target_mut(link).map(edit).ok_or_else(CdpError::no_target)
    }

    fn is_from_own_world(&self, link: &Link, event: &RawObject) -> Result<bool, CdpError> {
        let Some(id) = event.get("executionContextId")? else { return Ok(true) };
        self.edit_target(link, |target| target.context(id).is_some())
    }

    fn child_started(&self, parent: &Link, event: &RawObject) -> Result<(), CdpError> {
        let link = child_of(parent, event)?;
        let mut child = CdpTarget::new(link.clone(), Some(parent.clone()), event.need("targetInfo")?)?;
        child.frames.insert(child.id.clone(), site_of_document(&child.info.need::<String>("url")?, false));
        // One that waits has no frames yet, and answers nothing until it runs.
        child.waiting = event.is_on("waitingForDebugger");
        child.surveyed = child.waiting || child.is_worker();
        let surveyed = self.survey(&link, child.is_worker());
        self.state.borrow_mut().targets.push(child);
        self.review(link.tab_id);
        self.spawn(async move |router| {
            if surveyed.await.and_then(|()| router.edit_target(&link, |child| child.surveyed = true)).is_ok() {
                router.review(link.tab_id);
                router.changed.ring();
            }
        });
        Ok(())
    }

    /// The gate has its say before the client hears of the new document.
    fn moved(&self, link: &Link, method: &str, event: &str) -> Result<(), CdpError> {
        let it: RawObject = parse(event)?;
        let is_own = match it.get::<FrameFacts>("frame")? {
            Some(frame) => self.edit_target(link, |target| {
                let is_own = frame.id == target.id;
                target.frames.retain(|_, _| !is_own);
                frame.record_in(target);
                is_own
            })?,
            None => {
                let frame: String = it.need("frameId")?;
                self.edit_target(link, |target| (frame == target.id).then(|| target.info.adopt(&it, &["url"])))?
                    .is_some()
            }
        };
        self.review(link.tab_id);
        self.tell(link, method, event);
        if is_own {
            self.announce_move(link);
        }
        Ok(())
    }

    /// A dialog from a frame without permission stops the page all the same, so the client may dismiss it, unread.
    fn dialog_opened(&self, link: &Link, method: &str, mut dialog: RawObject) -> Result<(), CdpError> {
        let frame: String = dialog.get("frameId")?.unwrap_or_default();
        let is_hidden = self.state.borrow().in_tab(link.tab_id).any(|it| !it.shown && it.frames.contains_key(&frame));
        let is_foreign = is_hidden || self.check(&site_of_document(&dialog.need::<String>("url")?, false)).is_err();
        self.edit_tab(link.tab_id, |tab| tab.foreign_dialog = is_foreign);
        if is_foreign {
            ["url", "message", "defaultPrompt"].into_iter().for_each(|name| dialog.set(name, ""));
        }
        self.tell(link, method, &dialog.to_string());
        Ok(())
    }

    /// Clients listen for downloads on the browser, and an extension hears of them on the page.
    fn download_noted(&self, link: &Link, method: &str, event: &str) -> bool {
        let state = self.state.borrow();
        let is_shown = state.target(link).is_some_and(|target| target.shown);
        for session in state.sessions.iter().filter(|session| is_shown && session.hears.contains("Browser")) {
            self.emit(&session.id, &method.replace("Page.", "Browser."), event);
        }
        is_shown
    }

    /// A redirect comes as the same request again.
    fn request_sent(&self, event: &RawObject) -> Result<bool, CdpError> {
        let (id, address) =
            (event.need::<String>("requestId")?, event.need::<RawObject>("request")?.need::<String>("url")?);
        let is_local = address.starts_with("data:") || address.starts_with("blob:");
        let is_readable = is_local || self.check(&site_of_address(&address)).is_ok();
        let readable = &mut self.state.borrow_mut().readable_requests;
        if is_readable {
            readable.truncate(READABLE_REQUESTS - 1);
            readable.push_front(id);
        } else {
            readable.retain(|earlier| *earlier != id);
        }
        Ok(true)
    }
}

fn child_of(parent: &Link, event: &RawObject) -> Result<Link, CdpError> {
    Ok(Link { tab_id: parent.tab_id, session_id: Some(event.need("sessionId")?) })
}
