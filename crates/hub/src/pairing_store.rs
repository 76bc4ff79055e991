//! The hub's pairings. Each is a user-only file that holds digests and no credential, and is read at each use, so
//! that `hub pair` and `hub revoke` need no running hub and take effect at once in one that runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use std::{fs, io};

use chrono::Utc;
use serde::{Deserialize, Serialize};
use tabreins_link::{Home, entries, random_id, replace_private};
use tabreins_protocol::hub::{Trouble, shown_name};

use crate::credentials::{digest, matches, new_code, plain_code};
use crate::{lock, log};

pub const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);
const VERSION: u32 = 1;
const ID_CHARS: usize = 12;
const LIVE: &str = "json";
/// A revoked pairing is kept under this ending, so that its browser can be told.
const REVOKED: &str = "revoked";

#[derive(Clone, Serialize, Deserialize)]
pub struct Pairing {
    version: u32,
    pub id: String,
    pub agent: String,
    /// When the code stops working, in milliseconds since 1970.
    code_ends_ms: i64,
    code_digest: String,
    token_digest: String,
    /// Absent until the person has confirmed.
    pub browser: Option<PairedBrowser>,
    #[serde(skip)]
    pub(crate) revoked: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PairedBrowser {
    pub name: String,
    pub(crate) secret_digest: String,
}

impl Pairing {
    /// Whether its code ran out unused.
    pub fn has_lapsed(&self) -> bool {
        self.browser.is_none() && Utc::now().timestamp_millis() >= self.code_ends_ms
    }
}

/// A new pairing's credentials, which cannot be had again.
#[derive(Serialize)]
pub struct Offer {
    pub id: String,
    pub code: String,
    pub token: String,
}

pub enum PairingStore {
    Stored(PathBuf),
    /// For browsers that end with this process.
    Passing(Mutex<HashMap<String, Pairing>>),
}

impl PairingStore {
    pub fn of(home: &Home) -> Self {
        Self::Stored(home.join("hub"))
    }

    pub fn offer(&self, agent: &str, lifetime: Duration) -> io::Result<Offer> {
        let id = random_id()[..ID_CHARS].to_owned();
        let (code, token) = (new_code(), format!("{id}.{}{}", random_id(), random_id()));
        self.put(&Pairing {
            version: VERSION,
            id: id.clone(),
            agent: shown_name(agent),
            code_ends_ms: Utc::now().timestamp_millis() + lifetime.as_millis() as i64,
            code_digest: digest(plain_code(&code)),
            token_digest: digest(&token),
            browser: None,
            revoked: false,
        })?;
        Ok(Offer { id, code, token })
    }

    /// Those that are not revoked, by agent.
    pub fn all(&self) -> Vec<Pairing> {
        let mut all: Vec<Pairing> = match self {
            Self::Stored(folder) => ids_in(folder, LIVE).iter().filter_map(|id| self.get(id)).collect(),
            Self::Passing(pairings) => lock(pairings).values().cloned().collect(),
        };
        all.retain(|pairing| !pairing.revoked);
        all.sort_by(|a, b| (&a.agent, &a.id).cmp(&(&b.agent, &b.id)));
        all
    }

