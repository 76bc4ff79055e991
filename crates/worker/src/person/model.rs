//! Whether the chat has a model, which makes the extension useful without a native host.

use serde::{Deserialize, de::IgnoredAny};
use tabreins_protocol::chat::{DATABASE, SETTINGS_KEY};
use tabreins_webext::{indexed_db::KeyValues, without_origin};

use super::PersonUi;

#[derive(Deserialize)]
struct Stored {
    value: ModelSettings,
}

#[derive(Deserialize)]
struct ModelSettings {
    provider: Option<IgnoredAny>,
}

impl PersonUi {
    pub(super) async fn look_for_model(&self) {
        let has_model = Some(provider().await.is_some());
        if has_model == Some(true)
            && let Err(error) = without_origin::install_rule().await
        {
            crate::warn(&format!("The browser took no rule for the chat's requests: {error}"));
        }
        if self.chat_has_model.replace(has_model) != has_model {
            self.changed();
        }
    }
}

async fn provider() -> Option<IgnoredAny> {
    let json = KeyValues::open(DATABASE).await.ok()?.get(SETTINGS_KEY).await.ok()??;
    serde_json::from_str::<Stored>(&json).ok()?.value.provider
}
