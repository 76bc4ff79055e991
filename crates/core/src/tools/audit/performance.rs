//! `audit performance`: keeps the tab painting until its load has played out, and then reads what the browser measured.

use std::time::Duration;

use tabreins_protocol::{ErrorCode, Part, ToolError, outcome::Base64, tools::Audit};

use super::{counted, label_in, lines, load, reload, summary::Summary, trace::TraceFilter};
use crate::{
    Result,
    action::Action,
    driver::Trace,
    gate::{Permitted, Read},
    probe::{Found, Library, ReadVitals, WatchVitals},
    view::LookSpec,
};

/// Banners, fonts and what a script fetches come after the load event. A page is watched at least this long after it.
const LEAST_AFTER_LOAD_MS: f64 = 3_000.0;
/// And this long at most, while requests run or its paints and shifts go on.
const MOST_AFTER_LOAD_MS: f64 = 8_000.0;
const QUIET_MS: f64 = 1_000.0;
const LOOK_AGAIN: Duration = Duration::from_millis(250);
/// Kept back from the deadline for the summary and the trace.
const REPORT_TIME: Duration = Duration::from_secs(12);
const TRACE_WITHOUT_RELOAD: Duration = Duration::from_secs(3);

pub async fn audit(action: &Action, args: &Audit) -> Result<()> {
    if action.driver().is_synthetic() {
        return Err(ErrorCode::Unsupported.with(
            "only a debugger keeps a background tab painting, so without one its timings would be false. \
             `inspect` with what=network has each request's time.",
        ));
    }
    let clock = action.call.clock();
    let end = clock.now() + action.call.remaining().saturating_sub(REPORT_TIME.min(action.call.remaining() / 3));
    let trace = match args.save {
        Some(_) => Some(start_trace(action).await?),
        None => None,
    };
    if args.reload {
        reload(action).await?;
    } else if trace.is_some() {
        clock.sleep(TRACE_WITHOUT_RELOAD.min(end.saturating_sub(clock.now()))).await;
    }
    // A script may send the tab onwards meanwhile.
    let moved_on = |error: &tabreins_protocol::ToolError| match error.code {
        ErrorCode::StaleRef => Duration::MAX,
        _ => Duration::ZERO,
    };
    let measure = async |_| {
        action.finish_loading().await?;
        let top = action.admit::<Read>(&action.top()?).await?;
        let has_loaded = watch(action, &top, end).await?;
        Ok((action.ask(&top, ReadVitals {}).await?, top, has_loaded))
    };
    let (vitals, top, has_loaded) = action.call.retry(moved_on, measure).await?;
    let file = match trace {
        Some(trace) => Some(trace_file(action, trace).await?),
        None => None,
    };

    let look = action.look(LookSpec::WHOLE).await?;
    let unpainted = action.driver().unpainted_since().map(|since| since.as_millis() as f64 - vitals.started_at);
    let summary = Summary {
        vitals: &vitals,
        address: &top.frame().url,
        unpainted_ms: unpainted,
        has_loaded,
        hider: &action.hider(),
        label: &|found: &Found| label_in(action, &look, top.frame(), found),
    };
    action.say(lines(summary.text()));
    action.save_refs(&look);
    count_complaints(action);
    if let Some((path, file)) = args.save.clone().zip(file) {
        if !args.reload {
            action.say(Part::Note("The trace has only the time of this call. Add `reload` for the load.".into()));
        }
        if file.is_cut {
            action.say(Part::Note("The trace was too large, and lacks its end.".into()));
        }
        action.say(Part::FileToSave { path, data: Base64::encode(file.text) });
    }
    Ok(())
}

