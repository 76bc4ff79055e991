//! Naming a web app that may use the page bridge.

use url::Url;

use crate::SitePattern;

/// The exact origin of an address as a person writes it, or `None` if that names no one site.
///
/// The scheme is never guessed, because `http://` and `https://` are different parties.
pub fn origin(written: &str) -> Option<SitePattern> {
    let url = Url::parse(written.trim()).ok()?;
    let is_plain = matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.password().is_none();
    SitePattern::origin_of(&url).filter(|_| is_plain)
}

#[cfg(test)]
mod tests {
    use super::origin;

    #[test]
    fn an_app_is_one_exact_origin() {
        let named = |written| origin(written).map(|origin| origin.to_string());
        assert_eq!(named(" HTTP://LocalHost:5000/chat?x=1 ").as_deref(), Some("http://localhost:5000"));
        assert_eq!(named("https://app.example:443").as_deref(), Some("https://app.example"));
        for vague in ["localhost:5000", "app.example", "https://*.example", "https://a.example@b.example", "null", ""] {
            assert_eq!(named(vague), None, "{vague}");
        }
    }
}
