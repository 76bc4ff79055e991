//! Our end of the worker's chat door.

use gloo_timers::{callback::Interval, future::TimeoutFuture};
use tabreins_protocol::chat::{ChatRequest, ChatResponse, PORT_NAME, Task};
use tabreins_webext::{Inbox, Port, runtime};
use wasm_bindgen_futures::spawn_local;

/// The browser stops a worker that has heard nothing for half a minute, as while the person thinks about a question.
pub const NUDGE_MS: u32 = 15_000;
pub const RECONNECT_MS: u32 = 250;

/// `None` if the worker ended after it was asked and before it answered. Dropping the future cancels the task.
pub async fn send(conversation: &str, task: Task) -> Option<ChatResponse> {
    let request = serde_json::to_string(&ChatRequest { conversation: conversation.into(), task }).ok()?;
    let (port, mut inbox) = reach_worker().await;
    port.post(&request).ok()?;
    // This fails only once the port has closed, which the inbox tells.
    let _nudging = Interval::new(NUDGE_MS, move || drop(port.post(&"")));
    next(&mut inbox).await
}

/// For a task that only waits, and so can be put to each new worker.
pub async fn wait_for(conversation: &str, task: fn() -> Task) {
    while send(conversation, task()).await.is_none() {}
}

/// For a task whose answer changes nothing.
pub fn send_off(conversation: &str, task: Task) {
    let conversation = conversation.to_owned();
    spawn_local(async move { drop(send(&conversation, task).await) });
}

/// A worker that is ending may take a port and never speak. Nothing has been asked of it then.
async fn reach_worker() -> (Port, Inbox) {
    loop {
        if let Ok((port, mut inbox)) = runtime::connect(PORT_NAME)
            && next(&mut inbox).await.is_some()
        {
            return (port, inbox);
        }
        TimeoutFuture::new(RECONNECT_MS).await;
    }
}

async fn next(inbox: &mut Inbox) -> Option<ChatResponse> {
    serde_json::from_str(&inbox.next::<String>().await?.ok()?).ok()
}
