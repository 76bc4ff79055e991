//! `chrome.storage`.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Listener, Result, call, run};

/// Outlives the worker, but not a reload of the extension or the browser.
pub mod session {
    use super::*;

    pub async fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
        let mut found: BTreeMap<String, T> = call("storage.session.get", (key,)).await?;
        Ok(found.remove(key))
    }

    pub async fn set(key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        run("storage.session.set", (BTreeMap::from([(key, value)]),)).await
    }

    pub async fn remove(key: &str) -> Result<()> {
        run("storage.session.remove", (key,)).await
    }
}

/// Outlives the browser, apart from IndexedDB. Content scripts can read it and write to it.
pub mod local {
    use super::*;

    pub async fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
        let mut found: BTreeMap<String, T> = call("storage.local.get", (key,)).await?;
        Ok(found.remove(key))
    }

    pub async fn set(key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        run("storage.local.set", (BTreeMap::from([(key, value)]),)).await
    }

    pub async fn remove(key: &str) -> Result<()> {
        run("storage.local.remove", (key,)).await
    }
}

/// The administrator's policy.
pub mod managed {
    use super::*;

    /// How Firefox says that there is no policy.
    const NONE_SET: &str = "Managed storage manifest not found";

    pub async fn get<T: DeserializeOwned + Default>() -> Result<T> {
        let policy = call("storage.managed.get", ()).await;
        policy.or_else(|error| if error.message == NONE_SET { Ok(T::default()) } else { Err(error) })
    }

    pub fn on_changed(handle: impl Fn() + 'static) -> Listener {
        Listener::new("storage.managed.onChanged", move |_| handle())
    }
}
