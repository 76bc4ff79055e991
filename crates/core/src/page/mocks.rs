//! Which of a tab's requests its mocks answer, and with what.

use std::time::Duration;

use serde_json::Value;
use tabreins_protocol::{SitePattern, tools::Mock};

use super::TabState;
use crate::{
    driver::{Headers, MockAnswer, PausedRequest, Requested},
    gate::{SessionGate, sites_of},
};

const NO_CONTENT: u32 = 204;

impl TabState {
    /// An answer can be a script, so it goes only to a site on which the agent may run one.
    pub(crate) fn mock_answer(&self, gate: &SessionGate, request: &PausedRequest<'_>) -> Option<MockAnswer> {
        let server = SitePattern::origin_of(request.url).filter(|_| gate.refuses_load(request.url).is_none())?;
        let receiver =
            if request.requested == Requested::Part { sites_of(request.source).pop()? } else { server.clone() };
        let header =
            |name: &str| request.headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, it)| it.clone());
        let announced = header("access-control-request-method").filter(|_| request.method == "OPTIONS");
        let method = announced.as_deref().unwrap_or(request.method);
        let fits = |mock: &Mock| {
            mock.url.as_ref().is_some_and(|url| url.matches(request.url.as_str()))
                && mock.method.as_ref().is_none_or(|wanted| {
                    matches!(wanted.trim(), "" | "*") || wanted.trim().eq_ignore_ascii_case(method)
                })
        };
        let mocks = &mut *self.mocks.borrow_mut();
        let place = mocks.iter().rposition(fits)?;
        // The agent counts on the request not to reach the server.
        if !gate.has_full_control(&receiver) {
            return Some(MockAnswer {
                delay: Duration::ZERO,
                status: None,
                headers: Headers::new(),
                body: String::new(),
            });
        }

        let mut defaults = vec![("cache-control", Some("no-store".to_owned()))];
        if let Some(origin) = header("origin") {
            defaults.push(("access-control-allow-origin", Some(origin)));
            defaults.push(("access-control-allow-credentials", Some("true".into())));
        }
        if announced.is_some() {
            // The browser would otherwise remember this leave for requests to the real server.
            defaults.push(("access-control-max-age", Some("0".into())));
            defaults.push(("access-control-allow-headers", header("access-control-request-headers")));
            defaults.push(("access-control-allow-methods", announced));
            let headers = completed(Headers::new(), defaults);
            return Some(MockAnswer { delay: Duration::ZERO, status: Some(NO_CONTENT), headers, body: String::new() });
        }
        let Mock { status, body, headers, delay_ms, fail, times, .. } = mocks[place].clone();
        match times {
            Some(1) => drop(mocks.remove(place)),
            _ => mocks[place].times = times.map(|times| times - 1),
        }
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut headers =
            Headers::from_iter(headers.into_iter().flatten().map(|(name, it)| (name.trim().to_lowercase(), text(it))));
        // These change what the browser keeps for the server's site.
        let is_lasting = |name: &str| matches!(name, "set-cookie" | "clear-site-data");
        headers.retain(|(name, _)| !is_lasting(name) || gate.has_full_control(&server));
        let body = body.map(|body| body.0).unwrap_or_default();
        let exposed = Vec::from_iter(headers.iter().map(|(name, _)| name.as_str())).join(", ");
        defaults.push(("access-control-expose-headers", Some(exposed).filter(|names| !names.is_empty())));
        defaults.push(("content-type", Some(format!("{}; charset=utf-8", content_type(request.url.path(), &body)))));
        let (delay, status) =
            (Duration::from_millis(delay_ms.unwrap_or_default().into()), (!fail).then_some(status.unwrap_or(200)));
        Some(MockAnswer { delay, status, headers: completed(headers, defaults), body })
    }
}

fn completed(mut headers: Headers, defaults: Vec<(&str, Option<String>)>) -> Headers {
    for (name, value) in defaults {
        if headers.iter().all(|(given, _)| given != name) {
            headers.extend(value.map(|value| (name.to_owned(), value)));
        }
    }
    headers
}

fn content_type(path: &str, body: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("js" | "mjs") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => "application/json",
        _ if body.trim_start().starts_with('<') => "text/html",
        _ => "text/plain",
    }
}
