//! Whether an administrator may have set a browser policy on this machine.

use std::path::Path;

/// Where browsers on Linux and macOS look for policies, or for the token that enrols them with a server.
const POLICY_PLACES: [&str; 11] = [
    "/etc/brave/policies",
    "/etc/chromium/policies",
    "/etc/chromium-browser/policies",
    "/etc/firefox/policies",
    "/etc/opt/chrome/policies",
    "/etc/opt/chrome_for_testing/policies",
    "/etc/opt/edge/policies",
    "/etc/vivaldi/policies",
    "/var/snap/chromium/current/policies",
    "/Library/Google/Chrome",
    "/Library/Managed Preferences",
];

/// Windows keeps policies in the registry, so there the answer is always yes.
pub fn may_be_administered() -> bool {
    cfg!(windows) || POLICY_PLACES.iter().any(|place| Path::new(place).exists())
}
