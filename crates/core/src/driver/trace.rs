//! A recording of what the browser's processes do.

use async_trait::async_trait;

use crate::Result;

/// It may hold anything that runs in the tab's processes. Dropping it ends the recording and discards it.
#[async_trait(?Send)]
pub trait Trace {
    async fn stop(&mut self) -> Result<()>;
    /// After `stop`, the next piece of its JSON text.
    async fn read(&mut self) -> Result<Option<String>>;
}
