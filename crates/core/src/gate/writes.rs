//! The person's answers about requests that can change something. A yes waits here until such a request uses it up.

use tabreins_protocol::{
    ErrorCode, SitePattern,
    guards::{Confirm, GuardQuestion, HeldWrite},
    quote::shortened,
    screens::Topic,
};
use url::Url;

use super::{
    SessionGate,
    questions::{SHOWN_TEXT_CHARACTERS, denied},
};
use crate::{Call, Result};

fn topic_of(write: &HeldWrite) -> Topic {
    Topic::Guard(GuardQuestion::Write(write.clone()))
}

impl SessionGate {
    pub fn holds_writes(&self) -> bool {
        self.confirm() == Some(Confirm::Writes)
    }

    /// A request as the person is asked about it. `None` if it goes to no server.
    pub fn held_write(&self, method: &str, url: &Url) -> Option<HeldWrite> {
        let (site, mut url) = (SitePattern::origin_of(url)?, url.clone());
        url.set_fragment(None);
        url.set_query(url.query().map(without_times).as_deref());
        let address = shortened(&self.hider().address(url.as_str()), SHOWN_TEXT_CHARACTERS);
        Some(HeldWrite { site, method: shortened(method, 20), address })
    }

    pub fn approved_writes(&self) -> Vec<HeldWrite> {
        let run = self.gate.run.borrow();
        let answers = run.sessions.get(&self.id).into_iter().flat_map(|state| &state.answers);
        let approved = |answer: &(Topic, bool)| match answer {
            (Topic::Guard(GuardQuestion::Write(write)), true) => Some(write.clone()),
            _ => None,
        };
        answers.filter_map(approved).collect()
    }

    pub fn use_approval(&self, write: &HeldWrite) -> bool {
        self.approved_writes().contains(write) && self.collect(|topic| *topic == topic_of(write)).is_some()
    }

    /// Ends once the person has approved it, and leaves that approval for the request.
    pub async fn approve_write(&self, call: &Call, write: &HeldWrite) -> Result<()> {
        let question = GuardQuestion::Write(write.clone());
        let refusal = || denied(&format!("the person refused {}. It was not sent.", question.subject()));
        let settled = || match self.approved_writes().contains(write) {
            true => Some(Ok(())),
            false => self.collect(|topic| *topic == topic_of(write)).map(|_| Err(refusal())),
        };
        // A page that tries again by itself may have used the approval up already.
        let has_ended =
            || self.waiting(|topic| *topic == topic_of(write)).is_none() && self.check_not_stopped().is_ok();
        let ended = || {
            let cause =
                format!("the question about {} has ended, and the page may have sent it since.", question.subject());
            Err(ErrorCode::NeedsApproval.with(cause).and("Look at the page before you repeat the action."))
        };
        match settled() {
            Some(verdict) => verdict,
            None if !self.can_ask() => Err(self.nobody_to_ask(&question)),
            None => self.ask(call, topic_of(write), || settled().or_else(|| has_ended().then(ended))).await,
        }
    }
}

/// Pages add the time in milliseconds to get past caches, so the request would never be the same again.
fn without_times(query: &str) -> String {
    let is_time =
        |value: &str| value.len() == 13 && value.starts_with('1') && value.bytes().all(|it| it.is_ascii_digit());
    let is_named_so = |name: &str| matches!(name, "_" | "t" | "ts" | "time" | "timestamp");
    let is_kept = |pair: &&str| !pair.split_once('=').is_some_and(|(name, value)| is_named_so(name) && is_time(value));
    query.split('&').filter(is_kept).collect::<Vec<_>>().join("&")
}
