//! What the release stored and said, read by today's types. `tests/promises/` holds the samples.

use serde_json::Value;
use tabreins_protocol::{prompts::Prompts, settings::Settings};

use super::*;
use crate::{gate::rulebook::SavedRules, sessions::Ledger, store::Record};

const STORED: &str = include_str!("../../../../../tests/promises/recorded/stored.json");
const DECLARED: &str = include_str!("../../../../../tests/promises/recorded/declared.json");

/// A later version may add members, and nothing else.
fn keeps(earlier: &Value, later: &Value) -> bool {
    match (earlier, later) {
        (Value::Object(members), _) => members.iter().all(|(key, it)| later.get(key).is_some_and(|now| keeps(it, now))),
        (Value::Array(items), Value::Array(now)) => {
            items.len() == now.len() && items.iter().zip(now).all(|(item, now)| keeps(item, now))
        }
        _ => earlier == later,
    }
}

fn assert_kept_whole<R: Record>() {
    let samples: Value = serde_json::from_str(&STORED.replace(":SITE", ":8080")).unwrap();
    let sample = &samples["browser"][format!("tabreins/{}", R::KEY)];
    let store: &dyn Store = &crate::store::MemoryStore::default();
    block_on(store.set(R::LIFETIME, R::KEY, &sample.to_string())).unwrap();
    let opened = serde_json::to_value(block_on(store.load::<R>()).unwrap().unwrap()).unwrap();
    assert!(keeps(&sample["value"], &opened), "{} was {sample}, and opens as {opened}", R::KEY);
}

#[test]
fn the_releases_records_open_with_every_field() {
    assert_kept_whole::<SavedRules>();
    assert_kept_whole::<BrowserRun>();
    assert_kept_whole::<WebApps>();
    assert_kept_whole::<Ledger>();
    assert_kept_whole::<Settings>();
    assert_kept_whole::<Prompts>();
}

#[test]
fn the_releases_error_codes_keep_their_names() {
    let codes = &serde_json::from_str::<Value>(DECLARED).unwrap()["errors"]["codes"];
    let known: Vec<ErrorCode> = serde_json::from_value(codes.clone()).unwrap();
    assert_eq!((known.len(), &serde_json::to_value(known).unwrap()), (29, codes));
}