    pub fn revoke(&self, Pairing { id, .. }: &Pairing) -> io::Result<()> {
        match self {
            Self::Stored(folder) => fs::rename(file(folder, id, LIVE), file(folder, id, REVOKED)),
            Self::Passing(pairings) => lock(pairings).remove(id).map(drop).ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    pub(crate) fn revoked(&self) -> Vec<String> {
        match self {
            Self::Stored(folder) => ids_in(folder, REVOKED),
            Self::Passing(_) => Vec::new(),
        }
    }

    /// `id` may be anything that a stranger sent.
    pub(crate) fn get(&self, id: &str) -> Option<Pairing> {
        match self {
            _ if id.len() != ID_CHARS || !id.bytes().all(|digit| digit.is_ascii_hexdigit()) => None,
            // A revocation stands even if the hub wrote the live file again at the same moment.
            Self::Stored(folder) => match read(&file(folder, id, REVOKED)) {
                Some(pairing) => Some(Pairing { revoked: true, ..pairing }),
                None => read(&file(folder, id, LIVE)),
            },
            Self::Passing(pairings) => lock(pairings).get(id).cloned(),
        }
    }

    pub(crate) fn put(&self, pairing: &Pairing) -> io::Result<()> {
        match self {
            Self::Stored(folder) => replace_private(&file(folder, &pairing.id, LIVE), &serde_json::to_vec(pairing)?)?,
            Self::Passing(pairings) => drop(lock(pairings).insert(pairing.id.clone(), pairing.clone())),
        }
        Ok(())
    }

    /// The pairing that a code can still complete.
    pub(crate) fn awaiting(&self, code: &str) -> Result<Pairing, Trouble> {
        let typed = digest(plain_code(code));
        match self.all().into_iter().find(|pairing| pairing.code_digest == typed) {
            None => Err(Trouble::WrongCode),
            Some(pairing) if pairing.browser.is_some() => Err(Trouble::UsedCode),
            Some(pairing) if pairing.has_lapsed() => Err(Trouble::ExpiredCode),
            Some(pairing) => Ok(pairing),
        }
    }

    /// The pairing that an agent's token belongs to.
    pub(crate) fn bearing(&self, token: &str) -> Result<Pairing, Trouble> {
        let named = token.split_once('.').and_then(|(id, _)| self.get(id));
        match named.filter(|pairing| matches(token, &pairing.token_digest)) {
            None => Err(Trouble::WrongCredential),
            Some(pairing) if pairing.revoked => Err(Trouble::Revoked),
            Some(pairing) if pairing.has_lapsed() => Err(Trouble::ExpiredCode),
            Some(pairing) => Ok(pairing),
        }
    }
}

fn file(folder: &Path, id: &str, ending: &str) -> PathBuf {
    folder.join(format!("{id}.{ending}"))
}

fn ids_in(folder: &Path, ending: &str) -> Vec<String> {
    let id = |path: &PathBuf| Some(path.file_name()?.to_str()?.strip_suffix(ending)?.strip_suffix('.')?.to_owned());
    entries(folder).iter().filter_map(id).collect()
}

/// A file that is damaged, or from a newer version, lets nobody in and is left as it is.
fn read(path: &Path) -> Option<Pairing> {
    let pairing = serde_json::from_slice::<Pairing>(&fs::read(path).ok()?).ok().filter(|it| it.version <= VERSION);
    if pairing.is_none() {
        log(format_args!("cannot read {}: it is damaged, or from a newer tabreins", path.display()));
    }
    pairing
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_revocation_stands_even_if_the_pairing_is_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let pairing_store = PairingStore::of(&Home::at(folder.path()));
        let offer = pairing_store.offer("Agent", CODE_LIFETIME).unwrap();
        let pairing = pairing_store.awaiting(&offer.code).unwrap();
        pairing_store.revoke(&pairing).unwrap();
        pairing_store.put(&pairing).unwrap();
        assert_eq!(pairing_store.bearing(&offer.token).err(), Some(Trouble::Revoked));
        assert_eq!((pairing_store.all().len(), pairing_store.revoked()), (0, vec![offer.id]));
    }

    #[test]
    fn a_code_that_ran_out_takes_its_token_with_it() {
        let pairing_store = PairingStore::Passing(Mutex::default());
        let offer = pairing_store.offer("Agent", Duration::ZERO).unwrap();
        assert_eq!(pairing_store.awaiting(&offer.code).err(), Some(Trouble::ExpiredCode));
        assert_eq!(pairing_store.bearing(&offer.token).err(), Some(Trouble::ExpiredCode));
    }
}
