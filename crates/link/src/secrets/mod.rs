//! Secrets. A user-only file lists their names and sites; values go to the system's keychain, or to that file where
//! there is none.

mod keychain;
pub mod totp;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    SitePattern,
    wire::{LookupFailure, StoredSecret},
};

use crate::home::{self, Home};

/// Version 1 has no seeds. A release that knows only that would type a seed as it is.
const VERSION: u32 = 2;
const FILE: &str = "secrets.json";

#[derive(Default, Serialize, Deserialize)]
struct SecretIndex {
    version: u32,
    secrets: BTreeMap<String, ListedSecret>,
}

#[derive(Serialize, Deserialize)]
struct ListedSecret {
    sites: Vec<SitePattern>,
    /// Absent when the keychain holds it.
    value: Option<String>,
    /// The value is the seed of one-time codes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    totp: bool,
}

impl ListedSecret {
    fn place(&self) -> SecretPlace {
        if self.value.is_some() { SecretPlace::File } else { SecretPlace::Keychain }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SecretPlace {
    Keychain,
    File,
}

pub struct Secrets<'a>(pub &'a Home);

impl Secrets<'_> {
    pub fn set(&self, name: &str, secret: StoredSecret, totp: bool) -> Result<SecretPlace> {
        let _lock = self.lock()?;
        let mut index = self.load()?;
        // Names match in any case, so a new spelling takes the place of the old one.
        let name = find(&index, name).unwrap_or_else(|| name.to_owned());
        let stored =
            keychain::store(&self.account(&name), &secret.value).context("the system keychain refused the secret")?;
        let value = (!stored).then_some(secret.value);
        let listed = ListedSecret { sites: secret.sites, value, totp };
        let place = listed.place();
        index.secrets.insert(name, listed);
        self.save(index)?;
        Ok(place)
    }

    pub fn get(&self, name: &str) -> Result<Option<StoredSecret>, LookupFailure> {
        let failure = |error: anyhow::Error, sites| LookupFailure { cause: format!("{error:#}"), sites };
        let mut index = self.load().map_err(|error| failure(error, Vec::new()))?;
        let Some((name, ListedSecret { sites, value, totp })) =
            find(&index, name).and_then(|name| index.secrets.remove_entry(&name))
        else {
            return Ok(None);
        };
        let value = value.map_or_else(|| keychain::fetch(&self.account(&name)), Ok);
        match value.and_then(|value| if totp { totp::current_code(&value) } else { Ok(value) }) {
            Ok(value) => Ok(Some(StoredSecret { value, sites })),
            Err(error) => Err(failure(error, sites)),
        }
    }

    pub fn list(&self) -> Result<Vec<(String, Vec<SitePattern>, SecretPlace)>> {
        Ok(self
            .load()?
            .secrets
            .into_iter()
            .map(|(name, listed)| (name, listed.sites.clone(), listed.place()))
            .collect())
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let _lock = self.lock()?;
        let mut index = self.load()?;
        let name =
            find(&index, name).with_context(|| format!("no secret is named {name:?}. See `tabreins secret list`."))?;
        if index.secrets.remove(&name).is_some_and(|listed| listed.place() == SecretPlace::Keychain) {
            keychain::forget(&self.account(&name)).context("the system keychain kept the secret")?;
        }
        self.save(index)
    }

    /// Each home has its own entries, as it has its own files.
    fn account(&self, name: &str) -> String {
        format!("{name} in {}", self.0.path().display())
    }

    fn lock(&self) -> Result<File> {
        home::create_private_folder(self.0.path())?;
        let file = home::private_file().append(true).read(true).open(self.0.join("secrets.lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn load(&self) -> Result<SecretIndex> {
        let path = self.0.join(FILE);
        let content = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(SecretIndex::default()),
            content => content.with_context(|| format!("could not read {}", path.display()))?,
        };
        // serde's own message could quote a value.
        let index: SecretIndex = serde_json::from_slice(&content).map_err(|error| {
            anyhow::anyhow!("{} is damaged at line {}. Fix it, or move it away.", path.display(), error.line())
        })?;
        ensure!(index.version <= VERSION, "{} was written by a newer tabreins. Update this one.", path.display());
        Ok(index)
    }

    fn save(&self, index: SecretIndex) -> Result<()> {
        let version = if index.secrets.values().any(|listed| listed.totp) { VERSION } else { 1 };
        let content = serde_json::to_vec_pretty(&SecretIndex { version, ..index })?;
        Ok(home::replace_private(&self.0.join(FILE), &content)?)
    }
}

fn find(index: &SecretIndex, name: &str) -> Option<String> {
    index.secrets.keys().find(|known| known.eq_ignore_ascii_case(name.trim())).cloned()
}
