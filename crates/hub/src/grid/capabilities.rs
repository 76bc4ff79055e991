//! What is asked of the grid: a browser, its flags, and its own copy of the extension.

use std::io::Write;

use rawzip::ZipArchiveWriter;
use serde_json::{Value, json};
use tabreins_link::launch::{CHROMIUM_FLAGS, is_root};
use tabreins_link::setup::{Extension, brands::Family};
use tabreins_protocol::hub::Invitation;
use tabreins_protocol::outcome::Base64;
use tabreins_protocol::wire::{LAUNCH_POLICY_FILE, LaunchPolicy};
use tabreins_protocol::{ErrorCode, ToolError};

use super::{BROWSER_NAME, GridConfig, GridOptions};

pub struct GridBrand {
    browser_name: &'static str,
    options_key: &'static str,
}

impl GridBrand {
    pub fn named(name: Option<&str>) -> Result<Self, ToolError> {
        match name.unwrap_or("chrome").trim().to_lowercase().as_str() {
            "chrome" | "chromium" => Ok(Self { browser_name: "chrome", options_key: "goog:chromeOptions" }),
            "edge" => Ok(Self { browser_name: "MicrosoftEdge", options_key: "ms:edgeOptions" }),
            other => {
                Err(ErrorCode::InvalidArgument
                    .with(format!("with --grid, --browser is chromium or edge, not {other:?}.")))
            }
        }
    }
}

/// The body of a New Session command.
pub fn request(config: &GridConfig, invitation: Invitation, pin: Option<String>) -> anyhow::Result<Vec<u8>> {
    let GridOptions { driver, headed, capabilities, allow, block, bundle, .. } = &config.options;
    let policy = LaunchPolicy {
        version: 1,
        browser_name: BROWSER_NAME.into(),
        allow: allow.clone(),
        block: block.clone(),
        // The browser has one session, which brings its own.
        guards: Default::default(),
        unmanaged: false,
        invitation: Some(invitation),
    };
    let mut extension = bundle(Family::Chrome)?;
    extension.0.push((LAUNCH_POLICY_FILE.into(), serde_json::to_vec(&policy)?.into()));

    let mut args: Vec<String> = CHROMIUM_FLAGS.iter().map(ToString::to_string).collect();
    args.extend((!headed).then(|| "--headless".into()));
    // Chromium refuses to run its sandbox as root, which a driver beside a root user probably is.
    args.extend((driver.is_on_this_machine() && is_root()).then(|| "--no-sandbox".into()));
    args.extend(pin.map(|pin| format!("--ignore-certificate-errors-spki-list={pin}")));
    let GridBrand { browser_name, options_key } = config.brand;
    let mut wanted = json!({"browserName": browser_name});
    wanted[options_key] = json!({"args": args, "extensions": [Base64::encode(zipped(&extension)?)]});
    merge(&mut wanted, capabilities.clone().unwrap_or_default().into());
    Ok(serde_json::to_vec(&json!({"capabilities": {"alwaysMatch": wanted}}))?)
}

fn zipped(extension: &Extension) -> anyhow::Result<Vec<u8>> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (path, content) in &extension.0 {
        let name = path.to_string_lossy().replace('\\', "/");
        let (mut entry, checksum) = archive.new_file(name.as_str()).start()?;
        let mut writer = checksum.wrap(&mut entry);
        writer.write_all(content)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    Ok(archive.finish()?)
}

/// Lists are joined, so that adding a flag does not take the extension's flags away.
fn merge(own: &mut Value, added: Value) {
    match (own, added) {
        (Value::Object(own), Value::Object(added)) => {
            added.into_iter().for_each(|(name, value)| merge(own.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(own), Value::Array(added)) => own.extend(added),
        (own, added) => *own = added,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_capabilities_join_lists_and_replace_values() {
        let mut own = json!({"name": "a", "options": {"args": ["--one"]}});
        merge(&mut own, json!({"name": "b", "options": {"args": ["--two"], "binary": "c"}}));
        assert_eq!(own, json!({"name": "b", "options": {"args": ["--one", "--two"], "binary": "c"}}));
    }
}
