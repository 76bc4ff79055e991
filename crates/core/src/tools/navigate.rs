//! `navigate`: to an address, through history, or out of a page that has died.

use std::time::Duration;

use futures::future::join;
use tabreins_protocol::{
    ErrorCode, ToolArgs,
    quote::{one_line, quoted, shortened},
    tools::Navigate,
};
use url::{Host, Url};

use super::download;
use crate::{
    Result,
    action::{Action, awake},
    driver::{LoadKind, LoadPhase},
    frame::Frame,
    gate::{Act, Destination, Read, split_off_secrets},
    page::journal::CANCELLED,
};

/// The browser reports a download a moment after it gives up the navigation.
const DOWNLOAD_NOTICE: Duration = Duration::from_secs(1);
/// A stuck frame must not hold up leaving its page.
const LOG_TIME: Duration = Duration::from_millis(300);
const SCHEMES_WITHOUT_SLASHES: [&str; 8] =
    ["about", "blob", "data", "file", "javascript", "mailto", "tel", "view-source"];

enum Goal {
    Address(Url),
    Reload { skip_cache: bool },
    Steps(isize),
}

/// An address as people write it. Without a scheme, local hosts get `http` and all others `https`.
pub fn address(written: &str) -> Result<Url> {
    let written = written.trim();
    let has_scheme = written.split_once(':').is_some_and(|(scheme, rest)| {
        let named = !scheme.is_empty() && !scheme.contains(['/', '?', '#', '.']);
        named && (rest.starts_with("//") || SCHEMES_WITHOUT_SLASHES.contains(&scheme.to_lowercase().as_str()))
    });
    let parsed = if has_scheme { Url::parse(written) } else { Url::parse(&format!("http://{written}")) };
    let relative = written.starts_with(['/', '.']) && !written.starts_with("//");
    let mut url = parsed.ok().filter(|_| !relative).ok_or_else(|| {
        let written = quoted(&shortened(written, 100));
        ErrorCode::InvalidArgument
            .with(format!("{written} is not an address. Write one in full, such as example.com/page."))
    })?;
    let public = matches!(url.host(), Some(Host::Domain(name)) if name.contains('.') && !name.ends_with(".localhost"));
    if !has_scheme && public && url.port().is_none() {
        url.set_scheme("https").unwrap_or_default();
    }
    Ok(url)
}

fn goal(written: &str) -> Result<Goal> {
    Ok(match written.trim().to_lowercase().replace([' ', '-'], "_").as_str() {
        "back" => Goal::Steps(-1),
        "forward" => Goal::Steps(1),
        "reload" | "refresh" => Goal::Reload { skip_cache: false },
        "hard_reload" => Goal::Reload { skip_cache: true },
        _ => Goal::Address(address(&split_off_secrets(written.trim()).0)?),
    })
}

/// The address that a call would load, unless it stays within its tab's history.
pub fn address_to_load(args: &ToolArgs) -> Result<Option<Url>> {
    let ToolArgs::Navigate(args) = args else { return Ok(None) };
    Ok(if let Goal::Address(url) = goal(&args.url)? { Some(url) } else { None })
}

pub async fn navigate(action: &Action, args: &Navigate) -> Result<()> {
    let goal = goal(&args.url)?;
    if let (Goal::Reload { .. }, Some(path)) = (&goal, &args.download)
        && download::save_without_loading(action, path).await?
    {
        return Ok(());
    }
    if let Goal::Address(url) = &goal {
        // Asked first, so that a refusal leaves even a dead page as it is.
        action.gate.destination(&action.call, url).await?;
    }
    let (url, route) = plan(action, goal).await?;
    let mut destination = action.gate.destination(&action.call, &url).await?;
    let credentials = split_off_secrets(args.url.trim()).1;
    if args.download.is_some() || credentials.is_some() {
        let server = Frame { url: url.to_string(), origin: url.origin().ascii_serialization(), ..action.top()? };
        let server = action.gate.admit::<Act>(&action.call, &server).await?;
        if let Some(written) = credentials {
            destination = action.gate.sign_in(&action.call, &server, destination, written).await?;
        }
    }
    // An answer of the person's may have changed what is refused.
    awake::wake(action).await?;

    action.tab.journal.begin_action();
    action.tab.journal.edit().recent.top_load = Some(LoadPhase::Requested);
    action.call.awaiting(format!("{} to load", one_line(url.as_str())));
    action.all_sent();
    let mut load = Load { action, is_given_up: true };
    let followed = follow(action, &destination, route).await;
    load.is_given_up = false;
    followed?;
    match &args.download {
        Some(path) => download::save(action, path, download::Wanted::Anything).await,
        None => action.admit::<Read>(&action.top()?).await.map(drop),
    }
}

