//! The tools that the model is offered: the browser's, and those of the person's MCP servers.

use std::rc::Rc;

use serde_json::Value;
use tabreins_protocol::tools::{ToolSet, schema};

use crate::{
    failure::Failure,
    files::ReadFile,
    mcp::{McpConnection, McpServers},
    settings::McpServer,
};

/// Providers refuse a longer name.
const NAME_CHARS: usize = 64;

#[derive(Clone)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

pub struct Toolbox {
    pub specs: Vec<ToolSpec>,
    /// The servers whose tools are missing, by name.
    pub failures: Vec<(String, Failure)>,
    connections: Vec<Rc<McpConnection>>,
    /// Each server's tool: its name for the model, its connection, and its own name.
    routes: Vec<(String, usize, String)>,
}

impl Toolbox {
    /// For each message anew, because a server's tools change.
    pub async fn gather(known: &McpServers, servers: &[McpServer]) -> Self {
        // Scripts run in the native program, which the panel does without.
        let own = ToolSet::Default.tools().filter(|tool| tool.name != "code").map(|tool| ToolSpec {
            name: tool.name.into(),
            description: tool.description.into(),
            schema: schema::object(ToolSet::Default.params(tool)).into(),
        });
        let (failures, connections, routes) = Default::default();
        let mut toolbox = Self { specs: own.chain([ReadFile::spec()]).collect(), failures, connections, routes };
        for (connection, listed) in known.tools(servers).await {
            match listed {
                Ok(tools) => toolbox.add(connection, tools),
                Err(failure) => toolbox.failures.push((connection.server.name.clone(), failure)),
            }
        }
        toolbox
    }

    /// The server of a tool and its own name for it. `None` for any other tool.
    pub fn route(&self, name: &str) -> Option<(&McpConnection, &str)> {
        let (_, connection, own_name) = self.routes.iter().find(|(offered, ..)| offered == name)?;
        Some((&self.connections[*connection], own_name))
    }

    /// The server's name comes first, so no server can pose as the browser or as another.
    fn add(&mut self, connection: Rc<McpConnection>, tools: Vec<ToolSpec>) {
        for tool in tools {
            let mut name = identifier(&format!("{}__{}", connection.server.name, tool.name));
            if self.specs.iter().any(|spec| spec.name == name) {
                name = identifier(&format!("{}_{name}", self.specs.len()));
            }
            self.routes.push((name.clone(), self.connections.len(), tool.name.clone()));
            self.specs.push(ToolSpec { name, ..tool });
        }
        self.connections.push(connection);
    }
}

/// A name or id in the only characters that providers take.
pub(crate) fn identifier(text: &str) -> String {
    let text = if text.is_empty() { "_" } else { text };
    text.chars().take(NAME_CHARS).map(|it| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' }).collect()
}
