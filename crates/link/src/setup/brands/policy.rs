//! The policies with which an administrator keeps a browser from starting our native host.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use tabreins_protocol::wire::HOST_NAME;

use super::{Brand, System};
use crate::home;

#[derive(Default, Deserialize)]
#[serde(default)]
struct HostPolicy {
    #[serde(rename = "NativeMessagingUserLevelHosts")]
    user_level: Option<bool>,
    #[serde(rename = "NativeMessagingBlocklist")]
    blocked: Vec<String>,
    #[serde(rename = "NativeMessagingAllowlist")]
    allowed: Vec<String>,
}

/// Where a browser's policies are, and where hosts are registered for all users.
#[derive(Debug, PartialEq)]
struct Places {
    /// A folder on Linux, a domain of preferences on macOS, and a registry key on Windows.
    policies: String,
    hosts: String,
}

fn places(system: System, brand: &Brand) -> Option<Places> {
    let chrome_on_mac = "/Library/Google/Chrome";
    let (etc, hosts_in_etc, domain, hosts_on_mac, vendor) = match brand.name {
        "chromium" => {
            ("chromium", "chromium", "org.chromium.Chromium", "/Library/Application Support/Chromium", "Chromium")
        }
        "chrome" => ("opt/chrome", "opt/chrome", "com.google.Chrome", chrome_on_mac, r"Google\Chrome"),
        "edge" => ("opt/edge", "opt/edge", "com.microsoft.Edge", "/Library/Microsoft/Edge", r"Microsoft\Edge"),
        "brave" => ("brave", "opt/chrome", "com.brave.Browser", chrome_on_mac, r"BraveSoftware\Brave"),
        _ => return None,
    };
    let (policies, hosts) = match system {
        System::Linux => {
            (format!("/etc/{etc}/policies/managed"), format!("/etc/{hosts_in_etc}/native-messaging-hosts"))
        }
        System::MacOs => (domain.to_owned(), format!("{hosts_on_mac}/NativeMessagingHosts")),
        System::Windows => (
            format!(r"Software\Policies\{vendor}"),
            format!(r"Software\{}\NativeMessagingHosts", brand.registry_vendor),
        ),
    };
    Some(Places { policies, hosts })
}

/// Sees only what is set on this machine, and not what a browser fetches from a server.
pub fn obstacle(system: System, brand: &Brand) -> Option<String> {
    let Places { policies, hosts } = places(system, brand)?;
    let has_manifest = Path::new(&hosts).join(format!("{HOST_NAME}.json")).exists();
    let (policies, is_registered, hosts) = match system {
        System::Linux => (in_folder(policies.as_ref()), has_manifest, hosts),
        System::MacOs => (in_managed_preferences(&policies), has_manifest, hosts),
        System::Windows => (registry::policies(&policies), registry::has_host(&hosts), format!(r"HKLM\{hosts}")),
    };
    let (policy, remedy) = judge(&policies, is_registered, &hosts)?;
    Some(format!(
        "{} may not start tabreins, because of the policy {policy}. Ask your administrator to {remedy}. A hub \
         works without that: see `tabreins hub --help`.",
        brand.title
    ))
}

/// The policy that is in the way, and what lifts it.
fn judge(policies: &[HostPolicy], is_registered_for_all: bool, hosts: &str) -> Option<(&'static str, String)> {
    let is_blocked = policies.iter().flat_map(|it| &it.blocked).any(|name| name == "*" || name == HOST_NAME);
    let is_allowed = policies.iter().flat_map(|it| &it.allowed).any(|name| name == HOST_NAME);
    if is_blocked && !is_allowed {
        return Some(("NativeMessagingBlocklist", format!("add {HOST_NAME} to NativeMessagingAllowlist")));
    }
    let needs_all_users = policies.iter().any(|it| it.user_level == Some(false));
    (needs_all_users && !is_registered_for_all)
        .then(|| ("NativeMessagingUserLevelHosts", format!("register {HOST_NAME} for all users, in {hosts}")))
}

