//! Site patterns and permission levels. Hosts are compared only after the URL parser has normalised them.

use std::{collections::BTreeMap, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::{Host, Origin, Url};

use crate::{
    ErrorCode, ToolError,
    quote::{quoted, shortened},
};

const MAX_HOST_BYTES: usize = 253;
/// Room for the longest host name with a scheme and a port.
const MAX_PATTERN_BYTES: usize = 1024;
const EVERY_HOST: &str = "*";

/// What an agent may do on a site. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Read,
    Act,
    Full,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// `example.com`, `*.example.com`, `localhost:3000`, the exact origin `https://example.com`, or `*` for every site.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SitePattern {
    host: String,
    subdomains: bool,
    secure: Option<bool>,
    port: Option<u16>,
}

/// The addresses that match `regex`, and whose host is one of `domains` or below one. With none, any host will do.
#[derive(Debug)]
pub struct AddressFilter {
    pub regex: String,
    pub domains: Vec<String>,
}

impl SitePattern {
    /// The exact origin of an address, or `None` if it is no web site's. A `blob:` address is its maker's.
    pub fn origin_of(url: &Url) -> Option<Self> {
        let Origin::Tuple(scheme, host, port) = url.origin() else { return None };
        Some(Self {
            host: canonical(&host).ok()?,
            subdomains: false,
            secure: Some(is_secure(&scheme)?),
            port: Some(port),
        })
    }

    pub fn matches(&self, url: &Url) -> bool {
        Self::origin_of(url).is_some_and(|origin| self.includes(&origin))
    }

    /// Whether it matches every site that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        self.has_hosts_of(other)
            && (self.secure.is_none() || self.secure == other.secure)
            && (self.port.is_none() || self.port == other.port)
    }

    /// Whether some site matches both.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.has_hosts_of(other) || other.has_hosts_of(self))
            && self.secure.zip(other.secure).is_none_or(|(own, others)| own == others)
            && self.port.zip(other.port).is_none_or(|(own, others)| own == others)
    }

    fn has_hosts_of(&self, other: &Self) -> bool {
        let is_below = || other.host.strip_suffix(&self.host).is_some_and(|it| it.is_empty() || it.ends_with('.'));
        let has_hosts = if self.subdomains { is_below() } else { self.host == other.host && !other.subdomains };
        has_hosts || self.host == EVERY_HOST
    }

    /// A regular expression, in RE2's syntax, for the addresses that it matches as a browser writes them.
    pub fn address_regex(&self) -> String {
        let literal = |text: &str| text.replace('.', r"\.").replace('[', r"\[").replace(']', r"\]");
        let host = match self.host.parse::<std::net::Ipv4Addr>().map(|address| address.to_ipv6_mapped().segments()) {
            Ok([.., high, low]) => format!(r"({}|\[::ffff:{high:x}:{low:x}\])", literal(&self.host)),
            Err(_) if self.host == EVERY_HOST => r"([^/:]+|\[[^/]+\])".to_owned(),
            Err(_) => format!(r"{}{}\.*", if self.subdomains { r"([^/]+\.)?" } else { "" }, literal(&self.host)),
        };
        self.regex_around(&host)
    }

    /// A list of patterns as few filters, since a browser takes only a thousand regular expressions. Patterns that
    /// differ only in their names share one, which fixes the scheme, the port and the number of labels.
    pub fn filters(patterns: &[Self]) -> Vec<AddressFilter> {
        let mut filters = BTreeMap::<String, Vec<String>>::new();
        for pattern in patterns {
            if pattern.host == EVERY_HOST || !matches!(Host::parse(&pattern.host), Ok(Host::Domain(_))) {
                filters.entry(pattern.address_regex()).or_default();
                continue;
            }
            let labels = match pattern.subdomains {
                true => "[^/:]+".to_owned(),
                false => format!(r"([^/.]+\.){{{}}}[^/.:]+\.*", pattern.host.matches('.').count()),
            };
            filters.entry(pattern.regex_around(&labels)).or_default().push(pattern.host.clone());
        }
        filters.into_iter().map(|(regex, domains)| AddressFilter { regex, domains }).collect()
    }

    fn regex_around(&self, host: &str) -> String {
        let scheme = self.secure.map_or("https?", |secure| if secure { "https" } else { "http" });
        let port = self.port.map_or(r"(:\d+)?".to_owned(), |port| format!(":{port}"));
        // An address leaves out the port that its scheme implies.
        let implied = [true, false].into_iter().find(|secure| self.port == Some(default_port(*secure)));
        match implied.filter(|secure| self.secure.is_none_or(|own| own == *secure)) {
            Some(_) if self.secure.is_some() => format!("^{scheme}://([^/]*@)?{host}/"),
            Some(true) => format!("^(https://([^/]*@)?{host}|http://([^/]*@)?{host}{port})/"),
            Some(false) => format!("^(http://([^/]*@)?{host}|https://([^/]*@)?{host}{port})/"),
            None => format!("^{scheme}://([^/]*@)?{host}{port}/"),
        }
    }

    /// What to file this pattern under in an index.
    pub fn key(&self) -> &str {
        &self.host
    }

    /// The keys of all the patterns that could include this one.
    pub fn wider_keys(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.key()), |host| Some(host.split_once('.')?.1)).chain([EVERY_HOST])
    }

    /// Refuses a pattern such as `*.com` or `*.github.io`, under which strangers can register sites.
    /// The list is large, so only the places where a person types a grant or a secret's site carry it.
    #[cfg(feature = "public-suffix")]
    pub fn with_one_owner(self) -> Result<Self, ToolError> {
        let is_public =
            || psl::suffix(self.host.as_bytes()).is_some_and(|it| it.is_known() && it == self.host.as_str());
        // The list gives `*.ck` as a rule for the labels under `ck`, and not for `ck` itself.
        let holds_suffixes = || {
            let below = format!("any.{}", self.host);
            psl::suffix_str(&below) == Some(&below)
        };
        if self.host == EVERY_HOST || (self.subdomains && (is_public() || holds_suffixes())) {
            return Err(ErrorCode::InvalidArgument
                .with(format!("{self} covers sites of many different owners. Name one, such as *.example.com.")));
        }
        Ok(self)
    }
}

