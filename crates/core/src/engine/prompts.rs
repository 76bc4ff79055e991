//! The unlisted `prompts`: what the person saved in the side panel.

use serde_json::json;
use tabreins_protocol::{
    ErrorCode, Outcome, Part,
    prompts::{Prompts, STORE_KEY},
    quote::{quoted, shortened},
    tools::SavedPrompts,
    wire::Door,
};

use super::execute::CallRun;
use crate::{
    Result,
    store::{Lifetime, Record},
};

impl Record for Prompts {
    const KEY: &'static str = STORE_KEY;
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

impl CallRun {
    pub async fn saved_prompts(&self, SavedPrompts { name }: &SavedPrompts) -> Result<Outcome> {
        if self.engine.ledger.borrow().sessions.get(&self.session.id).is_none_or(|it| it.spec.door == Door::Hub) {
            return Err(ErrorCode::Unsupported.with("the user's saved prompts are only for agents on their machine."));
        }
        let stored = self.engine.deps.store.load::<Prompts>().await;
        let prompts = stored.map_err(|error| ErrorCode::Internal.with(error.to_string()))?.unwrap_or_default();
        let Some(name) = name else { return Ok(Part::Value(json!(prompts)).into()) };
        let names: Vec<&str> = prompts.0.iter().map(|prompt| prompt.name.as_str()).collect();
        let unknown = || {
            let wanted = quoted(&shortened(name, 60));
            ErrorCode::NotFound.with(format!("no saved prompt is named {wanted}. The user has [{}].", names.join(", ")))
        };
        Ok(Part::Value(json!([prompts.find(name).ok_or_else(unknown)?])).into())
    }
}
