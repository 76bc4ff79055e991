//! The `snapshot` tool.

use tabreins_protocol::tools::{Snapshot, SnapshotFilter, SnapshotScope};

use crate::{
    Result,
    page::Page,
    view::{Extent, SNAPSHOT_TOKENS},
};

pub async fn run(page: &Page, args: &Snapshot) -> Result<()> {
    let max_tokens = args.max_tokens.map_or(SNAPSHOT_TOKENS, |tokens| tokens as usize);
    let interactive = args.filter == Some(SnapshotFilter::Interactive);
    let whole_page = args.scope.map_or(interactive || args.target.is_some(), |scope| scope == SnapshotScope::Page);
    let extent =
        Extent { whole_page, interactive, target: args.target.as_ref(), depth: args.depth.map(|depth| depth as usize) };
    page.say(match &args.cursor {
        Some(cursor) => page.continue_snapshot(cursor, max_tokens)?,
        None => {
            page.call.retry(|error| page.patience(error), async |_| page.snapshot(&extent, max_tokens).await).await?
        }
    });
    Ok(())
}
