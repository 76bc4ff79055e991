//! A client for the tools of an MCP server, over Streamable HTTP.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use futures::future::{Either, select};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tabreins_protocol::{outcome::Base64, quote::shortened};

use crate::{
    conversation::{Picture, ToolOutput},
    failure::{Failure, FailureKind},
    settings::McpServer,
    toolbox::ToolSpec,
    web::{self, HttpRequest, HttpResponse, Web},
};

/// The last revision with a handshake, and the first without.
const WITH_HANDSHAKE: &str = "2025-11-25";
const STATELESS: &str = "2026-07-28";
const OPENING_TIME: Duration = Duration::from_secs(15);
const LISTING_PAGES: usize = 10;
const OUTPUT_CHARS: usize = 50_000;
/// What providers take.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub struct McpConnection {
    pub server: McpServer,
    revision: RefCell<Option<String>>,
    session: RefCell<Option<String>>,
    last_id: Cell<u64>,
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
    pub async fn open(web: &dyn Web, server: &McpServer) -> Result<(Self, Vec<ToolSpec>), Failure> {
        let (revision, session, last_id) = Default::default();
        let connection = Self { server: server.clone(), revision, session, last_id };
        let listed = match select(Box::pin(connection.list(web)), web.sleep(OPENING_TIME)).await {
            Either::Left((listed, _)) => listed,
            Either::Right(_) => Err(FailureKind::Unreachable.with(&server.url)),
        };
        listed.map(|tools| (connection, tools))
    }

    pub async fn call(&self, web: &dyn Web, tool: &str, arguments: Value) -> ToolOutput {
        let params = json!({"name": tool, "arguments": arguments});
        let called = async {
            match self.ask::<Called>(web, "tools/call", params.clone()).await {
                // The server has forgotten the session, so it did not run the call.
                Err(failure) if failure.status == Some(404) && self.session.borrow().is_some() => {}
                answered => return answered,
            }
            self.greet(web).await?;
            self.ask(web, "tools/call", params.clone()).await
        };
        // The address may hold a key, and this text goes to the model and into exports.
        let told = |failure: Failure| failure.detail.replace(&self.server.url, &self.server.name);
        called.await.map_or_else(|failure| failed(format!("The MCP server failed. {}", told(failure))), output)
    }

    async fn list(&self, web: &dyn Web) -> Result<Vec<ToolSpec>, Failure> {
        self.greet(web).await?;
        let (mut tools, mut params) = (Vec::new(), json!({}));
        for _ in 0..LISTING_PAGES {
            let page: ToolList = self.ask(web, "tools/list", params).await?;
            tools.extend(page.tools.into_iter().map(|ListedTool { name, description, input_schema }| ToolSpec {
                name,
                description: description.unwrap_or_default(),
                schema: input_schema,
            }));
            let Some(cursor) = page.next_cursor else { break };
            params = json!({"cursor": cursor});
        }
        Ok(tools)
    }

    /// A server that refuses the handshake is taken to be of the revision that has none.
    async fn greet(&self, web: &dyn Web) -> Result<(), Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Greeting {
            protocol_version: String,
        }
        self.revision.take();
        self.session.take();
        let hello = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client()});
        match self.ask::<Greeting>(web, "initialize", hello).await {
            Ok(greeting) => {
                self.revision.replace(Some(greeting.protocol_version));
                self.post(web, json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await.map(drop)
            }
            Err(failure) if failure.kind == FailureKind::Refused => {
                self.revision.replace(Some(STATELESS.into()));
                Ok(())
            }
            Err(failure) => Err(failure),
        }
    }

    async fn ask<T: DeserializeOwned>(&self, web: &dyn Web, method: &str, params: Value) -> Result<T, Failure> {
        let id = self.last_id.get() + 1;
        self.last_id.set(id);
        let mut response =
            self.post(web, json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await?;
        if let Some(session) = response.mcp_session.take() {
            self.session.replace(Some(session));
        }
        let mut answer = answer_in(response).await?;
        match answer.get_mut("result") {
            Some(result) => {
                serde_json::from_value(result.take()).map_err(|cause| FailureKind::Garbled.with(cause.to_string()))
            }
            None => Err(Failure::of_answer(None, &answer.to_string(), &self.server.token)),
        }
    }

    async fn post(&self, web: &dyn Web, mut message: Value) -> Result<HttpResponse, Failure> {
        let revision = self.revision.borrow().clone();
        let mut headers = web::bearer(&self.server.token);
        if revision.as_deref() == Some(STATELESS) {
            let mirrored = [("mcp-method", &message["method"]), ("mcp-name", &message["params"]["name"])];
            headers.extend(mirrored.into_iter().filter_map(|(name, it)| Some((name, it.as_str()?.to_owned()))));
            message["params"]["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": client(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        headers.push(("accept", "application/json, text/event-stream".into()));
        headers.extend(revision.map(|revision| ("mcp-protocol-version", revision)));
        headers.extend(self.session.borrow().clone().map(|session| ("mcp-session-id", session)));
        let request = HttpRequest { url: self.server.url.clone(), headers, body: Some(message.to_string()) };
        web::ask(web, request, &self.server.token).await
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
