//! The tools that work on a page, and the frame that every one of them runs in.

mod click;
mod dialog;
mod download;
mod evaluate;
mod fill;
mod find;
mod inspect;
mod keyboard;
mod mouse;
mod navigate;
mod position;
mod presence;
mod read;
pub(crate) mod screenshot;
mod scroll;
mod snapshot;
mod upload;
mod viewport;
mod wait;

use futures::FutureExt;
pub use navigate::{address, address_to_load};
use presence::Presence;
use tabreins_hiding::note_on_file;
use tabreins_protocol::{
    Action, ErrorCode, Outcome, Part, Request, ToolError,
    outcome::{Event, OpenDialog, TabHeading},
};
pub use viewport::requested_size;

use crate::{Result, clock::unless, converter::Converter, gate::Read, page::Page};

/// How often one call takes up its tab again after losing it.
const MOST_TAKINGS_UP: usize = 3;

/// When an action's consequences are told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Now,
    /// By [`report`], at the end of a batch.
    Later,
}

/// What follows a tool's own output.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sequel {
    Nothing,
    Changes,
    FirstSnapshot,
}

fn sequel(action: &Action) -> Sequel {
    match action {
        Action::Navigate(navigate) if navigate.download.is_none() => Sequel::FirstSnapshot,
        Action::Click(_)
        | Action::Fill(_)
        | Action::Keyboard(_)
        | Action::Mouse(_)
        | Action::Upload(_)
        | Action::Dialog(_)
        | Action::Wait(_) => Sequel::Changes,
        _ => Sequel::Nothing,
    }
}

pub async fn run(page: &Page, request: &Request, report: Report, converter: &dyn Converter) -> Outcome {
    page.patient.set(request.timeout_ms.is_some());
    let sequel = if report == Report::Now { sequel(&request.action) } else { Sequel::Nothing };
    let work = async |is_done: bool| {
        let _presence = Presence::enter(page, Some(request)).await?;
        until_dialog(page, &request.action, async {
            match is_done {
                true => page.settle(None).await?,
                false => handle(page, &request.action, converter).await?,
            }
            look(page, sequel).boxed_local().await
        })
        .await
    };
    let mut result = presence::watch(page, Some(request), work(false).boxed_local()).await;
    for _ in 0..MOST_TAKINGS_UP {
        let Err(error) = &result else { break };
        let Some(is_done) = presence::carry_on(page, &request.action, error).await else { break };
        result = presence::watch(page, Some(request), work(is_done).boxed_local()).await;
    }
    if let Err(error) = result {
        result = download::save_though_shut_out(page, &request.action, error).boxed_local().await.map(|()| None);
    }
    let reads = matches!(
        request.action,
        Action::Snapshot(_) | Action::Outline(_) | Action::Find(_) | Action::Read(_) | Action::Screenshot(_)
    );
    conclude(page, result, report, !reads && sequel != Sequel::FirstSnapshot).await
}

/// Runs work that is no listed tool as a tool would run: with the tab awake, and within the call's deadline.
pub(crate) async fn attend<T>(page: &Page, work: impl Future<Output = Result<T>>) -> Result<T> {
    let work = Box::pin(work);
    presence::watch(page, None, async {
        let _presence = Presence::enter(page, None).await?;
        work.await
    })
    .await
}

/// The one report at the end of a batch.
pub async fn report(page: &Page) -> Outcome {
    let work = async {
        if page.open_dialog().is_some() {
            return Ok(None);
        }
        let _presence = Presence::enter(page, None).await?;
        // A page that the batch reached is new to the agent, however little the last steps changed in it.
        let arrived = page.tab.journal.read().news.new_document;
        look(page, if arrived { Sequel::FirstSnapshot } else { Sequel::Changes }).boxed_local().await
    };
    conclude(page, presence::watch(page, None, work).await, Report::Now, true).await
}

