//! The focus loop as tools.

use serde_json::json;
use tabreins_link::focus::{Asker, Loops, NewLoop};
use tabreins_protocol::{TabId, ToolError, record};

use super::{OnTab, plain};
use crate::dialects::{CallContext, DialectResult};

record!(Start {
    prompt: String = "",
    max_iterations as "maxIterations": Option<u32> = "At most 10000",
    promise as "completionPromise": Option<String> = "End the loop by writing <promise>THIS</promise>",
    _tab as "tabId": Option<TabId> = "",
});

fn open(cx: CallContext<'_>) -> Result<(Loops, Asker), ToolError> {
    Ok((Loops::open(&cx.deps.home)?, Asker::tool(cx.memory().focus_loop.clone())))
}

pub async fn start(cx: CallContext<'_>, Start { prompt, max_iterations, promise, .. }: Start) -> DialectResult {
    let (loops, asker) = open(cx)?;
    let started = loops.start(&asker, NewLoop { prompt, max_iterations, promise })?;
    let mut status = started.status();
    // The hook knows its own agent's loop by finding this in the transcript.
    status["loopId"] = json!(started.id);
    cx.memory().focus_loop = Some(started.id);
    plain(status)
}

pub async fn stop(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let (loops, asker) = open(cx)?;
    let stopped = loops.stop(&asker)?;
    plain(json!({"stopped": stopped.is_some(), "iteration": stopped.map(|stopped| stopped.iteration)}))
}

pub async fn status(cx: CallContext<'_>, _: OnTab) -> DialectResult {
    let (loops, asker) = open(cx)?;
    plain(loops.of(&asker)?.map_or(json!({"active": false}), |running| running.status()))
}
