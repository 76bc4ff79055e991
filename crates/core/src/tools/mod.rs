//! The tools that work on a page, and the way from a request to its handler.

mod audit;
mod click;
mod dialog;
mod download;
mod drag;
mod evaluate;
mod fill;
mod find;
mod inspect;
mod keyboard;
mod list_slot;
mod mock;
mod mouse;
mod navigate;
mod page_tool;
mod position;
mod read;
mod recognise;
mod reports;
mod screenshot;
mod scroll;
mod snapshot;
mod storage;
mod upload;
mod viewport;
mod wait;

use std::cell::RefCell;

use futures::FutureExt;
pub use navigate::{address, address_to_load};
pub use reports::{report, report_opener, report_popup};
use tabreins_protocol::{
    ErrorCode, Outcome, Request, ToolArgs,
    tools::{Needs, Shows},
};
pub use viewport::requested_size;

use crate::{
    Result,
    action::{
        Action, Report,
        awake::{self, AwakeTab},
    },
    converter::Converter,
    gate::Read,
    page::Page,
    paging::Collector,
    pictures,
};

/// How often one call takes up its tab again after losing it.
const MOST_TAKINGS_UP: usize = 3;

/// A `collector` is for a step that reads one page of a list in each round.
pub(crate) async fn run(
    action: &Action,
    request: &Request,
    report: Report,
    converter: &dyn Converter,
    collector: Option<&RefCell<Collector>>,
) -> Outcome {
    let traits = request.traits();
    action.patient.set(request.timeout_ms.is_some());
    let shows = if report == Report::Now { traits.shows } else { Shows::Nothing };
    let work = async |is_done: bool| {
        let _awake = AwakeTab::enter(action, Some(request)).await?;
        let handler = async {
            if is_done { action.settle_page(None).await } else { handle(action, request, converter, collector).await }
        };
        action.carry_out(handler, shows, traits.in_dialog).await
    };
    action.expect(request);
    let mut result = awake::watch(action, Some(request), work(false).boxed_local()).await;
    for _ in 0..MOST_TAKINGS_UP {
        let Err(error) = &result else { break };
        let Some(is_done) = awake::carry_on(action, request, error).await else { break };
        result = awake::watch(action, Some(request), work(is_done).boxed_local()).await;
    }
    // Each redirect that the person approves lets the load get one step further.
    while result.is_err() && matches!(request.args, ToolArgs::Navigate(_)) {
        result = match action.approve_stopped_load().boxed_local().await {
            Some(Ok(())) => awake::watch(action, Some(request), work(false).boxed_local()).await,
            Some(Err(refusal)) => Err(refusal),
            None => break,
        };
    }
    if let Err(refusal) = action.answer_for_requests().boxed_local().await {
        std::mem::replace(&mut result, Err(refusal)).into_iter().flatten().for_each(|view| action.say(view));
    }
    if let Err(error) = result {
        result = download::save_though_shut_out(action, &request.args, error).boxed_local().await.map(|()| None);
    }
    action.finish(result, report, !traits.names_place && shows != Shows::FirstSnapshot).await
}

/// Runs work that is no listed tool as a tool would run: with the tab awake, and within the call's deadline.
pub(crate) async fn while_awake<T>(page: &Page, work: impl Future<Output = Result<T>>) -> Result<T> {
    let work = Box::pin(work);
    awake::watch(page, None, async {
        let _awake = AwakeTab::enter(page, None).await?;
        work.await
    })
    .await
}

async fn handle(
    action: &Action,
    request: &Request,
    converter: &dyn Converter,
    collector: Option<&RefCell<Collector>>,
) -> Result<()> {
    if request.traits().needs == Needs::ReadablePage {
        action.admit::<Read>(&action.top()?).await?;
    }
    // Boxed, so that a call's future is not as large and deep as all tools together.
    let work = match &request.args {
        ToolArgs::Navigate(args) => navigate::navigate(action, args).boxed_local(),
        ToolArgs::Snapshot(args) => snapshot::run(action, args).boxed_local(),
        ToolArgs::Find(args) => find::run(action, args).boxed_local(),
        ToolArgs::Read(args) => read::run(action, args, converter, collector).boxed_local(),
        ToolArgs::Screenshot(args) => screenshot::screenshot(action, args).boxed_local(),
        ToolArgs::Click(args) => click::click(action, args).boxed_local(),
        ToolArgs::Fill(args) => fill::fill(action, args).boxed_local(),
        ToolArgs::Keyboard(args) => keyboard::keyboard(action, args).boxed_local(),
        ToolArgs::Mouse(args) => mouse::mouse(action, args).boxed_local(),
        ToolArgs::Upload(args) => upload::upload(action, args).boxed_local(),
        ToolArgs::Dialog(args) => dialog::dialog(action, args).boxed_local(),
        ToolArgs::Wait(args) => wait::wait(action, args).boxed_local(),
        ToolArgs::Evaluate(args) => evaluate::evaluate(action, args).boxed_local(),
        ToolArgs::Inspect(args) => inspect::inspect(action, args, converter).boxed_local(),
        ToolArgs::Viewport(args) => viewport::viewport(action, args).boxed_local(),
        ToolArgs::PageTool(args) => page_tool::page_tool(action, args).boxed_local(),
        ToolArgs::Mock(args) => mock::mock(action, args).boxed_local(),
        ToolArgs::Audit(args) => audit::audit(action, args).boxed_local(),
        ToolArgs::Storage(args) => storage::storage(action, args).boxed_local(),
        ToolArgs::Recognise(args) => recognise::recognise(action, args).boxed_local(),
        ToolArgs::Outline(args) => action.outline_rows(args).boxed_local(),
        ToolArgs::Selection(args) => read::selection(action, args, converter).boxed_local(),
        ToolArgs::Log(args) => inspect::whole_log(action, args, converter).boxed_local(),
        ToolArgs::Picture(args) => pictures::scaled(action, args).boxed_local(),
        ToolArgs::PointAt(args) => position::point(action, args).boxed_local(),
        ToolArgs::ScrollTo(args) => position::scroll_to(action, args).boxed_local(),
        _ => return Err(ErrorCode::Internal.with("this tool works on the session, not on a page.")),
    };
    work.await
}
