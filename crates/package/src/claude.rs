//! The `.mcpb` bundle that Claude Desktop installs, and the plugin for Claude Code.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tabreins_protocol::tools::ToolSet;
use xtask::Workspace;

use crate::archive::{self, ZipEntry};
use crate::platform::Platform;
use crate::{DESCRIPTION, VERSION};

fn json_entry(name: &str, content: &Value) -> ZipEntry {
    ZipEntry::file(name, format!("{content:#}\n").into())
}

pub fn bundle(workspace: &Workspace, binary: &Path, platform: &Platform) -> Result<Vec<u8>> {
    let program = format!("server/{}", platform.binary_name());
    let tools = ToolSet::Default.tools().map(|tool| json!({ "name": tool.name, "description": tool.description }));
    let manifest = json!({
        "manifest_version": "0.3",
        "name": "tabreins",
        "display_name": "Tabreins",
        "version": VERSION,
        "description": DESCRIPTION,
        "long_description": "The first start opens your browser, with the steps that add the Tabreins extension to it. \
            The browser then asks you before an agent first uses a site.",
        "author": { "name": "Tabreins" },
        "license": env!("CARGO_PKG_LICENSE"),
        "icon": "icon.png",
        "server": {
            "type": "binary",
            "entry_point": program,
            "mcp_config": {
                "command": format!("${{__dirname}}/{program}"),
                "args": ["mcp", "--install", "--workspace", "${user_config.folder}"],
            },
        },
        "user_config": {
            "folder": {
                "type": "directory",
                "title": "Folder for files",
                "description": "The only folder from which the agent may upload, and in which it may save. Leave it empty for none.",
                "required": false,
                "default": "",
            },
        },
        "tools": Vec::from_iter(tools),
        "compatibility": { "platforms": [platform.node_os] },
    });
    archive::zip([
        json_entry("manifest.json", &manifest),
        ZipEntry::file("icon.png", fs::read(workspace.root.join("extension-shell/icons/128.png"))?),
        ZipEntry { is_program: true, ..ZipEntry::file(&program, fs::read(binary)?) },
    ])
}

/// The plugin is also a marketplace that holds only itself, so that its folder can be added as it is.
pub fn plugin(workspace: &Workspace) -> Result<Vec<u8>> {
    let maker = json!({ "name": "Tabreins" });
    let plugin = json!({
        "name": "tabreins",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": maker,
        "license": env!("CARGO_PKG_LICENSE"),
    });
    let marketplace = json!({
        "name": "tabreins",
        "description": DESCRIPTION,
        "owner": maker,
        "plugins": [{ "name": "tabreins", "source": "./", "description": DESCRIPTION }],
    });
    let server = json!({ "command": "npx", "args": ["-y", format!("tabreins@{VERSION}"), "mcp", "--install"] });
    archive::zip([
        json_entry(".claude-plugin/plugin.json", &plugin),
        json_entry(".claude-plugin/marketplace.json", &marketplace),
        json_entry(".mcp.json", &json!({ "mcpServers": { "tabreins": server } })),
        ZipEntry::file("skills/tabreins/SKILL.md", fs::read(workspace.root.join("packaging/SKILL.md"))?),
    ])
}
