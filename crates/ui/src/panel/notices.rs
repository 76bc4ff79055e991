//! What the panel says when a turn does not simply end.

use tabreins_chat::{
    conversation::Notice,
    failure::{Failure, FailureKind},
};
use tabreins_webext::i18n::{message, text};

pub fn cause(kind: FailureKind) -> String {
    text(kind.message_key())
}

/// Our words, and on a second line the other side's.
pub fn failure(Failure { kind, detail, retry_after, .. }: &Failure) -> String {
    let wait = retry_after.filter(|wait| wait.as_secs() > 0);
    let wait = wait.map(|wait| message("failureWait", &[&wait.as_secs().to_string()])).unwrap_or_default();
    format!("{} {wait}\n{detail}", cause(*kind)).trim_end().to_owned()
}

pub fn wording(notice: &Notice) -> String {
    match notice {
        Notice::Failed(failed) => failure(failed),
        Notice::NotShared(refusal) => format!("{}\n{refusal}", text("noticeNotShared")),
        Notice::Stopped => text("noticeStopped"),
        Notice::StepLimit(steps) => message("noticeStepLimit", &[&steps.to_string()]),
        Notice::TooLong => text("noticeTooLong"),
        Notice::NoAnswer => text("noticeNoAnswer"),
        Notice::Trimmed => text("noticeTrimmed"),
        Notice::NoPictures => text("noticeNoPictures"),
    }
}
