//! Errors as agents receive them: a fixed code, then what was seen and what to try.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidArgument,
    TooLarge,
    Unsupported,
    FileError,
    NotFound,
    Ambiguous,
    StaleRef,
    NotVisible,
    Covered,
    Disabled,
    ReadOnly,
    Rejected,
    NavigationFailed,
    ScriptError,
    DialogOpen,
    RestrictedPage,
    TabCrashed,
    Timeout,
    Blocked,
    Denied,
    NeedsApproval,
    Stopped,
    NotYours,
    NoTab,
    TabLimit,
    NoBrowser,
    ManyBrowsers,
    Interrupted,
    /// Also stands for a code from a newer extension.
    #[serde(other)]
    Internal,
}

impl ErrorCode {
    /// An error of this kind. The message says what was seen and what to try.
    pub fn with(self, message: impl Into<String>) -> ToolError {
        ToolError { code: self, message: message.into() }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct ToolError {
    pub code: ErrorCode,
    pub message: String,
}

impl ToolError {
    /// The same error with one more sentence at its end.
    pub fn and(mut self, sentence: impl AsRef<str>) -> Self {
        self.message = format!("{} {}", self.message, sentence.as_ref());
        self
    }
}
