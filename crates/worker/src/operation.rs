//! Asking the probe one of its typed operations, whichever way a driver reaches it.

use serde_json::json;
use tabreins_core::{
    Result,
    probe::{Operation, function_name, read_answer},
};

/// `send` takes the function's name and its arguments as JSON text.
pub async fn ask<O: Operation>(
    operation: O,
    send: impl AsyncFnOnce(&str, &str) -> Result<String>,
) -> Result<O::Answer> {
    read_answer(O::NAME, &send(&function_name(O::NAME), &json!(operation).to_string()).await?)
}