async fn handle(page: &Page, action: &Action, converter: &dyn Converter) -> Result<()> {
    // These leave the page, or may find it on a site that the person is passing through.
    if !matches!(action, Action::Navigate(_) | Action::Inspect(_) | Action::Log(_)) && !wait::hands_over(action) {
        page.admit::<Read>(&page.top()?).await?;
    }
    // Boxed, so that a call's future is not as large and deep as all tools together.
    let work = match action {
        Action::Navigate(args) => navigate::navigate(page, args).boxed_local(),
        Action::Snapshot(args) => snapshot::run(page, args).boxed_local(),
        Action::Find(args) => find::run(page, args).boxed_local(),
        Action::Read(args) => read::run(page, args, converter).boxed_local(),
        Action::Screenshot(args) => screenshot::screenshot(page, args).boxed_local(),
        Action::Click(args) => click::click(page, args).boxed_local(),
        Action::Fill(args) => fill::fill(page, args).boxed_local(),
        Action::Keyboard(args) => keyboard::keyboard(page, args).boxed_local(),
        Action::Mouse(args) => mouse::mouse(page, args).boxed_local(),
        Action::Upload(args) => upload::upload(page, args).boxed_local(),
        Action::Dialog(args) => dialog::dialog(page, args).boxed_local(),
        Action::Wait(args) => wait::wait(page, args).boxed_local(),
        Action::Evaluate(args) => evaluate::evaluate(page, args).boxed_local(),
        Action::Inspect(args) => inspect::inspect(page, args).boxed_local(),
        Action::Viewport(args) => viewport::viewport(page, args).boxed_local(),
        Action::Outline(args) => page.outline_rows(args).boxed_local(),
        Action::Log(args) => inspect::whole_log(page, args).boxed_local(),
        Action::Picture(args) => screenshot::scaled(page, args).boxed_local(),
        Action::PointAt(args) => position::point(page, args).boxed_local(),
        Action::ScrollTo(args) => position::scroll_to(page, args).boxed_local(),
        Action::Tabs(_)
        | Action::Pool(_)
        | Action::Record(_)
        | Action::Film(_)
        | Action::SavedPrompts(_)
        | Action::Batch(_) => {
            return Err(ErrorCode::Internal.with("this tool works on the session, not on a page."));
        }
    };
    work.await
}

/// The gate judges the page again here, because the action may have led elsewhere.
async fn look(page: &Page, sequel: Sequel) -> Result<Option<Part>> {
    if sequel == Sequel::Nothing || page.is_closed_blank() {
        return Ok(None);
    }
    let moved_meanwhile = |error: &ToolError| match error.code {
        ErrorCode::StaleRef => std::time::Duration::MAX,
        _ => std::time::Duration::ZERO,
    };
    let looked = page.call.retry(moved_meanwhile, async |_| {
        page.finish_loading().await?;
        page.admit::<Read>(&page.top()?).await?;
        if sequel == Sequel::Changes {
            match page.changes().await? {
                changes if !page.scrolled.get() => return Ok(changes),
                Part::Changes { lines, .. } if lines.is_empty() => {}
                changes => page.say(changes),
            }
        }
        page.first_snapshot().await
    });
    looked.await.map(Some)
}

/// A dialog freezes its page, so whatever was under way ends there.
async fn until_dialog(
    page: &Page,
    action: &Action,
    work: impl Future<Output = Result<Option<Part>>>,
) -> Result<Option<Part>> {
    let frozen =
        |dialog: OpenDialog| ErrorCode::DialogOpen.with(format!("{dialog} is open. Answer it with `dialog` first."));
    if inspect::reads_only_logs(action) || wait::hands_over(action) {
        return work.await;
    }
    let opened = async {
        if matches!(action, Action::Dialog(_)) {
            page.tab.journal.until(|state| state.dialog.is_none().then_some(())).await;
        }
        page.tab.journal.until(|state| state.dialog.as_ref().map(drop)).await;
    };
    if let Some(dialog) = page.open_dialog().filter(|_| !matches!(action, Action::Dialog(_))) {
        return Err(frozen(dialog));
    }
    if let Ok(done) = unless(opened, work).await {
        return done;
    }
    let all_sent = page.last_step.take().map(|did| page.say(Part::Did(did))).is_some() || page.all_sent.get();
    match page.open_dialog() {
        Some(dialog) if !all_sent => Err(frozen(dialog).and(page.call.whether_input_was_sent())),
        _ => Ok(None),
    }
}

async fn conclude(page: &Page, result: Result<Option<Part>>, report: Report, only_news: bool) -> Outcome {
    let mut parts = page.said.take();
    let (view, error) = result.map_or_else(|error| (None, Some(error)), |view| (view, None));
    if report == Report::Now && (error.is_none() || !parts.is_empty()) {
        let repeats = |part: &Part| match part {
            Part::Event(Event::LoadRefused(refusal)) => Some(refusal) == error.as_ref(),
            // The heading gives the address.
            Part::Event(Event::Navigated { status, .. }) => !only_news && status.is_none_or(|status| status < 400),
            _ => false,
        };
        parts.extend(page.news().await.into_iter().filter(|part| !repeats(part)));
    }
    parts.extend(view);
    if report == Report::Now {
        let remarks = page.driver().take_remarks().into_iter().filter(|_| error.is_none() || !parts.is_empty());
        // A cut result must end with its cursor.
        let place = parts.iter().position(|part| matches!(part, Part::Lines { .. })).unwrap_or(parts.len());
        let notes: Vec<_> = remarks.map(Part::Note).collect();
        parts.splice(place..place, notes);
    }
    let unheard = report == Report::Later || error.is_some() && parts.is_empty();
    let tab = if unheard { TabHeading { id: page.tab.id, place: None } } else { page.heading(only_news).await };
    let mut outcome = page.hider().outcome(Outcome { tab: Some(tab), parts, error });
    let notes: Vec<Part> = outcome.parts.iter().filter_map(note_on_file).collect();
    outcome.parts.extend(notes);
    outcome
}
