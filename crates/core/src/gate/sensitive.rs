//! Sensitive sites. A session that has read one is marked, and takes nothing to another site until the person agrees.
//! Nothing looks at what is taken, so no encoding hides it.

use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    ErrorCode, Level, SitePattern, TabId, ToolError,
    chat::is_chat,
    guards::{Carrying, GuardQuestion, Way},
    quote::shortened,
    screens::Topic,
};
use url::Url;

use super::{
    Gate, SessionGate,
    address::{self, Owner},
    questions::{SHOWN_TEXT_CHARACTERS, denied},
};
use crate::{Call, Result, frame::Frame};

/// Past this the oldest are dropped, which are of sessions that never came back.
const KEPT_MARKS: usize = 2_000;

/// An agent remembers what it has read, so this outlasts a restart that ends the session's grants.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Mark {
    session: String,
    site: SitePattern,
    /// Its session has worked in a private window.
    #[serde(default)]
    is_private: bool,
}

/// The person's answer about two sites, which holds for the session.
#[derive(Serialize, Deserialize)]
pub struct PairAnswer {
    pub from: SitePattern,
    pub to: SitePattern,
    pub is_yes: bool,
}

impl Gate {
    /// For a session whose agent will not be back.
    pub fn forget_marks(&self, session: &str) {
        if self.run.borrow().marks.iter().any(|mark| mark.session == session) {
            self.change_run(|run| run.marks.retain(|mark| mark.session != session));
        }
    }

    /// A private chat is not stored, so it does not outlive the browser or the extension.
    pub fn forget_marks_of_private_chats(&self) {
        self.change_run(|run| run.marks.retain(|mark| !(mark.is_private && is_chat(&mark.session))));
    }

    pub(super) fn answer_about(&self, session: &str, from: &SitePattern, to: &SitePattern) -> Option<bool> {
        let run = self.run.borrow();
        run.sessions.get(session)?.pairs.iter().find(|it| it.from == *from && it.to == *to).map(|it| it.is_yes)
    }
}

impl SessionGate {
    /// To be called wherever the session is let see anything of a site.
    pub(super) fn note_read(&self, site: &SitePattern) {
        if !self.is_sensitive(site) || self.marks().contains(site) {
            return;
        }
        self.gate.change_run(|run| {
            run.marks.push(Mark { session: self.id.clone(), site: site.clone(), is_private: false });
            run.marks.drain(..run.marks.len().saturating_sub(KEPT_MARKS));
        });
        self.gate.unstored_marks.set(Some(self.gate.revision.get()));
    }

    pub(super) fn note_private_work(&self) {
        let is_unnoted = |mark: &Mark| mark.session == self.id && !mark.is_private;
        if self.gate.run.borrow().marks.iter().any(is_unnoted) {
            self.gate.change_run(|run| {
                run.marks.iter_mut().filter(|mark| mark.session == self.id).for_each(|mark| mark.is_private = true);
            });
        }
    }

