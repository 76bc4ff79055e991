//! The extension's service worker: wires the doors and the page driver to core.

mod bridge;
mod browser;
mod canvas;
mod cdp;
mod clock;
mod console;
mod dom;
mod downloads;
mod drivers;
mod gateway;
mod host;
mod hubs;
mod identity;
mod offscreen;
mod operation;
mod person;
mod script;
mod sign_in;
mod store;
mod tab;
mod threads;
mod waker;

use std::{mem, rc::Rc};

use tabreins_core::{
    engine::{Engine, EngineDeps, Holder},
    gate::{Gate, GateDeps, Limits},
    store::Store,
};
use tabreins_protocol::{TabId, wire::HOST_NAME};
use tabreins_webext::{Listener, alarms, runtime, shim};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser::ExtensionBrowser,
    canvas::WorkerCanvas,
    cdp::RawDebugger,
    clock::WorkerClock,
    drivers::TabDrivers,
    gateway::Gateway,
    host::{NativeDoor, NativeHost},
    hubs::Hubs,
    identity::Identity,
    person::PromptWindow,
    store::ExtensionStore,
};

const SWEEP_MINUTES: f64 = 0.5;

/// Called by the shim, which holds the browser's events back until this ends.
#[wasm_bindgen]
pub async fn start() {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        shim::restart();
    }));
    let flavour = bridge::Flavour::of_manifest();
    // The host's process starts while the rest of this does, and its messages wait. The bridge alone gets an error.
    let first_host = runtime::connect_native(HOST_NAME);
    let (store, launch) = futures::join!(ExtensionStore::open(), identity::launch_policy());
    let store: Rc<dyn Store> = Rc::new(store);
    let clock = Rc::new(WorkerClock);
    let native_host = Rc::new(NativeHost::default());
    let prompt_window = Rc::new(PromptWindow::default());
    let flags = launch.clone().map(|policy| Limits { allow: policy.allow, block: policy.block, guards: policy.guards });
    let deps = GateDeps {
        store: store.clone(),
        clock: clock.clone(),
        person: prompt_window.clone(),
        host: native_host.clone(),
    };
    if flavour.is_bridge_alone() {
        return bridge::serve_alone(flavour, deps).await;
    }
    let (gate, identity) = futures::join!(Gate::start(deps, flags), Identity::find(&*store, launch));
    spawn_local(host::keep_log(native_host.clone(), gate.clone(), store.clone()));
    let identity = Rc::new(identity);
    let drivers = Rc::new(TabDrivers::new(clock.clone()));
    let policy = person::obey_policy(gate.clone(), !identity.launch.as_ref().is_some_and(|policy| policy.unmanaged));
    let engine = Engine::start(EngineDeps {
        browser: Rc::new(ExtensionBrowser),
        canvas: Rc::new(WorkerCanvas),
        drivers: drivers.clone(),
        converter: Rc::new(threads::Threads),
        store: store.clone(),
        clock,
        gate: gate.clone(),
        spawn: Box::new(spawn_local),
        warn: Box::new(warn),
        launched: identity.launch.is_some(),
        default_settings: identity.default_settings(),
    });
    let (engine, ()) = futures::join!(engine, policy);
    let adopting = engine.clone();
    drivers.on_popup(move |popup| adopting.notice(popup));

    let debugger = Rc::new(RawDebugger::listen());
    let gateway = Gateway::start(engine.clone(), gate.clone(), debugger.clone(), store.clone());
    let hubs = Hubs::start(engine.clone(), gate.clone(), identity.clone(), store.clone()).await;
    person::start_ui(prompt_window, gate.clone(), engine.clone(), native_host.clone(), gateway, hubs, store.clone())
        .await;
    let ledger = engine.clone();
    bridge::serve(&flavour, gate, store, move |tab| matches!(ledger.holder(tab), Some(Holder::Session(_))));
    // These last as long as this instance of the module.
    mem::forget((watch_browser(&engine), waker::listen()));
    spawn_local(NativeDoor { native_host, engine, identity, debugger }.serve(first_host));
    spawn_local(async {
        if let Err(error) = alarms::repeat("sweep", SWEEP_MINUTES).await {
            warn(&format!("Abandoned sessions will not be cleaned up: {error}"));
        }
    });
}

/// Called by the shim after a panic, so that the next `start` gets a fresh instance.
#[wasm_bindgen]
pub fn discard() {
    wasm_bindgen::handler::schedule_reinit();
}

fn watch_browser(engine: &Rc<Engine>) -> Vec<Listener> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Debuggee {
        tab_id: TabId,
    }
    let [noticing, sweeping, stopping] = std::array::from_fn(|_| engine.clone());
    let mut listeners = browser::watch(move |event| {
        if !dom::is_only_a_capture(&event) {
            noticing.notice(event);
        }
    });
    listeners.push(alarms::on_alarm(move |_| sweeping.sweep()));
    listeners.push(Listener::of_two("debugger.onDetach", move |debuggee: Debuggee, reason: String| {
        if reason == "canceled_by_user" {
            stopping.debugging_cancelled(debuggee.tab_id);
        }
    }));
    listeners
}

/// Diagnostics stay in the worker's console.
fn warn(message: &str) {
    web_sys::console::warn_1(&message.into());
}
