//! Sending a request of the extension's own with no `Origin` header, as a program would. `fetch` cannot leave it out.
//! Such a request is marked by its address's fragment, which never leaves the browser. A page that uses the same mark
//! keeps its `Origin`.

use serde::de::IgnoredAny;
use serde_json::json;

use crate::{
    Result, call, exists, run, runtime,
    web_request::{self, BlockingResponse, Request, RequestListener},
};

const MARK: &str = "#without-origin";
const UPDATE: &str = "declarativeNetRequest.updateDynamicRules";

/// It must be kept until the answer begins.
pub struct MarkedRequest {
    pub url: String,
    _listener: Option<RequestListener>,
}

pub async fn mark(url: &str) -> Result<MarkedRequest> {
    install_rule().await?;
    let listener = if web_request::can_block() { Some(listen(url).await?) } else { None };
    Ok(MarkedRequest { url: format!("{url}{MARK}"), _listener: listener })
}

/// Chromium's way. The rule lasts, and the worker installs it for the offscreen page, which cannot.
pub async fn install_rule() -> Result<()> {
    if !exists(UPDATE) || !call::<Vec<IgnoredAny>, _>("declarativeNetRequest.getDynamicRules", ()).await?.is_empty() {
        return Ok(());
    }
    let rule = json!({
        "id": 1,
        "action": {"type": "modifyHeaders", "requestHeaders": [{"header": "origin", "operation": "remove"}]},
        "condition": {
            "urlFilter": format!("{MARK}|"),
            "initiatorDomains": [runtime::id()],
            "resourceTypes": ["xmlhttprequest"],
        },
    });
    run(UPDATE, (json!({"removeRuleIds": [1], "addRules": [rule]}),)).await
}

/// Firefox's way.
async fn listen(url: &str) -> Result<RequestListener> {
    let (own_pages, marked) = (runtime::url("")?, format!("{url}{MARK}"));
    let extras = ["blocking", "requestHeaders"];
    let listener = RequestListener::of_fetches("onBeforeSendHeaders", &extras, move |request: Request| {
        if request.url != marked || !request.origin_url.starts_with(&own_pages) {
            return BlockingResponse::Pass;
        }
        let headers = request.request_headers.iter().map(web_request::Header::pair);
        BlockingResponse::Headers(headers.filter(|(name, _)| !name.eq_ignore_ascii_case("origin")).collect())
    });
    // The listener is in force once any later call has been answered.
    run("runtime.getPlatformInfo", ()).await?;
    Ok(listener)
}
