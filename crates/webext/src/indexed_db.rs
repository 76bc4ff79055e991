//! Text by key in the extension's IndexedDB, which survives updates and which content scripts cannot reach.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransactionMode};

use crate::{Error, Result, api::property};

const SCHEMA_VERSION: u32 = 1;
const TABLE: &str = "records";

/// Closes when it is dropped.
pub struct KeyValues(IdbDatabase);

impl KeyValues {
    pub async fn open(name: &str) -> Result<Self> {
        let factory: IdbFactory = property(&js_sys::global(), "indexedDB").unchecked_into();
        let request = factory.open_with_u32(name, SCHEMA_VERSION)?;
        let opening = request.clone();
        let create_table = Closure::<dyn Fn() -> std::result::Result<(), JsValue>>::new(move || {
            opening.result()?.unchecked_into::<IdbDatabase>().create_object_store(TABLE).map(drop)
        });
        request.set_onupgradeneeded(Some(create_table.as_ref().unchecked_ref()));
        Ok(Self(answer(&request).await?.unchecked_into()))
    }

    pub async fn get(&self, key: &str) -> Result<Option<String>> {
        let table = self.0.transaction_with_str(TABLE)?.object_store(TABLE)?;
        match answer(&table.get(&key.into())?).await? {
            absent if absent.is_undefined() => Ok(None),
            value => value.as_string().map(Some).ok_or_else(|| Error::new(format!("{key} does not hold text."))),
        }
    }

    pub async fn keys(&self) -> Result<Vec<String>> {
        let table = self.0.transaction_with_str(TABLE)?.object_store(TABLE)?;
        crate::convert::from_js(answer(&table.get_all_keys()?).await?)
    }

    pub async fn set(&self, key: &str, value: &str) -> Result<()> {
        self.write(|table| table.put_with_key(&value.into(), &key.into())).await
    }

    pub async fn remove(&self, key: &str) -> Result<()> {
        self.write(|table| table.delete(&key.into())).await
    }

    /// Waits for the commit, since a request can succeed in a transaction that then fails.
    async fn write(
        &self,
        change: impl FnOnce(&IdbObjectStore) -> std::result::Result<IdbRequest, JsValue>,
    ) -> Result<()> {
        let transaction = self.0.transaction_with_str_and_mode(TABLE, IdbTransactionMode::Readwrite)?;
        change(&transaction.object_store(TABLE)?)?;
        let ended = Promise::new(&mut |resolve, reject| {
            transaction.set_oncomplete(Some(&resolve));
            transaction.set_onabort(Some(&reject));
        });
        JsFuture::from(ended).await.map(drop).map_err(|_| property(&transaction, "error").into())
    }
}

impl Drop for KeyValues {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Asks the browser never to evict the databases. Firefox grants that, unasked, to an extension with
/// `unlimitedStorage`. A service worker cannot ask, and in Chromium that permission is itself enough.
pub async fn ask_to_persist() -> Result<()> {
    let storage = property(&property(&js_sys::global(), "navigator"), "storage");
    let Ok(persist) = property(&storage, "persist").dyn_into::<Function>() else { return Ok(()) };
    let granted = JsFuture::from(Promise::resolve(&persist.call0(&storage)?)).await?;
    granted.is_truthy().then_some(()).ok_or_else(|| Error::new("The browser refused."))
}

async fn answer(request: &IdbRequest) -> Result<JsValue> {
    let ended = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    JsFuture::from(ended).await.map_err(|_| property(request, "error"))?;
    Ok(request.result()?)
}
