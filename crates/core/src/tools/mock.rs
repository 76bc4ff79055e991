//! `mock`.

use tabreins_protocol::{ErrorCode, tools::Mock};

use crate::{Result, action::Action};

pub async fn mock(_: &Action, _: &Mock) -> Result<()> {
    Err(ErrorCode::Unsupported.with("this build has no `mock`."))
}
