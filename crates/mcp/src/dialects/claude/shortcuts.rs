//! The person's saved prompts, as shortcuts.

use serde_json::{Value, json};
use tabreins_protocol::prompts::{Prompt, Prompts};
use tabreins_protocol::{Outcome, Part, TabId, record};

use crate::dialects::translation::{missing_part, needed};
use crate::dialects::{CallContext, DialectResult};

record!(List { _tab as "tabId": Option<TabId> = "" });
record!(Execute {
    command: Option<String> = "Its name",
    id as "shortcutId": Option<String> = "Instead of command",
    _tab as "tabId": Option<TabId> = "",
});

pub async fn list(cx: CallContext<'_>, _: List) -> DialectResult {
    let describe = |Prompt { name, text }| json!({"id": name, "command": name, "description": text});
    let shortcuts: Vec<Value> = saved(cx, None).await?.into_iter().map(describe).collect();
    Ok(Part::Value(json!({"shortcuts": shortcuts})).into())
}

/// The caller is an agent already, so it gets the prompt and no second agent is started.
pub async fn execute(cx: CallContext<'_>, Execute { command, id, .. }: Execute) -> DialectResult {
    let name = needed(command.or(id), "`command` or `shortcutId`")?;
    let Prompt { name, text } = saved(cx, Some(name)).await?.pop().ok_or_else(missing_part)?;
    Ok(Part::Note(format!("Nothing has run yet. Carry out the user's saved prompt /{name}:\n{text}")).into())
}

async fn saved(cx: CallContext<'_>, name: Option<String>) -> Result<Vec<Prompt>, Outcome> {
    let listed = cx.ask("prompts", json!({"name": name})).await?.data();
    Ok(serde_json::from_value::<Prompts>(listed).map_err(|_| missing_part())?.0)
}
