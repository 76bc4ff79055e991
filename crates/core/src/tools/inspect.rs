//! `inspect`: a tab's logs, or one element up close.

use std::time::Duration;

use serde_json::json;
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Part, Target,
    limits::LOG_ENTRIES,
    outcome::Exchange,
    quote::shortened,
    tools::{Inspect, Log, Subject},
};
use url::Url;

use crate::{
    Result,
    action::Action,
    gate::{Full, Read},
    probe::InspectElement,
};

const USUAL_LIMIT: u32 = 50;
/// About 8,000 tokens.
const LISTED_CHARS: usize = 30_000;
const BODY_CHARS: usize = 12_000;
const ATTRIBUTE_CHARS: usize = 500;
/// A stuck page hands over nothing, and its logs are wanted all the same.
const COLLECTING_TIME: Duration = Duration::from_secs(1);

pub async fn inspect(action: &Action, args: &Inspect) -> Result<()> {
    inspect_within(action, args, LISTED_CHARS).await
}

/// For a door that picks the entries itself.
pub async fn whole_log(action: &Action, &Log { what, clear }: &Log) -> Result<()> {
    let all = Inspect { what, clear, limit: Some(u32::MAX), pattern: None, target: None, id: None, save: None };
    inspect_within(action, &all, usize::MAX).await
}

async fn inspect_within(action: &Action, args: &Inspect, room: usize) -> Result<()> {
    // The logs matter most when the page failed to load, so an error page is let through.
    action.gate.admit::<Read>(&action.call, &action.top()?).await?;
    if matches!(args.what, Subject::Console | Subject::Network) && args.id.is_none() {
        let is_frozen = action.open_dialog().is_some();
        let patience = if is_frozen { Duration::ZERO } else { COLLECTING_TIME.min(action.call.remaining() / 2) };
        action.call.clock().within(patience, action.driver().collect_logs()).await;
    }
    let part = match (args.what, args.id, &args.target) {
        (Subject::Element, _, Some(target)) => element(action, target).await?,
        (Subject::Network, Some(id), _) => exchange(action, id).await?,
        (Subject::Network, ..) => network(action, args, room),
        (Subject::Downloads, ..) => downloads(action, args).await,
        _ => console(action, args, room),
    };
    let dropped = take_dropped(action, &part, args.clear);
    action.say(part);
    if dropped > 0 {
        let kept = format!("the log keeps at most the latest {LOG_ENTRIES}");
        action.say(Part::Note(format!("{dropped} other entries were dropped: {kept}.")));
    }
    Ok(())
}

/// How many entries the log that `part` lists has lost.
fn take_dropped(action: &Action, part: &Part, clear: bool) -> u32 {
    let logs = &mut action.tab.journal.edit().logs;
    let dropped = match part {
        Part::Console { .. } => &mut logs.dropped_console,
        Part::Network { .. } => &mut logs.dropped_requests,
        _ => return 0,
    };
    if clear { std::mem::take(dropped) } else { *dropped }
}

/// The latest entries that match and fit, and how many matches come before them.
fn latest<T: ToString>(entries: impl Iterator<Item = T>, args: &Inspect, mut room: usize) -> (Vec<T>, usize) {
    let matches = |entry: &T| args.pattern.as_ref().is_none_or(|pattern| pattern.matches(&entry.to_string()));
    let mut entries: Vec<T> = entries.filter(matches).collect();
    let fits = |entry: &&T| room.checked_sub(entry.to_string().len()).map(|left| room = left).is_some();
    let kept = entries.iter().rev().take(args.limit.unwrap_or(USUAL_LIMIT) as usize).take_while(fits).count();
    let earlier = entries.len() - kept;
    (entries.split_off(earlier), earlier)
}

fn console(action: &Action, args: &Inspect, room: usize) -> Part {
    let log = action.tab.journal.read().logs.console.clone();
    let readable = log.into_iter().filter(|(source, _)| action.may_read(source));
    let shown = readable.map(|(source, mut entry)| {
        action.gate.hider_for([&source]).console_entry(&mut entry);
        entry
    });
    let (entries, earlier) = latest(shown, args, room);
    if args.clear {
        action.tab.journal.edit().logs.console.clear();
    }
    Part::Console { entries, earlier }
}

fn network(action: &Action, args: &Inspect, room: usize) -> Part {
    let (entries, earlier) = {
        let state = action.tab.journal.read();
        let readable = state.logs.requests.iter().filter(|request| action.may_read(&request.source));
        latest(readable.map(|request| action.shown_request(request)), args, room)
    };
    if args.clear {
        action.tab.journal.edit().logs.requests.clear();
    }
    Part::Network { entries, earlier }
}

async fn exchange(action: &Action, id: u32) -> Result<Part> {
    let request = action.tab.journal.read().logs.requests.iter().find(|request| request.entry.id == id).cloned();
    let request = request.filter(|request| action.may_read(&request.source)).ok_or_else(|| {
        ErrorCode::NotFound.with(format!("the log holds no request with id={id}. Leave `id` out to list them."))
    })?;
    let pass = action.gate.admit::<Full>(&action.call, &request.source).await?;
    let mut bodies = action.driver().bodies(&pass, &request.id).await?;
    // An answer is its server's, whoever asked. The hops of a redirect share an id, and the body is the last one's.
    let is_last = action.tab.journal.edit().logs.request(&request.id).is_some_and(|last| last.entry.id == id);
    let servers = action.redirects_before(&request).into_iter().chain(Url::parse(&request.entry.url).ok());
    for url in servers.filter(|url| matches!(url.scheme(), "http" | "https")) {
        action.gate.admit_address(&action.call, &url).await?;
    }
    bodies.response.take_if(|_| !is_last);
    let shown = |body: String| match shortened(&body, BODY_CHARS) {
        start if start != body => format!("{start} (cut from {} bytes; `evaluate` can fetch and save it)", body.len()),
        whole => whole,
    };
    let mut exchange = Exchange {
        entry: request.entry,
        request_headers: request.request_headers,
        request_body: bodies.request.map(shown),
        response_headers: request.response_headers,
        response_body: bodies.response.map(shown),
    };
    action.gate.hider_for([&request.source]).exchange(&mut exchange);
    Ok(Part::Exchange(Box::new(exchange)))
}

async fn downloads(action: &Action, args: &Inspect) -> Part {
    let started = action.tab.journal.read().downloads.clone();
    let mut downloads = Vec::new();
    for download in &started {
        downloads.extend(action.download_state(download).await);
    }
    if args.clear {
        action.tab.journal.edit().downloads.clear();
    }
    Part::Downloads(latest(downloads.into_iter(), args, LISTED_CHARS).0)
}

async fn element(action: &Action, target: &Target) -> Result<Part> {
    let element = action.any_element(target).await?;
    let mut facts = action.ask_in(&element.frame, InspectElement { node: element.node }).await?;
    let hider = action.gate.hider_for([&element.frame]);
    for (name, value) in &mut facts.attributes {
        let text = hider.log(value.as_str().unwrap_or_default());
        // Frameworks copy what is typed into attributes.
        let hidden = element.sensitive && name.contains("value");
        *value = if hidden { HIDDEN.into() } else { shortened(&text, ATTRIBUTE_CHARS).into() };
    }
    action.say(Part::Did(element.to_string()));
    Ok(Part::Value(json!(facts)))
}
