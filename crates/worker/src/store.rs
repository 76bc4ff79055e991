//! Core's [`Store`], on the extension's IndexedDB, `storage.local` and `storage.session`.

use async_trait::async_trait;
use tabreins_core::store::{Lifetime, Store, StoreError};
use tabreins_webext::{
    Error,
    indexed_db::{self, KeyValues},
    storage::{local, session},
};
use wasm_bindgen_futures::spawn_local;

pub struct ExtensionStore {
    /// If the database would not open, each use of it says why.
    database: Result<KeyValues, Error>,
}

impl ExtensionStore {
    pub async fn open() -> Self {
        spawn_local(async {
            if let Err(error) = indexed_db::ask_to_persist().await {
                crate::warn(&format!("Stored rules and chats may be evicted when the disk is full: {error}"));
            }
        });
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
            Lifetime::Marker => local::get(key).await,
            Lifetime::Run => session::get(key).await,
        }
        .map_err(unavailable)
    }

    async fn set(&self, lifetime: Lifetime, key: &str, text: &str) -> Result<(), StoreError> {
        match lifetime {
            Lifetime::Durable => self.database()?.set(key, text).await,
            Lifetime::Marker => local::set(key, text).await,
            Lifetime::Run => session::set(key, text).await,
        }
        .map_err(unavailable)
    }

    async fn remove(&self, lifetime: Lifetime, key: &str) -> Result<(), StoreError> {
        match lifetime {
            Lifetime::Durable => self.database()?.remove(key).await,
            Lifetime::Marker => local::remove(key).await,
            Lifetime::Run => session::remove(key).await,
        }
        .map_err(unavailable)
    }
}

fn unavailable(error: Error) -> StoreError {
    StoreError::Unavailable(error.message)
}
