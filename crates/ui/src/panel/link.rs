//! A panel's line to the runner, by way of the worker. No order is lost when either restarts.

use std::collections::VecDeque;

use gloo_timers::future::TimeoutFuture;
use js_sys::Math;
use sycamore::prelude::*;
use tabreins_protocol::chat::{PANEL_PORT, PanelView};
use tabreins_webext::{Port, runtime, windows::Window};

use crate::runner::{
    messages::{ChatCommand, News, Order},
    now_ms,
    to_worker::RECONNECT_MS,
};

#[derive(Clone, Copy)]
pub struct Link {
    pub window: Signal<Window>,
    name: Signal<String>,
    port: Signal<Option<Port>>,
    /// A runner listens at the other end.
    is_heard: Signal<bool>,
    last_number: Signal<u32>,
    unreceived: Signal<VecDeque<Order>>,
}

pub fn new_id() -> String {
    format!("{:x}-{:x}", now_ms(), (Math::random() * 1e12) as u64)
}

impl Link {
    pub fn new() -> Self {
        let (window, port, is_heard, last_number, unreceived) = Default::default();
        Self { window, name: create_signal(new_id()), port, is_heard, last_number, unreceived }
    }

    /// Never ends. `greeted` runs whenever news may have been missed.
    pub async fn listen(self, greeted: impl Fn(), hear: impl Fn(News)) {
        while let Ok((port, mut inbox)) = runtime::connect(PANEL_PORT) {
            self.port.set(Some(port));
            while let Ok(message) = inbox.next_raw().await {
                match message.as_string().and_then(|json| serde_json::from_str(&json).ok()) {
                    Some(News::Received { panel, number }) if self.name.with(|own| *own == panel) => {
                        self.unreceived.update(|orders| orders.retain(|order| order.number > number));
                    }
                    Some(news) => hear(news),
                    None if message.is_string() => {}
                    None => {
                        self.is_heard.set(true);
                        self.unreceived.update_silent(|orders| orders.iter_mut().for_each(|order| self.post(order)));
                        greeted();
                    }
                }
            }
            self.is_heard.set(false);
            TimeoutFuture::new(RECONNECT_MS).await;
        }
    }

    pub fn send(self, chat: &str, command: ChatCommand) {
        let number = self.last_number.get_untracked() + 1;
        self.last_number.set(number);
        let panel = self.name.get_clone_untracked();
        let mut order = Order { panel, number, in_private_window: true, chat: chat.into(), command };
        if self.is_heard.get_untracked() {
            self.post(&mut order);
        }
        self.unreceived.update(|orders| orders.push_back(order));
    }

    /// Whether such an order for the chat is still on its way.
    pub fn is_sending(self, chat: &str, is_meant: impl Fn(&ChatCommand) -> bool) -> bool {
        self.unreceived.with(|orders| orders.iter().any(|order| order.chat == chat && is_meant(&order.command)))
    }

    /// Tells the worker what the person can see here.
    pub fn report(self, conversation: String) {
        let window = self.window.with_untracked(|window| window.id);
        let view = PanelView { conversation, window, is_visible: !document().hidden() };
        self.port.with_untracked(|port| drop(port.as_ref().map(|port| port.post(&view))));
    }

    /// An order may be given before the panel knows its window. This fails only once the port has closed.
    fn post(self, order: &mut Order) {
        order.in_private_window = self.window.with_untracked(|window| window.incognito);
        let Ok(json) = serde_json::to_string(order) else { return };
        self.port.with_untracked(|port| drop(port.as_ref().map(|port| port.post(&json))));
    }
}
