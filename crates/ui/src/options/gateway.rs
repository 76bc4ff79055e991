//! Whether the toolbar button dials a gateway, on which port, and whether anything answers there.

use sycamore::prelude::*;
use tabreins_protocol::{
    gateway::{GatewaySettings, port_from},
    screens::Command,
    settings::Settings,
};
use tabreins_webext::{
    i18n::{message, text},
    loopback,
};
use wasm_bindgen_futures::spawn_local;

use super::hint;
use crate::worker::Worker;

const CHECK_MS: u32 = 900;

pub fn form(worker: Worker) -> View {
    let (settings, saved) = (worker.watch(|it| it.settings.clone()), worker.watch(|it| it.settings.gateway));
    let (enabled, port) = (create_signal(false), create_signal(String::new()));
    // The port that was last tried, and whether it answered.
    let reachable = create_signal(None::<(u16, bool)>);
    let show = move |GatewaySettings { enabled: is_on, relay_port }| {
        enabled.set(is_on);
        port.set(relay_port.to_string());
        reachable.set(None);
        // While the gateway is off, nothing is sent to its port.
        if is_on {
            spawn_local(
                async move { reachable.set(Some((relay_port, loopback::answers(relay_port, CHECK_MS).await))) },
            );
        }
    };
    create_effect(move || show(saved.get()));

    let save = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let gateway = GatewaySettings { enabled: enabled.get(), relay_port: port.with(|port| port_from(port)) };
        worker.send(&Command::SaveSettings(Settings { gateway, ..settings.get_clone() }));
        if gateway == saved.get() {
            show(gateway);
        }
    };
    let verdict = move || match reachable
        .get()
        .filter(|(port, _)| saved.with(|it| it.enabled && it.relay_port == *port))
    {
        None => View::default(),
        Some((port, true)) => view! { p(class="state good") { (message("gatewayReachable", &[&port.to_string()])) } },
        Some((port, false)) => view! { p(class="state bad") { (message("gatewayUnreachable", &[&port.to_string()])) } },
    };
    let explanation = hint("gatewayDetail");
    view! {
        (explanation)
        p(class="error") { (text("gatewayWarning")) }
        form(class="fields", on:submit=save) {
            label(r#for="gateway-on") { (text("gatewayEnabled")) }
            input(id="gateway-on", r#type="checkbox", bind:checked=enabled)
            label(r#for="relayPort") { (text("gatewayPort")) }
            input(id="relayPort", inputmode="numeric", size="6", bind:value=port)
            button { (text("gatewaySave")) }
        }
        div(role="status") { (verdict()) }
    }
}
