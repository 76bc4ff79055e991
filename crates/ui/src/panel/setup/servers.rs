//! Adding and removing MCP servers.

use sycamore::prelude::*;
use tabreins_chat::{
    mcp::Connection,
    settings::{Server, secret, web_address},
};
use tabreins_protocol::prompts;
use tabreins_webext::i18n::{message, text};
use wasm_bindgen_futures::spawn_local;

use crate::panel::{
    controls::{self, field, icon_button},
    fetch::Fetch,
    library::Library,
};

pub fn editor(library: Library) -> View {
    let entered: [Signal<String>; 3] = Default::default();
    let [name, url, token] = entered;
    let fields = vec![
        field("fieldName", "text", "", name),
        field("providerAddress", "text", "https://example.com/mcp", url),
        field("serverToken", "password", "", token),
    ];
    let form = controls::form(fields, "serverAdd", move |problem| {
        let server = match checked(&name.get_clone(), &url.get_clone(), &token.get_clone()) {
            Ok(server) => server,
            Err(key) => return problem.set(text(key)),
        };
        spawn_local(async move {
            if let Err(failure) = Connection::open(&Fetch, &server).await {
                return problem.set(message("serverFailed", &[&server.name, &failure.detail]));
            }
            entered.iter().for_each(|field| field.set(String::new()));
            library.change_settings(move |settings| {
                settings.servers.retain(|other| other.name != server.name);
                settings.servers.push(server);
            });
        });
    });
    let servers = library.watch(|settings| settings.servers.clone());
    view! {
        p(class="hint") { (text("serversDetail")) }
        ul(class="rows") { Indexed(list=servers, view=move |server| row(library, server)) }
        (form)
    }
}

/// The error is the key of a message.
fn checked(name: &str, url: &str, token: &str) -> Result<Server, &'static str> {
    Ok(Server {
        name: prompts::name(name).ok_or("nameInvalid")?,
        url: web_address(url).ok_or("addressInvalid")?.into(),
        token: secret(token).ok_or("keyInvalid")?,
    })
}

fn row(library: Library, Server { name, url, .. }: Server) -> View {
    let doomed = name.clone();
    let remove = icon_button("delete", &name, "icon delete", move || {
        let doomed = doomed.clone();
        library.change_settings(move |settings| settings.servers.retain(|server| server.name != doomed));
    });
    view! { li { span(class="entry") { bdi { (name) } small { (url) } } (remove) } }
}
