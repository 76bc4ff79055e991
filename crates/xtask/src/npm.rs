//! The packages that `package.json` pins, in a checkout that may have no `node_modules`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::workspace::{Workspace, run};

/// On Windows, npm's programs are batch files.
pub const SUFFIX: &str = if cfg!(windows) { ".cmd" } else { "" };

fn text_in(file: &Path, pointer: &str) -> Option<String> {
    let json: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    Some(json.pointer(pointer)?.as_str()?.to_owned())
}

pub fn pinned_version(workspace: &Workspace, name: &str) -> Result<String> {
    text_in(&workspace.root.join("package.json"), &format!("/devDependencies/{name}"))
        .with_context(|| format!("package.json names no {name}"))
}

/// The package's folder, if that version of it is installed in `project`.
pub fn installed(project: &Path, name: &str, version: &str) -> Option<PathBuf> {
    let folder = project.join("node_modules").join(name);
    (text_in(&folder.join("package.json"), "/version")? == version).then_some(folder)
}

/// The folder of the pinned version. Where that is not installed, npm fetches the one package into the target folder.
pub fn package(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let (version, own) = (pinned_version(workspace, name)?, workspace.target.join("npm").join(name));
    if let Some(folder) = installed(&workspace.root, name, &version).or_else(|| installed(&own, name, &version)) {
        return Ok(folder);
    }
    fs::create_dir_all(&own)?;
    fs::write(own.join("package.json"), format!(r#"{{"private": true, "dependencies": {{"{name}": "{version}"}}}}"#))?;
    let flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"];
    run(workspace
        .command(format!("npm{SUFFIX}"))
        .current_dir(&own)
        .arg("install")
        .args(flags)
        .stdout(std::io::stderr()))
    .with_context(|| format!("fetching {name} needs Node and npm. Install them from https://nodejs.org"))?;
    installed(&own, name, &version).with_context(|| format!("npm did not install {name} {version}"))
}
