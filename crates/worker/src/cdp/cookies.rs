//! One host's cookies. The browser's commands cover the whole profile, so no other's leave this file.

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_core::{Result, driver::Cookie, frame::Frame};
use tabreins_protocol::ErrorCode;

use super::CdpTab;

#[derive(Deserialize)]
struct AllCookies {
    cookies: Vec<Listed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    #[serde(flatten)]
    cookie: Cookie,
    /// Such a cookie belongs to this host as a frame of another site.
    partition_key: Option<Value>,
}

impl CdpTab {
    pub(super) async fn cookies_of(&self, judged: &Frame) -> Result<Vec<Cookie>> {
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        // `Storage.getCookies` reads the default profile, even for a private tab.
        let AllCookies { cookies } = link.ask("Network.getAllCookies", json!({})).await?;
        Ok(cookies
            .into_iter()
            .filter(|it| it.partition_key.is_none() && it.cookie.is_sent_to(&judged.origin))
            .map(|it| it.cookie)
            .collect())
    }

    pub(super) async fn store_cookies(&self, judged: &Frame, cookies: &[Cookie]) -> Result<()> {
        let link = self.live.borrow().frames.link_to_judged(judged)?;
        let own = Vec::from_iter(cookies.iter().filter(|cookie| cookie.is_sent_to(&judged.origin)));
        link.send("Network.setCookies", json!({"cookies": own})).await.map_err(|error| match error.code {
            ErrorCode::Internal => ErrorCode::Rejected.with(
                "the browser refused a cookie. A name or value cannot hold `;` or a line break, and both fit in 4 kB.",
            ),
            _ => error,
        })
    }
}
