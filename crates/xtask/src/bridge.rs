//! What a build of `dist/bridge` trusts. It has no options page, so this is fixed in its manifest.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

const ORIGIN_FLAG: &str = "--bridge-origin";
const SCRIPTS_FLAG: &str = "--bridge-scripts";

#[derive(Debug, PartialEq)]
pub struct BridgeTrust {
    /// Match patterns, each with its port.
    patterns: Vec<String>,
    runs_scripts: bool,
}

impl BridgeTrust {
    pub fn for_development() -> Self {
        Self { patterns: vec!["http://localhost:5000/*".into()], runs_scripts: true }
    }

    /// Takes its own flags out of `arguments`. `None` if there were none. Scripts run only if they are asked for.
    pub fn take_from(arguments: &mut Vec<&str>) -> Result<Option<Self>> {
        let (mut patterns, mut runs_scripts) = (Vec::new(), false);
        let mut given = std::mem::take(arguments).into_iter();
        while let Some(argument) = given.next() {
            match argument.split_once('=').map_or((argument, None), |(flag, value)| (flag, Some(value))) {
                (ORIGIN_FLAG, value) => {
                    let origin =
                        value.or_else(|| given.next()).with_context(|| format!("{ORIGIN_FLAG} needs a value"))?;
                    patterns.push(match_pattern(origin)?);
                }
                (SCRIPTS_FLAG, None) => runs_scripts = true,
                _ => arguments.push(argument),
            }
        }
        ensure!(!runs_scripts || !patterns.is_empty(), "{SCRIPTS_FLAG} needs {ORIGIN_FLAG}, to say whose scripts run");
        Ok((!patterns.is_empty()).then_some(Self { patterns, runs_scripts }))
    }

    pub(crate) fn write_into(&self, manifest: &mut Map<String, Value>) {
        manifest["content_scripts"][0]["matches"] = self.patterns.clone().into();
        if !self.runs_scripts {
            manifest.shift_remove("sandbox");
        }
    }
}

/// Without its port, a pattern would match every port.
fn match_pattern(origin: &str) -> Result<String> {
    let tidy = origin.trim().trim_end_matches('/').to_ascii_lowercase();
    let (scheme, authority) = tidy.split_once("://").unwrap_or_default();
    let usual_port = if scheme == "https" { "443" } else { "80" };
    let (host, port) = authority.rsplit_once(':').unwrap_or((authority, usual_port));
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    match port.parse::<u16>() {
        Ok(port) if matches!(scheme, "http" | "https") && host.split('.').all(is_label) => {
            Ok(format!("{scheme}://{host}:{port}/*"))
        }
        _ => bail!(
            "{ORIGIN_FLAG} {origin:?} is not one origin. Write it as https://app.example or http://localhost:5000"
        ),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn manifest_for(line: &str) -> Result<Value> {
        let mut arguments = line.split(' ').collect();
        let trust = BridgeTrust::take_from(&mut arguments)?.unwrap_or_else(BridgeTrust::for_development);
        assert_eq!(arguments, ["--release"]);
        let mut manifest = serde_json::from_value(json!({"content_scripts": [{}], "sandbox": {}}))?;
        trust.write_into(&mut manifest);
        Ok(json!([manifest["content_scripts"][0]["matches"], manifest.contains_key("sandbox")]))
    }

    #[test]
    fn a_build_for_named_origins_runs_scripts_only_if_asked() {
        assert_eq!(manifest_for("--release").unwrap(), json!([["http://localhost:5000/*"], true]));
        assert_eq!(
            manifest_for("--bridge-origin HTTPS://App.example/ --release --bridge-origin=http://a.test:81").unwrap(),
            json!([["https://app.example:443/*", "http://a.test:81/*"], false])
        );
        assert_eq!(manifest_for("--release --bridge-scripts --bridge-origin http://a.test").unwrap()[1], true);
    }

    #[test]
    fn anything_wider_than_one_origin_is_refused() {
        for flags in ["https://*.example", "app.example", "https://a.example/chat", "http://a.test:*", "file://a"] {
            assert!(manifest_for(&format!("--release --bridge-origin {flags}")).is_err(), "{flags}");
        }
        assert!(manifest_for("--release --bridge-scripts").is_err());
    }
}
