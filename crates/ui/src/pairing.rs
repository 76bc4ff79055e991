//! The pairing page. The person enters a hub's address and a code, sees whom the code is for, and decides.

use std::rc::Rc;

use gloo_timers::{callback::Timeout, future::TimeoutFuture};
use sycamore::prelude::*;
use tabreins_protocol::{
    hub::{BROWSER_ROUTE, FromHub, HubAddress, Invitation, OPENING_TIME, ToHub, Trouble, shown_name},
    screens::{Command, OPTIONS_PAGE},
};
use tabreins_webext::{
    i18n::{message, text},
    socket::Socket,
};
use wasm_bindgen_futures::spawn_local;

use crate::{prompt::ARMING_MS, worker::Worker};

pub fn page(worker: Worker) -> View {
    let (address, code) = (create_signal(String::new()), create_signal(String::new()));
    let offer = create_signal(None::<Invitation>);
    view! {
        main(class="prompt") {
            header { img(src="icons/48.png", alt="") span { (text("name")) } }
            (match offer.get_clone() {
                None => untrack(|| form(worker, address, code, offer)),
                Some(invitation) => untrack(|| confirmation(worker, invitation, offer)),
            })
            (worker.failure_line())
        }
    }
}

fn form(worker: Worker, address: Signal<String>, code: Signal<String>, offer: Signal<Option<Invitation>>) -> View {
    let look_up = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        worker.failure.set(String::new());
        match address.with(|typed| typed.parse::<HubAddress>()) {
            Err(error) => worker.failure.set(error.message),
            Ok(hub) => spawn_local(async move {
                match inquire(hub, code.get_clone_untracked()).await {
                    // A late answer must not change what the person is looking at.
                    _ if offer.with_untracked(Option::is_some) => {}
                    Ok(invitation) => offer.set(Some(invitation)),
                    Err(trouble) => worker.failure.set(text(&trouble.message_key())),
                }
            }),
        }
    };
    view! {
        h1 { (text("pairingTitle")) }
        p(class="hint") { (text("pairingDetail")) }
        form(class="fields", on:submit=look_up) {
            label(r#for="address") { (text("pairingAddress")) }
            input(id="address", dir="ltr", size="32", placeholder="localhost:18793", required=true, bind:value=address)
            label(r#for="code") { (text("pairingCode")) }
            input(id="code", dir="ltr", size="14", autocomplete="off", required=true, bind:value=code)
            button(class="primary") { (text("pairingContinue")) }
        }
    }
}

/// Asks the hub whom the code is for, which does not spend it.
async fn inquire(hub: HubAddress, code: String) -> Result<Invitation, Trouble> {
    let (socket, mut received) = Socket::dial(&hub.socket(BROWSER_ROUTE)).map_err(|_| Trouble::Unreachable)?;
    let socket = Rc::new(socket);
    let impatient = socket.clone();
    let _patience = Timeout::new(OPENING_TIME.as_millis() as u32, move || impatient.close());
    received.opened().await;
    socket.send(&ToHub::Inquire { code: code.clone() }.encode());
    match FromHub::decode(received.next().await)? {
        FromHub::Offer { agent } => Ok(Invitation { hub, code, agent: shown_name(&agent) }),
        _ => Err(Trouble::Incompatible),
    }
}

fn confirmation(worker: Worker, invitation: Invitation, offer: Signal<Option<Invitation>>) -> View {
    let (agent, hub) = (invitation.agent.clone(), invitation.hub.to_string());
    let ids = worker.watch(|overview| overview.pairings.iter().map(|it| it.id.clone()).collect::<Vec<_>>());
    let (earlier, armed, sent) = (ids.get_clone(), create_signal(false), create_signal(false));
    let is_paired = create_selector(move || sent.get() && ids.with(|ids| ids.iter().any(|id| !earlier.contains(id))));
    spawn_local(async move {
        TimeoutFuture::new(ARMING_MS).await;
        if armed.is_alive() {
            armed.set(true);
        }
    });
    let is_ready = move || armed.get() && (!sent.get() || !worker.failure.with(String::is_empty));
    let invitation = create_signal(invitation);
    let pair = move |_| {
        sent.set(true);
        worker.send(&Command::Pair(invitation.get_clone()));
    };
    let heading = message("pairingAsk", &[&agent]);
    view! {
        h1 { (heading) }
        p(class="sites", dir="ltr") { (hub) }
        p { (text("pairingTraffic")) }
        p(class="hint") { (text("pairingGate")) }
        (if is_paired.get() {
            view! {
                p(class="state good", role="status") { (text("pairingDone")) }
                p { a(href=OPTIONS_PAGE) { (text("pairingList")) } }
            }
        } else {
            view! {
                footer {
                    button(on:click=move |_| offer.set(None)) { (text("pairingCancel")) }
                    button(class="primary", disabled=!is_ready(), on:click=pair) { (text("pairingConfirm")) }
                }
            }
        })
    }
}
