//! One port for each page of a web app. Answers go back through the port that their request came by.

use std::{rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use tabreins_core::{
    Clock,
    bridge::{App, AppReply, Bridge, BridgeError, Code},
    clock::unless,
    gate::Gate,
};
use tabreins_protocol::{ErrorCode, TabId, web_app};
use tabreins_webext::{
    Inbox, Listener, Port,
    runtime::{self, Sender},
};
use wasm_bindgen_futures::spawn_local;

use crate::clock::WorkerClock;

const PORT_NAME: &str = "page-bridge";
/// The browser stops a worker after 30 s without a message, which the app would see as a disconnection.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// A new tab page goes by the browser's address for it, whichever extension draws it.
const NEW_TAB_PAGES: [&str; 2] = ["chrome://newtab/", "edge://newtab/"];

/// The shim numbers requests, so that it needs to understand nothing of them.
#[derive(Deserialize)]
struct FromShim {
    serial: u32,
    request: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum ToShim {
    Welcome,
    /// The shim stays silent from then on, and does not connect again.
    Refused,
    Heartbeat,
    Reply {
        serial: u32,
        json: String,
    },
}

pub(super) fn listen(bridge: Rc<Bridge>, gate: Rc<Gate>) -> Listener {
    runtime::on_connect(PORT_NAME, move |port, inbox| {
        let (app, port, gate) = (port.sender().and_then(|sender| admit(&bridge, sender)), Rc::new(port), gate.clone());
        spawn_local(async move {
            if let Some(app) = app {
                let _ = unless(revoked(&gate, &app), unless(beat(&port), serve_messages(&app, &port, inbox))).await;
                app.leave();
            }
            // If it is the page that has gone, this fails.
            let _ = port.post(&ToShim::Refused);
        });
    })
}

/// The shim has made the same checks, but these facts come from the browser and not from the page's process.
fn admit(bridge: &Rc<Bridge>, sender: Sender) -> Option<Rc<App>> {
    let is_extensions =
        |url: &str| NEW_TAB_PAGES.contains(&url) || runtime::url("").is_ok_and(|own| url.starts_with(&own));
    let is_placed_well = sender.frame_id == Some(0) || sender.tab.as_ref().is_none_or(|tab| is_extensions(&tab.url));
    if sender.id != Some(runtime::id()) || !is_placed_well {
        return None;
    }
    bridge.admit(web_app::origin(&sender.origin?)?, sender.tab.map(|tab| TabId(tab.id)))
}

async fn serve_messages(app: &Rc<App>, port: &Rc<Port>, mut inbox: Inbox) {
    let _ = port.post(&ToShim::Welcome);
    while let Some(Ok(FromShim { serial, request })) = inbox.next().await {
        // Weak, so that the port closes when the app is revoked, and not when its last request has wound up.
        let port = Rc::downgrade(port);
        let say = move |reply| port.upgrade().into_iter().for_each(|port| deliver(&port, serial, &reply));
        spawn_local(app.clone().serve(request, say));
    }
}

/// An answer that the browser will not carry must not leave its request open.
fn deliver(port: &Port, serial: u32, reply: &AppReply) {
    let post =
        |reply: &AppReply| port.post(&ToShim::Reply { serial, json: serde_json::to_string(reply).unwrap_or_default() });
    if let Err(error) = post(reply) {
        let cause = ErrorCode::TooLarge.with(format!("the answer could not be sent ({error}). Ask for less at once."));
        let _ = post(&AppReply::from(Err(BridgeError::new(Code::Unknown, cause))));
    }
}

async fn beat(port: &Port) {
    loop {
        WorkerClock.sleep(HEARTBEAT).await;
        if port.post(&ToShim::Heartbeat).is_err() {
            return;
        }
    }
}

async fn revoked(gate: &Gate, app: &App) {
    let mut seen = 0;
    while app.is_allowed() {
        seen = gate.changed_since(seen).await;
    }
}
