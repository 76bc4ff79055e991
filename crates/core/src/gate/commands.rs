//! What the extension's own pages see of the gate, and what they may tell it. Only these calls widen access.

use tabreins_protocol::{
    ErrorCode, Level, SitePattern, TabId,
    guards::GuardQuestion,
    order::Order,
    rules::{Grant, Permission, Rule},
    screens::{Decision, LiveSession, Overview, Question, QuestionId, Reply, SharedTab, Span, Topic},
};

use super::{
    Gate,
    browser_run::{Once, SessionState, covers},
    rulebook::SavedRules,
    sharing::Share,
};
use crate::{sessions::SessionId, signal::Signal, store::StoreError};

impl Gate {
    /// Rung whenever [`Self::overview`] may have changed.
    pub fn updates(&self) -> &Signal {
        &self.updates
    }

    /// The gate's part of what the pages show.
    pub fn overview(&self) -> Overview {
        let (rulebook, run) = (self.rulebook.borrow(), self.run.borrow());
        // In an order of their own, so that one that is restored comes back to its place.
        let by_site = |grants: &[Grant]| {
            let mut grants = grants.to_vec();
            grants.order_by(|one, other| (&one.site, one.level).cmp(&(&other.site, other.level)));
            grants.dedup();
            grants
        };
        let live = |(id, state): (&String, &SessionState)| LiveSession {
            id: id.clone(),
            name: state.name.clone(),
            door: state.door,
            stopped: state.stopped,
            grants: by_site(&state.grants),
            denials: by_site(&state.denials),
            once: by_site(&state.once.iter().map(|once| once.grant.clone()).collect::<Vec<_>>()),
            shares: (run.shares.iter().filter(|share| share.session.as_ref() == Some(id)))
                .map(|share| SharedTab { tab: share.tab, site: share.site.clone() })
                .collect(),
        };
        Overview {
            questions: run.questions.clone(),
            rules: rulebook.saved.list(),
            managed: rulebook.policy.clone(),
            allowed_controls: self.allowed_controls.borrow().0.iter().cloned().collect(),
            faults: rulebook.bad_policy.iter().chain(&rulebook.damage).cloned().collect(),
            sessions: run.sessions.iter().map(live).collect(),
            all_stopped: run.all_stopped,
            activity: self.activity.borrow().iter().cloned().collect(),
            web_apps: self.web_apps(),
            launched: self.launch.is_some(),
            ..Overview::default()
        }
    }

    pub fn has_questions(&self) -> bool {
        !self.run.borrow().questions.is_empty()
    }

    /// For a session whose agent has stopped waiting.
    pub fn withdraw_questions_of(&self, session: &str) {
        self.change_run(|run| run.questions.retain(|question| question.session != session));
    }

    /// For a tab that has closed, or that its session no longer holds.
    pub fn withdraw_questions_about(&self, tab: TabId) {
        if self.is_asking_about(tab) {
            self.change_run(|run| run.end_questions_about(tab));
        }
    }

    /// For a tab that is closed only until the person has answered.
    pub fn keep_questions_about(&self, tab: TabId) {
        if self.is_asking_about(tab) {
            self.change_run(|run| {
                run.questions.iter_mut().filter(|it| it.tabs.contains(&tab)).for_each(|it| it.tabs.clear())
            });
        }
    }

    fn is_asking_about(&self, tab: TabId) -> bool {
        self.run.borrow().questions.iter().any(|question| question.tabs.contains(&tab))
    }

    pub fn question(&self, id: QuestionId) -> Option<Question> {
        self.run.borrow().questions.iter().find(|question| question.id == id).cloned()
    }

    /// An answer to a question that is no longer waiting does nothing.
    pub async fn answer(&self, id: QuestionId, reply: Reply) -> Result<(), StoreError> {
        let Some(question) = self.question(id) else { return Ok(()) };
        let Question { session, topic, .. } = question.clone();
        match topic {
            Topic::Guard(ref about) => {
                let is_yes = matches!(reply, Reply::Yes | Reply::Remember);
                let lasts = self.keep_guard_answer(&session, about, reply).await?;
                match is_yes {
                    true if lasts && reply == Reply::Remember => self.log_guard(&question, "remembered", None),
                    true => self.log_guard(&question, "approved", None),
                    false => self.log_guard(&question, "denied", Some(ErrorCode::Denied)),
                }
                if !lasts {
                    self.change_state(&session, |state| state.answers.push((topic, is_yes)));
                }
            }
            Topic::Sites { sites, needs, .. } => self.decide(&session, sites, needs, reply).await?,
            topic => {
                if let (Topic::Tab { tab, site, .. }, Reply::Yes) = (&topic, reply) {
                    let share = Share { tab: *tab, site: site.clone(), session: Some(session.clone()) };
                    self.change_run(|run| run.add_share(share));
                }
                self.change_state(&session, |state| state.answers.push((topic, reply == Reply::Yes)));
            }
        }
        self.change_run(|run| run.withdraw(id));
        self.withdraw_settled();
        Ok(())
    }

