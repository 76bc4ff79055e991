//! Adding and removing MCP servers.

use std::rc::Rc;

use sycamore::prelude::*;
use tabreins_chat::{
    mcp::McpConnection,
    settings::{McpServer, secret, web_address},
};
use tabreins_protocol::prompts;
use tabreins_webext::i18n::{message, text};

use super::attempt::Attempt;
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
    let attempt = Attempt::default();
    let form = attempt.form(fields, "serverAdd", move || {
        let server = match checked(&name.get_clone(), &url.get_clone(), &token.get_clone()) {
            Ok(server) => server,
            Err(key) => return attempt.problem.set(text(key)),
        };
        // The same name at the same address brings a new token, and loses nothing.
        let is_other = |it: &McpServer| it.name == server.name && it.url != server.url;
        if library.settings.with_untracked(|settings| settings.servers.iter().any(is_other)) {
            return attempt.problem.set(message("serverNameTaken", &[&server.name]));
        }
        attempt.progress.set(message("setupWaiting", &[&server.name]));
        let tried = async move {
            match McpConnection::new(Rc::new(Fetch), &server).tools().await {
                Ok(_) => Ok(server),
                Err(failure) => Err(message(failure.server_message_key(), &[&server.name, &failure.detail])),
            }
        };
        attempt.start(tried, move |server| {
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
