//! A stopped worker takes the native host with it, and agents cannot reach the browser to start either again. So a
//! hidden page holds a port to the worker and reconnects when it breaks, which starts the worker at once.

use tabreins_webext::{Listener, runtime};
use wasm_bindgen_futures::spawn_local;

/// Holds the page's port.
pub fn listen() -> Listener {
    runtime::on_connect("waker", |port, mut inbox| {
        spawn_local(async move {
            while inbox.next_raw().await.is_ok() {}
            drop(port);
        });
    })
}

/// Without the page, the next alarm starts the worker instead. Firefox keeps its event page while the host is connected.
pub async fn post() {
    if tabreins_webext::exists("offscreen")
        && let Err(error) = crate::offscreen::open().await
    {
        crate::warn(&format!("The waker page did not open: {error}"));
    }
}