/// Stops a load whose call was cancelled or ran out of time. Until its server answers, it holds up every later call.
struct Load<'a> {
    action: &'a Action,
    is_given_up: bool,
}

impl Drop for Load<'_> {
    fn drop(&mut self) {
        let state = self.action.tab.journal.read();
        let hangs = matches!(state.recent.top_load, Some(LoadPhase::Requested | LoadPhase::Started));
        // The load goes on after a dialog is answered, and a call goes on after the debugger is lost.
        let is_paused = state.dialog.is_some() || state.lost.is_some();
        drop(state);
        if self.is_given_up && hangs && !is_paused {
            self.action.driver().stop_loading();
        }
    }
}

async fn follow(action: &Action, destination: &Destination, route: LoadKind) -> Result<()> {
    if let Err(error) = action.driver().navigate(destination, route).await {
        if let Some(refusal) = action.tab.journal.read().recent.refusal.clone() {
            return Err(refusal);
        }
        let aborted = error.message.contains(CANCELLED);
        if !aborted || !action.wait_for(DOWNLOAD_NOTICE, |state| state.recent.has_download_update()).await {
            action.finish_loading().await?;
            return Err(error);
        }
    }
    action.settle_page(None).await
}

/// Leaves a dead page for a blank one first, which puts it one step back in history.
async fn plan(action: &Action, goal: Goal) -> Result<(Url, LoadKind)> {
    // What a page logs once the next one is loading may never arrive.
    let last_lines = action.call.clock().within(LOG_TIME, action.driver().collect_logs());
    let alive = match join(last_lines, awake::answers(action)).await.1 {
        Err(error) if matches!(error.code, ErrorCode::TabCrashed | ErrorCode::RestrictedPage) => false,
        answered => answered?,
    };
    if !alive {
        action.driver().abandon_page().await?;
        awake::wake(action).await?;
    }
    let steps = match goal {
        Goal::Address(url) => return Ok((url, LoadKind::Load)),
        Goal::Reload { skip_cache } if alive => {
            return Ok((address(&action.top()?.url)?, LoadKind::Reload { skip_cache }));
        }
        Goal::Reload { .. } => -1,
        Goal::Steps(steps) => steps - isize::from(!alive && steps < 0),
    };
    let history = match action.driver().history().await {
        // Where that leads is judged as the load begins, and again before anything there is read.
        Err(error) if error.code == ErrorCode::Unsupported => {
            return Ok((address("about:blank")?, LoadKind::Steps(steps)));
        }
        history => history?,
    };
    let index = history.current_index.checked_add_signed(steps);
    // The blank page that a tab starts on is no place to go back to.
    let entry =
        index.and_then(|index| history.entries.get(index).filter(|entry| index > 0 || entry.url != "about:blank"));
    let way = if steps < 0 { "earlier" } else { "later" };
    let entry = entry
        .ok_or_else(|| ErrorCode::NavigationFailed.with(format!("this tab has no {way} page. Give an address.")))?;
    Ok((address(&entry.url)?, LoadKind::History { entry: entry.id }))
}

#[cfg(test)]
mod tests {
    use super::address;

    #[test]
    fn the_scheme_is_optional() {
        for (written, meant) in [
            (" Example.com/a?b=http://c ", "https://example.com/a?b=http://c"),
            ("localhost:3000/join", "http://localhost:3000/join"),
            ("shop.localhost", "http://shop.localhost/"),
            ("127.0.0.1:8080", "http://127.0.0.1:8080/"),
            ("[::1]:8080", "http://[::1]:8080/"),
            ("HTTP://example.com", "http://example.com/"),
            ("JavaScript:1", "javascript:1"),
        ] {
            assert_eq!(address(written).unwrap().as_str(), meant);
        }
    }

    #[test]
    fn words_and_bare_paths_are_refused() {
        assert!(["blue mugs", "/cart", ""].iter().all(|written| address(written).is_err()));
    }
}
