//! `storage`.

use tabreins_protocol::{ErrorCode, tools::Storage};

use crate::{Result, action::Action};

pub async fn storage(_: &Action, _: &Storage) -> Result<()> {
    Err(ErrorCode::Unsupported.with("this build has no `storage`."))
}
