//! Which guards hold for a session, and how a guard asks the person.

use tabreins_protocol::{
    ErrorCode, SitePattern, TabId, ToolError,
    guards::{Confirm, GuardQuestion, Guards},
    outcome::Base64,
    screens::{Question, QuestionId, Reply, Topic},
    wire::AuditEntry,
};

use super::{Gate, SessionGate, questions::denied, sensitive::PairAnswer};
use crate::{Call, Result, store::StoreError};

impl Gate {
    /// The guards that the person has turned on for every agent.
    pub fn set_guard_settings(&self, guards: Guards) {
        if self.guard_settings.replace(guards.clone()) != guards {
            self.note_change();
        }
    }

    /// Gives true if the answer holds from now on. Otherwise it is kept for the one call that collects it.
    pub(super) async fn keep_guard_answer(
        &self,
        session: &str,
        question: &GuardQuestion,
        reply: Reply,
    ) -> Result<bool, StoreError> {
        match (question, reply) {
            (GuardQuestion::Script { site }, Reply::Yes) => {
                self.change_state(session, |state| state.script_sites.push(site.clone()));
                Ok(true)
            }
            (GuardQuestion::Risky(action), Reply::Remember) => self.remember_control(action).await,
            (GuardQuestion::Carrying(it), _) => {
                let is_yes = matches!(reply, Reply::Yes | Reply::Remember);
                let answer = PairAnswer { from: it.from.clone(), to: it.to.clone(), is_yes };
                self.change_state(session, |state| state.pairs.push(answer));
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Adds a guard's question, or its answer, to the audit log.
    pub(super) fn log_guard(&self, question: &Question, decision: &str, error: Option<ErrorCode>) {
        let Topic::Guard(about) = &question.topic else { return };
        let Some(door) = self.run.borrow().sessions.get(&question.session).map(|state| state.door) else { return };
        let site = self.hider.borrow().text(&about.site().to_string()).into_owned();
        self.audit(AuditEntry {
            time_ms: self.deps.clock.now().as_millis() as u64,
            session: question.agent.clone(),
            door,
            tool: about.log_name().into(),
            site: Some(site).filter(|_| !question.is_private),
            decision: decision.into(),
            duration_ms: 0,
            error,
        });
    }
}

impl SessionGate {
    /// The strictest of the flags, the launch, the settings and the policy. A grant can add `risky` for its site.
    pub fn confirm(&self) -> Option<Confirm> {
        let launch = self.gate.launch.as_ref().and_then(|flags| flags.guards.confirm);
        let (settings, policy) =
            (self.gate.guard_settings.borrow().confirm, self.gate.rulebook.borrow().policy.confirm);
        self.limits.guards.confirm.max(launch).max(settings).max(policy)
    }

    /// Whether the flags, the launch, the settings or the policy call the site sensitive.
    pub fn is_sensitive(&self, site: &SitePattern) -> bool {
        let (settings, rulebook) = (self.gate.guard_settings.borrow(), self.gate.rulebook.borrow());
        let launch = self.gate.launch.iter().flat_map(|flags| &flags.guards.sensitive);
        let own = self.limits.guards.sensitive.iter().chain(launch);
        own.chain(&settings.sensitive).chain(&rulebook.policy.sensitive_sites).any(|pattern| pattern.includes(site))
    }

    /// Whether a question would reach anybody.
    pub fn can_ask(&self) -> bool {
        self.gate.launch.is_none() && !self.spec.unattended
    }

    /// Passes once the person has said yes to an equal question, which uses that yes up, or once `is_allowed` says
    /// that a lasting answer covers it. `picture` is awaited only if the question is new.
    pub async fn ask_guard(
        &self,
        call: &Call,
        question: GuardQuestion,
        is_allowed: impl Fn() -> bool,
        picture: impl Future<Output = Option<Base64>>,
    ) -> Result<()> {
        let (subject, topic) = (question.subject(), Topic::Guard(question.clone()));
        self.note_site(call, question.site());
        let settled = || match self.collect(|answered| *answered == topic) {
            Some((_, true)) => Some(Ok(())),
            Some((_, false)) => Some(Err(denied(&format!("the person refused {subject}.")))),
            None => is_allowed().then_some(Ok(())),
        };
        if let Some(verdict) = settled() {
            return verdict;
        }
        if !self.can_ask() {
            return Err(self.nobody_to_ask(&question));
        }
        let is_new = self.waiting(|waiting| *waiting == topic).is_none();
        let picture = if is_new { picture.await } else { None };
        self.ask_showing(call, topic.clone(), picture, settled).await
    }

    /// Puts a question for which no call waits.
    pub fn ask_later(&self, question: GuardQuestion, tab: TabId, is_private: bool) {
        let topic = Topic::Guard(question);
        let is_known = self.has_answer(&topic) || self.waiting(|waiting| *waiting == topic).is_some();
        if is_known || !self.can_ask() || self.gate.is_stopped(&self.id) {
            return;
        }
        let (id, session, agent) = (QuestionId(0), self.id.clone(), self.spec.title.clone());
        let (tabs, plan) = (vec![tab], Vec::new());
        let asked = Question { id, session, agent, topic, tabs, plan, picture: None, address: None, is_private };
        let (question, _) = self.gate.change_run(|run| run.ask(asked));
        self.gate.log_guard(&question, "asked", None);
        self.gate.deps.person.announce(&question, false);
    }

    pub(super) fn nobody_to_ask(&self, question: &GuardQuestion) -> ToolError {
        let why = if self.spec.unattended { "this run is unattended" } else { "a launched browser asks nobody" };
        let message = format!("only the person can approve {}, and {why}. It was not done.", question.subject());
        ErrorCode::NeedsApproval.with(message).and("Tell them, and do not look for another way.")
    }
}
