//! What outlives the worker. Every record carries a version, and one that cannot be read is kept for recovery.

use std::{cell::RefCell, collections::HashMap};

use async_trait::async_trait;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lifetime {
    /// Until the extension is removed.
    Durable,
    /// As long, but kept apart, so that it can tell that a durable record was lost. Content scripts can write there,
    /// so it must never hold data or widen access.
    Marker,
    /// Until the browser or the extension restarts.
    Run,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    #[error("The extension's storage failed: {0}")]
    Unavailable(String),
    #[error("The stored {key} cannot be read ({cause}). A copy is kept as {key}.damaged.")]
    Damaged { key: String, cause: String },
}

/// Text by key. Writes take effect in the order in which they are first polled.
#[async_trait(?Send)]
pub trait Store {
    async fn get(&self, lifetime: Lifetime, key: &str) -> Result<Option<String>, StoreError>;
    async fn set(&self, lifetime: Lifetime, key: &str, text: &str) -> Result<(), StoreError>;
    async fn remove(&self, lifetime: Lifetime, key: &str) -> Result<(), StoreError>;
}

/// A value with one place in the store. Raise `VERSION` when older code would misread it.
pub trait Record: Serialize + DeserializeOwned {
    const KEY: &'static str;
    const VERSION: u32;
    const LIFETIME: Lifetime;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    value: T,
}

impl dyn Store {
    /// `None` if it was never saved.
    pub async fn load<R: Record>(&self) -> Result<Option<R>, StoreError> {
        let Some(text) = self.get(R::LIFETIME, R::KEY).await? else { return Ok(None) };
        match decode(&text) {
            Ok(record) => Ok(Some(record)),
            Err(cause) => {
                self.set(Lifetime::Durable, &format!("{}.damaged", R::KEY), &text).await?;
                Err(StoreError::Damaged { key: R::KEY.into(), cause })
            }
        }
    }

    /// The record is encoded at once, so the future does not borrow it.
    pub fn save<'a, R: Record>(&'a self, record: &R) -> impl Future<Output = Result<(), StoreError>> + use<'a, R> {
        let text = serde_json::to_string(&Versioned { version: R::VERSION, value: record });
        async move {
            let text = text.map_err(|error| StoreError::Unavailable(error.to_string()))?;
            self.set(R::LIFETIME, R::KEY, &text).await
        }
    }
}

fn decode<R: Record>(text: &str) -> Result<R, String> {
    let stored: Versioned<&serde_json::value::RawValue> = serde_json::from_str(text).map_err(|e| e.to_string())?;
    if stored.version > R::VERSION {
        return Err(format!("it has version {}, and this extension knows {}", stored.version, R::VERSION));
    }
    serde_json::from_str(stored.value.get()).map_err(|error| error.to_string())
}

/// A store that lasts as long as the value does.
#[derive(Default)]
pub struct MemoryStore(RefCell<HashMap<(Lifetime, String), String>>);

impl MemoryStore {
    /// Forgets what a reload of the extension would.
    pub fn end_run(&self) {
        self.0.borrow_mut().retain(|(lifetime, _), _| *lifetime != Lifetime::Run);
    }
}

#[async_trait(?Send)]
impl Store for MemoryStore {
    async fn get(&self, lifetime: Lifetime, key: &str) -> Result<Option<String>, StoreError> {
        Ok(self.0.borrow().get(&(lifetime, key.into())).cloned())
    }

    async fn set(&self, lifetime: Lifetime, key: &str, text: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().insert((lifetime, key.into()), text.into());
        Ok(())
    }

    async fn remove(&self, lifetime: Lifetime, key: &str) -> Result<(), StoreError> {
        self.0.borrow_mut().remove(&(lifetime, key.into()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Count(u32);

    impl Record for Count {
        const KEY: &'static str = "count";
        const VERSION: u32 = 2;
        const LIFETIME: Lifetime = Lifetime::Durable;
    }

    fn ready<T>(future: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
        future.now_or_never().unwrap()
    }

    #[test]
    fn a_record_is_absent_until_saved() {
        let store: &dyn Store = &MemoryStore::default();
        assert_eq!(ready(store.load::<Count>()), Ok(None));
        ready(store.save(&Count(3))).unwrap();
        assert_eq!(ready(store.load()), Ok(Some(Count(3))));
    }

    #[test]
    fn a_damaged_or_newer_record_is_refused_and_kept() {
        for text in [r#"{"version":2,"val"#, r#"{"version":2,"value":"three"}"#, r#"{"version":3,"value":3}"#] {
            let store: &dyn Store = &MemoryStore::default();
            ready(store.set(Lifetime::Durable, "count", text)).unwrap();
            assert!(matches!(ready(store.load::<Count>()), Err(StoreError::Damaged { .. })));
            assert_eq!(ready(store.get(Lifetime::Durable, "count.damaged")), Ok(Some(text.into())));
        }
    }
}
