//! A page's line to the service worker, as signals.

use gloo_timers::future::TimeoutFuture;
use sycamore::prelude::*;
use tabreins_protocol::screens::{Command, Overview, PORT_NAME, ToScreen};
use tabreins_webext::{Port, i18n::text, runtime};
use wasm_bindgen_futures::spawn_local;

use crate::places;

const RECONNECT_MS: u32 = 250;

#[derive(Clone, Copy)]
pub struct Worker {
    pub has_spoken: Signal<bool>,
    /// Why the last command failed.
    pub failure: Signal<String>,
    overview: Signal<Overview>,
    port: Signal<Option<Port>>,
}

impl Worker {
    pub fn connect() -> Self {
        let worker = Self {
            has_spoken: create_signal(false),
            failure: create_signal(String::new()),
            overview: create_signal(Overview::default()),
            port: create_signal(None),
        };
        spawn_local(worker.stay_connected());
        worker
    }

    /// The browser stops an idle worker, and connecting again wakes it.
    async fn stay_connected(self) {
        while let Ok((port, mut inbox)) = runtime::connect(PORT_NAME) {
            self.port.set(Some(port));
            while let Some(message) = inbox.next().await {
                match message {
                    Ok(ToScreen::Overview(overview)) => self.overview.set(*overview),
                    Ok(ToScreen::Failed(cause)) => self.failure.set(cause),
                    Err(error) => self.failure.set(error.message),
                }
                if !self.has_spoken.get() {
                    self.has_spoken.set(true);
                }
            }
            self.port.set(None);
            TimeoutFuture::new(RECONNECT_MS).await;
        }
    }

    /// One part of the overview. It changes only when that part does, so other changes never reset a form.
    pub fn watch<T: PartialEq>(self, part: impl Fn(&Overview) -> T + 'static) -> ReadSignal<T> {
        create_selector(move || self.overview.with(&part))
    }

    pub fn send(self, command: &Command) {
        let sent = self.port.with_untracked(|port| port.as_ref().is_some_and(|port| port.post(command).is_ok()));
        self.failure.set(if sent { String::new() } else { text("workerAsleep") });
    }

    /// What a button does that sends one command.
    pub fn sender(self, command: Command) -> impl Fn() + Clone + 'static {
        move || self.send(&command)
    }

    pub fn button(self, label_key: &str, subject: &str, command: Command) -> View {
        places::button(true, label_key, subject, self.sender(command))
    }

    pub fn failure_line(self) -> View {
        view! { p(class="error", role="alert") { (self.failure.get_clone()) } }
    }
}
