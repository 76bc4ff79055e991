//! The chats in the store. Writes keep their order, and one that still waits gives way to the next of its key.

use std::{cell::RefCell, collections::VecDeque};

use futures::lock::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tabreins_chat::conversation::ChatSummary;
use tabreins_protocol::chat::DATABASE;
use tabreins_webext::indexed_db::KeyValues;
use wasm_bindgen_futures::spawn_local;

use super::{messages::News, tell};
use crate::store::{DAMAGED, Format, StoreError};

pub const HEAD: Format = Format { database: DATABASE, key: "head:", version: 1 };
pub const CONVERSATION: Format = Format { database: DATABASE, key: "conversation:", version: 2 };
pub const DRAFT: Format = Format { database: DATABASE, key: "draft:", version: 1 };
pub const TURN: Format = Format { database: DATABASE, key: "turn:", version: 1 };
/// An attached file's content, by its chat and its name.
pub const FILE: Format = Format { database: DATABASE, key: "file:", version: 1 };

/// It is stored for as long as a turn lasts, so one that is found tells of a turn that was cut short.
#[derive(Serialize, Deserialize)]
pub struct OpenTurn {
    /// The reply so far.
    pub writing: String,
    /// How many entries came before it.
    pub after: usize,
}

thread_local! {
    /// Keys, each with its JSON or with none to remove it.
    static WAITING: RefCell<VecDeque<(String, Option<String>)>> = RefCell::default();
}
static WRITING: Mutex<()> = Mutex::new(());

pub fn put(format: Format, id: &str, value: &impl Serialize) {
    told(format.encode(value)).into_iter().for_each(|json| queue(format.key_of(id), Some(json)));
}

pub fn remove(format: Format, id: &str) {
    queue(format.key_of(id), None);
}

fn queue(key: String, json: Option<String>) {
    WAITING.with_borrow_mut(|waiting| {
        waiting.retain(|(other, _)| *other != key);
        waiting.push_back((key, json));
    });
    spawn_local(written());
}

/// Ends once all that was put or removed so far is in the store.
pub async fn written() {
    let _turn = WRITING.lock().await;
    // A reply that streams in keeps adding to the queue.
    for _ in 0..WAITING.with_borrow(VecDeque::len) {
        let Some((key, json)) = WAITING.with_borrow_mut(VecDeque::pop_front) else { break };
        told(write(&key, json).await);
    }
}

async fn write(key: &str, json: Option<String>) -> Result<(), StoreError> {
    let database = KeyValues::open(DATABASE).await?;
    Ok(match json {
        Some(json) => database.set(key, &json).await,
        None => database.remove(key).await,
    }?)
}

pub async fn load<T: DeserializeOwned>(format: Format, id: &str) -> Result<Option<T>, StoreError> {
    written().await;
    format.load(id).await
}

pub async fn heads() -> Vec<ChatSummary> {
    let mut heads = Vec::new();
    for id in keys().await.iter().filter(|key| !key.ends_with(DAMAGED)).filter_map(|key| key.strip_prefix(HEAD.key)) {
        heads.extend(told(HEAD.load::<ChatSummary>(id).await).flatten());
    }
    heads
}

/// Removes every record of the chat, with their damaged copies.
pub async fn remove_all_of(chat: &str) {
    let is_own = |key: &String| key.split(':').nth(1).is_some_and(|id| id.trim_end_matches(DAMAGED) == chat);
    keys().await.into_iter().filter(is_own).for_each(|key| queue(key, None));
    written().await;
}

async fn keys() -> Vec<String> {
    written().await;
    told(async { Ok(KeyValues::open(DATABASE).await?.keys().await?) }.await).unwrap_or_default()
}

pub fn told<T>(result: Result<T, StoreError>) -> Option<T> {
    result.map_err(|error| tell(&News::StoreFailed(error))).ok()
}
