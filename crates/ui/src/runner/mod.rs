//! The runner: a hidden page in which the chats' agents work, whether or not a panel is open. It alone writes chats to
//! the store, so panels in several windows cannot undo each other. It has no browser API but `chrome.runtime`.

mod chat_store;
mod files;
mod live_chat;
pub mod messages;
mod orders;
pub mod to_worker;
mod turn;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use gloo_timers::{callback::Interval, future::TimeoutFuture};
use tabreins_chat::mcp::McpServers;
use tabreins_protocol::chat::{RUNNER_PORT, StillOpen};
use tabreins_webext::{Port, convert::from_js, runtime};

use self::{
    live_chat::LiveChat,
    messages::{ListedChat, News},
    to_worker::{NUDGE_MS, RECONNECT_MS},
};
use crate::panel::fetch::Fetch;

thread_local! {
    /// To the worker, which passes news on to the panels.
    static PORT: RefCell<Option<Port>> = const { RefCell::new(None) };
}

struct Runner {
    /// The chats that work, that a panel has shown, or that are private and so exist only here.
    chats: RefCell<HashMap<String, Rc<LiveChat>>>,
    /// `None` once it can no longer be restored.
    deleted: RefCell<HashMap<String, Option<Rc<LiveChat>>>>,
    /// The number of each panel's latest order.
    obeyed: RefCell<HashMap<String, u32>>,
    /// They are kept from turn to turn, and with them each server's session.
    servers: McpServers,
}

/// Never ends. Turns go on while the worker restarts, and the panels then ask for what they missed.
pub async fn run() {
    let (chats, deleted, obeyed) = Default::default();
    let runner = Rc::new(Runner { chats, deleted, obeyed, servers: McpServers::new(Rc::new(Fetch)) });
    let watched = runner.clone();
    let _nudging = Interval::new(NUDGE_MS, move || {
        if watched.holds_what_is_not_stored() {
            post(&true);
        }
    });
    while let Ok((port, mut inbox)) = runtime::connect(RUNNER_PORT) {
        PORT.set(Some(port));
        while let Ok(message) = inbox.next_raw().await {
            if let Some(order) = message.as_string().and_then(|json| serde_json::from_str(&json).ok()) {
                runner.receive(order).await;
            } else if let Ok(still_open) = from_js(message) {
                runner.let_go(&still_open);
            }
        }
        PORT.set(None);
        TimeoutFuture::new(RECONNECT_MS).await;
    }
}

impl Runner {
    fn holds_what_is_not_stored(&self) -> bool {
        self.chats.borrow().values().any(|chat| chat.is_working() || chat.is_private() && !chat.is_empty())
            || self.deleted.borrow().values().any(Option::is_some)
    }

    async fn list(&self) -> Vec<ListedChat> {
        let mut heads = chat_store::heads().await;
        let chats = self.chats.borrow();
        heads.retain(|head| !chats.contains_key(&head.id));
        let resting = heads.into_iter().map(|head| ListedChat { head, ..ListedChat::default() });
        resting.chain(chats.values().filter(|chat| !chat.is_empty()).map(|chat| chat.listed())).collect()
    }

    fn let_go(&self, open: &StillOpen) {
        let mut chats = self.chats.borrow_mut();
        chats.extract_if(|_, chat| chat.in_private_window && !open.private_windows).for_each(|(_, chat)| {
            chat.end();
            chat.forget();
        });
        if !open.panels {
            chats.retain(|_, chat| chat.is_working() || chat.is_private());
            chats.values().for_each(|chat| chat.alert_of_server_call());
            self.deleted.borrow_mut().values_mut().for_each(|held| *held = None);
        }
    }
}

fn tell(news: &News) {
    let _ = serde_json::to_string(news).map(|json| post(&json));
}

/// This fails only while the worker restarts.
fn post(message: &impl serde::Serialize) {
    PORT.with_borrow(|port| drop(port.as_ref().map(|port| port.post(message))));
}

pub fn now_ms() -> u64 {
    js_sys::Date::now() as u64
}
