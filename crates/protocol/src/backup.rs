//! Rules and settings as a file, and what importing one would change.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::{
    SitePattern,
    guards::Confirm,
    quote::shortened,
    rules::{Permission, Rule},
    settings::Settings,
};

const VERSION: u64 = 1;
const QUOTED_CHARS: usize = 80;

/// What a file holds. A setting that it does not name is not among `settings`.
#[derive(Clone, Debug, PartialEq)]
pub struct Backup {
    pub rules: Vec<Rule>,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    BrowserName(String),
    TabLimit(u32),
    OwnWindow(bool),
    TabGroups(bool),
    Sound(bool),
    Notification(bool),
    Gateway(bool),
    GatewayPort(u16),
    Confirm(Option<Confirm>),
    Sensitive(Vec<SitePattern>),
}

/// Why a file cannot be imported. Rules are numbered from 1.
#[derive(Debug, PartialEq)]
pub enum Flaw {
    NotJson { line: usize },
    NotABackup,
    Newer,
    Site { rule: usize, written: String },
    Permission { rule: usize, written: String },
    Setting { name: String, written: String },
}

/// What becomes of one rule of the file.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleChange {
    Added,
    Replaces(Permission),
    /// It is left out, because it would loosen this rule of the person's.
    YieldsTo(Rule),
}

pub fn write(rules: &[Rule], settings: &Settings) -> String {
    #[derive(Serialize)]
    struct BackupFile<'a> {
        version: u64,
        rules: &'a [Rule],
        settings: &'a Settings,
    }
    // An imported grant asks first unless the file says otherwise.
    let plain = |rule: &Rule| Rule { guarded: rule.guarded.filter(|guarded| !guarded), ..rule.clone() };
    let rules = &rules.iter().map(plain).collect::<Vec<_>>();
    serde_json::to_string_pretty(&BackupFile { version: VERSION, rules, settings }).unwrap_or_default()
}

impl Backup {
    /// Of two rules for one pattern, the stricter counts.
    pub fn read(content: &str) -> Result<Self, Flaw> {
        let file: Value = serde_json::from_str(content).map_err(|error| Flaw::NotJson { line: error.line() })?;
        if file["version"].as_u64().ok_or(Flaw::NotABackup)? > VERSION {
            return Err(Flaw::Newer);
        }
        let mut strictest = BTreeMap::new();
        for (rule, entry) in (1..).zip(file["rules"].as_array().ok_or(Flaw::NotABackup)?) {
            let site: SitePattern = parsed(&entry["site"]).map_err(|written| Flaw::Site { rule, written })?;
            let permission: Permission =
                parsed(&entry["permission"]).map_err(|written| Flaw::Permission { rule, written })?;
            let strictness = (permission, entry["guarded"] == false);
            strictest.entry(site).and_modify(|known| *known = strictness.min(*known)).or_insert(strictness);
        }
        let rules = strictest
            .into_iter()
            .map(|(site, (permission, unguarded))| Rule::new(site, permission).guarded(!unguarded))
            .collect();
        Ok(Self { rules, settings: named_settings(&file["settings"])? })
    }

    /// The file's rules that differ from the person's `own`. None of those is ever loosened.
    pub fn effects_on(&self, own: &[Rule]) -> Vec<(Rule, RuleChange)> {
        let by_site: BTreeMap<_, _> = own.iter().map(|rule| (&rule.site, rule.permission)).collect();
        let effect = |rule: &Rule| {
            let before = by_site.get(&rule.site).copied();
            if before == Some(rule.permission) {
                return None;
            }
            // A block wins wherever it reaches, so the rest of a wider grant can still be had.
            let is_loosened = |own: &&Rule| match own.permission {
                permission if permission >= rule.permission => false,
                Permission::Blocked => own.site.includes(&rule.site),
                Permission::Granted(_) => own.site.overlaps(&rule.site),
            };
            let is_tightened = before.is_some_and(|before| rule.permission < before);
            let effect = match own.iter().find(is_loosened).filter(|_| !is_tightened) {
                Some(stricter) => RuleChange::YieldsTo(stricter.clone()),
                None => before.map_or(RuleChange::Added, RuleChange::Replaces),
            };
            Some((rule.clone(), effect))
        };
        self.rules.iter().filter_map(effect).collect()
    }
}

