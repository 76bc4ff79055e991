//! The guards, which hold against an agent that obeys a page, and the questions that they put to the person.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::SitePattern;

/// Each includes the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confirm {
    Risky,
    Writes,
}

impl FromStr for Confirm {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "risky" => Ok(Self::Risky),
            "writes" => Ok(Self::Writes),
            _ => Err("use risky or writes"),
        }
    }
}

impl fmt::Display for Confirm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Risky => "risky",
            Self::Writes => "writes",
        })
    }
}

/// What a command's flags, the person's settings or the administrator's policy turn on. They only ever narrow.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guards {
    pub confirm: Option<Confirm>,
    pub sensitive: Vec<SitePattern>,
}

impl Guards {
    /// What stands in for settings that cannot be read.
    pub fn strictest() -> Self {
        Self { confirm: Some(Confirm::Writes), sensitive: Vec::from_iter("*".parse().ok()) }
    }

    pub fn is_empty(&self) -> bool {
        self.confirm.is_none() && self.sensitive.is_empty()
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.confirm >= other.confirm && other.sensitive.iter().all(|site| self.sensitive.contains(site))
    }

    /// As they are written on a command line.
    pub fn flags(&self) -> String {
        let confirm = self.confirm.map(|confirm| format!("--confirm {confirm}"));
        let sensitive = (!self.sensitive.is_empty()).then(|| "--sensitive".to_owned());
        Vec::from_iter(confirm.into_iter().chain(sensitive)).join(" and ")
    }
}

/// It may hold what a page shows or an agent typed, so it is never stored, and only its name and site are logged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GuardQuestion {
    Risky(RiskyAction),
    /// A script or raw CDP, which can do anything that a control can. A yes holds for the session.
    Script {
        site: SitePattern,
    },
    Write(HeldWrite),
    /// The answer holds for these two sites and the session.
    Carrying(Carrying),
}

impl GuardQuestion {
    /// What the audit log has in place of a tool's name.
    pub fn log_name(&self) -> &'static str {
        match self {
            Self::Risky(_) => "confirm_risky",
            Self::Script { .. } => "confirm_script",
            Self::Write(_) => "confirm_write",
            Self::Carrying(_) => "confirm_sensitive",
        }
    }

    pub fn site(&self) -> &SitePattern {
        match self {
            Self::Risky(RiskyAction { site, .. }) | Self::Script { site } => site,
            Self::Write(HeldWrite { site, .. }) | Self::Carrying(Carrying { to: site, .. }) => site,
        }
    }

    pub fn heading_key(&self) -> &'static str {
        match self {
            Self::Risky(action) => action.risk.heading_key(),
            Self::Script { .. } => "askScript",
            Self::Write(_) => "askWrite",
            Self::Carrying(_) => "askCarrying",
        }
    }

    /// What the agent is told that the question is about.
    pub fn subject(&self) -> String {
        match self {
            Self::Risky(RiskyAction { site, risk, control, .. }) => {
                format!("{} on {site}, which may {}", crate::quote::quoted(control), risk.verb())
            }
            Self::Script { site } => format!("running scripts on {site}"),
            Self::Write(HeldWrite { method, address, .. }) => {
                let request = crate::quote::shortened(&format!("{method} {address}"), 200);
                format!("the request {}", crate::quote::quoted(&request))
            }
            Self::Carrying(Carrying { from, to, .. }) => format!("taking anything from {from} to {to}"),
        }
    }
}

/// A request that can change something. An approval passes an equal one, once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeldWrite {
    pub site: SitePattern,
    pub method: String,
    /// With secrets hidden.
    pub address: String,
}

/// What a session that has read a sensitive site is about to give to another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carrying {
    pub from: SitePattern,
    pub to: SitePattern,
    pub way: Way,
    /// The address, the text, the files' names or the script.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Load,
    Type,
    Upload,
    Script,
}

/// One action on one page as it is shown. An approval is for an equal one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RiskyAction {
    pub site: SitePattern,
    pub risk: Risk,
    /// The control's name, or the text of a `confirm()`.
    pub control: String,
    /// What the dialog or row round the control says.
    pub context: String,
    /// The fields of its form by name, with secrets hidden.
    pub values: Vec<(String, String)>,
    /// A digest of the document, the element and whatever of the above was cut short or hidden.
    pub digest: String,
    /// Whether the person may have this control allowed from now on.
    pub may_be_remembered: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Pay,
    Delete,
    Access,
    Publish,
    Send,
    /// A tool of the page's own, which may do any of these.
    PageTool,
}

impl Risk {
    fn heading_key(self) -> &'static str {
        match self {
            Self::Pay => "askRisky_pay",
            Self::Delete => "askRisky_delete",
            Self::Access => "askRisky_access",
            Self::Publish => "askRisky_publish",
            Self::Send => "askRisky_send",
            Self::PageTool => "askRisky_pageTool",
        }
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Pay => "pay or order",
            Self::Delete => "delete something",
            Self::Access => "change who has access",
            Self::Publish => "publish something",
            Self::Send => "send something",
            Self::PageTool => "do anything, as one of the page's own tools",
        }
    }
}

/// A control that the person does not want to be asked about again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AllowedControl {
    pub site: SitePattern,
    pub control: String,
    /// The same name in another dialog or form may do something else.
    pub risk: Risk,
}
