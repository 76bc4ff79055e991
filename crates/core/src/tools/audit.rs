//! `audit`.

use tabreins_protocol::{ErrorCode, tools::Audit};

use crate::{Result, action::Action};

pub async fn audit(_: &Action, _: &Audit) -> Result<()> {
    Err(ErrorCode::Unsupported.with("this build has no `audit`."))
}