fn in_folder(folder: &Path) -> Vec<HostPolicy> {
    home::entries(folder).iter().filter_map(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()).collect()
}

/// Those of the machine lie in the folder itself, and a user's in a folder of their name.
fn in_managed_preferences(domain: &str) -> Vec<HostPolicy> {
    let managed = Path::new("/Library/Managed Preferences");
    let folders = [managed.to_owned(), managed.join(std::env::var_os("USER").unwrap_or_default())];
    let files = folders.map(|folder| folder.join(format!("{domain}.plist")));
    let read = |file: &Path| {
        let json = Command::new("/usr/bin/plutil").args(["-convert", "json", "-o", "-"]).arg(file).output().ok()?;
        serde_json::from_slice(&json.stdout).ok()
    };
    files.iter().filter(|file| file.exists()).filter_map(|file| read(file)).collect()
}

#[cfg(windows)]
mod registry {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

    use super::{HOST_NAME, HostPolicy};

    /// A list is a key whose values are named 1, 2 and so on.
    fn list(policies: &Key, name: &str) -> Vec<String> {
        let Ok(list) = policies.open(name) else { return Vec::new() };
        (1..).map_while(|number: u32| list.get_string(number.to_string()).ok()).collect()
    }

    pub fn policies(key: &str) -> Vec<HostPolicy> {
        let read = |key: Key| HostPolicy {
            user_level: key.get_u32("NativeMessagingUserLevelHosts").ok().map(|value| value != 0),
            blocked: list(&key, "NativeMessagingBlocklist"),
            allowed: list(&key, "NativeMessagingAllowlist"),
        };
        [LOCAL_MACHINE, CURRENT_USER].iter().filter_map(|root| root.open(key).ok()).map(read).collect()
    }

    pub fn has_host(hosts: &str) -> bool {
        LOCAL_MACHINE.open(format!(r"{hosts}\{HOST_NAME}")).is_ok()
    }
}

#[cfg(not(windows))]
mod registry {
    pub fn policies(_: &str) -> Vec<super::HostPolicy> {
        Vec::new()
    }

    pub fn has_host(_: &str) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::setup::brands::{BRANDS, FIREFOX};

    #[test]
    fn only_a_policy_that_stops_our_host_is_named() {
        let named = |policies: Value, is_registered_for_all| {
            let policies: Vec<HostPolicy> = serde_json::from_value(policies).unwrap();
            judge(&policies, is_registered_for_all, "").map(|(policy, _)| policy)
        };
        let (closed, user_level) = (json!({"NativeMessagingBlocklist": ["*"]}), "NativeMessagingUserLevelHosts");
        assert_eq!(named(json!([{"Other": 1, "NativeMessagingBlocklist": ["com.other"]}]), false), None);
        assert_eq!(named(json!([closed]), true), Some("NativeMessagingBlocklist"));
        assert_eq!(named(json!([closed, {"NativeMessagingAllowlist": [HOST_NAME]}]), false), None);
        assert_eq!(named(json!([{user_level: false}]), false), Some(user_level));
        assert_eq!(named(json!([{user_level: false}]), true), None);
        assert_eq!(named(json!([{user_level: true}]), false), None);
    }

    #[test]
    fn each_system_has_its_own_places_for_policies() {
        for (system, policies, hosts) in [
            (System::Linux, "/etc/brave/policies/managed", "/etc/opt/chrome/native-messaging-hosts"),
            (System::MacOs, "com.brave.Browser", "/Library/Google/Chrome/NativeMessagingHosts"),
            (System::Windows, r"Software\Policies\BraveSoftware\Brave", r"Software\Google\Chrome\NativeMessagingHosts"),
        ] {
            assert_eq!(places(system, &BRANDS[3]), Some(Places { policies: policies.into(), hosts: hosts.into() }));
            assert_eq!(places(system, &FIREFOX), None);
        }
    }
}
