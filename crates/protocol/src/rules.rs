//! What the person and their administrator have decided about sites.

use serde::{Deserialize, Serialize};

use crate::{Level, SitePattern};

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
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub site: SitePattern,
    pub level: Level,
}

/// The content of `storage.managed`, as `extension-shell/policy-schema.json` describes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ManagedPolicy {
    pub blocked_sites: Vec<SitePattern>,
    pub allowed_sites: Vec<SitePattern>,
    pub grants: Vec<Grant>,
    pub max_level: Option<Level>,
}
