//! The npm packages: a launcher, and one for each platform that holds its binary. None has an install script.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use xtask::{Workspace, run};

use crate::platform::{PLATFORMS, Platform};
use crate::{DESCRIPTION, Files, VERSION, registry};

const LAUNCHER: &str = "tabreins.cjs";
const TYPES: &str = "tabreins.d.ts";

pub fn packages(workspace: &Workspace, binary: &Path, platform: &Platform) -> Result<Files> {
    let of_platforms = PLATFORMS.iter().map(|platform| (package_name(platform), Value::from(VERSION)));
    let launcher = json!({
        "name": "tabreins",
        "version": VERSION,
        "description": DESCRIPTION,
        "license": env!("CARGO_PKG_LICENSE"),
        "mcpName": registry::SERVER_NAME,
        "bin": { "tabreins": LAUNCHER },
        "types": TYPES,
        "engines": { "node": ">=18" },
        "optionalDependencies": Map::from_iter(of_platforms),
    });
    let mut own = json!({
        "name": package_name(platform),
        "version": VERSION,
        "description": format!("The binary of Tabreins for {platform}"),
        "license": env!("CARGO_PKG_LICENSE"),
        "os": [platform.node_os],
        "cpu": [platform.node_cpu],
        "preferUnplugged": true,
    });
    if platform.node_os == "linux" {
        own["libc"] = json!(["glibc"]);
    }
    let (script, readme) = (workspace.root.join("packaging/npm-launcher.cjs"), workspace.root.join("README.md"));
    let types = workspace.root.join("docs/reference").join(TYPES);
    Ok(Files::from([
        pack(workspace, &launcher, &[(&script, LAUNCHER), (&readme, "README.md"), (&types, TYPES)])?,
        pack(workspace, &own, &[(binary, platform.binary_name())])?,
    ]))
}

fn package_name(platform: &Platform) -> String {
    format!("tabreins-{platform}")
}

/// `npm pack` leaves out dates and owners, so the same files give the same bytes.
fn pack(workspace: &Workspace, manifest: &Value, files: &[(&Path, &str)]) -> Result<(String, Vec<u8>)> {
    let name = manifest["name"].as_str().unwrap_or_default();
    let folder = workspace.target.join("npm").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
    for (from, name) in [(&*workspace.root.join("LICENSE"), "LICENSE")].iter().chain(files) {
        fs::copy(from, folder.join(name))?;
    }
    let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
    run(workspace.command(npm).args(["pack", "--silent"]).current_dir(&folder).stdout(std::process::Stdio::null()))?;
    let packed = format!("{name}-{VERSION}.tgz");
    Ok((packed.clone(), fs::read(folder.join(packed))?))
}
