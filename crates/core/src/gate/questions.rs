//! Asking the person. A question outlasts the call that asked it, so a late answer still counts.

use std::time::Duration;

use tabreins_protocol::{
    ErrorCode, Level, SitePattern, TabId, ToolError,
    order::Order,
    outcome::Base64,
    quote::shortened,
    screens::{Question, QuestionId, Topic},
};
use url::Url;

use super::{
    Full, SessionGate,
    address::{self, Owner},
    judge::THEIR_DECISION,
};
use crate::{Call, Result, frame::Frame};

/// MCP clients commonly give up after a minute.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
/// So that `needs_approval` comes before the timeout of whatever waits alongside.
const HEAD_START: Duration = Duration::from_millis(150);
const SITES_PER_QUESTION: usize = 50;
const PLAN_STEPS: usize = 20;
pub(super) const MESSAGE_CHARACTERS: usize = 600;
/// Of an address or a text that the person is to judge.
pub(super) const SHOWN_TEXT_CHARACTERS: usize = 20_000;

impl SessionGate {
    /// One question for a list of sites. Those that are already granted are left out of it.
    pub async fn request_sites(&self, call: &Call, sites: &[SitePattern], level: Level) -> Result<()> {
        if sites.len() > SITES_PER_QUESTION {
            return Err(ErrorCode::TooLarge.with(format!("ask for at most {SITES_PER_QUESTION} sites at once.")));
        }
        let mut wanted = sites.to_vec();
        wanted.order();
        wanted.dedup();
        wanted.iter().take(1).for_each(|site| self.note_site(call, site));
        let missing = || {
            let undecided = |site: &SitePattern| {
                let granted = self.grants(site, level)? || self.holds_once(site, level);
                Ok((!granted).then(|| site.clone()))
            };
            wanted.iter().filter_map(|site| undecided(site).transpose()).collect::<Result<Vec<_>>>()
        };
        let sites = missing()?;
        if sites.is_empty() {
            return Ok(());
        }
        let settled = || missing().map(|sites| sites.is_empty().then_some(())).transpose();
        self.ask(call, Topic::Sites { sites, needs: level, suggests: level }, settled).await
    }

    /// Asks for the tab that the person is looking at. A yes also lets the session read its site.
    pub async fn request_tab(&self, call: &Call) -> Result<TabId> {
        let settled = || match self.collect(|topic| matches!(topic, Topic::Tab { .. }))? {
            (Topic::Tab { tab, .. }, true) => Some(Ok(tab)),
            _ => Some(Err(denied("the person chose not to share their tab."))),
        };
        if let Some(answer) = settled() {
            return answer;
        }
        let waiting = self.waiting(|topic| matches!(topic, Topic::Tab { .. }));
        match (self.front_tab_topic().await, waiting) {
            (Some(Topic::Tab { tab, .. }), _) if self.gate.launch.is_some() => Ok(tab),
            (Some(topic), waiting) => {
                if let Some(outdated) = waiting.filter(|question| question.topic != topic) {
                    self.gate.change_run(|run| run.withdraw(outdated.id));
                }
                self.ask(call, topic, settled).await
            }
            // The prompt itself may be what is in front by now.
            (None, Some(question)) => self.ask(call, question.topic, settled).await,
            (None, None) => Err(ErrorCode::RestrictedPage
                .with("the tab in front is not one that you may use. Ask the person to go to the page they mean.")),
        }
    }

    /// Without full permission, each upload is a question.
    pub async fn approve_upload(&self, call: &Call, frame: &Frame, names: &[String]) -> Result<()> {
        if self.check::<Full>(call, frame).is_ok() {
            return Ok(());
        }
        let Owner::Site(site) = address::of_frame(frame)? else {
            return Err(ErrorCode::RestrictedPage.with("this tab is empty, so there is no site to upload to."));
        };
        let topic = Topic::Upload { site, names: names.to_vec() };
        self.ask_yes_or_no(call, topic, "the person refused this upload.").await
    }

    /// Puts the question and waits until `settled` has a verdict.
    pub(super) async fn ask<T>(&self, call: &Call, topic: Topic, settled: impl Fn() -> Option<Result<T>>) -> Result<T> {
        self.ask_showing(call, topic, None, settled).await
    }

