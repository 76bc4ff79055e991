//! What the release's panel stored, read by today's types. `tests/promises/` holds the samples.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    conversation::{ChatSummary, Conversation},
    settings::ChatSettings,
};

const STORED: &str = include_str!("../../../../tests/promises/recorded/stored.json");

/// Each plain value in `value`, with its JSON pointer.
fn leaves(value: &Value, at: String) -> Vec<(String, &Value)> {
    match value {
        Value::Object(members) => members.iter().flat_map(|(key, it)| leaves(it, format!("{at}/{key}"))).collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().flat_map(|(index, it)| leaves(it, format!("{at}/{index}"))).collect()
        }
        _ => vec![(at, value)],
    }
}

fn assert_kept_whole<T: Serialize + DeserializeOwned>(key: &str) {
    let samples: Value = serde_json::from_str(STORED).unwrap();
    let mut records = samples["browser"].as_object().unwrap().iter();
    let sample = &records.find(|(name, _)| name.starts_with(&format!("tabreins-chat/{key}"))).unwrap().1["value"];
    let opened = serde_json::to_value(T::deserialize(sample).unwrap()).unwrap();
    for (pointer, value) in leaves(sample, String::new()) {
        assert_eq!(opened.pointer(&pointer), Some(value), "{key}{pointer}");
    }
}

#[test]
fn the_releases_chats_and_settings_open_with_every_field() {
    assert_kept_whole::<ChatSettings>("settings");
    assert_kept_whole::<ChatSummary>("head");
    assert_kept_whole::<Conversation>("conversation");
}
