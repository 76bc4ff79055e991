//! Heavy, rarely used work, which runs in modules of its own outside the worker.

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use tabreins_protocol::ErrorCode;

use crate::Result;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Module {
    Reader,
    Animation,
}

#[async_trait(?Send)]
pub trait Converter {
    /// Gives a module its job and answers with its result, both as JSON. `None` if the module crashed.
    async fn convert(&self, module: Module, job: &str) -> Result<Option<String>>;
}

impl dyn Converter + '_ {
    pub(crate) async fn ask<T: DeserializeOwned>(&self, module: Module, job: &impl Serialize) -> Result<Option<T>> {
        let broken = |cause: serde_json::Error| ErrorCode::Internal.with(format!("the conversion failed: {cause}"));
        let answer = self.convert(module, &serde_json::to_string(job).map_err(broken)?).await?;
        answer.map(|json| serde_json::from_str(&json).map_err(broken)).transpose()
    }
}
