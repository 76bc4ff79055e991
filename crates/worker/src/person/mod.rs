//! Everything between the worker and the person: the prompt, our own pages, the toolbar button, the indicators in
//! tabs, the Stop shortcut and managed policy.

mod alerts;
mod chat;
mod desk;
mod first_run;
mod fronts;
mod indicators;
mod model;
mod screens;
mod toolbar;

use std::{cell::Cell, mem, rc::Rc};

pub use desk::Desk;
use tabreins_core::{engine::Engine, gate::Gate, signal::Signal, store::Store};
use tabreins_webext::{Listener, storage::managed};
use wasm_bindgen_futures::spawn_local;

use self::{fronts::Fronts, indicators::Indicators, toolbar::Toolbar};
use crate::{gateway::Gateway, host::HostLine, hubs::Hubs};

/// The name of the shortcut in the manifest.
const STOP_COMMAND: &str = "stop";

/// What the person is shown and can command.
struct Stage {
    gate: Rc<Gate>,
    engine: Rc<Engine>,
    line: Rc<HostLine>,
    gateway: Rc<Gateway>,
    hubs: Rc<Hubs>,
    fronts: Fronts,
    /// It is looked up only once the native host is found missing.
    chat_has_model: Cell<Option<bool>>,
    /// Rung when the toolbar or an indicator may be out of date.
    stirred: Signal,
}

/// Ends once the administrator's policy is in force, so that no call is served before. Where none is expected, one that
/// turns up applies from then on.
pub async fn obey_policy(gate: Rc<Gate>, expected: bool) {
    let on_change = gate.clone();
    // This lasts as long as this instance of the module.
    mem::forget(managed::on_changed(move || spawn_local(read_policy(on_change.clone()))));
    if expected { read_policy(gate).await } else { spawn_local(read_policy(gate)) }
}

pub async fn attend(
    desk: Rc<Desk>,
    gate: Rc<Gate>,
    engine: Rc<Engine>,
    line: Rc<HostLine>,
    gateway: Rc<Gateway>,
    hubs: Rc<Hubs>,
    store: Rc<dyn Store>,
) {
    let fronts = Fronts::find().await;
    let (chat_has_model, stirred) = Default::default();
    let stage = Rc::new(Stage { gate, engine, line, gateway, hubs, fronts, chat_has_model, stirred });
    let [on_engine, on_line, on_command, saving] = std::array::from_fn(|_| stage.clone());
    stage.engine.on_change(move || on_engine.changed());
    desk.follow_settings(&stage.engine);
    stage.line.on_change(move || {
        on_line.changed();
        if on_line.line.problem().is_some() {
            let stage = on_line.clone();
            spawn_local(async move { stage.look_for_model().await });
        }
    });

    let mut listeners = vec![
        Listener::of("commands.onCommand", move |command: String| {
            if command == STOP_COMMAND {
                on_command.gate.stop(None);
            }
        }),
        desk.listen(),
        screens::listen(stage.clone()),
        chat::listen(stage.clone()),
        first_run::listen(),
    ];
    listeners.extend(fronts::follow(&stage));
    listeners.extend(Toolbar::start(stage.clone()));
    listeners.extend(Indicators::start(stage.clone(), store).await);
    // These last as long as this instance of the module.
    mem::forget(listeners);
    spawn_local(async move { saving.gate.keep_saved().await });
    spawn_local(follow_gate(stage, desk));
}

impl Stage {
    fn changed(&self) {
        self.stirred.ring();
        self.gate.news().ring();
    }
}

/// The chat and a hub reach the worker by themselves.
fn needs_no_host(session: &str) -> bool {
    tabreins_protocol::chat::is_chat(session) || tabreins_core::engine::SessionId::is_remote(session)
}

async fn read_policy(gate: Rc<Gate>) {
    gate.set_policy(managed::get().await.map_err(|error| error.message));
}

async fn follow_gate(stage: Rc<Stage>, desk: Rc<Desk>) {
    let mut seen = 0;
    loop {
        seen = stage.gate.changed_since(seen).await;
        stage.stirred.ring();
        desk.clear_unless(|| stage.gate.has_questions()).await;
    }
}

/// For what the person would like to see, but no call depends on.
fn warn_if_failed(what: &str, result: tabreins_webext::Result<()>) {
    if let Err(error) = result {
        crate::warn(&format!("Could not {what}: {error}"));
    }
}
