//! `server.json`, with which the MCP registry lists the npm package.

use serde_json::{Value, json};

use crate::{DESCRIPTION, VERSION};

/// The registry checks that the npm package names it too.
pub const SERVER_NAME: &str = "dev.tabreins/tabreins";

pub fn listing() -> Value {
    json!({
        "$schema": "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json",
        "name": SERVER_NAME,
        "title": "Tabreins",
        "description": DESCRIPTION,
        "version": VERSION,
        "packages": [{
            "registryType": "npm",
            "identifier": "tabreins",
            "version": VERSION,
            "runtimeHint": "npx",
            "transport": { "type": "stdio" },
            "packageArguments": [{ "type": "positional", "value": "mcp" }, { "type": "named", "name": "--install" }],
        }],
    })
}
