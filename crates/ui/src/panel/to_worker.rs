//! The panel's end of the chat door.

use gloo_timers::callback::Interval;
use tabreins_protocol::chat::{PORT_NAME, PanelRequest, Task, ToPanel};
use tabreins_webext::{Inbox, runtime};
use wasm_bindgen_futures::spawn_local;

/// The browser stops a worker that has heard nothing for half a minute, as while the person thinks about a question.
const NUDGE_MS: u32 = 15_000;

/// The worker's answer, with the port that it came by. Dropping this closes the port.
pub struct Answered {
    pub answer: ToPanel,
    _holding_port: Interval,
}

/// `None` if the worker ended before it answered. Dropping the future cancels the task.
pub async fn send(conversation: String, task: Task) -> Option<Answered> {
    let (port, mut inbox) = runtime::connect(PORT_NAME).ok()?;
    next(&mut inbox).await?;
    port.post(&serde_json::to_string(&PanelRequest { conversation, task }).ok()?).ok()?;
    // This fails only once the port has closed, which the inbox tells.
    let nudging = Interval::new(NUDGE_MS, move || drop(port.post(&"")));
    Some(Answered { answer: next(&mut inbox).await?, _holding_port: nudging })
}

/// For a task whose answer changes nothing.
pub fn send_off(conversation: String, task: Task) {
    spawn_local(async move { drop(send(conversation, task).await) });
}

async fn next(inbox: &mut Inbox) -> Option<ToPanel> {
    serde_json::from_str(&inbox.next::<String>().await?.ok()?).ok()
}
