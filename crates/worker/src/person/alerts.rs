//! A sound and a notification, each unless the person has turned it off.

use serde_json::json;
use tabreins_protocol::{chat::Occasion, settings::Alerts};
use tabreins_webext::{
    Result,
    convert::to_js,
    exists, i18n,
    notifications::{self, Notification},
    run, runtime,
};
use wasm_bindgen::prelude::*;

use super::warn_if_failed;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = playChime)]
    fn play_chime(occasion: &JsValue) -> std::result::Result<(), JsValue>;
}

pub(super) async fn of_chat(wanted: Alerts, occasion: Occasion, message: &str) {
    let title = i18n::text(if occasion == Occasion::Finished { "alertFinished" } else { "alertNeedsYou" });
    raise(wanted, occasion, "chat", &title, message).await;
}

/// The notification replaces any other with this `id`.
pub(super) async fn raise(wanted: Alerts, occasion: Occasion, id: &str, title: &str, message: &str) {
    if wanted.notification {
        warn_if_failed("show a notification", notify(id, title, message).await);
    }
    if wanted.sound {
        warn_if_failed("play a sound", chime(occasion).await);
    }
}

async fn notify(id: &str, title: &str, message: &str) -> Result<()> {
    notifications::create(id, Notification { icon_url: &runtime::url("icons/128.png")?, title, message }).await
}

/// A service worker has no audio. Firefox's event page has, and runs `chime.js` itself.
async fn chime(occasion: Occasion) -> Result<()> {
    if !exists("offscreen") {
        return Ok(play_chime(&to_js(&occasion)?)?);
    }
    crate::offscreen::open().await?;
    run("runtime.sendMessage", (json!({"chime": occasion}),)).await
}
