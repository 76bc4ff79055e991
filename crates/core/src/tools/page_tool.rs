//! `page_tool`.

use tabreins_protocol::{ErrorCode, tools::PageTool};

use crate::{Result, action::Action};

pub async fn page_tool(_: &Action, _: &PageTool) -> Result<()> {
    Err(ErrorCode::Unsupported.with("this build has no `page_tool`."))
}
