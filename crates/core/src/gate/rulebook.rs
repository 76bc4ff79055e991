//! The rules that outlast a session, filed by host so that their number does not slow a call.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    ErrorCode, Level, SitePattern, ToolError,
    guards::Guards,
    rules::{ManagedPolicy, Permission, Rule},
    screens::RulesFault,
};

use crate::{
    Result,
    store::{Lifetime, Record, Store, StoreError},
};

/// How many patterns of an allow list a refusal spells out.
const PATTERNS_NAMED: usize = 8;

/// `--allow`, `--block` and the guards' flags. They only ever narrow.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub allow: Vec<SitePattern>,
    pub block: Vec<SitePattern>,
    pub guards: Guards,
}

impl Limits {
    pub(super) fn is_empty(&self) -> bool {
        self.allow.is_empty() && self.block.is_empty()
    }

    pub(super) fn check(&self, site: &SitePattern) -> Result<()> {
        if let Some(pattern) = self.block.iter().find(|pattern| pattern.includes(site)) {
            return Err(blocked(site, format!("by the rule --block {pattern}")));
        }
        if self.allow.is_empty() || self.allow.iter().any(|pattern| pattern.includes(site)) {
            return Ok(());
        }
        let named: Vec<_> =
            self.allow.iter().take(PATTERNS_NAMED).map(|pattern| format!("--allow {pattern}")).collect();
        let more = if self.allow.len() > PATTERNS_NAMED { " …" } else { "" };
        Err(blocked(site, format!("because it is outside {}{more}", named.join(" "))))
    }
}

fn blocked(site: &SitePattern, reason: String) -> ToolError {
    ErrorCode::Blocked.with(format!("{site} is blocked {reason}. Do not look for another way to it; tell the person."))
}

#[derive(Default)]
struct RuleIndex {
    by_key: HashMap<String, Vec<Rule>>,
    has_blocks: bool,
}

impl RuleIndex {
    fn of(rules: impl Iterator<Item = Rule>) -> Self {
        let mut index = Self::default();
        for rule in rules {
            index.has_blocks |= rule.permission == Permission::Blocked;
            index.by_key.entry(rule.site.key().into()).or_default().push(rule);
        }
        index
    }

    fn about<'a>(&'a self, site: &'a SitePattern) -> impl Iterator<Item = &'a Rule> {
        site.wider_keys().filter_map(|key| self.by_key.get(key)).flatten().filter(|rule| rule.site.includes(site))
    }

    fn block<'a>(&'a self, site: &'a SitePattern) -> Option<&'a SitePattern> {
        self.about(site).find(|rule| rule.permission == Permission::Blocked).map(|rule| &rule.site)
    }

