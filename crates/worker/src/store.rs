//! Core's [`Store`], on the extension's IndexedDB and `storage.session`.

use async_trait::async_trait;
use tabreins_core::store::{Lifetime, Store, StoreError};
use tabreins_webext::{Error, indexed_db::KeyValues, storage::session};

pub struct ExtensionStore {
    /// If the database would not open, each use of it says why.
    database: Result<KeyValues, Error>,
}

impl ExtensionStore {
    pub async fn open() -> Self {
        Self { database: KeyValues::open("tabreins").await }
    }

    fn database(&self) -> Result<&KeyValues, StoreError> {
        self.database.as_ref().map_err(|error| unavailable(error.clone()))
    }
}

#[async_trait(?Send)]
impl Store for ExtensionStore {
    async fn get(&self, lifetime: Lifetime, key: &str) -> Result<Option<String>, StoreError> {
        match lifetime {
            Lifetime::Durable => self.database()?.get(key).await,
            Lifetime::Run => session::get(key).await,
        }
        .map_err(unavailable)
    }

    async fn set(&self, lifetime: Lifetime, key: &str, text: &str) -> Result<(), StoreError> {
        match lifetime {
            Lifetime::Durable => self.database()?.set(key, text).await,
            Lifetime::Run => session::set(key, text).await,
        }
        .map_err(unavailable)
    }

    async fn remove(&self, lifetime: Lifetime, key: &str) -> Result<(), StoreError> {
        match lifetime {
            Lifetime::Durable => self.database()?.remove(key).await,
            Lifetime::Run => session::remove(key).await,
        }
        .map_err(unavailable)
    }
}

fn unavailable(error: Error) -> StoreError {
    StoreError::Unavailable(error.message)
}
