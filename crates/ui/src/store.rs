//! Records with a version in the extension's IndexedDB, which content scripts cannot reach.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabreins_webext::{Error, i18n::text, indexed_db::KeyValues};

/// The worker's database, from which it offers the prompts to agents.
pub const SHARED: &str = "tabreins";
/// Ends the key of a record's unreadable copy.
pub const DAMAGED: &str = ".damaged";

/// One kind of record. Those of its earlier versions are read as they are, since it has only gained fields and values.
#[derive(Clone, Copy)]
pub struct Format {
    pub database: &'static str,
    /// The key, or how the keys start.
    pub key: &'static str,
    pub version: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    value: T,
}

/// It has no wording of its own, because the runner cannot reach the locales.
#[derive(Serialize, Deserialize)]
pub enum StoreError {
    Failed(String),
    Damaged { key: String },
    Newer { key: String },
}

impl From<Error> for StoreError {
    fn from(error: Error) -> Self {
        Self::Failed(error.message)
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Error::new(match error {
            StoreError::Failed(cause) => cause,
            StoreError::Damaged { key } => format!("{key}: {}", text("chatDamaged")),
            StoreError::Newer { key } => format!("{key}: {}", text("importNewer")),
        })
    }
}

impl Format {
    pub fn key_of(self, id: &str) -> String {
        format!("{}{id}", self.key)
    }

    /// A record that cannot be read is copied aside, so that the next save does not destroy it.
    pub async fn load<T: DeserializeOwned>(self, id: &str) -> Result<Option<T>, StoreError> {
        let (database, key) = (KeyValues::open(self.database).await?, self.key_of(id));
        let Some(json) = database.get(&key).await? else { return Ok(None) };
        let aside = format!("{key}{DAMAGED}");
        let error = match serde_json::from_str::<Stored<T>>(&json) {
            Ok(stored) if stored.version <= self.version => return Ok(Some(stored.value)),
            Ok(_) => StoreError::Newer { key },
            // The parser's own message could quote a key.
            Err(_) => StoreError::Damaged { key },
        };
        database.set(&aside, &json).await?;
        Err(error)
    }

    pub fn encode(self, value: &impl Serialize) -> Result<String, StoreError> {
        serde_json::to_string(&Stored { version: self.version, value })
            .map_err(|cause| StoreError::Failed(cause.to_string()))
    }

    /// For a kind of which there is one.
    pub async fn save(self, value: &impl Serialize) -> Result<(), StoreError> {
        Ok(KeyValues::open(self.database).await?.set(self.key, &self.encode(value)?).await?)
    }
}
