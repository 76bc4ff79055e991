//! The network log as a HAR 1.2 file, with credentials hidden as they are in the log.

use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use tabreins_protocol::{
    Part,
    outcome::{Base64, Exchange, NetworkEntry},
    tools::Inspect,
};
use url::Url;

use super::{latest_messages, may_see_content};
use crate::{
    Result,
    action::Action,
    driver::{Bodies, Headers},
    gate::Full,
    page::LoggedRequest,
};

const BODY_BYTES: usize = 30_000_000;

pub async fn save(action: &Action, args: &Inspect) -> Result<Part> {
    action.gate.admit::<Full>(&action.call, &action.top()?).await?;
    let all = Vec::from(action.tab.journal.read().logs.requests.clone());
    let is_wanted = |request: &&LoggedRequest| {
        let matches =
            |pattern: &tabreins_protocol::TextPattern| pattern.matches(&action.shown_request(request).to_string());
        action.may_read(&request.source) && args.pattern.as_ref().is_none_or(matches)
    };
    let mut wanted = Vec::from_iter(all.iter().filter(is_wanted));
    wanted.drain(..wanted.len().saturating_sub(args.limit.map_or(usize::MAX, |limit| limit as usize)));
    let (mut entries, mut room, mut withheld, mut bodiless) = (Vec::new(), BODY_BYTES, 0, 0);
    for request in wanted {
        let Some(pass) =
            action.gate.check::<Full>(&action.call, &request.source).ok().filter(|_| may_see_content(action, request))
        else {
            withheld += 1;
            continue;
        };
        let mut bodies = action.driver().bodies(&pass, &request.id).await?;
        let size = bodies.response.as_ref().map_or(0, String::len) + bodies.binary.as_ref().map_or(0, |it| it.0.len());
        // No secret can be found in other bytes, such as those of a sign-in's answer in Protobuf.
        bodies.binary.take_if(|_| !matches!(&*request.entry.kind, "image" | "font" | "media"));
        // The hops of a redirect share an id, and the body is the last one's.
        let is_last = all.iter().all(|later| later.id != request.id || later.entry.id <= request.entry.id);
        if !is_last || room.checked_sub(size).map(|left| room = left).is_none() {
            (bodies.response, bodies.binary) = (None, None);
        }
        bodiless +=
            usize::from(bodies.response.is_none() && bodies.binary.is_none() && request.entry.status == Some(200));
        entries.push(entry_of(action, request, bodies));
    }
    if args.clear {
        action
            .tab
            .journal
            .edit()
            .logs
            .requests
            .retain(|request| all.last().is_none_or(|last| request.entry.id > last.entry.id));
    }
    let counts = [
        (withheld, "Left out for lack of permission"),
        (bodiless, "Without their body, which the browser no longer has, or which is neither text nor media"),
        (
            entries.iter().filter(|it| it["_resourceType"] == "websocket").count(),
            "Sockets with only the start of their latest messages",
        ),
    ];
    let losses: String =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!(" {why}: {count}.")).collect();
    action.say(Part::Note(format!("Requests in the file: {}.{losses}", entries.len())));
    let creator = json!({"name": "Tabreins", "version": env!("CARGO_PKG_VERSION")});
    let har = json!({"log": {"version": "1.2", "creator": creator, "entries": entries}});
    Ok(Part::FileToSave { path: args.save.clone().unwrap_or_default(), data: Base64::encode(format!("{har:#}\n")) })
}

fn entry_of(
    action: &Action,
    request: &LoggedRequest,
    Bodies { request: request_body, response, binary }: Bodies,
) -> Value {
    let hider = action.gate.hider_for([&request.source]);
    // Names such as `token` are everywhere in code, which must still run in a replay.
    let is_code = matches!(&*request.entry.kind, "script" | "stylesheet");
    let (code, response_body) = if is_code { (response, None) } else { (None, response) };
    let mut exchange = Exchange {
        entry: NetworkEntry { messages: latest_messages(request, usize::MAX), ..request.entry.clone() },
        request_headers: request.request_headers.clone(),
        request_body: request_body.filter(|_| !matches!(&*request.entry.method, "GET" | "HEAD")),
        response_headers: request.response_headers.clone(),
        response_body,
    };
    hider.exchange(&mut exchange);
    let Exchange { entry, request_headers, request_body, response_headers, response_body } = exchange;

    let url = Url::parse(&entry.url).ok();
    let query = Headers::from_iter(url.iter().flat_map(|url| url.query_pairs().into_owned()));
    let mut sent = json!({
        "method": entry.method, "url": entry.url.split('#').next(), "httpVersion": "", "cookies": [],
        "headers": pairs(&request_headers), "queryString": pairs(&query), "headersSize": -1,
        "bodySize": request_body.as_ref().map_or(0, String::len),
    });
    if let Some(text) = request_body {
        sent["postData"] = json!({"mimeType": value_of(&request_headers, "content-type"), "text": text});
    }
    let mut content = json!({"size": 0, "mimeType": value_of(&response_headers, "content-type")});
    if let Some(Base64(text)) = binary {
        (content["size"], content["encoding"]) = ((text.trim_end_matches('=').len() * 3 / 4).into(), "base64".into());
        content["text"] = text.into();
    } else if let Some(text) = response_body.or(code.map(|code| hider.text(&code).into_owned())) {
        (content["size"], content["text"]) = (text.len().into(), text.into());
    }
    let location = Some(value_of(&response_headers, "location")).filter(|it| !it.is_empty());
    let redirect = url.zip(location).and_then(|(url, location)| url.join(location).ok()).map(String::from);
    let (ms, seconds) = (entry.duration_ms.unwrap_or_default(), request.heard_at.as_secs_f64());
    let mut har = json!({
        "startedDateTime": humantime::format_rfc3339_millis(UNIX_EPOCH + request.heard_at).to_string(),
        "time": ms,
        "request": sent,
        "response": {
            "status": entry.status.unwrap_or_default(), "statusText": "", "httpVersion": "", "cookies": [],
            "headers": pairs(&response_headers), "content": content, "redirectURL": redirect.unwrap_or_default(),
            "headersSize": -1, "bodySize": -1, "_transferSize": entry.bytes, "_error": entry.failure,
        },
        "cache": {},
        "timings": {"send": 0, "wait": ms, "receive": 0},
        "_resourceType": entry.kind,
    });
    if entry.mocked {
        har["comment"] = "Answered by a mock.".into();
    }
    if entry.kind == "websocket" {
        let way = |sent| if sent { "send" } else { "receive" };
        har["_webSocketMessages"] = entry
            .messages
            .iter()
            .map(|it| json!({"type": way(it.sent), "time": seconds, "opcode": 1, "data": it.text}))
            .collect();
    }
    har
}

/// The browser joins the values of one name with line breaks.
fn pairs(pairs: &Headers) -> Value {
    pairs
        .iter()
        .flat_map(|(name, values)| values.split('\n').map(move |value| json!({"name": name, "value": value})))
        .collect()
}

fn value_of<'a>(headers: &'a Headers, name: &str) -> &'a str {
    headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
}
