//! What a build's flags decide.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::bridge::BridgeTrust;
use crate::flavours::BRIDGE;

const NEW_TAB_FLAG: &str = "--new-tab";

#[derive(Default, PartialEq)]
pub struct Choices {
    /// `None` in a build for development.
    pub bridge: Option<BridgeTrust>,
    pub replaces_new_tab: bool,
    /// Ids under which the extension is published. The binary's native host accepts them.
    pub published_ids: Vec<String>,
}

impl Choices {
    /// Takes its own flags out of `arguments`.
    pub fn take_from(arguments: &mut Vec<&str>) -> Result<Self> {
        let replaces_new_tab = arguments.contains(&NEW_TAB_FLAG);
        arguments.retain(|argument| *argument != NEW_TAB_FLAG);
        Ok(Self { bridge: BridgeTrust::take_from(arguments)?, replaces_new_tab, published_ids: Vec::new() })
    }

    pub(crate) fn write_into(&self, flavour: &str, manifest: &mut Map<String, Value>) {
        if flavour == BRIDGE {
            self.bridge.as_ref().unwrap_or(&BridgeTrust::for_development()).write_into(manifest);
        } else if self.replaces_new_tab {
            manifest.insert("chrome_url_overrides".into(), json!({"newtab": "panel.html"}));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_new_tab_page_is_replaced_only_when_asked_for() {
        let replaced = |mut arguments: Vec<&str>| {
            let mut manifest = Map::new();
            Choices::take_from(&mut arguments).unwrap().write_into("chrome", &mut manifest);
            assert_eq!(arguments, ["--release"]);
            manifest.contains_key("chrome_url_overrides")
        };
        assert!(replaced(vec!["--new-tab", "--release"]));
        assert!(!replaced(vec!["--release"]));
    }
}
