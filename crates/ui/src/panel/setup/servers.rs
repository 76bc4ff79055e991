//! Adding and removing MCP servers.

use sycamore::prelude::*;
use tabreins_chat::{
    mcp::McpConnection,
    settings::{McpServer, secret, web_address},
};
use tabreins_protocol::prompts;
use tabreins_webext::i18n::{message, text};
use wasm_bindgen_futures::spawn_local;

use crate::{
    panel::{
        controls::{self, field},
        fetch::Fetch,
        library::Library,
    },
    places::{self, RowPlace},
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
            if let Err(failure) = McpConnection::open(&Fetch, &server).await {
                return problem.set(message("serverFailed", &[&server.name, &failure.detail]));
            }
            entered.iter().for_each(|field| field.set(String::new()));
            keep(library, server);
        });
    });
    let servers = library.watch(|settings| {
        let mut servers = settings.servers.clone();
        servers.sort_by(|one, other| one.name.cmp(&other.name));
        servers
    });
    let rows = places::rows(servers, |server| server.name.clone(), move |server, place| row(library, &place, server));
    view! {
        p(class="hint") { (text("serversDetail")) }
        ul(class="rows") { (rows) }
        (form)
    }
}

/// The error is the key of a message.
fn checked(name: &str, url: &str, token: &str) -> Result<McpServer, &'static str> {
    Ok(McpServer {
        name: prompts::name(name).ok_or("nameInvalid")?,
        url: web_address(url).ok_or("addressInvalid")?.into(),
        token: secret(token).ok_or("keyInvalid")?,
    })
}

fn keep(library: Library, server: McpServer) {
    library.change_settings(move |settings| {
        settings.servers.retain(|other| other.name != server.name);
        settings.servers.push(server);
    });
}

fn row(library: Library, place: &RowPlace, server: McpServer) -> View {
    let (name, to_delete, url) = (server.name.clone(), server.name.clone(), place.state(server.url.clone()));
    let delete = move || {
        let to_delete = to_delete.clone();
        library.change_settings(move |settings| settings.servers.retain(|server| server.name != to_delete));
    };
    let remove = controls::deletion(place, &name, delete, move || keep(library, server.clone()));
    view! { li { span(class="entry") { bdi { (name) } small { (url) } } (remove) } }
}
