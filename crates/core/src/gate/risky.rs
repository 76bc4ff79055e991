//! The guard that asks before what cannot be undone: where it holds, and what the person has let pass.

use std::{collections::BTreeSet, future::ready};

use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    Level, SitePattern,
    guards::{AllowedControl, GuardQuestion, RiskyAction},
    outcome::Base64,
    screens::Topic,
};

use super::{
    Gate, SessionGate,
    address::{self, Owner},
    browser_run::covers,
};
use crate::{
    Call, Result,
    frame::Frame,
    sessions::SessionId,
    store::{Lifetime, Record, StoreError},
};

/// Losing them only brings their questions back.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct AllowedControls(pub BTreeSet<AllowedControl>);

impl Record for AllowedControls {
    const KEY: &'static str = "allowed-controls";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

fn control_of(action: &RiskyAction) -> AllowedControl {
    AllowedControl { site: action.site.clone(), control: action.control.clone(), risk: action.risk }
}

impl Gate {
    pub async fn set_control_allowed(&self, control: AllowedControl, is_allowed: bool) -> Result<(), StoreError> {
        let _one_at_a_time = self.rule_changes.lock().await;
        let mut controls = self.allowed_controls.borrow().clone();
        controls.0.remove(&control);
        controls.0.extend(is_allowed.then_some(control));
        self.deps.store.save(&controls).await?;
        self.allowed_controls.replace(controls);
        self.note_change();
        Ok(())
    }

    pub(super) async fn remember_control(&self, action: &RiskyAction) -> Result<bool, StoreError> {
        if action.may_be_remembered {
            self.set_control_allowed(control_of(action), true).await?;
        }
        Ok(action.may_be_remembered)
    }
}

impl SessionGate {
    /// The frame's site, if risky actions there need the person's yes.
    pub fn guarded_site(&self, frame: &Frame) -> Option<SitePattern> {
        let Ok(Owner::Site(site)) = self.may_guard().then(|| address::of_frame(frame))? else { return None };
        (self.confirm().is_some() || self.has_guarded_grant(&site)).then_some(site)
    }

    /// False where no site can be guarded.
    pub fn may_guard(&self) -> bool {
        self.gate.launch.is_none() || self.confirm().is_some()
    }

    /// Full control includes scripts, against which a question about a click would be no guard.
    fn has_guarded_grant(&self, site: &SitePattern) -> bool {
        let by_rule = !SessionId::is_remote(&self.id) && self.gate.rulebook.borrow().has_guarded_grant(site);
        let by_answer = self.gate.run.borrow().sessions.get(&self.id).is_some_and(|state| {
            let mut grants = state.grants.iter().chain(state.once.iter().map(|once| &once.grant));
            grants.any(|grant| grant.guarded && covers(grant, site, Level::Act))
        });
        (by_rule || by_answer) && !self.grants(site, Level::Full).unwrap_or(false)
    }

    /// An administrator's guard is not the person's to lift, and lasting answers do not hold for a hub's agent.
    pub fn honours_allowed_controls(&self) -> bool {
        self.gate.rulebook.borrow().policy.confirm.is_none() && !SessionId::is_remote(&self.id)
    }

    pub async fn approve_action(
        &self,
        call: &Call,
        action: RiskyAction,
        picture: impl Future<Output = Option<Base64>>,
    ) -> Result<()> {
        let (control, may_be_remembered) = (control_of(&action), action.may_be_remembered);
        let is_allowed = || may_be_remembered && self.gate.allowed_controls.borrow().0.contains(&control);
        self.drop_outdated(call, &action);
        self.ask_guard(call, GuardQuestion::Risky(action), is_allowed, picture).await
    }

    /// A question about the same control as the page showed it earlier can no longer be acted on, nor can its yes.
    fn drop_outdated(&self, call: &Call, action: &RiskyAction) {
        let is_outdated = |topic: &Topic| {
            matches!(topic, Topic::Guard(GuardQuestion::Risky(earlier))
                if earlier != action && control_of(earlier) == control_of(action))
        };
        let outdated = self.waiting(is_outdated).filter(|it| it.tabs == Vec::from_iter(call.tab()));
        outdated.inspect(|question| self.gate.change_run(|run| run.withdraw(question.id)));
    }

    /// Whether scripts may run on the site without a question.
    pub(super) fn may_script(&self, site: &SitePattern) -> bool {
        let is_approved =
            || self.gate.run.borrow().sessions.get(&self.id).is_some_and(|it| it.script_sites.contains(site));
        self.confirm().is_none() || is_approved()
    }

    pub async fn approve_scripts_in(&self, call: &Call, frame: &Frame) -> Result<()> {
        match address::of_frame(frame)? {
            Owner::Site(site) => self.approve_scripts(call, &site).await,
            Owner::Nobody => Ok(()),
        }
    }

    /// A script can get round any label, so it needs a yes of its own for each site and session.
    pub(super) async fn approve_scripts(&self, call: &Call, site: &SitePattern) -> Result<()> {
        if self.may_script(site) {
            return Ok(());
        }
        let question = GuardQuestion::Script { site: site.clone() };
        self.ask_guard(call, question, || self.may_script(site), ready(None)).await
    }
}
