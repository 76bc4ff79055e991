//! The tools as MCP lists them.

use tabreins_protocol::tools::{TOOLS, schema::object};

use crate::Dialect;

pub fn tools(dialect: Dialect) -> Vec<rmcp::model::Tool> {
    use rmcp::model::Tool;
    match dialect.verbs() {
        None => TOOLS.iter().map(|tool| Tool::new(tool.name, tool.description, object(tool.params()))).collect(),
        Some(verbs) => {
            verbs.iter().map(|verb| Tool::new(verb.name, verb.description, object(verb.params.iter()))).collect()
        }
    }
}
