//! Bundles the probe's modules into the one classic script that a browser can inject.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::npm::{self, SUFFIX};
use crate::workspace::Workspace;

/// Relative, because the bundle names each module by its path.
const ENTRY: &str = "extension-shell/probe/main.js";

/// Injecting the script twice does nothing.
pub fn bundle(workspace: &Workspace) -> Result<String> {
    let bundled = esbuild(workspace)?
        .args([ENTRY, "--bundle", "--format=esm", "--log-level=warning"])
        .stderr(Stdio::inherit())
        .output()
        .context("bundling the probe needs Node and npm. Install them from https://nodejs.org")?;
    ensure!(bundled.status.success(), "esbuild could not bundle {ENTRY}");
    // The entry exports nothing, so the bundle is valid as a function's body.
    let body = String::from_utf8(bundled.stdout)?;
    Ok(format!("(() => {{\n\"use strict\";\nif (Object.hasOwn(globalThis, \"tabreins\")) return;\n\n{body}}})();\n"))
}

/// The version that `package.json` pins. Where it is not installed, npx fetches that one package into its own cache.
fn esbuild(workspace: &Workspace) -> Result<Command> {
    let pinned = npm::pinned_version(workspace, "esbuild")?;
    if npm::installed(&workspace.root, "esbuild", &pinned).is_some() {
        return Ok(workspace.command(workspace.root.join("node_modules").join(".bin").join(format!("esbuild{SUFFIX}"))));
    }
    let mut npx = workspace.command(format!("npx{SUFFIX}"));
    npx.args(["--yes", &format!("esbuild@{pinned}")]);
    Ok(npx)
}
