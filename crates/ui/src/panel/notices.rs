//! What the panel says when a turn does not simply end.

use tabreins_chat::{
    conversation::Notice,
    failure::{Failure, FailureKind},
};
use tabreins_webext::i18n::{message, text};

use super::fetch::SILENT;

pub fn cause(kind: FailureKind) -> String {
    text(kind.message_key())
}

/// Our words, and on a second line the other side's.
pub fn failure(Failure { kind, detail, retry_after, .. }: &Failure) -> String {
    let wait = retry_after.filter(|wait| wait.as_secs() > 0);
    let wait = wait.map(|wait| message("failureWait", &[&wait.as_secs().to_string()])).unwrap_or_default();
    let detail = detail.replace(SILENT, &text(SILENT));
    format!("{} {wait}\n{detail}", cause(*kind)).trim_end().to_owned()
}

pub fn wording(notice: &Notice) -> String {
    match notice {
        Notice::Failed(failed) => failure(failed),
        Notice::NotShared(refusal) => {
            // The error's code is for agents.
            let cause = refusal.split_once(": ").map_or("", |(_, cause)| cause);
            format!("{}\n{cause}", text("noticeNotShared")).trim_end().to_owned()
        }
        Notice::Stopped => text("noticeStopped"),
        Notice::Interrupted => text("noticeInterrupted"),
        Notice::StepLimit(steps) => message("noticeStepLimit", &[&steps.to_string()]),
        Notice::TooLong => text("noticeTooLong"),
        Notice::NoAnswer => text("noticeNoAnswer"),
        Notice::Trimmed => text("noticeTrimmed"),
        Notice::NoPictures => text("noticeNoPictures"),
    }
}