    pub async fn set_rules(&self, rules: Vec<Rule>) -> Result<(), StoreError> {
        self.change_rules(|saved| saved.set(rules)).await
    }

    pub async fn remove_rules(&self, sites: &[SitePattern]) -> Result<(), StoreError> {
        self.change_rules(|saved| sites.iter().for_each(|site| saved.remove(site))).await
    }

    /// Starts again with no rules, if they are lost or damaged. The store has set a copy of damaged ones aside.
    pub async fn reset_rules(&self) -> Result<(), StoreError> {
        if self.rulebook.borrow().damage.is_some() {
            self.change_rules(|_| ()).await?;
        }
        Ok(())
    }

    pub fn forget(&self, session: &str, decision: &Decision) {
        self.change_state(session, |state| match decision {
            Decision::Granted(grant) => state.grants.retain(|held| held != grant),
            Decision::GrantedOnce(grant) => state.once.retain(|once| once.grant != *grant),
            Decision::Denied(denial) => state.denials.retain(|held| held != denial),
        });
    }

    pub fn restore(&self, session: &str, decision: Decision) {
        self.change_state(session, |state| {
            let (held, restored) = match decision {
                Decision::Granted(grant) => {
                    state.grants.retain(|held| held.site != grant.site);
                    (&mut state.grants, grant)
                }
                Decision::GrantedOnce(grant) => {
                    state.once.retain(|once| once.grant != grant);
                    return state.once.push(Once { grant, taken_by: None });
                }
                Decision::Denied(denial) => (&mut state.denials, denial),
            };
            if !held.contains(&restored) {
                held.push(restored);
            }
        });
        self.withdraw_settled();
    }

    fn grant_for_session(&self, session: &str, grant: Grant) {
        self.change_state(session, |state| {
            if !state.grants.iter().any(|held| covers(held, &grant.site, grant.level)) {
                state.grants.retain(|held| held.site != grant.site);
                state.grants.push(grant);
            }
        });
    }

    async fn decide(
        &self,
        session: &str,
        sites: Vec<SitePattern>,
        needs: Level,
        reply: Reply,
    ) -> Result<(), StoreError> {
        let guarded = matches!(reply, Reply::Allow(_, Level::Act));
        let grants = |level| sites.iter().map(move |site| Grant { site: site.clone(), level, guarded });
        let rules =
            |permission| sites.iter().map(|site| Rule::new(site.clone(), permission).guarded(guarded)).collect();
        match reply {
            Reply::Allow(Span::Always, level) | Reply::AllowUnguarded(Span::Always, level)
                if !SessionId::is_remote(session) =>
            {
                self.set_rules(rules(Permission::Granted(level))).await?
            }
            Reply::Allow(Span::Once, level) | Reply::AllowUnguarded(Span::Once, level) => {
                self.change_state(session, |state| {
                    state.once.extend(grants(level).map(|grant| Once { grant, taken_by: None }));
                });
            }
            Reply::Allow(_, level) | Reply::AllowUnguarded(_, level) => {
                grants(level).for_each(|grant| self.grant_for_session(session, grant))
            }
            Reply::Block => {
                self.set_rules(rules(Permission::Blocked)).await?;
                let is_left = |grant: &Grant| !sites.iter().any(|site| site.includes(&grant.site));
                self.change_run(|run| run.sessions.values_mut().for_each(|state| state.grants.retain(is_left)));
            }
            Reply::Deny | Reply::Yes | Reply::Remember => {
                self.change_state(session, |state| state.denials.extend(grants(needs)))
            }
        }
        Ok(())
    }

    /// A change takes effect only once it is stored, so that the page never shows a rule that a restart would lose.
    async fn change_rules(&self, change: impl FnOnce(&mut SavedRules)) -> Result<(), StoreError> {
        let _one_at_a_time = self.rule_changes.lock().await;
        let mut saved = self.rulebook.borrow().saved.clone();
        change(&mut saved);
        saved.save(&*self.deps.store).await?;
        self.rulebook.borrow_mut().set_saved(saved);
        self.withdraw_settled();
        Ok(())
    }

    /// One answer or rule can settle other questions, another session's too.
    fn withdraw_settled(&self) {
        let is_open = |question: &Question| match &question.topic {
            Topic::Sites { sites, needs, .. } => {
                let verdicts: Result<Vec<_>, _> =
                    sites.iter().map(|site| self.grants(&question.session, site, *needs)).collect();
                verdicts.is_ok_and(|granted| granted.contains(&false))
            }
            Topic::Guard(GuardQuestion::Carrying(it)) => {
                self.answer_about(&question.session, &it.from, &it.to).is_none()
            }
            _ => true,
        };
        let open = self.run.borrow().questions.iter().filter(|question| is_open(question)).cloned().collect();
        self.change_run(|run| run.questions = open);
    }

    pub(super) fn change_state(&self, session: &str, change: impl FnOnce(&mut SessionState)) {
        self.change_run(|run| run.sessions.get_mut(session).map(change));
    }
}
