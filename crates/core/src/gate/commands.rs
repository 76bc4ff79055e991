//! What the extension's own pages see of the gate, and what they may tell it. Only these calls widen access.

use tabreins_protocol::{
    Level, SitePattern, TabId,
    rules::{Grant, Permission, Rule},
    screens::{Decision, LiveSession, Overview, Question, QuestionId, Reply, SharedTab, Span, Topic},
};

use super::{
    Gate,
    rulebook::SavedRules,
    run::{Once, Standing, covers},
    sharing::Share,
};
use crate::{sessions::SessionId, signal::Signal, store::StoreError};

impl Gate {
    /// Rung whenever [`Self::overview`] may have changed.
    pub fn news(&self) -> &Signal {
        &self.news
    }

    /// The gate's part of what the pages show.
    pub fn overview(&self) -> Overview {
        let (rulebook, run) = (self.rulebook.borrow(), self.run.borrow());
        // In an order of their own, so that one that is restored comes back to its place.
        let by_site = |grants: &[Grant]| {
            let mut grants = grants.to_vec();
            grants.sort_by(|one, other| (&one.site, one.level).cmp(&(&other.site, other.level)));
            grants.dedup();
            grants
        };
        let live = |(id, standing): (&String, &Standing)| LiveSession {
            id: id.clone(),
            name: standing.name.clone(),
            door: standing.door,
            stopped: standing.stopped,
            grants: by_site(&standing.grants),
            denials: by_site(&standing.denials),
            once: by_site(&standing.once.iter().map(|once| once.grant.clone()).collect::<Vec<_>>()),
            shares: (run.shares.iter().filter(|share| share.session.as_ref() == Some(id)))
                .map(|share| SharedTab { tab: share.tab, site: share.site.clone() })
                .collect(),
        };
        Overview {
            questions: run.questions.clone(),
            rules: rulebook.saved.list(),
            managed: rulebook.policy.clone(),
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
        let Some(Question { session, topic, .. }) = self.question(id) else { return Ok(()) };
        match topic {
            Topic::Sites { sites, needs, .. } => self.decide(&session, sites, needs, reply).await?,
            topic => {
                if let (Topic::Tab { tab, site, .. }, Reply::Yes) = (&topic, reply) {
                    let share = Share { tab: *tab, site: site.clone(), session: Some(session.clone()) };
                    self.change_run(|run| run.add_share(share));
                }
                self.change_standing(&session, |standing| standing.answers.push((topic, reply == Reply::Yes)));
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
        self.change_standing(session, |standing| match decision {
            Decision::Granted(grant) => standing.grants.retain(|held| held != grant),
            Decision::GrantedOnce(grant) => standing.once.retain(|once| once.grant != *grant),
            Decision::Denied(denial) => standing.denials.retain(|held| held != denial),
        });
    }

    pub fn restore(&self, session: &str, decision: Decision) {
        self.change_standing(session, |standing| {
            let (held, restored) = match decision {
                Decision::Granted(grant) => {
                    standing.grants.retain(|held| held.site != grant.site);
                    (&mut standing.grants, grant)
                }
                Decision::GrantedOnce(grant) => {
                    standing.once.retain(|once| once.grant != grant);
                    return standing.once.push(Once { grant, taken_by: None });
                }
                Decision::Denied(denial) => (&mut standing.denials, denial),
            };
            if !held.contains(&restored) {
                held.push(restored);
            }
        });
        self.withdraw_settled();
    }

    fn grant_for_session(&self, session: &str, grant: Grant) {
        self.change_standing(session, |standing| {
            if !standing.grants.iter().any(|held| covers(held, &grant.site, grant.level)) {
                standing.grants.retain(|held| held.site != grant.site);
                standing.grants.push(grant);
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
        let grants = |level| sites.iter().map(move |site| Grant { site: site.clone(), level });
        let rules = |permission| sites.iter().map(|site| Rule { site: site.clone(), permission }).collect();
        match reply {
            Reply::Allow(Span::Always, level) if !SessionId::is_remote(session) => {
                self.set_rules(rules(Permission::Granted(level))).await?
            }
            Reply::Allow(Span::Session | Span::Always, level) => {
                grants(level).for_each(|grant| self.grant_for_session(session, grant))
            }
            Reply::Allow(Span::Once, level) => self.change_standing(session, |standing| {
                standing.once.extend(grants(level).map(|grant| Once { grant, taken_by: None }));
            }),
            Reply::Block => {
                self.set_rules(rules(Permission::Blocked)).await?;
                let is_left = |grant: &Grant| !sites.iter().any(|site| site.includes(&grant.site));
                self.change_run(|run| run.sessions.values_mut().for_each(|standing| standing.grants.retain(is_left)));
            }
            Reply::Deny | Reply::Yes => {
                self.change_standing(session, |standing| standing.denials.extend(grants(needs)))
            }
        }
        Ok(())
    }

    /// A change takes effect only once it is stored, so that the page never shows a rule that a restart would lose.
    async fn change_rules(&self, change: impl FnOnce(&mut SavedRules)) -> Result<(), StoreError> {
        let _one_at_a_time = self.rule_changes.lock().await;
        let mut saved = self.rulebook.borrow().saved.clone();
        change(&mut saved);
        saved.save(&*self.around.store).await?;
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
            _ => true,
        };
        let open = self.run.borrow().questions.iter().filter(|question| is_open(question)).cloned().collect();
        self.change_run(|run| run.questions = open);
    }

    fn change_standing(&self, session: &str, change: impl FnOnce(&mut Standing)) {
        self.change_run(|run| run.sessions.get_mut(session).map(change));
    }
}
