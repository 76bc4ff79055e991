//! The Stop hook: whose loop a stopping agent is in, and whether it goes round again.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use tabreins_protocol::ToolError;

use super::{Loop, Loops, tidied};

/// What Claude Code tells a Stop hook. `stop_hook_active` is not read, because going round again is the point.
#[derive(Deserialize)]
pub struct StopEvent {
    session_id: Option<String>,
    hook_event_name: Option<String>,
    cwd: Option<PathBuf>,
    transcript_path: Option<PathBuf>,
    last_assistant_message: Option<String>,
}

impl StopEvent {
    fn transcript(&self) -> Option<impl Iterator<Item = String>> {
        Some(BufReader::new(File::open(self.transcript_path.as_ref()?).ok()?).lines().map_while(Result::ok))
    }

    fn is_in(&self, running: &Loop) -> bool {
        let is_new = running.iteration == 0;
        // The tool's result holds the loop's id, and only its caller was given that.
        if let Some(mut lines) = self.transcript().filter(|_| is_new && running.by_tool) {
            return lines.any(|line| line.contains(&running.id));
        }
        match &running.agent {
            Some(_) => running.agent == self.session_id,
            // Clients that send no id can only be told apart by their folders.
            None => (is_new || self.session_id.is_none()) && self.is_in_folder_of(running),
        }
    }

    fn is_in_folder_of(&self, running: &Loop) -> bool {
        let folder = self.cwd.as_deref().unwrap_or(".".as_ref()).canonicalize();
        folder.is_ok_and(|folder| running.folder.canonicalize().is_ok_and(|outer| folder.starts_with(outer)))
    }

    fn keeps(&self, promise: &str) -> bool {
        let message = self.last_assistant_message.as_deref().unwrap_or_default();
        let mut promised = message.split("<promise>").skip(1).filter_map(|rest| rest.split_once("</promise>"));
        promised.any(|(said, _)| tidied(said) == promise)
    }
}

impl Loops {
    /// What the hook prints, if this agent is in a loop.
    pub fn answer(&self, stop: &StopEvent) -> Result<Option<Value>, ToolError> {
        // A subagent shares its parent's id, but not its task.
        if stop.hook_event_name.as_ref().is_some_and(|event| event != "Stop") {
            return Ok(None);
        }
        let own = self.running().into_iter().filter(|running| stop.is_in(running));
        let Some(mut running) = own.max_by_key(|running| (running.agent.is_some(), running.iteration)) else {
            return Ok(None);
        };
        let ending = match &running.promise {
            Some(promise) if stop.keeps(promise) => Some("the promise was kept".to_owned()),
            _ => (running.iteration >= running.max_iterations).then(|| format!("it ran {} times", running.iteration)),
        };
        if let Some(why) = ending {
            self.remove(&running)?;
            return Ok(Some(json!({"systemMessage": format!("The focus loop has ended: {why}.")})));
        }
        (running.agent, running.iteration) = (stop.session_id.clone(), running.iteration + 1);
        self.save(&running)?;
        let way_out = match &running.promise {
            Some(promise) => format!("It ends on <promise>{promise}</promise>, or with `tabreins loop stop`."),
            None => "`tabreins loop stop` ends it.".to_owned(),
        };
        let message = format!("Focus loop, iteration {} of {}. {way_out}", running.iteration, running.max_iterations);
        Ok(Some(json!({"decision": "block", "reason": running.prompt, "systemMessage": message})))
    }
}
