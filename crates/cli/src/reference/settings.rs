//! The person's settings, and the administrator's policy keys.

use anyhow::Context;
use serde_json::Value;
use tabreins_protocol::settings::Settings;

use super::table;

const TEXTS: &str = include_str!("../../../../extension-shell/_locales/en/messages.json");
const POLICY: &str = include_str!("../../../../extension-shell/policy-schema.json");

/// For each setting, the screen text that labels it.
const LABELS: [(&str, &str); 10] = [
    ("browser_name", "settingName"),
    ("alerts.sound", "alertSound"),
    ("alerts.notification", "alertNotification"),
    ("tab_limit", "settingTabLimit"),
    ("own_window", "settingOwnWindow"),
    ("tab_groups", "settingTabGroups"),
    ("gateway.enabled", "gatewayEnabled"),
    ("gateway.relayPort", "importGatewayPort"),
    ("guards.confirm", "section_guards"),
    ("guards.sensitive", "guardSensitive"),
];

pub fn page() -> anyhow::Result<String> {
    let (texts, policy): (Value, Value) = (serde_json::from_str(TEXTS)?, serde_json::from_str(POLICY)?);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut settings = Vec::new();
    for (key, default) in leaves(&serde_json::to_value(Settings::default())?) {
        let (_, label) =
            LABELS.iter().find(|(known, _)| *known == key).with_context(|| format!("{key} has no label"))?;
        settings.push([text(&texts[label]["message"]), format!("`{key}`"), format!("`{default}`")]);
    }
    let keys = policy["properties"].as_object().into_iter().flatten();
    let keys = keys.map(|(key, about)| [format!("`{key}`"), text(&about["type"]), text(&about["description"])]);
    Ok(format!(
        "# Settings and policy keys\n\n## Settings\n\nEach browser profile has these on its options page.\n\n{}\
         ## Policy keys\n\n[Permissions](permissions.md#managed-policy) says where an administrator sets these.\n\n{}",
        table(["setting", "key in an exported file", "default"], settings),
        table(["key", "type", "meaning"], keys)
    ))
}

/// Each value, under its keys joined by dots.
fn leaves(object: &Value) -> Vec<(String, Value)> {
    let below = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => leaves(value).into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)).collect(),
        _ => vec![(key.clone(), value.clone())],
    };
    object.as_object().into_iter().flatten().flat_map(below).collect()
}
