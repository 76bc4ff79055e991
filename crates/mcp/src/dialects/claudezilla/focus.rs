//! The focus loop as tools.

use serde_json::json;
use tabreins_link::focus::{Asker, Loops, Wish};
use tabreins_protocol::{TabId, ToolError, record};

use super::{OnTab, plain};
use crate::dialects::{Answer, Turn};

record!(Start {
    prompt: String = "",
    max_iterations as "maxIterations": Option<u32> = "At most 10000",
    promise as "completionPromise": Option<String> = "End the loop by writing <promise>THIS</promise>",
    _tab as "tabId": Option<TabId> = "",
});

fn open(turn: Turn<'_>) -> Result<(Loops, Asker), ToolError> {
    Ok((Loops::open(&turn.around.home)?, Asker::tool(turn.memory().focus_loop.clone())))
}

pub async fn start(turn: Turn<'_>, Start { prompt, max_iterations, promise, .. }: Start) -> Answer {
    let (loops, asker) = open(turn)?;
    let started = loops.start(&asker, Wish { prompt, max_iterations, promise })?;
    let mut status = started.status();
    // The hook knows its own agent's loop by finding this in the transcript.
    status["loopId"] = json!(started.id);
    turn.memory().focus_loop = Some(started.id);
    plain(status)
}

pub async fn stop(turn: Turn<'_>, _: OnTab) -> Answer {
    let (loops, asker) = open(turn)?;
    let stopped = loops.stop(&asker)?;
    plain(json!({"stopped": stopped.is_some(), "iteration": stopped.map(|stopped| stopped.iteration)}))
}

pub async fn status(turn: Turn<'_>, _: OnTab) -> Answer {
    let (loops, asker) = open(turn)?;
    plain(loops.of(&asker)?.map_or(json!({"active": false}), |running| running.status()))
}