    /// No result may leave before this has passed, or a restart could lose the mark for what it holds.
    pub async fn store_marks(&self) -> Result<()> {
        let Some(latest) = self.gate.unstored_marks.get() else { return Ok(()) };
        let saving = self.gate.deps.store.save(&*self.gate.run.borrow());
        match saving.await {
            Ok(()) if self.gate.unstored_marks.get() == Some(latest) => self.gate.unstored_marks.set(None),
            Err(error) if self.is_marked() => {
                let message = "the result is withheld, since it could not be noted that a sensitive site was read.";
                return Err(ErrorCode::Internal.with(message).and(error.to_string()));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_marked(&self) -> bool {
        self.gate.run.borrow().marks.iter().any(|mark| mark.session == self.id)
    }

    /// Whether the session is marked, or may come to be.
    pub fn has_sensitive_sites(&self) -> bool {
        let mut flags = self.gate.launch.iter().chain([&self.limits]);
        flags.any(|flags| !flags.guards.sensitive.is_empty())
            || !self.gate.guard_settings.borrow().sensitive.is_empty()
            || !self.gate.rulebook.borrow().policy.sensitive_sites.is_empty()
            || self.is_marked()
    }

    /// The only sites that a marked session may load without a question.
    pub fn sites_within_reach(&self) -> Option<Vec<SitePattern>> {
        let mut sites = Some(self.marks()).filter(|marks| !marks.is_empty())?;
        let run = self.gate.run.borrow();
        sites.extend(run.sessions.get(&self.id).into_iter().flat_map(|it| &it.pairs).map(|pair| pair.to.clone()));
        sites.retain(|site| self.unanswered_source(site) == Ok(None) && self.grants(site, Level::Read).is_ok());
        Some(sites)
    }

    /// Why a request must not leave. Never prompts.
    pub fn refuses_carrying(&self, url: &Url) -> Option<ToolError> {
        let to = SitePattern::origin_of(url)?;
        let undecided = |from| {
            let cause = format!("this session has read {from}, so loading {to} needs the person's approval.");
            ErrorCode::NeedsApproval.with(cause).and("`navigate` to it asks them.")
        };
        self.unanswered_source(&to).map_or_else(Some, |from| from.map(undecided))
    }

    /// Asks about each sensitive site that the session has read and that no answer covers.
    pub async fn approve_carrying(&self, call: &Call, to: &SitePattern, way: Way, text: &str) -> Result<()> {
        while let Some(from) = self.unanswered_source(to)? {
            let is_answered = || self.gate.answer_about(&self.id, &from, to).is_some();
            self.ask_guard(call, self.about_carrying(&from, to, way, text), is_answered, async { None }).await?;
        }
        Ok(())
    }

    pub async fn approve_load(&self, call: &Call, url: &Url) -> Result<()> {
        let Some(to) = SitePattern::origin_of(url) else { return Ok(()) };
        self.approve_carrying(call, &to, Way::Load, url.as_str()).await
    }

    pub async fn approve_input(&self, call: &Call, frame: &Frame, way: Way, text: &str) -> Result<()> {
        match address::of_frame(frame)? {
            Owner::Site(to) => self.approve_carrying(call, &to, way, text).await,
            Owner::Nobody if way == Way::Script && self.is_marked() => Err(ErrorCode::NeedsApproval
                .with("this session has read a sensitive site, and a script in an empty tab could reach any other.")),
            Owner::Nobody => Ok(()),
        }
    }

    /// For a request that was refused while no call could wait for the answer.
    pub fn ask_about_load(&self, url: &Url, tab: TabId) {
        let Some(to) = SitePattern::origin_of(url) else { return };
        let Ok(Some(from)) = self.unanswered_source(&to) else { return };
        let is_same = |topic: &Topic| matches!(topic, Topic::Guard(GuardQuestion::Carrying(it)) if it.from == from && it.to == to);
        if self.waiting(is_same).is_none() {
            self.ask_later(self.about_carrying(&from, &to, Way::Load, url.as_str()), tab, false);
        }
    }

    fn about_carrying(&self, from: &SitePattern, to: &SitePattern, way: Way, text: &str) -> GuardQuestion {
        let text = shortened(&self.hider().text(text), SHOWN_TEXT_CHARACTERS);
        GuardQuestion::Carrying(Carrying { from: from.clone(), to: to.clone(), way, text })
    }

    fn marks(&self) -> Vec<SitePattern> {
        let run = self.gate.run.borrow();
        run.marks.iter().filter(|mark| mark.session == self.id).map(|mark| mark.site.clone()).collect()
    }

    /// A sensitive site that the person is yet to be asked about, or their refusal.
    fn unanswered_source(&self, to: &SitePattern) -> Result<Option<SitePattern>> {
        let mut unanswered = None;
        for from in self.marks().into_iter().filter(|from| from != to) {
            match self.gate.answer_about(&self.id, &from, to) {
                Some(true) => {}
                Some(false) => return Err(denied(&format!("the person refused taking anything from {from} to {to}."))),
                None => unanswered = unanswered.or(Some(from)),
            }
        }
        Ok(unanswered)
    }
}