impl Setting {
    /// Sets it, and gives the value that it replaced.
    pub fn apply(self, settings: &mut Settings) -> Self {
        use std::mem::replace;
        match self {
            Self::BrowserName(name) => Self::BrowserName(replace(&mut settings.browser_name, name)),
            Self::TabLimit(limit) => Self::TabLimit(replace(&mut settings.tab_limit, limit)),
            Self::OwnWindow(is_on) => Self::OwnWindow(replace(&mut settings.own_window, is_on)),
            Self::TabGroups(is_on) => Self::TabGroups(replace(&mut settings.tab_groups, is_on)),
            Self::Sound(is_on) => Self::Sound(replace(&mut settings.alerts.sound, is_on)),
            Self::Notification(is_on) => Self::Notification(replace(&mut settings.alerts.notification, is_on)),
            Self::Gateway(is_on) => Self::Gateway(replace(&mut settings.gateway.enabled, is_on)),
            Self::GatewayPort(port) => Self::GatewayPort(replace(&mut settings.gateway.relay_port, port)),
            Self::Confirm(confirm) => Self::Confirm(replace(&mut settings.guards.confirm, confirm)),
            Self::Sensitive(sites) => Self::Sensitive(replace(&mut settings.guards.sensitive, sites)),
        }
    }
}

fn named_settings(settings: &Value) -> Result<Vec<Setting>, Flaw> {
    type BackupReader = fn(&Value) -> Result<Setting, String>;
    let readers: [(&str, BackupReader); 10] = [
        ("/browser_name", |value| parsed(value).map(|name: String| Setting::BrowserName(name.trim().into()))),
        ("/tab_limit", |value| parsed(value).map(|limit: std::num::NonZeroU32| Setting::TabLimit(limit.get()))),
        ("/own_window", |value| parsed(value).map(Setting::OwnWindow)),
        ("/tab_groups", |value| parsed(value).map(Setting::TabGroups)),
        ("/alerts/sound", |value| parsed(value).map(Setting::Sound)),
        ("/alerts/notification", |value| parsed(value).map(Setting::Notification)),
        ("/guards/confirm", |value| parsed(value).map(Setting::Confirm)),
        ("/guards/sensitive", |value| parsed(value).map(Setting::Sensitive)),
        ("/gateway/enabled", |value| parsed(value).map(Setting::Gateway)),
        ("/gateway/relayPort", |value| {
            parsed(value).map(|port: std::num::NonZeroU16| Setting::GatewayPort(port.get()))
        }),
    ];
    if !settings.is_object() && !settings.is_null() {
        return Err(Flaw::NotABackup);
    }
    let read = |(path, reader): (&str, BackupReader)| {
        Some(reader(settings.pointer(path)?).map_err(|written| Flaw::Setting { name: path[1..].into(), written }))
    };
    readers.into_iter().filter_map(read).collect()
}

