//! The open panels and the runner of their chats. The worker passes their messages on, and knows what the person sees.

use std::{cell::RefCell, rc::Rc};

use serde_json::json;
use tabreins_core::gate::Person;
use tabreins_protocol::chat::{PANEL_PORT, PanelView, RUNNER_PORT, StillOpen, is_chat};
use tabreins_webext::{Inbox, Listener, Port, Result, convert::from_js, exists, run, runtime, windows};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::ChatDoor;
use crate::person::{PromptWindow, screens::is_own_page, warn_if_failed};

#[derive(Default)]
pub(in crate::person) struct Panels {
    open: RefCell<Vec<Rc<OpenPanel>>>,
    runner: RefCell<Option<Rc<Port>>>,
}

struct OpenPanel {
    port: Port,
    view: RefCell<PanelView>,
}

pub(super) fn listen(door: &Rc<ChatDoor>, prompt_window: &Rc<PromptWindow>) -> Vec<Listener> {
    let [on_runner, on_window] = std::array::from_fn(|_| door.panels.clone());
    let (door, prompt_window) = (door.clone(), prompt_window.clone());
    let is_ours = |port: &Port| port.sender().is_some_and(|sender| is_own_page(&sender));
    vec![
        runtime::on_connect(PANEL_PORT, move |port, inbox| {
            if is_ours(&port) {
                spawn_local(serve_panel(door.clone(), prompt_window.clone(), port, inbox));
            }
        }),
        runtime::on_connect(RUNNER_PORT, move |port, inbox| {
            if is_ours(&port) {
                spawn_local(on_runner.clone().serve_runner(port, inbox));
            }
        }),
        windows::on_removed(move |_| spawn_local(on_window.clone().tell_what_is_open())),
    ]
}

async fn serve_panel(door: Rc<ChatDoor>, prompt_window: Rc<PromptWindow>, port: Port, mut inbox: Inbox) {
    let (panels, panel) = (&door.panels, Rc::new(OpenPanel { port, view: RefCell::default() }));
    panels.open.borrow_mut().push(panel.clone());
    if panels.runner.borrow().is_some() {
        panel.greet();
    } else {
        warn_if_failed("start the runner of chats", start_runner().await);
    }
    while let Ok(message) = inbox.next_raw().await {
        if message.is_string() {
            // If the runner has just gone, the panel sends it again.
            let _ = panels.runner.borrow().as_ref().map(|runner| runner.post_raw(&message));
        } else if let Ok(view) = from_js::<PanelView>(message) {
            door.keep_session(&view.conversation);
            panel.view.replace(view);
        }
    }
    panels.open.borrow_mut().retain(|other| !Rc::ptr_eq(other, &panel));
    if !panels.is_any_visible() {
        let questions = door.ui.gate.overview().questions;
        questions.iter().filter(|it| is_chat(&it.session)).for_each(|question| prompt_window.announce(question, false));
    }
    panels.clone().tell_what_is_open().await;
}

impl OpenPanel {
    /// Says that a runner listens, which may have missed anything so far. This fails only if the panel has closed.
    fn greet(&self) {
        let _ = self.port.post(&true);
    }
}

impl Panels {
    pub fn is_any_visible(&self) -> bool {
        self.open.borrow().iter().any(|panel| panel.view.borrow().is_visible)
    }

    /// Whether the window in front shows a panel with that conversation.
    pub async fn is_looking_at(&self, conversation: &str) -> bool {
        let Some(front) = windows::last_focused().await.ok().filter(|window| window.focused) else { return false };
        let shows = |view: &PanelView| view.is_visible && view.window == front.id && view.conversation == conversation;
        self.open.borrow().iter().any(|panel| shows(&panel.view.borrow()))
    }

    async fn serve_runner(self: Rc<Self>, port: Port, mut inbox: Inbox) {
        let port = Rc::new(port);
        self.runner.replace(Some(port.clone()));
        self.open.borrow().iter().for_each(|panel| panel.greet());
        while let Ok(message) = inbox.next_raw().await {
            if message.is_string() {
                // This fails only for a panel that has closed.
                self.open.borrow().iter().for_each(|panel| drop(panel.port.post_raw(&message)));
            } else {
                // Firefox unloads an event page that calls no API for half a minute, and the runner is a frame of it.
                drop(run("runtime.getPlatformInfo", ()));
            }
        }
        self.runner.borrow_mut().take_if(|current| Rc::ptr_eq(current, &port));
        if self.runner.borrow().is_none() && !self.open.borrow().is_empty() {
            warn_if_failed("start the runner of chats again", start_runner().await);
        }
    }

    async fn tell_what_is_open(self: Rc<Self>) {
        let Some(runner) = self.runner.borrow().clone() else { return };
        let private_windows = windows::all().await.unwrap_or_default().iter().any(|window| window.incognito);
        // This fails only if the runner has gone, with all that it held.
        let _ = runner.post(&StillOpen { panels: !self.open.borrow().is_empty(), private_windows });
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = openRunner)]
    fn open_runner() -> std::result::Result<(), JsValue>;
}

/// Firefox has no offscreen page, but its event page runs `runner-host.js` beside the worker's module.
async fn start_runner() -> Result<()> {
    if !exists("offscreen") {
        return Ok(open_runner()?);
    }
    crate::offscreen::open().await?;
    run("runtime.sendMessage", (json!({"openRunner": true}),)).await
}
