//! What the person sets about agents' tabs and this browser.

use serde::{Deserialize, Serialize};

use crate::{gateway::GatewaySettings, guards::Guards};

pub const DEFAULT_TAB_LIMIT: u32 = 10;
pub const LAUNCHED_TAB_LIMIT: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The name that `--browser` takes. When it is empty, the browser's brand serves.
    pub browser_name: String,
    pub alerts: Alerts,
    /// How many tabs all agents together may open.
    pub tab_limit: u32,
    /// Whether each session opens its tabs in a window of its own.
    pub own_window: bool,
    /// Whether each session's tabs form a group. The browser saves groups, and may synchronise them.
    pub tab_groups: bool,
    pub gateway: GatewaySettings,
    /// For every agent on every site, whatever its grant.
    pub guards: Guards,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            browser_name: String::new(),
            tab_limit: DEFAULT_TAB_LIMIT,
            own_window: false,
            tab_groups: true,
            gateway: GatewaySettings::default(),
            alerts: Alerts::default(),
            guards: Guards::default(),
        }
    }
}

/// How the person learns that an agent needs them, or that the chat's task has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alerts {
    pub sound: bool,
    pub notification: bool,
}

impl Default for Alerts {
    fn default() -> Self {
        Self { sound: true, notification: true }
    }
}
