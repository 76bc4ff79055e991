//! A client for the tools of an MCP server, over Streamable HTTP.

mod schema;
mod servers;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    time::Duration,
};

use futures::future::{Either, select};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tabreins_protocol::{outcome::Base64, quote::shortened};

pub use self::servers::McpServers;
use crate::{
    conversation::{Picture, ToolOutput},
    failure::{Failure, FailureKind},
    settings::McpServer,
    toolbox::ToolSpec,
    web::{self, Headers, HttpRequest, HttpResponse, Web},
};

/// The last revision with a handshake, and the first without.
const WITH_HANDSHAKE: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";
const LISTING_TIME: Duration = Duration::from_secs(15);
const LISTING_PAGES: usize = 10;
const OUTPUT_CHARS: usize = 50_000;
/// What providers take.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub struct McpConnection {
    pub server: McpServer,
    revision: RefCell<Option<String>>,
    session: RefCell<Option<String>>,
    last_id: Cell<u64>,
    /// As the server gave them, by the tool's name.
    schemas: RefCell<HashMap<String, Value>>,
    web: Rc<dyn Web>,
}

/// Tells the server if a call is given up before its answer has come.
struct Awaited<'a> {
    connection: &'a McpConnection,
    id: Option<u64>,
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        // Without a handshake, hanging up is all that it takes.
        let Some(id) = self.id.filter(|_| !self.connection.is_stateless()) else { return };
        let params = json!({"requestId": id, "reason": "The user stopped the task."});
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params});
        let (web, request) = (self.connection.web.clone(), self.connection.request(notice));
        self.connection.web.spawn(Box::pin(async move { drop(web.send(request).await) }));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolList {
    tools: Vec<ListedTool>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedTool {
    name: String,
    description: Option<String>,
    #[serde(default)]
    input_schema: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Called {
    content: Vec<McpContent>,
    structured_content: Option<Value>,
    is_error: bool,
    result_type: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct McpContent {
    text: Option<String>,
    uri: Option<String>,
    data: String,
    mime_type: String,
    resource: Option<Box<McpContent>>,
}

impl McpConnection {
    pub fn new(web: Rc<dyn Web>, server: &McpServer) -> Self {
        let (revision, session, last_id, schemas) = Default::default();
        Self { server: server.clone(), revision, session, last_id, schemas, web }
    }

    /// The tools that the server has now.
    pub async fn tools(&self) -> Result<Vec<ToolSpec>, Failure> {
        let listing = async {
            if self.revision.borrow().is_some() {
                match self.list().await {
                    // Servers that have restarted refuse an old session in several ways.
                    Err(failure) if failure.kind == FailureKind::Refused => {}
                    listed => return listed,
                }
            }
            self.greet().await?;
            self.list().await
        };
        match select(Box::pin(listing), self.web.sleep(LISTING_TIME)).await {
            Either::Left((listed, _)) => listed,
            Either::Right(_) => Err(FailureKind::Silent.with("")),
        }
    }

    /// Dropping the future cancels the call on the server.
    pub async fn call(&self, tool: &str, arguments: Value) -> ToolOutput {
        let params = json!({"name": tool, "arguments": arguments});
        let called = async {
            match self.ask::<Called>("tools/call", params.clone()).await {
                // The server has forgotten the session, so it did not run the call.
                Err(failure) if failure.status == Some(404) && self.session.borrow().is_some() => {}
                answered => return answered,
            }
            self.greet().await?;
            self.ask("tools/call", params.clone()).await
        };
        let told = |failure: Failure| {
            let cause = match failure.kind {
                FailureKind::Unauthorised => "refused the token. The user can enter another in the settings",
                _ => "failed",
            };
            // The address may hold a key, and this text goes to the model and into exports.
            failed(format!("The MCP server {cause}. {}", failure.detail.replace(&self.server.url, &self.server.name)))
        };
        called.await.map_or_else(told, output)
    }

    async fn list(&self) -> Result<Vec<ToolSpec>, Failure> {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..LISTING_PAGES {
            let page: ToolList = self.ask("tools/list", params).await?;
            for ListedTool { name, description, input_schema } in page.tools {
                let schema = schema::with_plain_root(&input_schema);
                self.schemas.borrow_mut().insert(name.clone(), input_schema);
                tools.push(ToolSpec { name, description: description.unwrap_or_default(), schema });
            }
            let Some(cursor) = page.next_cursor else { break };
            params = json!({"cursor": cursor});
        }
        Ok(tools)
    }

    /// A server that refuses the handshake is taken to be of the revision that has none.
    async fn greet(&self) -> Result<(), Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Greeting {
            protocol_version: String,
        }
        self.revision.take();
        self.session.take();
        let hello = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client()});
        match self.ask::<Greeting>("initialize", hello).await {
            Ok(greeting) => {
                self.revision.replace(Some(greeting.protocol_version));
                self.post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await.map(drop)
            }
            Err(failure) if failure.kind == FailureKind::Refused => {
                self.revision.replace(Some(STATELESS.into()));
                Ok(())
            }
            Err(failure) => Err(failure),
        }
    }

    async fn ask<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, Failure> {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        let mut awaited = Awaited { connection: self, id: (method == "tools/call").then_some(id) };
        let answer = self.answer_to(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
        awaited.id.take();
        let mut answer = answer?;
        match answer.get_mut("result") {
            Some(result) => {
                serde_json::from_value(result.take()).map_err(|cause| FailureKind::Garbled.with(cause.to_string()))
            }
            None => Err(Failure::of_answer(None, &answer.to_string(), &self.server.token)),
        }
    }

    async fn answer_to(&self, message: Value) -> Result<Value, Failure> {
        let mut response = self.post(message).await?;
        if let Some(session) = response.mcp_session.take() {
            self.session.replace(Some(session));
        }
        answer_in(response).await
    }

    async fn post(&self, message: Value) -> Result<HttpResponse, Failure> {
        web::ask(&*self.web, self.request(message), &self.server.token).await
    }

    fn is_stateless(&self) -> bool {
        self.revision.borrow().as_deref() == Some(STATELESS)
    }

    fn request(&self, mut message: Value) -> HttpRequest {
        let mut headers = web::bearer(&self.server.token);
        if self.is_stateless() {
            headers.extend(self.mirrored(&message));
            message["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": client(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        headers.push(("accept".into(), "application/json, text/event-stream".into()));
        headers.extend(self.revision.borrow().clone().map(|revision| ("mcp-protocol-version".into(), revision)));
        headers.extend(self.session.borrow().clone().map(|session| ("mcp-session-id".into(), session)));
        // Servers must refuse an `Origin` that they do not know, to keep web pages out.
        HttpRequest { url: self.server.url.clone(), headers, body: Some(message.to_string()), without_origin: true }
    }

    /// What the stateless revision wants repeated in headers.
    fn mirrored(&self, message: &Value) -> Headers {
        let mut headers = vec![("mcp-method".into(), message["method"].as_str().unwrap_or_default().to_owned())];
        if let Some(tool) = message["params"]["name"].as_str() {
            headers.push(("mcp-name".into(), schema::header_value(tool)));
            let (schemas, arguments) = (self.schemas.borrow(), &message["params"]["arguments"]);
            headers.extend(schemas.get(tool).into_iter().flat_map(|schema| schema::mirrored(schema, arguments)));
        }
        headers
    }
}

fn client() -> Value {
    json!({"name": "tabreins", "version": env!("CARGO_PKG_VERSION")})
}

/// On a stream, the server's own notifications may come first.
async fn answer_in(response: HttpResponse) -> Result<Value, Failure> {
    if !response.is_event_stream {
        return web::parsed(&response.text().await?);
    }
    let mut events = response.events();
    while let Some(data) = events.next().await? {
        let message: Value = web::parsed(&data)?;
        if message.get("method").is_none() {
            return Ok(message);
        }
    }
    Err(FailureKind::Dropped.with("Its answer broke off, so the call may have run."))
}

fn failed(text: String) -> ToolOutput {
    ToolOutput { text, failed: true, ..ToolOutput::default() }
}

fn output(Called { content, structured_content, is_error, result_type }: Called) -> ToolOutput {
    if result_type.is_some_and(|kind| kind != "complete") {
        return failed("The MCP server needs more input for this call, which the chat cannot give.".into());
    }
    let (mut lines, mut pictures) = (Vec::new(), Vec::new());
    for mut part in content {
        let McpContent { text, uri, data, mime_type, .. } = part.resource.take().map_or(part, |inner| *inner);
        match text.or(uri) {
            Some(line) => lines.push(line),
            None if PICTURE_TYPES.contains(&mime_type.as_str()) => {
                pictures.push(Picture { mime: mime_type, data: Base64(data) });
            }
            None => lines.push(format!("(Content of type {mime_type} is left out.)")),
        }
    }
    lines.extend(structured_content.filter(|_| lines.is_empty()).map(|value| value.to_string()));
    ToolOutput { text: shortened(&lines.join("\n"), OUTPUT_CHARS), failed: is_error, pictures, ..ToolOutput::default() }
}