    fn grants(&self, site: &SitePattern, needed: Level) -> bool {
        self.about(site).any(|rule| matches!(rule.permission, Permission::Granted(level) if level >= needed))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedRules(BTreeMap<SitePattern, SavedRule>);

/// Version 1 has only plain ones.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
enum SavedRule {
    Plain(Permission),
    Chosen { permission: Permission, guarded: bool },
}

impl SavedRule {
    fn parts(self) -> (Permission, Option<bool>) {
        match self {
            Self::Plain(permission) => (permission, None),
            Self::Chosen { permission, guarded } => (permission, Some(guarded)),
        }
    }
}

impl Record for SavedRules {
    const KEY: &'static str = "rules";
    const VERSION: u32 = 2;
    const LIFETIME: Lifetime = Lifetime::Durable;
}

/// Tells rules that the browser has lost from rules that were never made.
#[derive(Serialize, Deserialize)]
struct RulesWereSaved;

impl Record for RulesWereSaved {
    const KEY: &'static str = "rules-were-saved";
    const VERSION: u32 = 1;
    const LIFETIME: Lifetime = Lifetime::Marker;
}

impl SavedRules {
    pub async fn save(&self, store: &(dyn Store + 'static)) -> Result<(), StoreError> {
        store.save(self).await?;
        mark_as_saved(store).await;
        Ok(())
    }

    pub fn set(&mut self, rules: impl IntoIterator<Item = Rule>) {
        for rule in rules {
            let (permission, guarded) = (rule.permission, rule.guarded.filter(|_| rule.grants_act()));
            let saved =
                guarded.map_or(SavedRule::Plain(permission), |guarded| SavedRule::Chosen { permission, guarded });
            self.0.insert(rule.site, saved);
        }
    }

    pub fn remove(&mut self, site: &SitePattern) {
        self.0.remove(site);
    }

    pub fn blocks(&self) -> impl Iterator<Item = &SitePattern> {
        self.0.iter().filter(|(_, saved)| saved.parts().0 == Permission::Blocked).map(|(site, _)| site)
    }

    pub fn list(&self) -> Vec<Rule> {
        let rule = |(site, saved): (&SitePattern, &SavedRule)| {
            let (permission, guarded) = saved.parts();
            Rule { site: site.clone(), permission, guarded }
        };
        self.0.iter().map(rule).collect()
    }
}

/// The rules hold without the marker, and the next start tries again.
async fn mark_as_saved(store: &(dyn Store + 'static)) {
    let _ = store.save(&RulesWereSaved).await;
}

#[derive(Default)]
pub struct Rulebook {
    pub saved: SavedRules,
    pub policy: ManagedPolicy,
    pub damage: Option<RulesFault>,
    pub bad_policy: Option<RulesFault>,
    personal: RuleIndex,
    managed: RuleIndex,
    managed_allow_list: RuleIndex,
}

impl Rulebook {
    pub async fn load(store: &(dyn Store + 'static)) -> Self {
        let mut rulebook = Self::default();
        let (saved, marker) = futures::join!(store.load(), store.get(RulesWereSaved::LIFETIME, RulesWereSaved::KEY));
        let is_marked = matches!(marker, Ok(Some(_)));
        match saved {
            Ok(Some(saved)) => {
                rulebook.set_saved(saved);
                if !is_marked {
                    mark_as_saved(store).await;
                }
            }
            Ok(None) => rulebook.damage = is_marked.then_some(RulesFault::RulesLost),
            Err(error) => {
                let text = store.get(SavedRules::LIFETIME, SavedRules::KEY).await.ok().flatten();
                let (StoreError::Damaged { cause, .. } | StoreError::Unavailable(cause)) = error;
                rulebook.damage = Some(RulesFault::Rules { cause, text });
            }
        }
        rulebook
    }

    pub fn set_saved(&mut self, saved: SavedRules) {
        self.personal = RuleIndex::of(saved.list().into_iter());
        self.saved = saved;
        self.damage = None;
    }

    pub fn set_policy(&mut self, policy: Result<ManagedPolicy, String>) {
        self.bad_policy = policy.as_ref().err().map(|cause| RulesFault::Policy { cause: cause.clone() });
        self.policy = policy.unwrap_or_default();
        let ManagedPolicy { blocked_sites, allowed_sites, grants, .. } = self.policy.clone();
        let grants = grants.into_iter().map(|grant| Rule::new(grant.site, Permission::Granted(grant.level)));
        self.managed =
            RuleIndex::of(blocked_sites.into_iter().map(|site| Rule::new(site, Permission::Blocked)).chain(grants));
        self.managed_allow_list =
            RuleIndex::of(allowed_sites.into_iter().map(|site| Rule::new(site, Permission::Granted(Level::Full))));
    }

    pub fn ceiling(&self) -> Level {
        self.policy.max_level.unwrap_or(Level::Full)
    }

    /// Whether one of the person's rules for the site asks before risky actions.
    pub fn has_guarded_grant(&self, site: &SitePattern) -> bool {
        self.personal.about(site).any(|rule| rule.guarded == Some(true))
    }

    pub fn can_refuse(&self) -> bool {
        let has_blocks = self.personal.has_blocks || self.managed.has_blocks || !self.policy.allowed_sites.is_empty();
        has_blocks || self.check_sound().is_err()
    }

    /// Whether a lasting rule grants this. The administrator's rules come before the person's.
    pub fn grants(&self, site: &SitePattern, level: Level) -> Result<bool> {
        self.check_sound()?;
        if let Some(pattern) = self.managed.block(site) {
            return Err(blocked(site, format!("by the administrator's rule {pattern}")));
        }
        if !self.policy.allowed_sites.is_empty() && !self.managed_allow_list.grants(site, level) {
            return Err(blocked(site, "because the administrator's allowedSites leaves it out".into()));
        }
        if level > self.ceiling() {
            return Err(blocked(site, format!("at level {level} by the administrator's maxLevel {}", self.ceiling())));
        }
        if self.managed.grants(site, level) {
            return Ok(true);
        }
        match self.personal.block(site) {
            Some(pattern) => Err(blocked(site, format!("by the person's rule {pattern}"))),
            None => Ok(self.personal.grants(site, level)),
        }
    }

    /// Rules that are lost or cannot be read may have held a block, so nothing is open until they are mended.
    fn check_sound(&self) -> Result<()> {
        let problem = match self.bad_policy.as_ref().or(self.damage.as_ref()) {
            None => return Ok(()),
            Some(RulesFault::Rules { .. }) => "the saved site rules are damaged. They have been kept for recovery",
            Some(RulesFault::RulesLost) => "the browser has lost the saved site rules",
            Some(RulesFault::Policy { .. }) => "a policy for this browser cannot be read",
        };
        let way_out = "Ask the person to open the Tabreins options page, which says what to do.";
        Err(ErrorCode::Blocked.with(format!("every site is closed because {problem}. {way_out}")))
    }
}
