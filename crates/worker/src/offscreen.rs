//! The extension's one hidden page. It keeps the worker running, and holds what a service worker cannot.

use futures::lock::Mutex;
use tabreins_webext::{Result, offscreen};

const PAGE: offscreen::Document = offscreen::Document {
    url: "offscreen.html",
    reasons: &["WORKERS", "AUDIO_PLAYBACK"],
    justification: "Runs the chat's tasks, turns pages into text and GIFs, plays a sound, and restarts the worker.",
};

/// The browser counts a page as open while it still loads.
static OPENING: Mutex<()> = Mutex::new(());

/// Ends once the page's scripts have run.
pub async fn open() -> Result<()> {
    let _turn = OPENING.lock().await;
    offscreen::ensure(PAGE).await
}