    pub(super) async fn ask_showing<T>(
        &self,
        call: &Call,
        topic: Topic,
        picture: Option<Base64>,
        settled: impl Fn() -> Option<Result<T>>,
    ) -> Result<T> {
        let subject = subject(&topic);
        if self.spec.unattended {
            let message = format!("only the person can decide about {subject}, and this run is unattended.");
            return Err(ErrorCode::NeedsApproval.with(message).and("Run it once with them at the browser."));
        }
        let tab = match topic {
            Topic::Tab { tab, .. } | Topic::Help { tab, .. } => Some(tab),
            Topic::Teach { tab, .. } => tab,
            Topic::Sites { .. } | Topic::Upload { .. } | Topic::Guard(_) => call.tab(),
        };
        let (session, agent, tabs) = (self.id.clone(), self.spec.title.clone(), Vec::from_iter(tab));
        let address = call.address().filter(|_| matches!(topic, Topic::Sites { .. }));
        let address = address.map(|address| shortened(&self.hider().text(&address), SHOWN_TEXT_CHARACTERS));
        let asked = Question {
            id: QuestionId(0),
            session,
            agent,
            topic,
            tabs,
            picture,
            address,
            plan: call
                .plan()
                .iter()
                .take(PLAN_STEPS)
                .map(|step| shortened(&self.hider().text(step), MESSAGE_CHARACTERS))
                .collect(),
            is_private: call.is_private(),
        };
        let (question, again) = self.gate.change_run(|run| run.ask(asked));
        if !again {
            self.gate.log_guard(&question, "asked", None);
        }
        // A call ends with the tab that it works in. One that asks for the person's tab works in none.
        let is_moot = || {
            let is_about_tab = |topic: &Topic| matches!(topic, Topic::Tab { .. });
            is_about_tab(&question.topic) && self.waiting(is_about_tab).is_none() && !self.gate.is_stopped(&self.id)
        };
        let closed = || Err(ErrorCode::NoTab.with("the tab that you asked for closed before the person answered."));
        let settled = || settled().or_else(|| is_moot().then(closed));
        self.gate.deps.person.announce(&question, again);

        let (clock, patience) = (call.clock(), call.remaining().saturating_sub(HEAD_START).min(LONGEST_WAIT));
        let asked_at = clock.now();
        let Some(verdict) = clock.within(patience, self.gate.changed.until(settled)).await else {
            let message =
                format!("the person has not yet answered the Tabreins prompt in their browser about {subject}.");
            let way_on = "Tell them, then repeat this call: a late answer still counts.";
            return Err(ErrorCode::NeedsApproval.with(message).and(way_on));
        };
        call.extend(clock.now().saturating_sub(asked_at));
        verdict
    }

    pub(super) async fn ask_yes_or_no(&self, call: &Call, topic: Topic, refusal: &str) -> Result<()> {
        let settled = || {
            let (_, yes) = self.collect(|answered| *answered == topic)?;
            Some(if yes { Ok(()) } else { Err(denied(refusal)) })
        };
        match settled() {
            Some(answer) => answer,
            None => self.ask(call, topic.clone(), settled).await,
        }
    }

    pub(super) async fn front_tab_topic(&self) -> Option<Topic> {
        let front = self.gate.deps.person.front_tab().await?;
        let Owner::Site(site) = address::of_destination(&Url::parse(&front.url).ok()?).ok()? else { return None };
        self.grants(&site, Level::Read).ok()?;
        Some(Topic::Tab { tab: front.id, site, title: shortened(&front.title, MESSAGE_CHARACTERS) })
    }

    pub(super) fn waiting(&self, is_meant: impl Fn(&Topic) -> bool) -> Option<Question> {
        let run = self.gate.run.borrow();
        run.questions.iter().find(|question| question.session == self.id && is_meant(&question.topic)).cloned()
    }

    pub(super) fn has_answer(&self, topic: &Topic) -> bool {
        let run = self.gate.run.borrow();
        run.sessions.get(&self.id).is_some_and(|state| state.answers.iter().any(|(about, _)| about == topic))
    }

    /// Takes an answer, which then counts for no other call.
    pub(super) fn collect(&self, is_meant: impl Fn(&Topic) -> bool) -> Option<(Topic, bool)> {
        let place = self.gate.run.borrow().sessions.get(&self.id)?.answers.iter().position(|(it, _)| is_meant(it))?;
        self.gate.change_run(|run| Some(run.sessions.get_mut(&self.id)?.answers.remove(place)))
    }
}

pub(super) fn denied(what: &str) -> ToolError {
    ErrorCode::Denied.with(what).and(THEIR_DECISION)
}

/// What the agent may know of its question. A tab that is not shared yet stays unnamed.
fn subject(topic: &Topic) -> String {
    match topic {
        Topic::Sites { sites, needs, .. } => {
            format!("{needs} access to {}", sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
        }
        Topic::Upload { site, .. } => format!("an upload to {site}"),
        Topic::Tab { .. } => "sharing their tab".into(),
        Topic::Teach { .. } => "recording what they do".into(),
        Topic::Help { .. } => "your request for help".into(),
        Topic::Guard(question) => question.subject(),
    }
}
