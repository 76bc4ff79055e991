//! The `find` tool.

use tabreins_protocol::{ErrorCode, tools::Find};

use crate::{Result, view::Viewer};

const MAX_QUERY_BYTES: usize = 1_000;

pub async fn run(viewer: &Viewer, args: &Find) -> Result<()> {
    let query = args.query.trim();
    if query.is_empty() {
        return Err(ErrorCode::InvalidArgument.with("`query` is empty. Say what to look for, such as \"search box\"."));
    }
    if query.len() > MAX_QUERY_BYTES {
        return Err(
            ErrorCode::TooLarge.with(format!("a query is at most {MAX_QUERY_BYTES} bytes long. Give a few words."))
        );
    }
    viewer.say(viewer.find(query).await?);
    Ok(())
}
