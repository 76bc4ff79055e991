//! What the person sets about agents' tabs and this browser.

use serde::{Deserialize, Serialize};

use crate::gateway::GatewaySettings;

pub const DEFAULT_TAB_LIMIT: u32 = 10;
pub const LAUNCHED_TAB_LIMIT: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The name that `--browser` takes. When it is empty, the browser's brand serves.
    pub browser_name: String,
    /// How many tabs all agents together may open.
    pub tab_limit: u32,
    /// Whether each session opens its tabs in a window of its own.
    pub own_window: bool,
    pub gateway: GatewaySettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            browser_name: String::new(),
            tab_limit: DEFAULT_TAB_LIMIT,
            own_window: false,
            gateway: GatewaySettings::default(),
        }
    }
}
