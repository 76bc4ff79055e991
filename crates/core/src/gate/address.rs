//! Whose page a frame or an address is.

use tabreins_protocol::{ErrorCode, SitePattern, ToolError, quote::shortened};
use url::Url;

use crate::{Result, frame::Frame};

/// Browsers let no extension work here, because these pages can install extensions.
const STORES: [&str; 2] = ["chromewebstore.google.com", "microsoftedge.microsoft.com"];

pub enum Owner {
    Site(SitePattern),
    /// An empty tab that no site has written to.
    Nobody,
}

pub fn of_destination(url: &Url) -> Result<Owner> {
    match url.scheme() {
        "http" | "https" => site(url),
        _ if is_blank(url) => Ok(Owner::Nobody),
        _ => Err(restricted(url)),
    }
}

pub fn of_frame(frame: &Frame) -> Result<Owner> {
    // A frame has no address until its first load commits.
    let written = if frame.url.is_empty() { "about:blank" } else { &frame.url };
    let url = Url::parse(written).map_err(|_| ErrorCode::RestrictedPage.with("the page's address cannot be read."))?;
    let is_top = frame.parent.is_none();
    let inherits = is_blank(&url) || (!is_top && matches!(url.scheme(), "about" | "data" | "javascript"));
    if !inherits && !matches!(url.scheme(), "http" | "https" | "blob") {
        return Err(restricted(&url));
    }
    match Url::parse(&frame.origin) {
        Ok(origin) => site(&origin),
        Err(_) if is_top && is_blank(&url) => Ok(Owner::Nobody),
        // A sandboxed document has no origin, but its content still came from its address.
        Err(_) => site(&url),
    }
}

fn site(url: &Url) -> Result<Owner> {
    match SitePattern::origin_of(url) {
        Some(site) if STORES.contains(&site.key()) => {
            Err(ErrorCode::RestrictedPage.with("the browser keeps extensions out of its extension store."))
        }
        Some(site) => Ok(Owner::Site(site)),
        None if matches!(url.scheme(), "http" | "https") => {
            Err(ErrorCode::RestrictedPage.with("this address has no valid host name. Check its spelling."))
        }
        None => Err(restricted(url)),
    }
}

fn is_blank(url: &Url) -> bool {
    url.scheme() == "about" && url.path() == "blank"
}

fn restricted(url: &Url) -> ToolError {
    let scheme = shortened(url.scheme(), 30);
    ErrorCode::RestrictedPage
        .with(format!("{scheme}: pages are closed to agents. Only http and https sites can be used."))
}
