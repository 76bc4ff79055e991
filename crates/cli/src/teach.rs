//! `teach`: has the browser record what the person does, and saves it as a flow.

use std::path::Path;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use tabreins_link::{AgentSession, Home, random_id};
use tabreins_protocol::wire::{Door, SessionSpec};
use tabreins_protocol::{ErrorCode, Outcome, Request, ToolError};

use crate::exit::{self, Exit, say};
use crate::flags::SessionFlags;

/// How often in a row the extension may be found away before the recording is given up.
const MOST_TRIES: usize = 40;
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Args)]
pub struct TeachArgs {
    /// The flow file to write
    #[arg(value_name = "FILE")]
    path: String,
    /// Open this address in a new tab, instead of recording the tab that you are looking at
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    flags: SessionFlags,
}

impl TeachArgs {
    pub async fn record(self, home: Home) -> anyhow::Result<Exit> {
        let name = Path::new(&self.path).file_stem().unwrap_or_default().to_string_lossy();
        let title = format!("Teach {name}");
        let session = self
            .flags
            .open(home, SessionSpec { key: random_id(), title, lasting: false, ..self.flags.spec(Door::Flow)? })?;
        let outcome = self.lesson(&session).await;
        session.close().await;
        let Some(outcome) = outcome? else { return Ok(Exit::Interrupted) };
        crate::tool::print(&outcome, false)
    }

    async fn lesson(&self, session: &AgentSession) -> anyhow::Result<Option<Outcome>> {
        // With `save`, a bad path is refused before the person has spent any time.
        let start = json!({"action": "start", "url": self.url, "save": self.path});
        eprintln!("If the browser asks, press Record.");
        match exit::unless_interrupted(ask(session, start)).await?.transpose()? {
            Some(started) if started.error.is_none() => say(started.text())?,
            other => return Ok(other),
        }
        let follow = exit::unless_interrupted(patiently(session, json!({"action": "follow"}))).await?.transpose()?;
        match follow {
            Some(refused) if refused.error.as_ref().is_some_and(|it| it.code != ErrorCode::Timeout) => {
                Ok(Some(refused))
            }
            _ => Ok(Some(patiently(session, json!({"action": "finish", "save": self.path})).await?)),
        }
    }
}

async fn ask(session: &AgentSession, args: Value) -> Result<Outcome, ToolError> {
    Ok(session.perform(&Request::parse_any("teach", args)?, drop).await)
}

/// The recording outlives the extension's worker, and these calls do nothing to the page, so they can be repeated.
async fn patiently(session: &AgentSession, args: Value) -> Result<Outcome, ToolError> {
    let is_away = |error: &ToolError| matches!(error.code, ErrorCode::Interrupted | ErrorCode::NoBrowser);
    let mut misses = 0;
    loop {
        let outcome = ask(session, args.clone()).await?;
        misses += 1;
        if !outcome.error.as_ref().is_some_and(is_away) || misses == MOST_TRIES {
            return Ok(outcome);
        }
        tokio::time::sleep(PAUSE).await;
    }
}
