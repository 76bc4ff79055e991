//! The `snapshot` tool.

use tabreins_protocol::tools::{Snapshot, SnapshotFilter, SnapshotScope};

use crate::{
    Result,
    view::{Extent, SNAPSHOT_TOKENS, Viewer},
};

pub async fn run(viewer: &Viewer, args: &Snapshot) -> Result<()> {
    let max_tokens = args.max_tokens.map_or(SNAPSHOT_TOKENS, |tokens| tokens as usize);
    let interactive = args.filter == Some(SnapshotFilter::Interactive);
    let whole_page = args.scope.map_or(interactive || args.target.is_some(), |scope| scope == SnapshotScope::Page);
    let extent =
        Extent { whole_page, interactive, target: args.target.as_ref(), depth: args.depth.map(|depth| depth as usize) };
    viewer.say(match &args.cursor {
        Some(cursor) => viewer.continue_snapshot(cursor, max_tokens)?,
        None => {
            viewer
                .call
                .retry(|error| viewer.patience(error), async |_| viewer.snapshot(&extent, max_tokens).await)
                .await?
        }
    });
    Ok(())
}