/// Answers whether the page finished loading before `end`.
async fn watch(action: &Action, top: &Permitted<Read>, end: Duration) -> Result<bool> {
    load(action, top, Library::WebVitals).await?;
    let mut busy_at = None;
    loop {
        let (progress, now) = (action.ask(top, WatchVitals {}).await?, action.call.clock().now());
        if is_fetching(action) {
            busy_at = Some(now);
        }
        let since_request = busy_at.map_or(f64::MAX, |at| now.saturating_sub(at).as_millis() as f64);
        let is_quiet = progress.since_change_ms.min(since_request) >= QUIET_MS;
        let wanted = if is_quiet { LEAST_AFTER_LOAD_MS } else { MOST_AFTER_LOAD_MS };
        if now >= end || progress.since_load_ms.is_some_and(|since| since >= wanted) {
            return Ok(progress.since_load_ms.is_some());
        }
        action.call.clock().sleep(LOOK_AGAIN).await;
    }
}

/// Whether something that may yet be painted is on its way.
fn is_fetching(action: &Action) -> bool {
    let state = action.tab.journal.read();
    let latest_first = state.logs.requests.iter().rev();
    let of_this_page = latest_first.take_while(|it| it.entry.kind != "document" || it.source.parent.is_some());
    let mut running = of_this_page.map(|it| &it.entry).filter(|it| it.duration_ms.is_none() && it.failure.is_none());
    running.any(|it| matches!(&*it.kind, "image" | "script" | "stylesheet" | "font" | "fetch" | "xhr"))
}

/// In place of their own lines, which would take more room than the findings.
fn count_complaints(action: &Action) {
    let (requests, errors) = {
        let untold = &mut action.tab.journal.edit().untold;
        (std::mem::take(&mut untold.failed_requests), std::mem::take(&mut untold.console_errors))
    };
    let requests = requests.iter().filter(|request| action.may_read(&request.source)).count();
    let errors = errors.iter().filter(|(source, _)| action.may_read(source)).count();
    let counts = [(requests, "failed request"), (errors, "console error")];
    let counts = Vec::from_iter(counts.into_iter().filter(|(count, _)| *count > 0).map(|(n, what)| counted(n, what)));
    if !counts.is_empty() {
        action.say(Part::Note(format!("`inspect` shows {}.", counts.join(" and "))));
    }
}

/// The browser may still be ending the trace of another call.
async fn start_trace(action: &Action) -> Result<Box<dyn Trace>> {
    let is_busy = |error: &ToolError| error.code == ErrorCode::Unsupported && !action.driver().is_synthetic();
    let patience = |error: &ToolError| if is_busy(error) { Duration::from_secs(10) } else { Duration::ZERO };
    action.call.retry(patience, async |_| action.driver().start_trace(&action.readable(&action.top()?)?).await).await
}

async fn trace_file(action: &Action, mut trace: Box<dyn Trace>) -> Result<super::trace::TraceFile> {
    action.call.awaiting("the browser to hand over the trace");
    trace.stop().await?;
    let mut frames = action.frames();
    let requests = Vec::from_iter(action.tab.journal.read().logs.requests.iter().cloned());
    // A frame keeps its id from one site to the next.
    let was_elsewhere = |id| requests.iter().any(|it| it.source.id == id && !action.may_read(&it.source));
    frames.retain(|frame| action.may_read(frame) && (frame.parent.is_none() || !was_elsewhere(frame.id.clone())));
    let readable = requests.iter().filter(|it| action.may_read(&it.source));
    let shown = |it: &&_| action.redirects_before(it).iter().all(|url| action.gate.refuses_load(url).is_none());
    let (own, foreign): (Vec<_>, Vec<_>) = readable.partition(shown);
    let foreign = foreign.into_iter().chain(requests.iter().filter(|it| !action.may_read(&it.source)));
    let mut filter = TraceFilter::new(
        &frames,
        own.iter().map(|it| it.entry.url.as_str()),
        foreign.map(|it| it.id.0.as_str()),
        action.hider(),
    );
    while !filter.is_full()
        && let Some(piece) = trace.read().await?
    {
        filter.add(&piece);
    }
    action.call.awaiting("");
    filter.finish()
}
