//! Cookies. The browser's commands cover the whole profile, so the router sorts them by site.

use std::rc::Rc;

use serde_json::json;
use tabreins_protocol::{ErrorCode, TabId};
use url::Url;

use super::{
    CdpCall, DebuggerEvent, Link, Router, TabPurpose,
    message::{CdpError, CdpResult, RawObject, parse},
    state::{CdpTarget, Subject},
};
use crate::gate::site_of_address;

/// Each command, with the one that does its work from inside a tab.
const COMMANDS: [(&str, &str); 9] = [
    ("Network.getCookies", "Network.getCookies"),
    ("Network.getAllCookies", "Storage.getCookies"),
    ("Storage.getCookies", "Storage.getCookies"),
    ("Network.setCookie", "Network.setCookie"),
    ("Network.setCookies", "Network.setCookies"),
    ("Storage.setCookies", "Network.setCookies"),
    ("Network.deleteCookies", "Network.deleteCookies"),
    ("Network.clearBrowserCookies", "Network.clearBrowserCookies"),
    ("Storage.clearCookies", "Network.clearBrowserCookies"),
];
const CREDENTIAL_HEADERS: [&str; 4] = ["cookie", "set-cookie", "authorization", "proxy-authorization"];

pub fn is_about_cookies(method: &str) -> bool {
    COMMANDS.iter().any(|(name, _)| *name == method)
}

/// These events can come before the one that names their request's site, so none of them is let through whole.
pub fn carries_credentials(method: &str) -> bool {
    method.starts_with("Network.") && ["ExtraInfo", "Handshake", "EarlyHints"].iter().any(|it| method.contains(it))
}

pub fn without_credentials(mut event: RawObject) -> RawObject {
    event.retain(|name| !name.ends_with("eadersText") && name != "deviceBoundSessionUsages");
    for name in ["associatedCookies", "blockedCookies", "exemptedCookies"] {
        if event.has(name) {
            event.set(name, &json!([]));
        }
    }
    for name in ["headers", "requestHeaders"] {
        if let Ok(Some(mut headers)) = event.get::<RawObject>(name) {
            headers.retain(|header| CREDENTIAL_HEADERS.iter().all(|secret| !secret.eq_ignore_ascii_case(header)));
            event.set(name, &headers);
        }
    }
    for name in ["request", "response"] {
        if let Ok(Some(inner)) = event.get(name) {
            event.set(name, &without_credentials(inner));
        }
    }
    event
}

impl Router {
    pub(super) async fn cookies(&self, job: &mut CdpCall, subject: &Subject) -> CdpResult {
        let method = COMMANDS.iter().find(|(name, _)| *name == job.method).map_or("", |(_, method)| method);
        job.params.remove("browserContextId");
        match method {
            "Network.clearBrowserCookies" => self.check_whole_profile()?,
            "Network.setCookie" | "Network.deleteCookies" => self.check_cookie(&job.params)?,
            "Network.setCookies" => {
                let cookies: Vec<RawObject> = job.params.need("cookies")?;
                cookies.iter().try_for_each(|cookie| self.check_cookie(cookie))?;
                job.params.set("cookies", &cookies);
            }
            _ => {}
        }
        if method.starts_with("Network.setCookie") && self.deps.gate.is_marked() {
            let cause = "this session has read a sensitive site, and a cookie could take that to another.";
            return Err(ErrorCode::NeedsApproval.with(cause).and("Set cookies before you open such a site.").into());
        }
        let mut result: RawObject = parse(&self.send_through_any_tab(subject, method, &job.params.to_string()).await?)?;
        if let Some(mut cookies) = result.get::<Vec<RawObject>>("cookies")? {
            cookies.retain(|cookie| self.check_cookie(cookie).is_ok());
            result.set("cookies", &cookies);
        }
        Ok(result.to_string())
    }

    /// A cookie has no port and no scheme. It is the client's if a site that it is shown would be sent it.
    fn check_cookie(&self, cookie: &RawObject) -> Result<(), CdpError> {
        let address = cookie.get::<String>("url")?.filter(|url| !url.is_empty());
        let domain = cookie.get::<String>("domain")?.filter(|domain| !domain.is_empty());
        if let Some(address) = &address {
            self.check(&site_of_address(address))?;
        }
        let Some(domain) = domain else {
            return address.map(drop).ok_or_else(|| CdpError::invalid("url or domain is missing"));
        };
        let own = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))).map_err(CdpError::invalid)?;
        let host = own.host_str().filter(|_| own.path() == "/" && own.username().is_empty()).unwrap_or_default();
        let state = self.state.borrow();
        let mut shown = state.targets.iter().filter(|it| it.shown).flat_map(CdpTarget::page_sites).flatten().flatten();
        if shown.any(|site| site.key() == host || domain.starts_with('.') && site.key().ends_with(&format!(".{host}")))
        {
            return Ok(());
        }
        let by_http = || self.check(&site_of_address(&format!("http://{host}/")));
        Ok(self.check(&site_of_address(&format!("https://{host}/"))).or_else(|refusal| by_http().or(Err(refusal)))?)
    }

    /// Clients often set cookies before they open a page.
    async fn send_through_any_tab(&self, subject: &Subject, method: &str, params: &str) -> CdpResult {
        let open = subject.tab().or_else(|| self.state.borrow().pages().next().map(|page| page.link.tab_id));
        if let Some(tab) = open {
            return self.send(&Link::to_tab(tab), method, params).await;
        }
        let temp = TempTab { router: self, tab: self.deps.tabs.open(TabPurpose::Temporary).await? };
        let attached = self.deps.debugger.attach(temp.tab, Rc::new(|_: DebuggerEvent<'_>| ())).await;
        attached.map_err(|cause| ErrorCode::Interrupted.with(format!("no tab could be attached to: {cause}")))?;
        self.send(&Link::to_tab(temp.tab), method, params).await
    }
}

/// A tab that closes however its command ends.
struct TempTab<'a> {
    router: &'a Router,
    tab: TabId,
}

impl Drop for TempTab<'_> {
    fn drop(&mut self) {
        let (tabs, tab) = (self.router.deps.tabs.clone(), self.tab);
        self.router.deps.debugger.detach(tab);
        self.router.deps.tabs.spawn(Box::pin(async move { tabs.give_up(tab).await.unwrap_or_default() }));
    }
}
