//! What the panel keeps: settings, saved prompts and conversations. All of it is in the extension's IndexedDB, which
//! content scripts cannot reach.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sycamore::prelude::*;
use tabreins_chat::{
    conversation::{ChatSummary, Conversation},
    settings::ChatSettings,
};
use tabreins_protocol::{
    chat::{DATABASE as OWN, SETTINGS_KEY as SETTINGS, Task},
    prompts::{self, Prompts},
};
use tabreins_webext::{
    Error, Result,
    i18n::{message, text},
    indexed_db::KeyValues,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::to_worker;

/// The worker's database, from which it offers the prompts to agents.
pub const SHARED: &str = "tabreins";
const HEAD: &str = "head:";
const BODY: &str = "conversation:";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    value: T,
}

#[derive(Clone, Copy)]
pub struct Library {
    pub settings: Signal<ChatSettings>,
    pub prompts: Signal<Prompts>,
    /// Newest first.
    pub heads: Signal<Vec<ChatSummary>>,
    pub is_loaded: Signal<bool>,
    /// What the person should know of the last thing that they asked for.
    pub problem: Signal<String>,
}

impl Library {
    pub fn open() -> Self {
        let (settings, prompts, heads, is_loaded, problem) = Default::default();
        let library = Self { settings, prompts, heads, is_loaded, problem };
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
        self.settings.set(self.told(load(OWN, SETTINGS).await).flatten().unwrap_or_default());
        self.prompts.set(self.told(load(SHARED, prompts::STORE_KEY).await).flatten().unwrap_or_default());
        let keys = self.told(async { KeyValues::open(OWN).await?.keys().await }.await);
        let mut heads: Vec<ChatSummary> = Vec::new();
        for key in keys.iter().flatten().filter(|key| key.starts_with(HEAD) && !key.ends_with(".damaged")) {
            heads.extend(self.told(load::<ChatSummary>(OWN, key).await).flatten());
        }
        heads.sort_by_key(|head| std::cmp::Reverse(head.updated_ms));
        self.heads.set(heads);
        self.is_loaded.set(true);
    }

    pub fn change_settings(self, change: impl FnOnce(&mut ChatSettings) + 'static) {
        spawn_local(async move {
            self.change(OWN, SETTINGS, self.settings, change).await;
            to_worker::send_off(String::new(), Task::NoteSettings);
        });
    }

    pub fn change_prompts(self, change: impl FnOnce(&mut Prompts) + 'static) {
        spawn_local(self.change(SHARED, prompts::STORE_KEY, self.prompts, change));
    }

    /// A change shows only once it is stored.
    async fn change<T: Clone + Serialize>(
        self,
        database: &str,
        key: &str,
        shown: Signal<T>,
        change: impl FnOnce(&mut T),
    ) {
        let mut value = shown.get_clone_untracked();
        change(&mut value);
        if self.told(save(database, key, &value).await).is_some() {
            shown.set(value);
        }
    }

    pub async fn conversation(self, id: &str) -> Option<Conversation> {
        self.told(load(OWN, &format!("{BODY}{id}")).await).flatten()
    }

    /// The conversation is encoded at once, so the future does not borrow it.
    pub fn keep(self, conversation: &Conversation) -> impl Future<Output = ()> + use<> {
        let id = &conversation.head.id;
        let body = save(OWN, &format!("{BODY}{id}"), conversation);
        let head = save(OWN, &format!("{HEAD}{id}"), &conversation.head);
        async move {
            self.told(body.await.and(head.await));
        }
    }

    pub async fn delete(self, id: &str) {
        let deleting = async {
            let database = KeyValues::open(OWN).await?;
            for key in [format!("{BODY}{id}"), format!("{BODY}{id}.damaged"), format!("{HEAD}{id}")] {
                database.remove(&key).await?;
            }
            Ok(())
        };
        self.told(deleting.await);
        self.refresh().await;
    }

    pub fn told<T>(self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.problem.set(message("chatStorageFailed", &[&error.message]))).ok()
    }
}

/// A record that cannot be read is copied aside, so that the next save does not destroy it.
pub async fn load<T: DeserializeOwned>(database: &str, key: &str) -> Result<Option<T>> {
    let database = KeyValues::open(database).await?;
    let Some(json) = database.get(key).await? else { return Ok(None) };
    let cause = match serde_json::from_str::<Stored<T>>(&json) {
        Ok(stored) if stored.version <= VERSION => return Ok(Some(stored.value)),
        Ok(_) => text("importNewer"),
        // The parser's own message could quote a key.
        Err(_) => text("chatDamaged"),
    };
    database.set(&format!("{key}.damaged"), &json).await?;
    Err(Error::new(format!("{key}: {cause}")))
}

fn save<T: Serialize>(database: &str, key: &str, value: &T) -> impl Future<Output = Result<()>> + use<T> {
    let json =
        serde_json::to_string(&Stored { version: VERSION, value }).map_err(|cause| Error::new(cause.to_string()));
    let (database, key) = (database.to_owned(), key.to_owned());
    async move { KeyValues::open(&database).await?.set(&key, &json?).await }
}
