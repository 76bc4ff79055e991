//! Errors as web apps receive them.

use serde::Serialize;
use tabreins_protocol::{ErrorCode, ToolError};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    RestrictedPage,
    TabNotFound,
    NoActiveTab,
    ExtractionFailed,
    InjectionFailed,
    CaptureFailed,
    CaptureInProgress,
    ScriptError,
    ActionNotFound,
    Timeout,
    Cancelled,
    Unknown,
}

#[derive(Clone, Debug, Serialize)]
pub struct BridgeError {
    pub code: Code,
    pub message: String,
    /// What the audit log calls it.
    #[serde(skip)]
    pub logged_as: ErrorCode,
}

impl BridgeError {
    pub fn new(code: Code, cause: ToolError) -> Self {
        Self { code, message: cause.message, logged_as: cause.code }
    }

    /// Gives a failure of no known kind the code of the operation that it ended.
    pub fn or(self, code: Code) -> Self {
        if self.code == Code::Unknown { Self { code, ..self } } else { self }
    }
}

impl From<ToolError> for BridgeError {
    fn from(cause: ToolError) -> Self {
        // The usual messages advise an agent, and a block's would tell the app which site the tab is on.
        let (code, message) = match cause.code {
            ErrorCode::Blocked | ErrorCode::Denied => {
                (Code::RestrictedPage, "a rule of the person's or their administrator's blocks this tab's site.")
            }
            ErrorCode::RestrictedPage => {
                (Code::RestrictedPage, "this tab shows no http or https site that extensions may read.")
            }
            ErrorCode::NeedsApproval => (
                Code::RestrictedPage,
                "scripts need full permission on this tab's site. The person can give it on the Tabreins options page.",
            ),
            ErrorCode::Timeout => (Code::Timeout, "the page or the script did not finish in time."),
            ErrorCode::Stopped => (Code::Cancelled, "the person pressed Stop, which holds until they resume."),
            ErrorCode::NoTab => (Code::TabNotFound, "there is no such tab. LIST_TABS gives the open ones."),
            ErrorCode::TabCrashed => (Code::InjectionFailed, "the tab has crashed or is asleep. Showing it loads it."),
            ErrorCode::NavigationFailed => (Code::InjectionFailed, "the tab shows the browser's error page."),
            ErrorCode::DialogOpen => (Code::InjectionFailed, "the page is waiting for an answer to its dialog."),
            ErrorCode::NotYours => return Self::new(Code::RestrictedPage, cause),
            _ => return Self::new(Code::Unknown, cause),
        };
        Self::new(code, cause.code.with(message))
    }
}
