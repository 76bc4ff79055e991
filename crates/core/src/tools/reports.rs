//! The reports that follow no tool of their own: of a batch, of a popup, and of the tab whose popup has closed.

use std::time::Duration;

use futures::FutureExt;
use tabreins_page::report::is_empty;
use tabreins_protocol::{Outcome, Part, tools::Shows};

use crate::{
    Result,
    action::{
        Action, Report,
        awake::{self, AwakeTab},
    },
    view::{NEW_PAGE_TOKENS, SNAPSHOT_TOKENS},
};

/// An opener may learn of its popup's end only by asking from time to time.
const NOTICING_TIME: Duration = Duration::from_secs(1);
const NOTICING_PAUSE: Duration = Duration::from_millis(100);

/// The one report at the end of a batch.
pub async fn report(action: &Action, is_brief: bool) -> Outcome {
    let look = async {
        // A page that the batch reached is new to the agent, however little the last steps changed in it.
        let is_new = action.tab.journal.read().untold.new_document;
        match (is_new, is_brief) {
            (true, true) => action.look_again(async || action.messages().await).await,
            (true, false) => action.look_again(async || action.new_page(SNAPSHOT_TOKENS).await).await,
            (false, true) => action.look_again(async || action.new_messages().await).await,
            (false, false) => action.look_afterwards(Shows::Changes).await,
        }
    };
    told(action, Report::Now, look).await
}

/// The person is not asked about a site that the agent has not asked for.
pub async fn report_popup(action: &Action) -> Outcome {
    let look = async {
        action.readable(&action.top()?)?;
        action.settle_page(None).await?;
        action.new_page(NEW_PAGE_TOKENS).await.map(Some)
    };
    told(action, Report::Now, look).await
}

pub async fn report_opener(action: &Action, report: Report) -> Outcome {
    let look = async {
        let end = action.call.clock().now() + NOTICING_TIME;
        loop {
            action.settle_page(None).await?;
            if report == Report::Later {
                return Ok(None);
            }
            let changes = action.look_afterwards(Shows::Changes).await?;
            if !changes.as_ref().is_some_and(is_empty) || action.call.clock().now() >= end {
                return Ok(changes);
            }
            action.call.clock().sleep(NOTICING_PAUSE).await;
        }
    };
    told(action, report, look).await
}

async fn told(action: &Action, report: Report, look: impl Future<Output = Result<Option<Part>>>) -> Outcome {
    let look = look.boxed_local();
    let work = async {
        if action.open_dialog().is_some() {
            return Ok(None);
        }
        let _awake = AwakeTab::enter(action, None).await?;
        look.await
    };
    action.finish(awake::watch(action, None, work).await, report, true).await
}
