//! Pointing the console's errors and stacks to the source that their scripts were built from.

use std::time::Duration;

use futures::future::join_all;
use regex_lite::{Captures, Regex};
use tabreins_conversion::{MappedPositions, ReadJob};
use tabreins_protocol::{outcome::ConsoleEntry, quote::shortened};
use url::Url;

use crate::{
    action::Action,
    converter::{Converter, Module},
    frame::Frame,
    page::LoggedRequest,
    probe::{FetchSourceMap, FindSourceMap},
};

const MOST_SCRIPTS: usize = 10;
const FILE_BYTES: usize = 30_000_000;
const SOURCE_CHARS: usize = 200;
/// The log is wanted even if a map is slow.
const PATIENCE: Duration = Duration::from_secs(8);

/// The lines and columns in one script that the log names.
struct Script {
    url: String,
    source: Frame,
    positions: Vec<(u32, u32)>,
}

fn position_in(found: &Captures<'_>) -> Option<(u32, u32)> {
    found[2].parse().ok().zip(found[3].parse().ok())
}

pub async fn point_to_sources(action: &Action, log: &mut [(Frame, ConsoleEntry)], converter: &dyn Converter) {
    let Ok(pattern) = Regex::new(r"(https?://[^\s()]+):(\d+):(\d+)") else { return };
    let mut scripts: Vec<Script> = Vec::new();
    for (source, entry) in
        log.iter().rev().filter(|(_, entry)| entry.position.is_some() || entry.text.contains("\n    at "))
    {
        for found in entry.position.iter().chain([&entry.text]).flat_map(|text| pattern.captures_iter(text)) {
            if scripts.iter().all(|script| script.url != found[1]) && scripts.len() < MOST_SCRIPTS {
                scripts.push(Script { url: found[1].into(), source: source.clone(), positions: Vec::new() });
            }
            let script = scripts.iter_mut().find(|script| script.url == found[1]);
            script.into_iter().for_each(|script| script.positions.extend(position_in(&found)));
        }
    }
    if scripts.is_empty() || action.open_dialog().is_some() {
        return;
    }
    let patience = PATIENCE.min(action.call.remaining() / 2);
    let mapped =
        join_all(scripts.iter().map(|script| action.call.clock().within(patience, mapped(action, script, converter))))
            .await;
    let original = |found: &Captures<'_>| {
        let place = scripts.iter().position(|script| script.url == found[1])?;
        let which = scripts[place].positions.iter().position(|it| Some(*it) == position_in(found))?;
        mapped[place].as_ref()?.as_ref()?.get(which)?.as_ref().map(|it| shortened(it, SOURCE_CHARS))
    };
    for (_, entry) in log {
        let own = entry.position.as_ref().and_then(|position| original(&pattern.captures(position)?));
        entry.source = own.or(entry.source.take());
        entry.text = pattern
            .replace_all(&entry.text, |found: &Captures<'_>| original(found).unwrap_or_else(|| found[0].into()))
            .into_owned();
    }
}

async fn mapped(action: &Action, script: &Script, converter: &dyn Converter) -> Option<MappedPositions> {
    // After a new load the script may have been built anew, and its map would give false lines.
    let pass =
        action.readable(&action.frames().into_iter().find(|frame| frame.document == script.source.document)?).ok()?;
    let may_fetch = |url: &String| Url::parse(url).is_ok_and(|url| url.scheme() == "data" || action.gate.may_see(&url));
    // To ask for a page again, as for its inline script, could repeat what loading it did.
    let is_script = |request: &LoggedRequest| request.entry.kind == "script" && request.entry.url == script.url;
    action.tab.journal.read().logs.requests.iter().any(is_script).then_some(())?;
    let find = FindSourceMap { script: Some(script.url.clone()).filter(may_fetch)?, max_bytes: FILE_BYTES };
    let url = action.ask(&pass, find).await.ok()?.filter(may_fetch)?;
    // A page's security policy may forbid fetching a `data:` address.
    let map = if url.starts_with("data:") {
        url
    } else {
        action.ask(&pass, FetchSourceMap { url, max_bytes: FILE_BYTES }).await.ok()??
    };
    converter.ask(Module::Reader, &ReadJob::SourceMap { map, positions: script.positions.clone() }).await.ok()?
}