/// The error is the value as the file has it.
fn parsed<T: serde::de::DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|_| match value {
        Value::Null => "\"\"".into(),
        value => shortened(&value.to_string(), QUOTED_CHARS),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rules(written: &[(&str, &str)]) -> Value {
        written.iter().map(|(site, permission)| json!({"site": site, "permission": permission})).collect()
    }

    fn effects(own: &[(&str, &str)], imported: &[(&str, &str)]) -> Vec<String> {
        let own: Vec<Rule> = serde_json::from_value(rules(own)).unwrap();
        let backup = Backup::read(&json!({"version": 1, "rules": rules(imported)}).to_string()).unwrap();
        let told = |(rule, effect): (Rule, RuleChange)| match effect {
            RuleChange::Added => format!("adds {:?}", rule.permission),
            RuleChange::Replaces(before) => format!("replaces {before:?}"),
            RuleChange::YieldsTo(own) => format!("yields to {}", own.site),
        };
        backup.effects_on(&own).into_iter().map(told).collect()
    }

    #[test]
    fn an_import_never_loosens_a_rule() {
        assert_eq!(effects(&[("a.test", "blocked")], &[("a.test", "full")]), ["yields to a.test"]);
        assert_eq!(effects(&[("*.a.test", "blocked")], &[("b.a.test", "read")]), ["yields to *.a.test"]);
        assert_eq!(effects(&[("https://a.test", "read")], &[("*.a.test", "act")]), ["yields to https://a.test"]);
        assert_eq!(effects(&[("a.test:81", "read")], &[("http://a.test:*", "act")]), ["yields to a.test:81"]);
    }

    #[test]
    fn an_import_adds_and_tightens() {
        assert_eq!(effects(&[("a.test", "full")], &[("a.test", "blocked")]), ["replaces Granted(Full)"]);
        assert_eq!(
            effects(&[("a.test", "full"), ("*.a.test", "read")], &[("a.test", "act")]),
            ["replaces Granted(Full)"]
        );
        assert_eq!(effects(&[("b.a.test", "blocked")], &[("*.a.test", "act")]), ["adds Granted(Act)"]);
        assert_eq!(effects(&[("a.test:81", "read")], &[("a.test:82", "act")]), ["adds Granted(Act)"]);
        assert_eq!(effects(&[], &[("a.test", "blocked"), ("A.test", "full")]), ["adds Blocked"]);
        assert!(effects(&[("a.test", "act")], &[("a.test", "act")]).is_empty());
    }

    #[test]
    fn an_imported_grant_asks_first_unless_it_was_exported_unticked() {
        let rule = |site: &str, guarded| Rule {
            guarded,
            ..Rule::new(site.parse().unwrap(), Permission::Granted(crate::Level::Act))
        };
        let file = write(
            &[rule("a.test", None), rule("b.test", Some(true)), rule("c.test", Some(false))],
            &Settings::default(),
        );
        let imported = Backup::read(&file).unwrap().rules;
        assert_eq!(Vec::from_iter(imported.iter().map(|it| it.guarded)), [Some(true), Some(true), Some(false)]);
    }

    #[test]
    fn only_the_settings_that_a_file_names_are_read() {
        let backup = Backup::read(r#"{"version": 1, "rules": [], "settings": {"tab_limit": 3}}"#).unwrap();
        assert_eq!(backup.settings, [Setting::TabLimit(3)]);
    }

    #[test]
    fn an_export_brings_back_every_setting() {
        let changed = json!({
            "browser_name": "work", "tab_limit": 3, "own_window": true, "tab_groups": false,
            "alerts": {"sound": false, "notification": false}, "gateway": {"enabled": true, "relayPort": 9},
            "guards": {"confirm": "writes", "sensitive": ["bank.test"]},
        });
        let (exported, mut restored): (Settings, _) = (serde_json::from_value(changed).unwrap(), Settings::default());
        for setting in Backup::read(&write(&[], &exported)).unwrap().settings {
            setting.apply(&mut restored);
        }
        assert_eq!(restored, exported);
    }

    #[test]
    fn a_flaw_says_where_it_is() {
        let flaw = |file: Value| Backup::read(&file.to_string()).unwrap_err();
        assert_eq!(Backup::read("{\n\n]").unwrap_err(), Flaw::NotJson { line: 3 });
        assert_eq!([json!([]), json!({"version": 1})].map(flaw), [Flaw::NotABackup, Flaw::NotABackup]);
        assert_eq!(flaw(json!({"version": 2})), Flaw::Newer);
        let second =
            |site, permission| flaw(json!({"version": 1, "rules": rules(&[("a.test", "act"), (site, permission)])}));
        assert_eq!(second("a.test/x", "act"), Flaw::Site { rule: 2, written: "\"a.test/x\"".into() });
        assert_eq!(second("b.test", "all"), Flaw::Permission { rule: 2, written: "\"all\"".into() });
        let setting = flaw(json!({"version": 1, "rules": [], "settings": {"tab_limit": -1}}));
        assert_eq!(setting, Flaw::Setting { name: "tab_limit".into(), written: "-1".into() });
    }
}
