//! Everything between the worker and the person: the prompt, our own pages, the toolbar button, the indicators in
//! tabs, the Stop shortcut and managed policy.

mod alerts;
mod chat;
mod first_run;
mod front_tabs;
mod indicators;
mod model;
mod prompt_window;
mod screens;
mod toolbar;

use std::{cell::Cell, mem, rc::Rc};

pub use prompt_window::PromptWindow;
use tabreins_core::{engine::Engine, gate::Gate, signal::Signal, store::Store};
use tabreins_webext::{Listener, storage::managed};
use wasm_bindgen_futures::spawn_local;

use self::{front_tabs::FrontTabs, indicators::Indicators, toolbar::Toolbar};
use crate::{gateway::Gateway, host::NativeHost, hubs::Hubs};

/// The name of the shortcut in the manifest.
const STOP_COMMAND: &str = "stop";

/// What the person is shown and can command.
struct PersonUi {
    gate: Rc<Gate>,
    engine: Rc<Engine>,
    native_host: Rc<NativeHost>,
    gateway: Rc<Gateway>,
    hubs: Rc<Hubs>,
    front_tabs: FrontTabs,
    /// It is looked up only once the native host is found missing.
    chat_has_model: Cell<Option<bool>>,
    /// Rung when the toolbar or an indicator may be out of date.
    redraw: Signal,
}

/// Ends once the administrator's policy is in force, so that no call is served before. Where none is expected, one that
/// turns up applies from then on.
pub async fn obey_policy(gate: Rc<Gate>, expected: bool) {
    let on_change = gate.clone();
    // This lasts as long as this instance of the module.
    mem::forget(managed::on_changed(move || spawn_local(read_policy(on_change.clone()))));
    if expected { read_policy(gate).await } else { spawn_local(read_policy(gate)) }
}

pub async fn start_ui(
    prompt_window: Rc<PromptWindow>,
    gate: Rc<Gate>,
    engine: Rc<Engine>,
    native_host: Rc<NativeHost>,
    gateway: Rc<Gateway>,
    hubs: Rc<Hubs>,
    store: Rc<dyn Store>,
) {
    let front_tabs = FrontTabs::find().await;
    let (chat_has_model, redraw) = Default::default();
    let ui = Rc::new(PersonUi { gate, engine, native_host, gateway, hubs, front_tabs, chat_has_model, redraw });
    let [on_engine, on_host, on_command, saving] = std::array::from_fn(|_| ui.clone());
    ui.engine.on_change(move || on_engine.changed());
    prompt_window.follow_settings(&ui.engine);
    ui.native_host.on_change(move || {
        on_host.changed();
        if on_host.native_host.problem().is_some() {
            let ui = on_host.clone();
            spawn_local(async move { ui.look_for_model().await });
        }
    });

    let mut listeners = vec![
        Listener::of("commands.onCommand", move |command: String| {
            if command == STOP_COMMAND {
                on_command.gate.stop(None);
            }
        }),
        prompt_window.listen(),
        screens::listen(ui.clone()),
        first_run::listen(),
    ];
    listeners.extend(chat::listen(ui.clone(), &prompt_window));
    listeners.extend(front_tabs::follow(&ui));
    listeners.extend(Toolbar::start(ui.clone()));
    listeners.extend(Indicators::start(ui.clone(), store).await);
    // These last as long as this instance of the module.
    mem::forget(listeners);
    spawn_local(async move { saving.gate.keep_saved().await });
    spawn_local(follow_gate(ui, prompt_window));
}

impl PersonUi {
    fn changed(&self) {
        self.redraw.ring();
        self.gate.updates().ring();
    }
}

/// The chat and a hub reach the worker by themselves.
fn needs_no_host(session: &str) -> bool {
    tabreins_protocol::chat::is_chat(session) || tabreins_core::engine::SessionId::is_remote(session)
}

async fn read_policy(gate: Rc<Gate>) {
    gate.set_policy(managed::get().await.map_err(|error| error.message));
}

async fn follow_gate(ui: Rc<PersonUi>, prompt_window: Rc<PromptWindow>) {
    let mut seen = 0;
    loop {
        seen = ui.gate.changed_since(seen).await;
        ui.redraw.ring();
        prompt_window.clear_unless(|| ui.gate.has_questions()).await;
    }
}

/// For what the person would like to see, but no call depends on.
fn warn_if_failed(what: &str, result: tabreins_webext::Result<()>) {
    if let Err(error) = result {
        crate::warn(&format!("Could not {what}: {error}"));
    }
}
