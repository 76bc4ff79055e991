//! The page bridge's door. `extension-shell/bridge/content.js` carries messages between it and a web app.

mod door;
mod flavour;
mod sandbox;
mod shims;

use std::{mem, rc::Rc};

pub use flavour::Flavour;
use tabreins_core::{
    bridge::{Bridge, BridgeDeps, Sandbox},
    gate::{Gate, GateDeps, Limits},
    store::Store,
};
use tabreins_protocol::TabId;
use wasm_bindgen_futures::spawn_local;

use self::sandbox::SandboxPage;
use crate::{browser::ExtensionBrowser, canvas::WorkerCanvas, dom::DomDrivers, threads::Threads};

/// For the flavour that is only the bridge. It has no person to ask, so its build is its whole policy.
pub async fn serve_alone(flavour: Flavour, deps: GateDeps) {
    let store = deps.store.clone();
    let gate = Gate::start(deps, Some(Limits::default())).await;
    gate.fix_web_apps(flavour.origins());
    serve(&flavour, gate, store, |_| false);
}

pub fn serve(flavour: &Flavour, gate: Rc<Gate>, store: Rc<dyn Store>, is_agents: impl Fn(TabId) -> bool + 'static) {
    let clock = Rc::new(crate::clock::WorkerClock);
    let bridge = Bridge::new(BridgeDeps {
        browser: Rc::new(ExtensionBrowser),
        drivers: Rc::new(DomDrivers::for_reading(clock.clone())),
        canvas: Rc::new(WorkerCanvas),
        converter: Rc::new(Threads),
        store,
        clock,
        gate: gate.clone(),
        sandbox: flavour.runs_scripts().then(|| Rc::new(SandboxPage::listening()) as Rc<dyn Sandbox>),
        is_agents: Box::new(is_agents),
    });
    // It lasts as long as this instance of the module.
    mem::forget(door::listen(bridge, gate.clone()));
    spawn_local(shims::keep_placed(gate, !flavour.is_bridge_alone()));
}
