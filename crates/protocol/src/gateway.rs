//! Where a gateway that someone else runs listens, and whether the toolbar button dials it.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// A gateway and `tabreins relay` are alternatives on this port.
pub const DEFAULT_PORT: u16 = 18792;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GatewaySettings {
    pub enabled: bool,
    #[serde(deserialize_with = "any_port")]
    pub relay_port: u16,
}

impl Default for GatewaySettings {
    fn default() -> Self {
        Self { enabled: false, relay_port: DEFAULT_PORT }
    }
}

/// Anything outside 1 to 65535 is the default.
pub fn port_from(text: &str) -> u16 {
    text.trim().parse().ok().filter(|port| *port != 0).unwrap_or(DEFAULT_PORT)
}

fn any_port<'de, D: Deserializer<'de>>(stored: D) -> Result<u16, D::Error> {
    Ok(port_from(Value::deserialize(stored)?.to_string().trim_matches('"')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_out_of_range_becomes_the_default() {
        let stored = |port| serde_json::from_str::<GatewaySettings>(&format!(r#"{{"relayPort":{port}}}"#)).unwrap();
        for port in ["0", "65536", "-1", "1.5", "null", "\"x\""] {
            assert_eq!(stored(port).relay_port, DEFAULT_PORT, "{port}");
        }
        assert_eq!(["1", "65535", "\" 80 \""].map(|port| stored(port).relay_port), [1, 65535, 80]);
    }
}
