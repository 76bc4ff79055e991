//! Where a hub is, and what a browser and a hub say to each other before the messages of [`crate::wire`] begin.

use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Position, Url};

use crate::{ErrorCode, ToolError, quote, wire};

pub const DEFAULT_PORT: u16 = 18793;
pub const BROWSER_ROUTE: &str = "/browser";
/// Often enough to keep a service worker, and a proxy's connection, from being given up as idle.
pub const HEARTBEAT: Duration = Duration::from_secs(10);
/// A line on which nothing was heard for this long is dead.
pub const SILENCE: Duration = Duration::from_secs(35);
/// How long either side waits for each message of the opening.
pub const OPENING_TIME: Duration = Duration::from_secs(10);
pub const NAME_CHARS: usize = 60;

/// An `https` address, or an `http` one on this machine. There is no other kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HubAddress(Url);

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl HubAddress {
    pub fn url(&self) -> &Url {
        &self.0
    }

    /// The host and port.
    pub fn name(&self) -> &str {
        &self.0[Position::BeforeHost..Position::AfterPort]
    }

    /// The WebSocket address of a route.
    pub fn socket(&self, route: &str) -> String {
        self.to_string().replacen("http", "ws", 1) + route
    }
}

impl FromStr for HubAddress {
    type Err = ToolError;

    /// Also takes an address without a scheme, and that of the hub's `/mcp`.
    fn from_str(text: &str) -> Result<Self, ToolError> {
        let text = text.trim();
        let refusal = |why: &str| {
            ErrorCode::InvalidArgument.with(format!("{} {why}", quote::quoted(&quote::shortened(text, 100))))
        };
        let misshapen = || refusal("is not a hub's address. Write it as https://hub.example.com or localhost:18793.");
        let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
        let with_scheme = |scheme: &str| {
            Url::parse(&format!("{scheme}://{rest}"))
                .ok()
                .filter(|_| !rest.contains(['@', '?', '#']))
                .ok_or_else(misshapen)
        };
        let plain = with_scheme("http")?;
        let mut url = match scheme.to_ascii_lowercase().as_str() {
            "" | "http" | "ws" if is_loopback(&plain) => plain,
            "" | "https" | "wss" => with_scheme("https")?,
            "http" | "ws" => {
                return Err(refusal("is not on this machine, so it needs TLS. Use https, or a tunnel to localhost."));
            }
            _ => return Err(misshapen()),
        };
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(path.strip_suffix("/mcp").unwrap_or(&path));
        Ok(Self(url))
    }
}

impl fmt::Display for HubAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl TryFrom<String> for HubAddress {
    type Error = ToolError;

    fn try_from(text: String) -> Result<Self, ToolError> {
        text.parse()
    }
}

impl From<HubAddress> for String {
    fn from(address: HubAddress) -> Self {
        address.to_string()
    }
}

/// All that it takes to pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invitation {
    pub hub: HubAddress,
    pub code: String,
    pub agent: String,
}

/// A pairing as the options page lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedPairing {
    pub id: String,
    pub hub: HubAddress,
    pub agent: String,
    /// `None` while connected.
    pub trouble: Option<Trouble>,
}

/// Why a browser is not let in, or cannot get there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    WrongCode,
    ExpiredCode,
    UsedCode,
    TooManyTries,
    WrongCredential,
    Revoked,
    Incompatible,
    /// Whatever answers at the hub's address could not prove that it is the hub.
    Impostor,
    /// Also stands for a reason from a newer hub.
    #[serde(other)]
    Unreachable,
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Trouble {
    pub fn message_key(self) -> String {
        format!("hub_{self}")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToHub {
    /// Asks whom a code is for, and does not spend it.
    Inquire {
        code: String,
    },
    Pair {
        code: String,
        browser: String,
    },
    /// The hub must prove itself first, because any program can listen on a port that the hub has left.
    Challenge {
        pairing: String,
        nonce: String,
    },
    Enter {
        secret: String,
        browser: String,
    },
    Unpair {
        secret: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromHub {
    Offer {
        agent: String,
    },
    Paired {
        pairing: String,
        secret: String,
    },
    /// The digest of [`proof_text`].
    Proof {
        proof: String,
    },
    Accepted,
    Refused {
        trouble: Trouble,
    },
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    message: T,
}

impl ToHub {
    pub fn encode(&self) -> String {
        serde_json::to_string(&Versioned { version: wire::VERSION, message: self }).unwrap_or_default()
    }

    pub fn decode(text: &str) -> Result<Self, Trouble> {
        let versioned = serde_json::from_str::<Versioned<Value>>(text).ok().filter(|it| it.version == wire::VERSION);
        versioned.and_then(|it| serde_json::from_value(it.message).ok()).ok_or(Trouble::Incompatible)
    }
}

impl FromHub {
    /// `None` is a line that closed or stayed silent.
    pub fn decode(text: Option<String>) -> Result<Self, Trouble> {
        match serde_json::from_str(&text.ok_or(Trouble::Unreachable)?) {
            Ok(Self::Refused { trouble }) => Err(trouble),
            answer => answer.map_err(|_| Trouble::Incompatible),
        }
    }
}

/// Digests are SHA-256 in base64. The hub holds only the digest of a browser's secret, and proves that it does.
pub fn proof_text(nonce: &str, secret_digest: &str) -> String {
    format!("{nonce}:{secret_digest}")
}

/// A name from the other side, made fit to show.
pub fn shown_name(name: &str) -> String {
    quote::shortened(&quote::one_line(name.trim()), NAME_CHARS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn socket(text: &str) -> Result<String, String> {
        text.parse::<HubAddress>().map(|address| address.socket(BROWSER_ROUTE)).map_err(|error| error.message)
    }

    #[test]
    fn an_address_works_however_it_was_copied() {
        for text in ["localhost:7", " HTTP://LocalHost:7/ ", "ws://localhost:7", "http://localhost:7/mcp/"] {
            assert_eq!(socket(text).unwrap(), "ws://localhost:7/browser", "{text}");
        }
        assert_eq!(socket("[::1]:7").unwrap(), "ws://[::1]:7/browser");
        assert_eq!(socket("hub.example/team/mcp").unwrap(), "wss://hub.example/team/browser");
        assert_eq!(socket("hub.example:80").unwrap(), "wss://hub.example:80/browser");
    }

    #[test]
    fn plain_http_is_for_this_machine_only() {
        for text in ["http://hub.example", "ws://192.0.2.1", "http://localhost.example", "http://127.0.0.1.example"] {
            assert!(socket(text).unwrap_err().contains("needs TLS"), "{text}");
        }
        for text in ["", "ftp://localhost", "http://localhost@hub.example", "localhost?token=1", "two words"] {
            assert!(socket(text).unwrap_err().contains("not a hub's address"), "{text}");
        }
    }

    #[test]
    fn an_opening_of_another_version_is_refused() {
        let text = ToHub::Inquire { code: "A".into() }.encode();
        assert!(matches!(ToHub::decode(&text), Ok(ToHub::Inquire { code }) if code == "A"));
        let newer = text.replace(&format!(":{},", wire::VERSION), ":999,");
        assert_eq!(ToHub::decode(&newer).err(), Some(Trouble::Incompatible));
    }
}
