//! The focus loop, which hands a coding agent the same prompt each time it stops. Each loop is one file.

mod hook;

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tabreins_protocol::{ErrorCode, ToolError};

pub use self::hook::StopEvent;
use crate::home::{self, Home};

const VERSION: u32 = 1;
const MOST_ITERATIONS: u32 = 10_000;
const LONGEST: Duration = Duration::from_secs(3600);
const PROMISE_CHARS: usize = 1_000;
const PROMPT_CHARS: usize = 100_000;
/// Claude Code gives its commands and MCP servers the id that it gives its hooks.
const AGENT_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

pub struct NewLoop {
    pub prompt: String,
    /// Absent or 0 means as many as are allowed.
    pub max_iterations: Option<u32>,
    pub promise: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Loop {
    version: u32,
    pub id: String,
    prompt: String,
    pub iteration: u32,
    max_iterations: u32,
    promise: Option<String>,
    started_ms: u64,
    /// The `session_id` of the agent that it holds, once that is known.
    agent: Option<String>,
    /// An MCP server keeps the id that it was started with, so until the first stop its word on `agent` may be stale.
    by_tool: bool,
    folder: PathBuf,
}

/// Who starts, stops or asks about a loop.
pub struct Asker {
    agent: Option<String>,
    folder: PathBuf,
    by_tool: bool,
    started: Option<String>,
}

impl Asker {
    pub fn shell(agent: Option<String>) -> Self {
        let agent = agent.or_else(|| std::env::var(AGENT_VARIABLE).ok()).map(|agent| agent.trim().to_owned());
        let folder = std::env::current_dir().unwrap_or_default();
        Self { agent: agent.filter(|agent| !agent.is_empty()), folder, by_tool: false, started: None }
    }

    /// An MCP client, with the id of the loop that it started last.
    pub fn tool(started: Option<String>) -> Self {
        Self { by_tool: true, started, ..Self::shell(None) }
    }

    /// A shell that belongs to no agent is the person's, and reaches whatever runs in its folder.
    fn reaches(&self, running: &Loop) -> bool {
        match &self.agent {
            _ if self.started.as_ref() == Some(&running.id) => true,
            Some(agent) => running.agent.as_ref() == Some(agent),
            None => !self.by_tool && running.folder == self.folder,
        }
    }
}

impl Loop {
    pub fn status(&self) -> Value {
        json!({
            "active": true,
            "prompt": self.prompt,
            "iteration": self.iteration,
            "maxIterations": self.max_iterations,
            "completionPromise": self.promise,
            "startedAt": self.started_ms,
        })
    }

    fn is_overdue(&self) -> bool {
        Duration::from_millis(now_ms().saturating_sub(self.started_ms)) >= LONGEST
    }
}

/// The loops of one home, locked for as long as this value lives.
pub struct Loops {
    folder: PathBuf,
    _lock: File,
}

impl Loops {
    pub fn open(home: &Home) -> Result<Self, ToolError> {
        let folder = home.join("loops");
        home::create_private_folder(&folder).map_err(unstored)?;
        let lock = home::private_file().write(true).open(folder.join("lock")).map_err(unstored)?;
        lock.lock().map_err(unstored)?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn start(&self, asker: &Asker, new_loop: NewLoop) -> Result<Loop, ToolError> {
        let promise = new_loop.promise.as_deref().map(tidied).filter(|promise| !promise.is_empty());
        let max_iterations = new_loop.max_iterations.filter(|most| *most > 0).unwrap_or(MOST_ITERATIONS);
        check(&new_loop.prompt, max_iterations, promise.as_deref())?;
        // Loops in the person's folder that already hold an agent are no obstacle to one more.
        if self.running().iter().any(|it| asker.reaches(it) && (asker.by_tool || it.agent == asker.agent)) {
            return Err(ErrorCode::InvalidArgument.with("a loop is already running. Stop it first."));
        }
        let started = Loop {
            version: VERSION,
            id: crate::random_id(),
            prompt: new_loop.prompt,
            iteration: 0,
            max_iterations,
            promise,
            started_ms: now_ms(),
            agent: asker.agent.clone(),
            by_tool: asker.by_tool,
            folder: asker.folder.clone(),
        };
        self.save(&started).map(|()| started)
    }

    pub fn of(&self, asker: &Asker) -> Result<Option<Loop>, ToolError> {
        let mut reached = self.running();
        reached.retain(|running| asker.reaches(running));
        if reached.len() > 1 {
            let agents: Vec<&str> = reached.iter().filter_map(|running| running.agent.as_deref()).collect();
            return Err(ErrorCode::Ambiguous.with(format!(
                "several loops run here. Name one with --agent ({}), or use `tabreins loop stop --all`.",
                agents.join(", ")
            )));
        }
        Ok(reached.pop())
    }

    pub fn stop(&self, asker: &Asker) -> Result<Option<Loop>, ToolError> {
        self.of(asker)?.map(|running| self.remove(&running).map(|()| running)).transpose()
    }

    /// Answers with how many there were.
    pub fn stop_all(&self) -> Result<usize, ToolError> {
        let running = self.running();
        running.iter().try_for_each(|running| self.remove(running)).map(|()| running.len())
    }

    /// A file that is damaged, or of a later version, holds nobody. Overdue loops are removed on the way.
    fn running(&self) -> Vec<Loop> {
        let load = |path: PathBuf| serde_json::from_slice::<Loop>(&fs::read(path).ok()?).ok();
        let stored =
            home::entries(&self.folder).into_iter().filter(|path| path.extension().is_some_and(|it| it == "json"));
        let (overdue, running): (Vec<_>, _) =
            stored.filter_map(load).filter(|it| it.version == VERSION).partition(Loop::is_overdue);
        overdue.iter().for_each(|overdue| drop(self.remove(overdue)));
        running
    }

    fn path(&self, running: &Loop) -> PathBuf {
        self.folder.join(format!("{}.json", running.id))
    }

    fn save(&self, running: &Loop) -> Result<(), ToolError> {
        let json = serde_json::to_vec(running).map_err(|error| unstored(error.into()))?;
        home::replace_private(&self.path(running), &json).map_err(unstored)
    }

    fn remove(&self, running: &Loop) -> Result<(), ToolError> {
        fs::remove_file(self.path(running)).map_err(unstored)
    }
}

fn check(prompt: &str, max_iterations: u32, promise: Option<&str>) -> Result<(), ToolError> {
    let too_long = |what, limit| ErrorCode::TooLarge.with(format!("{what} is {limit} characters at most. Shorten it."));
    if prompt.trim().is_empty() {
        Err(ErrorCode::InvalidArgument.with("the prompt is empty. Say what to keep working on."))
    } else if prompt.chars().count() > PROMPT_CHARS {
        Err(too_long("a prompt", PROMPT_CHARS))
    } else if promise.is_some_and(|promise| promise.chars().count() > PROMISE_CHARS) {
        Err(too_long("a promise", PROMISE_CHARS))
    } else if max_iterations > MOST_ITERATIONS {
        Err(ErrorCode::InvalidArgument
            .with(format!("a loop has {MOST_ITERATIONS} iterations at most, not {max_iterations}.")))
    } else {
        Ok(())
    }
}

/// A promise without the tags that people copy along, and with single spaces.
fn tidied(promise: &str) -> String {
    let bare = promise.trim().trim_start_matches("<promise>").trim_end_matches("</promise>");
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

fn unstored(error: std::io::Error) -> ToolError {
    ErrorCode::FileError.with(format!("the loop's state cannot be kept: {error}. Check TABREINS_HOME."))
}
