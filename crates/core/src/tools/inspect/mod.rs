//! `inspect`: a tab's logs, or one element up close.

mod har;
mod source_maps;

use std::time::Duration;

use serde_json::json;
use tabreins_hiding::HIDDEN;
use tabreins_protocol::{
    ErrorCode, Part, Target,
    limits::LOG_ENTRIES,
    outcome::{Exchange, NetworkEntry, StreamMessage},
    quote::shortened,
    tools::{Inspect, Log, Subject},
};
use url::Url;

use crate::{
    Result,
    action::Action,
    converter::Converter,
    gate::{Full, Read},
    page::LoggedRequest,
    probe::InspectElement,
};

const USUAL_LIMIT: u32 = 50;
/// About 8,000 tokens.
const LISTED_CHARS: usize = 30_000;
const BODY_CHARS: usize = 12_000;
/// Of each WebSocket or event stream. `id` shows more.
const LISTED_MESSAGES: usize = 5;
const LISTED_MESSAGE_CHARS: usize = 200;
const ATTRIBUTE_CHARS: usize = 500;
/// A stuck page hands over nothing, and its logs are wanted all the same.
const COLLECTING_TIME: Duration = Duration::from_secs(1);

pub async fn inspect(action: &Action, args: &Inspect, converter: &dyn Converter) -> Result<()> {
    inspect_within(action, args, LISTED_CHARS, converter).await
}

/// For a door that picks the entries itself.
pub async fn whole_log(action: &Action, &Log { what, clear }: &Log, converter: &dyn Converter) -> Result<()> {
    let all = Inspect { what, clear, limit: Some(u32::MAX), pattern: None, target: None, id: None, save: None };
    inspect_within(action, &all, usize::MAX, converter).await
}

async fn inspect_within(action: &Action, args: &Inspect, room: usize, converter: &dyn Converter) -> Result<()> {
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
        (Subject::Network, ..) if args.save.is_some() => har::save(action, args).await?,
        (Subject::Network, ..) => network(action, args, room),
        (Subject::Downloads, ..) => downloads(action, args).await,
        _ => console(action, args, room, converter).await,
    };
    let (dropped, has_restarted) = take_losses(action, args);
    action.say(part);
    if has_restarted {
        let what = if args.what == Subject::Console { "may lack lines" } else { "lacks the requests" };
        action.say(Part::Note(format!(
            "The extension restarted, so the log {what} from before this tab's first call since."
        )));
    }
    if dropped > 0 {
        let kept = format!("the log keeps at most the latest {LOG_ENTRIES}");
        action.say(Part::Note(format!("{dropped} other entries were dropped: {kept}.")));
    }
    Ok(())
}

/// How many entries the log has dropped, and whether it began anew after a restart.
fn take_losses(action: &Action, args: &Inspect) -> (u32, bool) {
    let logs = &mut action.tab.journal.edit().logs;
    let (dropped, has_restarted) = match (args.what, args.id) {
        (Subject::Console, _) => (&mut logs.dropped_console, &mut logs.console_restarted),
        (Subject::Network, None) => (&mut logs.dropped_requests, &mut logs.requests_restarted),
        _ => return (0, false),
    };
    if args.clear { (std::mem::take(dropped), std::mem::take(has_restarted)) } else { (*dropped, *has_restarted) }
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

async fn console(action: &Action, args: &Inspect, room: usize, converter: &dyn Converter) -> Part {
    let mut log = Vec::from(action.tab.journal.read().logs.console.clone());
    if args.clear {
        action.tab.journal.edit().logs.console.clear();
    }
    log.retain(|(source, _)| action.may_read(source));
    source_maps::point_to_sources(action, &mut log, converter).await;
    let shown = log.into_iter().map(|(source, mut entry)| {
        action.gate.hider_for([&source]).console_entry(&mut entry);
        entry
    });
    let (entries, earlier) = latest(shown, args, room);
    Part::Console { entries, earlier }
}

fn network(action: &Action, args: &Inspect, room: usize) -> Part {
    let (entries, earlier) = {
        let state = action.tab.journal.read();
        let readable = state.logs.requests.iter().filter(|request| action.may_read(&request.source));
        let shown = readable.map(|request| {
            let mut entry = action.shown_request(request);
            if !request.messages.is_empty() && may_see_content(action, request) {
                entry.messages = latest_messages(request, LISTED_MESSAGES);
                action.gate.hider_for([&request.source]).network_entry(&mut entry);
                entry.messages.iter_mut().for_each(|it| it.text = shortened(&it.text, LISTED_MESSAGE_CHARS));
            }
            entry
        });
        latest(shown, args, room)
    };
    if args.clear {
        action.tab.journal.edit().logs.requests.clear();
    }
    Part::Network { entries, earlier }
}

fn latest_messages(request: &LoggedRequest, most: usize) -> Vec<StreamMessage> {
    request.messages.iter().skip(request.messages.len().saturating_sub(most)).cloned().collect()
}

/// An answer is its server's, whoever asked.
fn servers_of(action: &Action, request: &LoggedRequest) -> Vec<Url> {
    let own = Url::parse(
        &request.entry.url.strip_prefix("ws").map_or(request.entry.url.clone(), |rest| format!("http{rest}")),
    );
    let servers = action.redirects_before(request).into_iter().chain(own);
    servers.filter(|url| matches!(url.scheme(), "http" | "https")).collect()
}

/// Never prompts.
fn may_see_content(action: &Action, request: &LoggedRequest) -> bool {
    action.gate.check::<Full>(&action.call, &request.source).is_ok()
        && servers_of(action, request).iter().all(|url| action.gate.may_see(url))
}

async fn exchange(action: &Action, id: u32) -> Result<Part> {
    let request = action.tab.journal.read().logs.requests.iter().find(|request| request.entry.id == id).cloned();
    let request = request.filter(|request| action.may_read(&request.source)).ok_or_else(|| {
        ErrorCode::NotFound.with(format!("the log holds no request with id={id}. Leave `id` out to list them."))
    })?;
    let pass = action.gate.admit::<Full>(&action.call, &request.source).await?;
    let mut bodies = action.driver().bodies(&pass, &request.id).await?;
    // The hops of a redirect share an id, and the body is the last one's.
    let is_last = action.tab.journal.edit().logs.request(&request.id).is_some_and(|last| last.entry.id == id);
    for url in servers_of(action, &request) {
        action.gate.admit_address(&action.call, &url).await?;
    }
    bodies.response.take_if(|_| !is_last);
    let shown = |body: String| match shortened(&body, BODY_CHARS) {
        start if start != body => format!("{start} (cut from {} bytes; `evaluate` can fetch and save it)", body.len()),
        whole => whole,
    };
    let mut exchange = Exchange {
        entry: NetworkEntry { messages: latest_messages(&request, usize::MAX), ..request.entry },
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