impl FromStr for SitePattern {
    type Err = ToolError;

    fn from_str(text: &str) -> Result<Self, ToolError> {
        parse(text.trim()).map_err(|reason| {
            ErrorCode::InvalidArgument.with(format!(
                "{} is not a site pattern: {reason}. Write example.com, *.example.com or localhost:3000.",
                quoted(&shortened(text, 80))
            ))
        })
    }
}

fn parse(text: &str) -> Result<SitePattern, String> {
    if text.len() > MAX_PATTERN_BYTES {
        return Err("it is too long".into());
    }
    let (secure, rest) = match text.split_once("://") {
        Some((scheme, rest)) => (Some(is_secure(scheme).ok_or("only http and https sites can be named")?), rest),
        None => (None, text),
    };
    let authority = rest.strip_suffix("/*").or(rest.strip_suffix('/')).unwrap_or(rest);
    if authority.contains(['/', '\\', '?', '#']) {
        return Err("a rule covers a whole site, so leave out the path".into());
    }
    if authority.contains('@') {
        return Err("it holds a user name".into());
    }
    let (host, port) = match authority.rsplit_once(':') {
        Some((host, "*")) => (host, None),
        Some((host, port)) if !authority.ends_with(']') => {
            (host, Some(port.parse().map_err(|_| "its port is not a number up to 65535")?))
        }
        _ => (authority, secure.map(default_port)),
    };
    if host == EVERY_HOST {
        return Ok(SitePattern { host: host.into(), subdomains: false, secure, port });
    }
    let (subdomains, host) = host.strip_prefix("*.").map_or((false, host), |base| (true, base));
    let parsed = Host::parse(host).map_err(|error| error.to_string())?;
    let host = canonical(&parsed)?;
    if subdomains && !matches!(parsed, Host::Domain(_)) {
        return Err("an IP address has no subdomains".into());
    }
    Ok(SitePattern { host, subdomains, secure, port })
}

impl fmt::Display for SitePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = self.secure.map_or("", |secure| if secure { "https://" } else { "http://" });
        write!(f, "{scheme}{}{}", if self.subdomains { "*." } else { "" }, self.host)?;
        match self.port {
            port if port == self.secure.map(default_port) => Ok(()),
            Some(port) => write!(f, ":{port}"),
            None => f.write_str(":*"),
        }
    }
}

impl TryFrom<String> for SitePattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|error: ToolError| error.message)
    }
}

impl From<SitePattern> for String {
    fn from(pattern: SitePattern) -> Self {
        pattern.to_string()
    }
}

fn is_secure(scheme: &str) -> Option<bool> {
    match scheme.to_ascii_lowercase().as_str() {
        "https" => Some(true),
        "http" => Some(false),
        _ => None,
    }
}

fn default_port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

/// Joins the spellings that the URL standard keeps apart although they reach the same server. It refuses the hosts
/// that the standard lets through but that would read back as another pattern, or as none.
fn canonical(host: &Host) -> Result<String, &'static str> {
    let name = match host {
        Host::Domain(name) => name.trim_end_matches('.'),
        Host::Ipv6(address) => {
            return Ok(address.to_ipv4_mapped().map_or_else(|| host.to_string(), |it| it.to_string()));
        }
        Host::Ipv4(address) => return Ok(address.to_string()),
    };
    let ends_in_number = || {
        let last = name.rsplit('.').next().unwrap_or_default();
        let (digits, radix) = last.strip_prefix("0x").map_or((last, 10), |hex| (hex, 16));
        digits.chars().all(|digit| digit.is_digit(radix))
    };
    match name {
        _ if name.len() > MAX_HOST_BYTES => Err("its host is too long"),
        _ if name.contains('*') => Err("a star may only stand first, before a dot"),
        _ if name.contains([',', ';']) => Err("it lists several sites; give each by itself"),
        _ if name.split('.').any(str::is_empty) || ends_in_number() => Err("its host has an empty part"),
        _ => Ok(name.to_owned()),
    }
}
