//! An agent's script, wrapped for the page's own world.

use serde::Deserialize;
use tabreins_core::{
    Result,
    driver::{ScriptResult, ScriptRun},
};
use tabreins_protocol::{ErrorCode, limits::MESSAGE_BYTES};

const RUNNER: &str = include_str!("../../../extension-shell/page-world/run-script.js");
const TIMERS: &str = include_str!("../../../extension-shell/page-world/script-timers.js");
/// What a call stack calls the script.
const SOURCE: &str = "tabreins-script";

/// The source of a function that takes the target, runs `body`, and answers with the text for [`result_in`].
pub fn runner_of(body: &str) -> String {
    let run = format!("({RUNNER})(async () => {{\n{body}\n}}, element, {MESSAGE_BYTES})");
    format!("(element) => (({TIMERS})({SOURCE:?}), {run}\n//# sourceURL={SOURCE}\n)")
}

pub fn result_in(text: &str) -> Result<ScriptRun> {
    #[derive(Deserialize)]
    struct Written {
        result: ScriptResult,
        title: Option<String>,
    }
    let Written { result, title } = serde_json::from_str(text).map_err(|_| {
        ErrorCode::TooLarge.with("the script ran, but its value is over 10 MB as JSON. Return less of it.")
    })?;
    Ok(ScriptRun::Ended { result, title })
}
