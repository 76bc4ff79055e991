//! The settings and the saved prompts, as the panel and the first-run page read and change them.

use serde::{Serialize, de::DeserializeOwned};
use sycamore::prelude::*;
use tabreins_chat::settings::ChatSettings;
use tabreins_protocol::{
    chat::{DATABASE, SETTINGS_KEY, Task},
    prompts::{self, Prompts},
};
use tabreins_webext::{Result, i18n::message};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::{
    runner::to_worker,
    store::{Format, SHARED, StoreError},
};

const SETTINGS: Format = Format { database: DATABASE, key: SETTINGS_KEY, version: 2 };
const PROMPTS: Format = Format { database: SHARED, key: prompts::STORE_KEY, version: 1 };

/// Changes are made one at a time, so that each starts from what the last one stored.
static CHANGING: futures::lock::Mutex<()> = futures::lock::Mutex::new(());

#[derive(Clone, Copy)]
pub struct Library {
    pub settings: Signal<ChatSettings>,
    pub prompts: Signal<Prompts>,
    pub is_loaded: Signal<bool>,
    /// What the person should know of the last thing that they asked for.
    pub problem: Signal<String>,
}

impl Library {
    pub fn open() -> Self {
        let (settings, prompts, is_loaded, problem) = Default::default();
        let library = Self { settings, prompts, is_loaded, problem };
        library.refresh_soon();
        // Another window's panel may have changed things meanwhile.
        let on_focus = Closure::<dyn Fn()>::new(move || library.refresh_soon()).into_js_value();
        window().set_onfocus(Some(on_focus.unchecked_ref()));
        library
    }

    /// One part of the settings. It changes only when that part does, so a refresh never resets a form.
    pub fn watch<T: PartialEq>(self, part: impl Fn(&ChatSettings) -> T + 'static) -> ReadSignal<T> {
        create_selector(move || self.settings.with(&part))
    }

    pub fn refresh_soon(self) {
        spawn_local(self.refresh());
    }

    pub async fn refresh(self) {
        let _turn = CHANGING.lock().await;
        self.settings.set(self.told(SETTINGS.load("").await.map_err(Into::into)).flatten().unwrap_or_default());
        self.prompts.set(self.told(PROMPTS.load("").await.map_err(Into::into)).flatten().unwrap_or_default());
        self.is_loaded.set(true);
    }

    pub fn change_settings(self, change: impl FnOnce(&mut ChatSettings) + 'static) {
        spawn_local(async move {
            self.change(SETTINGS, self.settings, change).await;
            to_worker::send_off("", Task::NoteSettings);
        });
    }

    /// Answers whether the change was stored.
    pub async fn change_prompts(self, change: impl FnOnce(&mut Prompts)) -> bool {
        self.change(PROMPTS, self.prompts, change).await
    }

    /// It starts from the store, which another window may have changed, and shows only once it is stored.
    async fn change<T>(self, format: Format, shown: Signal<T>, change: impl FnOnce(&mut T)) -> bool
    where
        T: Default + Serialize + DeserializeOwned,
    {
        let _turn = CHANGING.lock().await;
        let changing = async {
            let mut value = match format.load("").await {
                Err(failed @ StoreError::Failed(_)) => return Err(failed.into()),
                // One that cannot be read has been copied aside.
                loaded => loaded.ok().flatten().unwrap_or_default(),
            };
            change(&mut value);
            format.save(&value).await?;
            Ok(value)
        };
        self.told(changing.await).map(|value| shown.set(value)).is_some()
    }

    pub fn told<T>(self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.problem.set(message("chatStorageFailed", &[&error.message]))).ok()
    }
}
