//! Cookies, and the answers that a mock gives.

use std::{rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use url::Url;

use super::{Headers, Requested};
use crate::frame::Frame;

/// With the names that the debugger and Playwright share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a dot before it, hosts below it get the cookie too.
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// In seconds since 1970, or -1 for one that ends with the browser.
    #[serde(default = "never")]
    pub expires: f64,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
}

fn root() -> String {
    "/".into()
}

fn never() -> f64 {
    -1.0
}

impl Cookie {
    pub fn for_host(name: String, value: String, domain: String) -> Self {
        Self { name, value, domain, path: root(), expires: never(), http_only: false, secure: false, same_site: None }
    }

    pub fn is_sent_to(&self, origin: &str) -> bool {
        let Ok(url) = Url::parse(origin) else { return false };
        let (domain, host) = (self.domain.to_lowercase(), url.host_str().unwrap_or_default());
        let is_local = matches!(host, "localhost" | "127.0.0.1" | "[::1]") || host.ends_with(".localhost");
        (!self.secure || url.scheme() == "https" || is_local)
            && (domain.trim_start_matches('.') == host || domain.starts_with('.') && host.ends_with(&domain))
    }
}

/// Asked about each request that the gate has let pass.
pub type Mocker = Rc<dyn Fn(&PausedRequest<'_>) -> Option<MockAnswer>>;

pub struct PausedRequest<'a> {
    /// The frame that it is from, if that is known yet.
    pub source: Option<&'a Frame>,
    pub requested: Requested,
    pub method: &'a str,
    pub url: &'a Url,
    pub headers: &'a Headers,
}

pub struct MockAnswer {
    pub delay: Duration,
    /// Without one, the request fails.
    pub status: Option<u32>,
    pub headers: Headers,
    pub body: String,
}
