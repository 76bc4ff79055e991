//! Errors as agents receive them: a fixed code, then what was seen and what to try.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The doc comment of each code becomes its entry in the reference.
macro_rules! error_codes {
    ($($(#[doc = $meaning:literal])+ $(#[serde $option:tt])? $code:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum ErrorCode { $($(#[doc = $meaning])+ $(#[serde $option])? $code),* }

        impl ErrorCode {
            pub const MEANINGS: &[(Self, &str)] = &[$((Self::$code, crate::doc_text!($($meaning)+))),*];
        }
    };
}

error_codes! {
    /// The call is written wrongly. The message names the argument, and what was probably meant.
    InvalidArgument,
    /// The call or the page is past a limit. Ask for less at once.
    TooLarge,
    /// This cannot be done in this browser, on this page or over this connection. The message says why.
    Unsupported,
    /// A file could not be read or written, for example because it exists already or lies outside the permitted
    /// folders.
    FileError,
    /// Nothing matches the target. The message lists near matches.
    NotFound,
    /// Several elements or tabs could be meant. The message lists them, so name one.
    Ambiguous,
    /// The ref's element has left the page or now shows something else. Take a new snapshot.
    StaleRef,
    /// The element is on the page, but hidden. Open whatever holds it first.
    NotVisible,
    /// Something lies over the element. The message names it.
    Covered,
    /// The control is disabled. The page wants something else first.
    Disabled,
    /// The field cannot be changed.
    ReadOnly,
    /// The field did not keep the value, or the browser finds the form invalid.
    Rejected,
    /// The page did not load, or it asks for a user name and password in the browser's own box.
    NavigationFailed,
    /// The script threw an error or could not be parsed.
    ScriptError,
    /// An alert or a similar dialog is open. Answer it with `dialog`.
    DialogOpen,
    /// Agents cannot use this kind of page, such as the browser's own pages or a `file:` address.
    RestrictedPage,
    /// The tab has crashed, or the browser discarded it. `navigate` to `reload` brings it back.
    TabCrashed,
    /// The time ran out. The message says what was awaited, and whether input was already sent.
    Timeout,
    /// A rule, a flag or a policy forbids this. The message names it.
    Blocked,
    /// The person said no. Do not look for another way.
    Denied,
    /// The person has not answered yet, or nobody can be asked. Repeat the call once they have answered.
    NeedsApproval,
    /// The person pressed Stop. Nothing runs until they resume the agent.
    Stopped,
    /// The tab belongs to the person or to another session.
    NotYours,
    /// The session has no such tab. `navigate` opens one.
    NoTab,
    /// Agents have as many tabs open as the person allows. Close one, or ask again within a minute to keep a place in
    /// the queue.
    TabLimit,
    /// No browser is connected. Run `tabreins doctor`, or add `--launch`.
    NoBrowser,
    /// Several browsers are connected. Choose one with `--browser` or `tabs use`.
    ManyBrowsers,
    /// The browser or the extension went away during the call, which is never repeated by itself. The message says
    /// whether input was already sent.
    Interrupted,
    /// Tabreins itself failed. This also stands for a code from a newer extension.
    #[serde(other)]
    Internal,
}

impl ErrorCode {
    /// An error of this kind. The message says what was seen and what to try.
    pub fn with(self, message: impl Into<String>) -> ToolError {
        ToolError { code: self, message: message.into() }
    }

    /// Whether an optional step may fail with this. Nothing goes on after the person or the client has said no.
    pub fn may_be_skipped(self) -> bool {
        !matches!(self, Self::Stopped | Self::Denied | Self::NeedsApproval | Self::Interrupted)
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
