//! Cookies. The browser's commands cover the whole profile, so the router sorts them by site.

use std::rc::Rc;

use serde_json::json;
use tabreins_protocol::{ErrorCode, TabId};
use url::Url;

use super::{
    Heard, Job, Link, Purpose, Router,
    message::{Answer, Fault, Members, parse},
    state::{Subject, Target},
};
use crate::gate::occupant_of_address;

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

pub fn without_credentials(mut event: Members) -> Members {
    event.retain(|name| !name.ends_with("eadersText") && name != "deviceBoundSessionUsages");
    for name in ["associatedCookies", "blockedCookies", "exemptedCookies"] {
        if event.has(name) {
            event.set(name, &json!([]));
        }
    }
    for name in ["headers", "requestHeaders"] {
        if let Ok(Some(mut headers)) = event.get::<Members>(name) {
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
    pub(super) async fn cookies(&self, job: &mut Job, subject: &Subject) -> Answer {
        let method = COMMANDS.iter().find(|(name, _)| *name == job.method).map_or("", |(_, method)| method);
        job.params.remove("browserContextId");
        match method {
            "Network.clearBrowserCookies" => self.check_whole_profile()?,
            "Network.setCookie" | "Network.deleteCookies" => self.check_cookie(&job.params)?,
            "Network.setCookies" => {
                let cookies: Vec<Members> = job.params.need("cookies")?;
                cookies.iter().try_for_each(|cookie| self.check_cookie(cookie))?;
                job.params.set("cookies", &cookies);
            }
            _ => {}
        }
        let mut result: Members = parse(&self.send_through_any_tab(subject, method, &job.params.to_string()).await?)?;
        if let Some(mut cookies) = result.get::<Vec<Members>>("cookies")? {
            cookies.retain(|cookie| self.check_cookie(cookie).is_ok());
            result.set("cookies", &cookies);
        }
        Ok(result.to_string())
    }

    /// A cookie has no port and no scheme. It is the client's if a site that it is shown would be sent it.
    fn check_cookie(&self, cookie: &Members) -> Result<(), Fault> {
        let address = cookie.get::<String>("url")?.filter(|url| !url.is_empty());
        let domain = cookie.get::<String>("domain")?.filter(|domain| !domain.is_empty());
        if let Some(address) = &address {
            self.check(&occupant_of_address(address))?;
        }
        let Some(domain) = domain else {
            return address.map(drop).ok_or_else(|| Fault::invalid("url or domain is missing"));
        };
        let own = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))).map_err(Fault::invalid)?;
        let host = own.host_str().filter(|_| own.path() == "/" && own.username().is_empty()).unwrap_or_default();
        let state = self.state.borrow();
        let mut shown = state.targets.iter().filter(|it| it.shown).flat_map(Target::occupants).flatten().flatten();
        if shown.any(|site| site.key() == host || domain.starts_with('.') && site.key().ends_with(&format!(".{host}")))
        {
            return Ok(());
        }
        let by_http = || self.check(&occupant_of_address(&format!("http://{host}/")));
        Ok(self
            .check(&occupant_of_address(&format!("https://{host}/")))
            .or_else(|refusal| by_http().or(Err(refusal)))?)
    }

    /// Clients often set cookies before they open a page.
    async fn send_through_any_tab(&self, subject: &Subject, method: &str, params: &str) -> Answer {
        let open = subject.tab().or_else(|| self.state.borrow().pages().next().map(|page| page.link.tab_id));
        if let Some(tab) = open {
            return self.send(&Link::to_tab(tab), method, params).await;
        }
        let errand = Errand { router: self, tab: self.around.tenancy.open(Purpose::Errand).await? };
        let attached = self.around.debugger.attach(errand.tab, Rc::new(|_: Heard<'_>| ())).await;
        attached.map_err(|cause| ErrorCode::Interrupted.with(format!("no tab could be attached to: {cause}")))?;
        self.send(&Link::to_tab(errand.tab), method, params).await
    }
}

/// A tab that closes however its command ends.
struct Errand<'a> {
    router: &'a Router,
    tab: TabId,
}

impl Drop for Errand<'_> {
    fn drop(&mut self) {
        let (tenancy, tab) = (self.router.around.tenancy.clone(), self.tab);
        self.router.around.debugger.detach(tab);
        self.router.around.tenancy.spawn(Box::pin(async move { tenancy.give_up(tab).await.unwrap_or_default() }));
    }
}
