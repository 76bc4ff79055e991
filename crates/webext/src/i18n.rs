//! `chrome.i18n`: the strings in `_locales`.

use crate::call_now;

/// The message with `$1`, `$2` and so on filled in. A missing message shows as its key.
pub fn message(key: &str, fillers: &[&str]) -> String {
    let found: String = call_now("i18n.getMessage", (key, fillers)).unwrap_or_default();
    if found.is_empty() { key.to_owned() } else { found }
}

pub fn text(key: &str) -> String {
    message(key, &[])
}
