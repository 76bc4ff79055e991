//! The tools as MCP lists them.

use tabreins_protocol::tools::{TOOLS, schema::object};

use crate::Dialect;

pub fn tools(dialect: Dialect) -> Vec<rmcp::model::Tool> {
    use rmcp::model::Tool;
    match dialect.dialect_tools() {
        None => TOOLS.iter().map(|tool| Tool::new(tool.name, tool.description, object(tool.params()))).collect(),
        Some(dialect_tools) => dialect_tools
            .iter()
            .map(|declared| Tool::new(declared.name, declared.description, object(declared.params.iter())))
            .collect(),
    }
}
