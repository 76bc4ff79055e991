//! What the person and their administrator have decided about sites.

use serde::{Deserialize, Serialize};

use crate::{Level, SitePattern, guards::Confirm};

/// The stricter is the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    Blocked,
    #[serde(untagged)]
    Granted(Level),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub site: SitePattern,
    pub permission: Permission,
    /// Whether a grant of `act` asks before risky actions. One from before there were guards does not, and has no
    /// value until the person has chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guarded: Option<bool>,
}

impl Rule {
    /// A new grant of `act` is guarded.
    pub fn new(site: SitePattern, permission: Permission) -> Self {
        Self { site, permission, guarded: (permission == Permission::Granted(Level::Act)).then_some(true) }
    }

    /// Only a grant of `act` has that choice.
    pub fn guarded(self, guarded: bool) -> Self {
        Self { guarded: self.grants_act().then_some(guarded), ..self }
    }

    pub fn grants_act(&self) -> bool {
        self.permission == Permission::Granted(Level::Act)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub site: SitePattern,
    pub level: Level,
    /// Whether it asks before risky actions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub guarded: bool,
}

/// The content of `storage.managed`, as `extension-shell/policy-schema.json` describes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ManagedPolicy {
    pub blocked_sites: Vec<SitePattern>,
    pub allowed_sites: Vec<SitePattern>,
    pub grants: Vec<Grant>,
    pub max_level: Option<Level>,
    pub confirm: Option<Confirm>,
    pub sensitive_sites: Vec<SitePattern>,
}
